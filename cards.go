package dossier

import (
	"context"

	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/audit"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// ProposeRequest is a new card.
type ProposeRequest struct {
	record.Place
	record.Card
}

// Propose stores a card as a candidate. No bundle shows it until a reviewer approves it.
func (s *Service) Propose(ctx context.Context, req ProposeRequest) (out *record.StoredCard, err error) {
	if err := record.First(s.authorise(&req.Place, Write, Review), req.Card.Check()); err != nil {
		return nil, err
	}
	cleanCard(&req.Card)
	err = s.inScope(ctx, req.Place, func(tx *db.Tx, home *db.Scope) error {
		shelf, err := tx.Lock(golden.ShelfOf(req.App))
		if err == nil {
			err = s.checkSources(tx, req.App, req.Sources, nil)
		}
		if err != nil {
			return err
		}
		c, err := golden.Propose(tx, shelf, home, req.Card, s.caller.Name, s.now())
		if err != nil {
			return err
		}
		out = &c.StoredCard
		return s.auditCard(tx, shelf, "card.proposed", c)
	})
	return out, err
}

func (s *Service) checkSources(tx *db.Tx, app string, sources []record.Ref, edited *golden.Card) error {
	for i, ref := range sources {
		if ok, err := s.mayCite(tx, app, ref, edited); !ok {
			return record.First(err, record.At("sources", i,
				record.Invalid("", "names no fact, unit or trace of this app that the token can see; use a ref from a bundle")))
		}
	}
	return nil
}

// mayCite accepts evidence of the app that the caller can read, and what the card, if there is one, cites already.
func (s *Service) mayCite(tx *db.Tx, app string, ref record.Ref, c *golden.Card) (bool, error) {
	if cited := c.Cites(ref); cited || ref.Kind == record.CardRef || ref.Kind == record.BundleRef {
		return cited, nil
	}
	_, err := s.lookup(tx, "", record.Place{App: app}, ref.String())
	if record.CodeOf(err) == record.CodeNotFound {
		return false, nil
	}
	return err == nil, err
}

func (s *Service) auditCard(tx *db.Tx, shelf *db.Scope, event string, c *golden.Card) error {
	return s.audit(tx, shelf, event, audit.Payload{"card": c.ID, "version": c.Version})
}

// EditRequest is a card's new wording.
type EditRequest struct {
	IDRequest
	record.Card
	Hash string `json:"hash,omitempty" doc:"If given, the edit is refused unless this is still the latest version's hash."`
}

// EditCard makes a new candidate of a card. Its approved version serves until that is approved.
func (s *Service) EditCard(ctx context.Context, req EditRequest) (*record.StoredCard, error) {
	if err := record.First(s.caller.Require(Write, Review), req.Check()); err != nil {
		return nil, err
	}
	cleanCard(&req.Card)
	return s.changeCard(ctx, req.IDRequest, "card.edited", func(tx *db.Tx, _ *db.Scope, c *golden.Card) error {
		if req.Hash != "" && req.Hash != c.Hash {
			return record.Refuse(record.CodeConflict, "hash", "is not that of the card's latest version, %d; read the card again before you edit", c.Version)
		}
		if err := s.checkSources(tx, c.App, req.Sources, c); err != nil {
			return err
		}
		return c.Edit(tx, req.Card, s.caller.Name, s.now())
	})
}

// cardChange changes a card of a locked shelf. If it refuses, it has written nothing.
type cardChange func(tx *db.Tx, shelf *db.Scope, c *golden.Card) error

func (s *Service) changeCard(ctx context.Context, req IDRequest, event string, change cardChange) (out *record.StoredCard, err error) {
	defer s.chores.wake()
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		out, err = s.applyChange(tx, req, event, change)
		return err
	})
	return out, err
}

// applyChange runs a change on a card of the caller's, and audits it if it did anything.
func (s *Service) applyChange(tx *db.Tx, req IDRequest, event string, change cardChange) (*record.StoredCard, error) {
	shelf, c, err := s.findCard(tx, "id", req.Place, req.ID)
	if err != nil || !s.sees(req.Place, c.Place) {
		return nil, record.First(err, notFound("id"))
	}
	if shelf, err = tx.LockByID(shelf.ID); err != nil {
		return nil, err
	}
	version, reviews := c.Version, len(c.Reviews)
	if err = change(tx, shelf, c); err == nil && (c.Version != version || len(c.Reviews) != reviews) {
		err = s.auditCard(tx, shelf, event, c)
	}
	if err != nil {
		return nil, err
	}
	return s.readCard(tx, "id", req.Place, req.ID) // its flags may have changed too
}

func (s *Service) findCard(tx *db.Tx, field string, at record.Place, id string) (*db.Scope, *golden.Card, error) {
	ref, shelf, err := s.locate(tx, field, at, id)
	if err != nil || ref.Kind != record.CardRef {
		return nil, nil, record.First(err, notFound(field))
	}
	c, err := golden.GetAt(tx, shelf, ref.Num, s.now())
	if c == nil {
		return nil, nil, record.First(err, notFound(field))
	}
	return shelf, c, nil
}

// Card reads a card.
func (s *Service) Card(ctx context.Context, req IDRequest) (out *record.StoredCard, err error) {
	err = s.db.Read(ctx, func(tx *db.Tx) error {
		out, err = s.readCard(tx, "id", req.Place, req.ID)
		return err
	})
	return out, err
}

func (s *Service) readCard(tx *db.Tx, field string, at record.Place, id string) (*record.StoredCard, error) {
	_, c, err := s.findCard(tx, field, at, id)
	if err != nil {
		return nil, err
	}
	if view := s.viewOf(at, c); view != nil {
		return view, nil
	}
	return nil, notFound(field)
}

// viewOf gives as much of a card as the caller may see, or nil. Of one that another
// scope gave to the whole app, that is only what its bundles would show.
func (s *Service) viewOf(at record.Place, c *golden.Card) *record.StoredCard {
	if s.sees(at, c.Place) {
		if c.AppWide && s.caller.Scopes != nil {
			c.Usage = record.Usage{} // it counts the traces of other scopes
		}
		return &c.StoredCard
	}
	if !c.AppWide {
		return nil
	}
	served := *c.Serving
	served.Sources = nil
	return &record.StoredCard{ID: c.ID, Place: record.Place{App: c.App}, State: record.Approved, CardVersion: served, Serving: &served, AppWide: true}
}
