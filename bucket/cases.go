package bucket

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/excerpt"
	"github.com/dossier/dossier/record"
	"github.com/dossier/dossier/selector"
)

// cases is the digest of the golden cards.
type cases struct {
	items []*item
	trace Selector
}

func selectCards(tx *db.Tx, r *reports, e *episode, h *history) (*cases, error) {
	c := &cases{trace: Selector{Eligible: len(r.eligible), Chosen: []record.Ref{}}}
	situation := selector.Situation{Probes: e.probes, Now: r.reach.Now, Evidence: map[record.Ref]bool{}}
	for _, f := range r.failures {
		situation.Evidence[f.Ref] = true
	}
	for _, ref := range h.lessons {
		situation.Evidence[ref] = true
	}
	selection, err := selector.Select(tx, r.reach.Session, r.shelf, r.eligible, situation)
	for i, choice := range selection.Chosen {
		card := choice.Card
		c.trace.Chosen = append(c.trace.Chosen, card.ID)
		c.items = append(c.items, &item{
			role: &role{why: choice.Why, most: unbounded}, content: cardLine{card},
			ref: card.ID, id: card.ID.String(), bucket: Golden, section: reviewed, time: card.Approved, position: i,
		})
	}
	for _, choice := range selection.Passed {
		e.account.omit(choice.Card.ID, "", Golden, choice.Why)
	}
	return c, err
}

// cardLine words a card, as in "counterexample, Rescaled weights (approved 2026-11-15): ...".
type cardLine struct{ *golden.Serving }

func (l cardLine) bytes() int         { return len(l.When) + len(l.Text) }
func (l cardLine) uses() []record.Ref { return nil }

func (l cardLine) label() string {
	name := string(l.Kind)
	if l.Kind == record.Positive {
		name = "positive case"
	}
	if l.Title != "" {
		name += ", " + shortTitle(l.Title)
	}
	return label([]string{name}, []string{"approved " + l.Approved.Date()})
}

func (l cardLine) text() string {
	if strings.TrimSpace(l.When) == "" {
		return l.Text
	}
	return l.Text + " Applies when: " + l.When
}

func (l cardLine) body(limit int) (string, bool) { return excerpt.Text(l.text(), limit, "") }

func (b Builder) readCards(tx *db.Tx, r *reports) (err error) {
	if r.shelf, err = tx.Scope(golden.ShelfOf(r.App)); r.shelf == nil {
		return err
	}
	serving, err := b.Cards.Serving(tx, r.shelf)
	audience := selector.Audience{Scope: r.Scope, Steps: r.steps(), Consumer: r.Consumer, AsOf: r.reach.AsOf, At: r.reach.At}
	for _, c := range serving {
		reason := audience.Bars(c)
		if reason == "" {
			r.eligible = append(r.eligible, c)
		} else if i := slices.IndexFunc(r.explained, func(o Omission) bool { return o.Ref == c.ID }); i >= 0 && reason != selector.OtherScope {
			r.explained[i].Reason = reason
		}
	}
	return err
}

// Selector is the trace of the choice among cards.
type Selector struct {
	Eligible int          `json:"eligible"`
	Chosen   []record.Ref `json:"chosen"`
}
