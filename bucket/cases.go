package bucket

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/bucket/memory"
	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/excerpt"
	"github.com/dossier/dossier/internal/llm"
	"github.com/dossier/dossier/internal/tokens"
	"github.com/dossier/dossier/record"
	"github.com/dossier/dossier/selector"
)

// tracedCards bounds the selector trace. omitted_counts covers the rest.
const tracedCards = 50

// cases is the digest of the golden cards.
type cases struct {
	items []*item
	trace Selector
}

func (b Builder) selectCards(tx *db.Tx, r *reports, e *episode, h *history) (*selector.Selection, error) {
	if len(r.eligible) == 0 {
		return &selector.Selection{}, nil
	}
	profiles, err := b.Selectors.Of(r.App).InForce(tx, r.shelf)
	if err != nil {
		return nil, err
	}
	situation := selector.Situation{Audience: r.audience(), Probes: e.probes, Trouble: e.trouble, Now: r.reach.Now, Evidence: map[record.Ref]bool{}}
	for _, f := range r.failures {
		situation.Evidence[f.Ref] = true
	}
	for _, ref := range h.lessons {
		situation.Evidence[ref] = true
	}
	s, err := selector.Select(tx, r.reach.Session, r.shelf, r.eligible, profiles.For(situation.Audience), situation)
	if err == nil && (s.Settled() || b.Selectors.Of(r.App).Model == nil) {
		h.dropRetold(r, e, s.Chosen())
	}
	return s, err
}

// dropRetold leaves out the lessons that a card tells too. A card that may find no room stands for none.
func (h *history) dropRetold(r *reports, e *episode, chosen []selector.Choice) {
	room := roomForCards(r, slices.Concat(e.items, h.items))
	for _, choice := range chosen {
		line := cardLine{choice.Card}
		if room -= tokens.Count(line.label()+line.text()) + shortestLine; room < 0 {
			return
		}
		tells := selector.Tells(choice.Card, memory.Framing)
		h.items = slices.DeleteFunc(h.items, func(it *item) bool {
			unit, isUnit := it.content.(*unitLine)
			retold := isUnit && memory.LessonOf(unit.Unit).Fixed && tells(unit.Unit.Text)
			if retold {
				e.account.omit(it.ref, it.id, Memory, reasonRepeat)
			}
			return retold
		})
	}
}

// roomForCards estimates the tokens that cards can count on: their share, or all that nothing else wants.
func roomForCards(r *reports, others []*item) int {
	if r.share(Golden) == 0 {
		return 0
	}
	const headings = 60
	free, spare, shares := r.Budget-headings, r.Budget-headings, r.share(Golden)
	for _, it := range others {
		if spare -= it.estimate() * 3 / 2; it.need != optional { // logs and JSON take more tokens than prose
			free -= it.estimate()
		}
	}
	for _, c := range claimsOf(r, others) {
		shares += c.share
	}
	return max(spare, int(float64(free)*r.share(Golden)/shares))
}

func casesOf(r *reports, s *selector.Selection, a *account) *cases {
	c := &cases{trace: Selector{Eligible: len(r.eligible), Profile: s.Profile.Name, Usage: s.Usage}}
	for i, choice := range s.Chosen() {
		card := choice.Card
		c.trace.Chosen = append(c.trace.Chosen, card.ID)
		c.trace.Cards = append(c.trace.Cards, CardFate{ID: card.ID, Why: choice.Why})
		c.items = append(c.items, &item{
			role: &role{why: choice.Why, most: unbounded}, content: cardLine{card},
			ref: card.ID, id: card.ID.String(), bucket: Golden, section: reviewed, time: card.Approved, position: i,
		})
	}
	for choice := range s.Passed {
		if a.omit(choice.Card.ID, "", Golden, choice.Why); len(c.trace.Cards) < tracedCards {
			c.trace.Cards = append(c.trace.Cards, CardFate{ID: choice.Card.ID, Why: choice.Why})
		}
	}
	return c
}

// shown completes the trace once the page is packed, and gives the cards that found room.
func (c *cases) shown(trace *Selector, chosen []selector.Choice) (cards []*golden.Serving) {
	for i, it := range c.items {
		if trace.Cards[i].Shown = it.placed(); it.placed() {
			cards = append(cards, chosen[i].Card)
		} else {
			trace.Cards[i].Why = reasonBudget
		}
	}
	return cards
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
	audience := r.audience()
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

func (r *reports) audience() selector.Audience {
	return selector.Audience{Scope: r.Scope, Steps: r.steps(), Consumer: r.Consumer, AsOf: r.reach.AsOf, At: r.reach.At}
}

// Selector is the trace of the choice among cards.
type Selector struct {
	Eligible int          `json:"eligible"`
	Chosen   []record.Ref `json:"chosen"`
	Cards    []CardFate   `json:"cards" doc:"Up to 50 of the eligible cards: the chosen, then the nearest misses."`
	Profile  string       `json:"profile,omitempty" doc:"The app's profile that was used, if any."`
	Model    string       `json:"model,omitempty" doc:"The model that gave the order. Absent where the plain order stands."`
	Usage    llm.Usage    `json:"usage,omitzero" doc:"What asking a model took."`
}

// CardFate says why an eligible card is in or out.
type CardFate struct {
	ID    record.Ref `json:"id"`
	Shown bool       `json:"shown"`
	Why   string     `json:"why" doc:"For one that is out: budget, outranked, irrelevant or other_kind."`
}
