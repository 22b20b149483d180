package rank

import (
	"math"

	"github.com/dossier/dossier/internal/rank/words"
)

// The gate asks of a hit what the order cannot: not whether it is the best, but whether it is any good.
const (
	// The bars that a cosine and a match of words must clear. They rise with the scope's size, as does the best that chance gives.
	smallCosine, largeCosine = 0.29, 0.39
	smallWords, largeWords   = 0.56, 0.6
	// nearBest is the share of the best evidence that other hits need.
	nearBest = 0.5
	// A turn of a long conversation passes this far below the best hit.
	turnMargin = 8
	// mostOfQuery is the share of the query's words that passes whatever the vectors say.
	mostOfQuery = 0.75
	// A conversation is long from this many turns. For every few more, one more may pass with no evidence of its own.
	longConversation, turnsPerPass = 20, 4
	// unseenUnits steadies the rarity of words in a small scope.
	unseenUnits = 30
)

// isRareCode reports whether a term passes the gate by itself.
func (s *search) isRareCode(t term, holders int) bool {
	return t.Kind == words.Code && holders <= max(5, s.view.count/100)
}

// weigh adds a word to the query's mass, and gives its part. The rarest weighs 1.
func (s *search) weigh(t term, holders int) float32 {
	all := s.view.count + unseenUnits
	mass := rarity(max(holders, 1), all) / rarity(1, all)
	switch isDate := len(s.periods) > 0 && words.IsDate(t.Text); {
	case isDate:
		s.dateMass += mass
	case t.Kind == words.Whole, words.IsCommon(t.Text):
		mass /= 4
	case t.Kind == words.Character:
		mass /= 2
	}
	s.mass += mass
	return mass
}

// gate holds the bars for one scope.
type gate struct {
	*search
	cosineBar, wordsBar float32
}

func (s *search) gate() gate {
	size := float32(min(max(math.Log10(float64(s.view.count))-1, 0)/2.5, 1))
	return gate{s, smallCosine + size*(largeCosine-smallCosine), smallWords + size*(largeWords-smallWords)}
}

// evidence is 1 or more for a unit that is relevant in itself.
func (g gate) evidence(c *Candidate) float32 {
	held := min(g.covered.sums[c.row]+g.dateMass*flag(c.Signals[sPeriod] == 1), g.mass)
	// Between the share of the query that it holds, and how much that is: a long query is never held whole.
	// A date counts only beside another word: much is dated today, and little of it is about the weather.
	evidence := flag(g.covered.sums[c.row] > 0) * held / float32(math.Sqrt(float64(g.mass))) / g.wordsBar
	if l := g.likeness(c.num); l.Known {
		plain := (l.Plain - g.q.Baseline) / (1 - g.q.Baseline)
		evidence = min(plain, l.Best)/g.cosineBar + 0.3*min(max(evidence-0.5, 0), 2) // words can only help a little
	}
	return max(evidence, flag(held >= mostOfQuery*g.mass), 2*flag(g.codes.sums[c.row] > 0))
}

// judge sets the hits' scores, and marks those that pass.
func (g gate) judge(ranked []*Candidate, hits []Hit) {
	var best, bestTurn float32
	for _, c := range ranked {
		c.evidence = g.evidence(c)
		best, bestTurn = max(best, c.evidence), max(bestTurn, c.evidence*flag(g.view.hasNeighbours(c.num)))
	}
	bar, turns := max(1, nearBest*best), 0
	if bestTurn >= bar || g.authors.speaker {
		turns = (g.view.grouped - longConversation) / turnsPerPass
	}
	passed := map[int32]bool{}
	for _, c := range ranked {
		if c.evidence >= bar || g.codes.sums[c.row] > 0 {
			passed[c.num] = true
		}
	}
	for i, c := range ranked[:len(hits)] {
		behind := ranked[0].score - c.score
		hits[i].Score = float64(10*best/(1+best) - behind)
		hits[i].Relevant = passed[c.num] || passed[g.question(c.num)] || i < turns && g.view.hasNeighbours(c.num) && behind < turnMargin
	}
}

// isHit is far looser than the gate.
func (s *search) isHit(c *Candidate) bool {
	const nearCosine = 0.15
	x, l := &c.Signals, s.likeness(c.num)
	related := x[sWindow] > 0 || x[sPeriod] > 0 || x[sAuthor] > 0 && (s.authors.byName || s.view.grouped > longConversation)
	return related || x[sGroup] > 0 && s.view.grouped > longConversation || l.Known && l.Plain-s.q.Baseline > nearCosine*(1-s.q.Baseline)
}
