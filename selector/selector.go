// Package selector chooses the approved cards that a bundle shows. It ranks with
// memory's ranker, and it only chooses: it never routes, repairs or judges.
package selector

import (
	"cmp"
	"slices"

	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/llm"
	"github.com/dossier/dossier/internal/probe"
	"github.com/dossier/dossier/internal/rank"
	"github.com/dossier/dossier/record"
)

// goalHits bounds the cards that are matched to a profile's goal.
const goalHits = 1000

// OtherScope is why a card does not serve outside its own scope.
const OtherScope = "other_scope"

// Audience is who a bundle is for, and when.
type Audience struct {
	Scope    string
	Steps    []string
	Consumer record.Consumer
	// AsOf hides cards approved later, and expiry is judged At.
	AsOf, At record.Time
}

// Bars gives the reason why a card may not serve the audience, or nothing.
func (a Audience) Bars(c *golden.Serving) string {
	switch {
	case c.Scope != "" && c.Scope != a.Scope:
		return OtherScope
	case c.Approved.After(a.AsOf):
		return "later"
	case c.Expires.Reached(a.At):
		return "expired"
	case !allows(c.Consumers, a.Consumer):
		return "other_consumer"
	case !allows(c.Steps, a.Steps...):
		return "other_step"
	}
	return ""
}

// Choice is a card with the reason why it is in or out.
type Choice struct {
	Card *golden.Serving
	Why  string
}

// Situation is what the four digests say to an audience.
type Situation struct {
	Audience
	Probes  []probe.Probe
	Trouble Trouble
	Now     record.Time
	// Evidence holds the refs of the failures at hand and of the lessons that they recalled.
	Evidence map[record.Ref]bool
}

// Selection is every eligible card, with the reason why it is in or out. It needs no snapshot.
type Selection struct {
	Profile Profile
	// Usage is what a model took to reorder it.
	Usage llm.Usage

	situation Situation
	// ranked holds the relevant cards, best first.
	ranked, passed []Choice
}

// Chosen gives the cards to show, best first.
func (s *Selection) Chosen() []Choice {
	return s.ranked[:min(len(s.ranked), cmp.Or(s.Profile.Count, defaultCount))]
}

// Settled reports whether the same cards would be chosen in any order.
func (s *Selection) Settled() bool { return len(s.Chosen()) == len(s.ranked) }

// Passed yields the other eligible cards, the nearest misses first.
func (s *Selection) Passed(yield func(Choice) bool) {
	for _, c := range s.ranked[len(s.Chosen()):] {
		if !yield(Choice{c.Card, "outranked"}) {
			return
		}
	}
	slices.Values(s.passed)(yield)
}

// Select ranks the eligible cards of a shelf for a situation.
func Select(tx *db.Tx, session *probe.Session, shelf *db.Scope, eligible []*golden.Serving, profile Profile, s Situation) (*Selection, error) {
	// A probe's own filter is for memory's tags, which cards do not have.
	s.Probes = slices.DeleteFunc(slices.Clone(s.Probes), func(p probe.Probe) bool { return p.Filter != nil })
	out := &Selection{Profile: profile, situation: s, passed: make([]Choice, 0, len(eligible))}
	undecided := make(map[int64]*golden.Serving, len(eligible))
	for _, c := range eligible {
		if allows(profile.Kinds, c.Kind) {
			undecided[c.Unit] = c
		}
	}
	hits, err := out.relevant(tx, session, shelf, undecided)
	for _, h := range hits {
		out.ranked = append(out.ranked, Choice{undecided[h.Num], h.Why})
		delete(undecided, h.Num)
	}
	for _, c := range slices.Backward(eligible) {
		switch {
		case !allows(profile.Kinds, c.Kind):
			out.passed = append(out.passed, Choice{c, "other_kind"})
		case undecided[c.Unit] == nil:
		case slices.ContainsFunc(c.Sources, func(ref record.Ref) bool { return s.Evidence[ref] }):
			out.ranked = append(out.ranked, Choice{c, "drawn from evidence in this bundle"})
		case len(c.Steps) > 0 && c.When == "":
			out.ranked = append(out.ranked, Choice{c, "written for this step"})
		default:
			out.passed = append(out.passed, Choice{c, "irrelevant"})
		}
	}
	return out, err
}

// matching gives the hits that pass the gate, and are not about some other failure.
func (s Situation) matching(cards map[int64]*golden.Serving, search searcher) ([]rank.Hit, error) {
	found, err := search(s.Probes)
	if err != nil {
		return nil, err
	}
	unlike := map[int64]bool{}
	for _, h := range found.Hits {
		if h.Relevant && s.Trouble.Exists() && s.Trouble.Unlike(cards[h.Num].When, nil) {
			unlike[h.Num] = true
		}
	}
	err = s.Trouble.Spare(unlike, search)
	return slices.DeleteFunc(found.Hits, func(h rank.Hit) bool { return !h.Relevant || unlike[h.Num] }), err
}

// relevant gives the matching cards: those that serve the goal first, and else the best.
// The goal lets in no other card, or it would pad every bundle.
func (s *Selection) relevant(tx *db.Tx, session *probe.Session, shelf *db.Scope, cards map[int64]*golden.Serving) ([]rank.Hit, error) {
	q := rank.Query{Now: s.situation.Now, Allow: func(num int64) bool { return cards[num] != nil }}
	search := func(probes []probe.Probe) (rank.Result, error) { return session.Search(tx, shelf, q, probes) }
	hits, err := s.situation.matching(cards, search)
	if err != nil || s.Profile.Goal == "" || len(hits) < 2 {
		return hits, err
	}
	found, err := search([]probe.Probe{{Text: s.Profile.Goal, Limit: goalHits}})
	serves := map[int64]bool{}
	for _, h := range found.Hits {
		serves[h.Num] = h.Relevant
	}
	var first, rest []rank.Hit
	for _, h := range hits {
		if serves[h.Num] {
			h.Why += "; serves the goal"
			first = append(first, h)
		} else {
			rest = append(rest, h)
		}
	}
	return append(first, rest...), err
}
