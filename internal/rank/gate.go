package rank

import (
	"math"

	"github.com/dossier/dossier/internal/rank/words"
)

var costW = knob("COST", 1.2)
var costB = knob("CB", 60)
var allPass = knob("ALL", 0)

func rareCode(units int) int { return max(5, units/100) }

// weigh adds a word to the query's mass, and gives its share.
func (s *search) weigh(t term, holders int) float32 {
	mass := rarity(holders+1, s.view.count+30)
	if t.Kind == words.Character || t.Kind == words.Whole {
		mass /= 4
	}
	s.mass += mass
	if holders > 0 {
		s.known += mass
	}
	if t.Kind == words.Plain {
		s.nw++
	}
	if s.authoredUnder(t.Text) > 0 {
		s.am += mass
	}
	return mass
}

// evidence is 1 or more for a unit that is relevant in itself.
func (s *search) evidence(c *Candidate) float32 {
	return max(s.likeness(c.num).Plain/0.33, c.Signals[sCover]/0.4, s.codes.sums[c.row]*2)
}

func (s *search) isHit(c *Candidate) bool {
	x := &c.Signals
	return x[sGroup] > 0 || x[sAuthor] > 0 || x[sPeriod] > 0 || s.likeness(c.num).Plain > 0.15
}

func (s *search) gate(ranked []*Candidate) []Hit {
	hits := make([]Hit, len(ranked))
	var best float32
	for _, c := range ranked {
		best = max(best, s.evidence(c))
	}
	for i, c := range ranked {
		hits[i] = s.hit(c)
		hits[i].Score = float64(10*best/(1+best) + c.score - ranked[0].score)
		hits[i].Relevant = *allPass > 0 || s.evidence(c) >= 1 || best >= 1 && s.view.linkOf(c.num).first != 0 && i < s.view.grouped/5
	}
	return hits
}

// Worth orders hits for packing, the highest first, given what each costs.
func Worth(h Hit, tokens int) float64 {
	return h.Score - float64(*costW)*math.Log(float64(tokens)+float64(*costB))
}
