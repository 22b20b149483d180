package rank

import (
	"math"
	"slices"

	"github.com/dossier/dossier/internal/rank/words"
)

// mostTerms bounds the work that a long query makes.
const mostTerms = 192

// term is a word of the query.
type term struct {
	words.Term
	count int
	// before is the index of the term that this one first follows in the query, or -1.
	before int
	gap    uint8
}

// queryTerms gives each word that is worth looking up once, in the order of the query.
func queryTerms(all []words.Term) []term {
	if slices.ContainsFunc(all, func(t words.Term) bool { return t.Kind != words.Stop }) {
		all = slices.DeleteFunc(slices.Clone(all), func(t words.Term) bool { return t.Kind == words.Stop })
	}
	chosen := choose(all)
	var terms []term
	last, lastPosition := -1, 0
	for _, t := range all {
		i, ok := chosen[t.Text]
		if !ok {
			continue
		}
		inPhrase := t.Kind == words.Plain || t.Kind == words.Stop
		if i < 0 {
			i, chosen[t.Text] = len(terms), len(terms)
			terms = append(terms, term{Term: t, before: -1})
			if gap := t.Position - lastPosition; inPhrase && gap <= 4 {
				terms[i].before, terms[i].gap = last, uint8(gap)
			}
		}
		if terms[i].count++; inPhrase {
			last, lastPosition = i, t.Position
		}
	}
	return terms
}

// choose maps the words to keep to -1. Of a long query it takes codes, then the two ends, where people say what they want.
func choose(all []words.Term) map[string]int {
	chosen := map[string]int{}
	take := func(limit int, terms func(func(int, words.Term) bool), onlyCodes bool) {
		for _, t := range terms {
			if len(chosen) >= limit {
				return
			}
			if !onlyCodes || t.Kind == words.Code {
				chosen[t.Text] = -1
			}
		}
	}
	take(mostTerms/4, slices.All(all), true)
	take(mostTerms*3/4, slices.All(all), false)
	take(mostTerms, slices.Backward(all), false)
	return chosen
}

// weight grows slowly with repeats. A compound counts beside its parts, so for less.
func (t term) weight() float32 {
	weight := float32(math.Sqrt(float64(t.count)))
	if t.Kind == words.Whole {
		return weight / 2
	}
	return weight
}
