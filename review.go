package dossier

import (
	"context"

	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

const maxNote = 16 << 10

// DecisionRequest is a reviewer's decision on the version of a card that they read.
type DecisionRequest struct {
	IDRequest
	Hash string `json:"hash" doc:"The hash of the version that the reviewer read. A stale one is refused."`
	Note string `json:"note,omitempty"`
}

// ApproveRequest is a decision that may also say where the card serves.
type ApproveRequest struct {
	DecisionRequest
	AppWide *bool `json:"app_wide,omitempty" doc:"Whether it serves every scope of the app. Defaults to what it does now, at first false."`
}

// Approve lets bundles show the card's latest version.
func (s *Service) Approve(ctx context.Context, req ApproveRequest) (*record.StoredCard, error) {
	return s.decide(ctx, req.DecisionRequest, record.Approved, req.AppWide)
}

// Reject turns down the card's latest version. One that was approved before still serves.
func (s *Service) Reject(ctx context.Context, req DecisionRequest) (*record.StoredCard, error) {
	return s.decide(ctx, req, record.CardRejected, nil)
}

// Retirement is a retired card, and where it was used.
type Retirement struct {
	record.StoredCard
	Bundles []record.Ref `json:"bundles" doc:"The stored bundles that used the card."`
}

// Retire takes a card out of every bundle from now on.
func (s *Service) Retire(ctx context.Context, req DecisionRequest) (out Retirement, err error) {
	c, err := s.decide(ctx, req, record.Retired, nil)
	if err != nil {
		return out, err
	}
	out.StoredCard = *c
	id := c.ID.String()
	err = s.db.Read(ctx, func(tx *db.Tx) error {
		out.Bundles, err = bucket.Using(tx, c.ID.Scope, func(ref string) bool { return ref == id })
		return err
	})
	return out, err
}

func (s *Service) decide(ctx context.Context, req DecisionRequest, state record.State, appWide *bool) (*record.StoredCard, error) {
	if err := record.First(s.caller.Require(Review), record.Require("hash", req.Hash), record.CheckText("note", req.Note)); err != nil {
		return nil, err
	}
	if len(req.Note) > maxNote {
		return nil, record.TooLarge("note", "is %d bytes long; write at most %d", len(req.Note), maxNote)
	}
	mask(&req.Note)
	return s.changeCard(ctx, req.IDRequest, "card."+string(state), func(tx *db.Tx, shelf *db.Scope, c *golden.Card) error {
		d := golden.Decision{State: state, Hash: req.Hash, Reviewer: s.caller.Name, Note: req.Note, AppWide: c.AppWide, Time: s.now()}
		if appWide != nil {
			d.AppWide = *appWide
		}
		if s.caller.Scopes != nil && (c.AppWide || d.AppWide) {
			return record.Refuse(record.CodeForbidden, "app_wide", "reaches scopes outside the token's binding; use a review token for the whole app")
		}
		if c.Scope == "" && state == record.Approved && !d.AppWide {
			return record.Invalid("app_wide", "must stay true, as the card's own scope was erased; retire the card instead")
		}
		return c.Decide(tx, shelf, d)
	})
}
