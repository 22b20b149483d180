package rank

import (
	"context"

	"github.com/viterin/vek/vek32"

	"github.com/dossier/dossier/embed"
)

// Each question has nothing to do with any statement.
var (
	strayQuestions = []string{"how long should rice boil", "who won the chess match", "why does the printer jam"}
	strayPassages  = []string{
		"The glacier retreated two kilometres in a decade.", "Our lease ends in the autumn, so we are looking for a flat.",
		"The function returns an empty list when the key is missing.", "She tuned the cello before the rehearsal began.",
	}
)

// Baseline measures Query.Baseline for a model: the cosine that it gives to
// unrelated texts. That is about 0 for the built-in one, and above 0.7 for some.
func Baseline(ctx context.Context, model embed.Model) (float32, error) {
	var sum, count float32
	passages, err := model.Passages(ctx, strayPassages)
	for i := 0; err == nil && i < len(strayQuestions); i++ {
		var query []float32
		query, err = model.Query(ctx, strayQuestions[i])
		for _, passage := range passages {
			if len(query) > 0 && len(passage) == len(query) {
				sum, count = sum+vek32.Dot(query, passage), count+1
			}
		}
	}
	// Twentieths, rounded down, so that it is the same on every machine.
	return min(max(float32(int(20*sum/max(count, 1)))/20, 0), 0.9), err
}
