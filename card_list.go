package dossier

import (
	"cmp"
	"context"

	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

const (
	defaultSimilar = 5
	maxSimilar     = 50
)

// Switch is a bool that a URL's query can give.
type Switch bool

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Switch) UnmarshalText(text []byte) error {
	if *s = string(text) == "true"; !*s && string(text) != "false" {
		return record.Invalid("", "is not true or false; use one of those")
	}
	return nil
}

// ListCardsRequest asks for a page of an app's cards, oldest first. With no scope, it covers all that the token does.
type ListCardsRequest struct {
	record.Place
	State   record.State `json:"state,omitempty" doc:"A card counts as approved while any version of it serves."`
	Flagged Switch       `json:"flagged,omitzero" doc:"If true, only the cards with a flag."`
	Page
}

// CardPage is a page of cards.
type CardPage struct {
	Cards []record.StoredCard `json:"cards"`
	Next
}

// Cards lists cards.
func (s *Service) Cards(ctx context.Context, req ListCardsRequest) (out CardPage, err error) {
	pager, err := req.pager()
	if err := record.First(s.authoriseApp(&req.Place), record.CheckOneOf("state", req.State, record.States), err); err != nil {
		return out, err
	}
	out.Cards = []record.StoredCard{}
	filter := golden.Filter{Sight: s.sight(req.Place), Scope: req.Scope, State: req.State, Flagged: bool(req.Flagged), After: pager.after}
	if len(s.caller.Scopes) == 1 {
		filter.Scope = s.caller.Scopes[0]
	}
	err = s.readShelf(ctx, req.App, func(tx *db.Tx, shelf *db.Scope) error {
		return golden.List(tx, shelf, filter, s.now(), func(c *golden.Card) bool {
			room := pager.take(c.ID.Num, 2*(len(c.Text)+len(c.When)+len(c.Title)))
			if room {
				out.Cards = append(out.Cards, *s.viewOf(req.Place, c))
			}
			return room
		})
	})
	out.Next = pager.next
	return out, err
}

// CardCounts says how long each list of cards is.
type CardCounts = golden.Counts

// CardCounts counts the cards that Cards would list.
func (s *Service) CardCounts(ctx context.Context, place record.Place) (out CardCounts, err error) {
	if err := s.authoriseApp(&place); err != nil {
		return out, err
	}
	err = s.readShelf(ctx, place.App, func(tx *db.Tx, shelf *db.Scope) error {
		out, err = golden.Count(tx, shelf, s.sight(place), s.now())
		return err
	})
	return out, err
}

// SimilarRequest asks for the cards most like one.
type SimilarRequest struct {
	IDRequest
	Limit int `json:"limit,omitzero" minimum:"1" maximum:"50" doc:"Defaults to 5."`
}

// SimilarCards holds the nearest cards first.
type SimilarCards struct {
	Cards []SimilarCard `json:"cards"`
}

// SimilarCard is a card, and how like another it is.
type SimilarCard struct {
	record.StoredCard
	Score float64 `json:"score" doc:"The share of their words that the two have in common, from 0 to 1."`
}

// SimilarCards compares a card with all others, in any state, that the caller may see.
func (s *Service) SimilarCards(ctx context.Context, req SimilarRequest) (out SimilarCards, err error) {
	if err := record.CheckCount("limit", req.Limit, maxSimilar); err != nil {
		return out, err
	}
	out.Cards = []SimilarCard{}
	err = s.db.Read(ctx, func(tx *db.Tx) error {
		shelf, c, err := s.findCard(tx, "id", req.Place, req.ID)
		if err != nil || s.viewOf(req.Place, c) == nil {
			return record.First(err, notFound("id"))
		}
		at := record.Place{App: c.App, Scope: req.Scope}
		matches, err := golden.Similar(tx, shelf, s.viewOf(at, c), s.sight(at), cmp.Or(req.Limit, defaultSimilar))
		for _, m := range matches {
			other, err := s.readCard(tx, "id", at, m.ID.String())
			if err != nil {
				return err
			}
			out.Cards = append(out.Cards, SimilarCard{*other, m.Score})
		}
		return err
	})
	return out, err
}

func (s *Service) sight(at record.Place) golden.Sight {
	return func(scope string) bool { return s.sees(at, record.Place{App: at.App, Scope: scope}) }
}

// readShelf skips f for an app that never had a card.
func (s *Service) readShelf(ctx context.Context, app string, f func(*db.Tx, *db.Scope) error) error {
	return s.db.Read(ctx, func(tx *db.Tx) error {
		shelf, err := tx.Scope(golden.ShelfOf(app))
		if shelf == nil {
			return err
		}
		return f(tx, shelf)
	})
}
