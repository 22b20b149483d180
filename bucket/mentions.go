package bucket

import (
	"cmp"
	"slices"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/internal/excerpt"
)

const (
	// Fewer facts than this mostly fit, and say too little of which words are rare.
	manyFacts = 20
	// So many facts may go ahead of their rank.
	mostMentioned = 10
)

// mentioned picks the facts that share the rarest words with a query, for when
// there are too many to show: a fact that was asked about should not lose to later ones.
func mentioned(v *ledger.View, query string) map[*ledger.Fact]bool {
	if query == "" || len(v.Facts) < manyFacts {
		return nil
	}
	asked, holders := excerpt.Terms(query), map[uint32][]*ledger.Fact{}
	for i := range v.Facts {
		f := &v.Facts[i]
		if f.Next != nil {
			continue
		}
		terms := f.Terms()
		for _, term := range asked {
			if _, has := slices.BinarySearch(terms, term); has {
				holders[term] = append(holders[term], f)
			}
		}
	}
	scores := map[*ledger.Fact]int{}
	var facts []*ledger.Fact
	for _, term := range asked {
		for i := 0; len(holders[term]) <= len(v.Facts)/5 && i < len(holders[term]); i++ {
			f := holders[term][i]
			if scores[f] == 0 {
				facts = append(facts, f)
			}
			scores[f] += len(v.Facts) / len(holders[term])
		}
	}
	slices.SortFunc(facts, func(a, b *ledger.Fact) int { return cmp.Or(scores[b]-scores[a], b.Index-a.Index) })
	return set(facts[:min(len(facts), mostMentioned)])
}
