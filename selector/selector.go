// Package selector chooses the approved cards that a bundle shows. It ranks with
// memory's ranker, and it only chooses: it never routes, repairs or judges.
package selector

import (
	"slices"

	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/probe"
	"github.com/dossier/dossier/internal/rank"
	"github.com/dossier/dossier/record"
)

// defaultCount keeps guidance short: a model follows a few cases better than many.
const defaultCount = 5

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
	case len(c.Consumers) > 0 && !slices.Contains(c.Consumers, a.Consumer):
		return "other_consumer"
	case len(c.Steps) > 0 && !slices.ContainsFunc(a.Steps, func(step string) bool { return slices.Contains(c.Steps, step) }):
		return "other_step"
	}
	return ""
}

// Choice is a card with the reason why it is in or out.
type Choice struct {
	Card *golden.Serving
	Why  string
}

// Selection is the chosen cards, best first, and the eligible ones passed over.
type Selection struct {
	Chosen, Passed []Choice
}

// Situation is what the four digests say.
type Situation struct {
	Probes []probe.Probe
	Now    record.Time
	// Evidence holds the refs of the failures at hand and of the lessons that they recalled.
	Evidence map[record.Ref]bool
}

// Select ranks the eligible cards of a shelf for a situation.
func Select(tx *db.Tx, session *probe.Session, shelf *db.Scope, eligible []*golden.Serving, s Situation) (out Selection, err error) {
	if len(eligible) == 0 {
		return out, nil
	}
	undecided := make(map[int64]*golden.Serving, len(eligible))
	for _, c := range eligible {
		undecided[c.Unit] = c
	}
	// A probe's own filter is for memory's tags, which cards do not have.
	probes := slices.DeleteFunc(slices.Clone(s.Probes), func(p probe.Probe) bool { return p.Filter != nil })
	result, err := session.Search(tx, shelf, rank.Query{Now: s.Now, Allow: func(num int64) bool { return undecided[num] != nil }}, probes)
	if err != nil {
		return out, err
	}
	for _, h := range result.Hits {
		if h.Relevant {
			out.choose(undecided[h.Num], h.Why)
			delete(undecided, h.Num)
		}
	}
	for _, c := range slices.Backward(eligible) {
		switch {
		case undecided[c.Unit] == nil:
		case slices.ContainsFunc(c.Sources, func(ref record.Ref) bool { return s.Evidence[ref] }):
			out.choose(c, "drawn from evidence in this bundle")
		case len(c.Steps) > 0 && c.When == "":
			out.choose(c, "written for this step")
		default:
			out.Passed = append(out.Passed, Choice{c, "irrelevant"})
		}
	}
	return out, nil
}

func (s *Selection) choose(c *golden.Serving, why string) {
	if len(s.Chosen) < defaultCount {
		s.Chosen = append(s.Chosen, Choice{c, why})
	} else {
		s.Passed = append(s.Passed, Choice{c, "outranked"})
	}
}
