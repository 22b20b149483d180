package rank_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/rank"
	"github.com/dossier/dossier/record"
)

// babble makes text whose words are spread as a language's are.
type babble struct {
	*rand.Rand
	zipf *rand.Zipf
}

func newBabble(seed uint64, vocabulary uint64) babble {
	r := rand.New(rand.NewPCG(seed, 1))
	return babble{r, rand.NewZipf(r, 1.1, 20, vocabulary)}
}

func (b babble) text(words int) string {
	var text strings.Builder
	for range words {
		for _, digit := range strconv.FormatUint(b.zipf.Uint64()+256, 16) {
			text.WriteByte("bcdfghjklmnpqrtv"[strings.IndexRune("0123456789abcdef", digit)])
		}
		text.WriteByte(' ')
	}
	return text.String()
}

func filled(b *testing.B, count, groupSize int) *world {
	w, words := newWorld(b), newBabble(1, 50_000)
	units := make([]record.Unit, count)
	for i := range units {
		units[i] = record.Unit{Text: words.text(10 + words.IntN(20)), Group: strconv.Itoa(i / groupSize)}
	}
	w.put(units...)
	return w
}

func (w *world) catchUp() {
	w.read(func(tx *db.Tx, s *db.Scope) error { return w.ranker.CatchUp(tx, s, w.model) })
}

func BenchmarkSearch(b *testing.B) {
	for _, size := range []struct{ units, group int }{{10, 1}, {600, 20}, {100_000, 1}, {100_000, 20}} {
		b.Run(fmt.Sprintf("%d units in groups of %d", size.units, size.group), func(b *testing.B) {
			w, words := filled(b, size.units, size.group), newBabble(2, 50_000)
			w.embed()
			w.catchUp()
			for b.Loop() {
				w.search(rank.Query{Text: words.text(8)})
			}
		})
	}
}

func BenchmarkIndex(b *testing.B) {
	const units = 20_000
	w := filled(b, units, 1)
	for b.Loop() {
		w.must(w.ranker.Reset())
		w.catchUp()
	}
	b.ReportMetric(units*float64(b.N)/b.Elapsed().Seconds(), "units/s")
}

func BenchmarkLoad(b *testing.B) {
	w := filled(b, 100_000, 1)
	w.embed()
	w.catchUp()
	for b.Loop() {
		w.restart()
		w.catchUp()
	}
}
