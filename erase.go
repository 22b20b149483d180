package dossier

import (
	"context"
	"errors"

	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// Erased counts what an erasure took, derived records included.
type Erased struct {
	Facts   int `json:"facts"`
	Units   int `json:"units"`
	Cards   int `json:"cards"`
	Bundles int `json:"bundles"`
}

// EraseUnitRequest names a unit by its id.
type EraseUnitRequest struct {
	record.Place
	ID string `json:"id"`
}

// EraseUnit erases a unit. As with every erasure, by the time that it returns the
// content is gone from the record, the indexes, derived units, cards that were
// never approved, stored bundles and the files on disk. Backups are beyond its reach.
func (s *Service) EraseUnit(ctx context.Context, req EraseUnitRequest) (Erased, error) {
	if err := record.First(s.authorise(&req.Place, Write), record.Require("id", req.ID), record.CheckName("id", req.ID)); err != nil {
		return Erased{}, err
	}
	return s.erase(ctx, "unit.erased", at(req.Place, "id"), func(e *erasure) error {
		u, err := e.tx.UnitByID(e.scope, req.ID)
		if u == nil {
			return record.First(err, notFound("id"))
		}
		return e.named(u)
	})
}

// EraseTrace erases a trace's facts, and what was distilled from them.
func (s *Service) EraseTrace(ctx context.Context, req TraceRequest) (Erased, error) {
	if err := record.First(s.authorise(&req.Place, Write), req.check()); err != nil {
		return Erased{}, err
	}
	return s.erase(ctx, "trace.erased", at(req.Place, "trace"), func(e *erasure) error {
		t, err := ledger.Find(e.tx, e.scope, req.Trace)
		if t == nil {
			return record.First(err, notFound("trace"))
		}
		return e.trace(t)
	})
}

// EraseScope erases everything in a scope, and its name. The scope has no default here.
func (s *Service) EraseScope(ctx context.Context, place record.Place) (Erased, error) {
	if err := record.First(s.caller.Require(Write), record.Require("scope", place.Scope), s.authorise(&place, Write)); err != nil {
		return Erased{}, err
	}
	return s.erase(ctx, "scope.erased", at(place, "scope"), (*erasure).everything)
}

// EraseRef erases the fact, unit, trace, card or bundle that a ref names. A card that serves takes a reviewer.
func (s *Service) EraseRef(ctx context.Context, req RefRequest) (Erased, error) {
	ref, _ := record.ParseRef(req.Ref)
	roles := []Role{Write}
	if ref.Kind == record.CardRef || s.caller.Session {
		roles = append(roles, Review)
	}
	if err := s.caller.Require(roles...); err != nil {
		return Erased{}, err
	}
	find := func(tx *db.Tx) (*db.Scope, error) {
		if _, err := s.lookup(tx, "ref", req.Place, req.Ref); err != nil {
			return nil, err
		}
		return tx.ScopeByID(ref.Scope)
	}
	return s.erase(ctx, "ref.erased", find, func(e *erasure) error {
		switch ref.Kind {
		case record.FactRef:
			return e.fact(ref)
		case record.UnitRef:
			u, err := e.tx.Unit(e.scope, ref.Num)
			if err != nil {
				return err
			}
			return e.named(u)
		case record.BundleRef:
			e.count.Bundles++
			return bucket.Erase(e.tx, ref)
		case record.CardRef:
			return s.eraseCard(e, req.Place, ref)
		}
		t, err := ledger.FindByRef(e.tx, ref)
		if err != nil {
			return err
		}
		return e.trace(t)
	})
}

func (s *Service) eraseCard(e *erasure, said record.Place, ref record.Ref) error {
	c, err := golden.Get(e.tx, e.scope, ref.Num)
	if err != nil {
		return err
	}
	if !s.sees(said, c.Place) || c.AppWide && s.caller.Scopes != nil {
		return record.Refuse(record.CodeForbidden, "ref", "names a card of the whole app; use a review token for the whole app")
	}
	if c.Serving != nil {
		if err := s.caller.Require(Review); err != nil {
			return err
		}
	}
	e.count.Cards++
	e.gone[ref.String()] = true
	return c.Erase(e.tx, e.scope)
}

// at finds the scope to erase in, and blames a field if there is none.
func at(place record.Place, field string) func(*db.Tx) (*db.Scope, error) {
	return func(tx *db.Tx) (*db.Scope, error) {
		scope, err := tx.Scope(place)
		if scope == nil {
			return nil, record.First(err, notFound(field))
		}
		return scope, nil
	}
}

func (s *Service) erase(ctx context.Context, event string, find func(*db.Tx) (*db.Scope, error), erase func(*erasure) error) (Erased, error) {
	e := &erasure{Service: s, gone: map[string]bool{}}
	err := s.db.Write(ctx, func(tx *db.Tx) (err error) {
		if e.scope, err = find(tx); err == nil {
			e.scope, err = tx.LockByID(e.scope.ID)
		}
		if e.tx = tx; err != nil {
			return err
		}
		if err := erase(e); err != nil {
			return err
		}
		return e.finish(event)
	})
	// Once committed, the rest must happen even if the caller has left.
	ctx = context.WithoutCancel(ctx)
	if record.CodeOf(err) == record.CodeNotFound {
		// This may be the retry of an erasure that was cut short after its commit.
		return Erased{}, record.First(s.db.Scrub(ctx), err)
	}
	if err != nil {
		return Erased{}, err
	}
	s.builder.Facts.Clear()
	s.builder.Cards.Clear()
	s.probes.Clear()
	s.chores.wake()
	return e.count, errors.Join(e.unindex(ctx), s.db.Scrub(ctx))
}
