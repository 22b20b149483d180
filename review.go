package dossier

import (
	"cmp"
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
	d := Decision{ID: req.ID, Hash: req.Hash, State: state, Note: req.Note, AppWide: appWide}
	if err := record.First(s.caller.Require(Review), d.Check()); err != nil {
		return nil, err
	}
	return s.changeCard(ctx, req.IDRequest, d.event(), s.deciding(d))
}

// Decision is one of many decisions.
type Decision struct {
	ID      string       `json:"id"`
	Hash    string       `json:"hash" doc:"The hash of the version that the reviewer read."`
	State   record.State `json:"state" doc:"approved, rejected or retired."`
	Note    string       `json:"note,omitempty"`
	AppWide *bool        `json:"app_wide,omitempty" doc:"With approved, whether it serves every scope of the app."`
}

// Check reports the first field that is not valid.
func (d Decision) Check() error {
	if len(d.Note) > maxNote {
		return record.TooLarge("note", "is %d bytes long; write at most %d", len(d.Note), maxNote)
	}
	if d.AppWide != nil && d.State != record.Approved {
		return record.Invalid("app_wide", "goes only with an approval; leave it out")
	}
	return record.First(record.Require("id", d.ID), record.Require("hash", d.Hash), record.CheckText("note", d.Note), record.Require("state", string(d.State)),
		record.CheckOneOf("state", d.State, []record.State{record.Approved, record.CardRejected, record.Retired}))
}

func (d Decision) event() string { return "card." + string(d.State) }

// deciding is the one way to a decision, so it checks the role itself.
func (s *Service) deciding(asked Decision) cardChange {
	mask(&asked.Note)
	return func(tx *db.Tx, shelf *db.Scope, c *golden.Card) error {
		d := golden.Decision{
			State: asked.State, Hash: asked.Hash, Reviewer: s.caller.Name, Note: asked.Note, AppWide: *cmp.Or(asked.AppWide, &c.AppWide), Time: s.now(),
		}
		if err := s.caller.Require(Review); err != nil {
			return err
		}
		if s.caller.Scopes != nil && (c.AppWide || d.AppWide) {
			return record.Refuse(record.CodeForbidden, "app_wide", "reaches scopes outside the token's binding; use a review token for the whole app")
		}
		if c.Scope == "" && d.State == record.Approved && !d.AppWide {
			return record.Invalid("app_wide", "must stay true, as the card's own scope was erased; retire the card instead")
		}
		return c.Decide(tx, shelf, d)
	}
}

// DecisionsRequest is decisions on many cards. As with a ref, the app and the scope are optional.
type DecisionsRequest struct {
	record.Place
	Decisions []Decision `json:"decisions" minItems:"1" maxItems:"1000"`
}

// DecisionResults holds a result for each decision, in their order.
type DecisionResults struct {
	Results []DecisionResult `json:"results"`
}

// DecisionResult says how one decision went.
type DecisionResult struct {
	ID     string       `json:"id"`
	OK     bool         `json:"ok"`
	State  record.State `json:"state,omitempty" doc:"The card's new state, if the decision was taken."`
	Code   record.Code  `json:"code,omitempty" doc:"Why it was refused, as in a problem."`
	Detail string       `json:"detail,omitempty"`
}

// Decide takes each decision that it can. One that is refused does not hold up the rest.
func (s *Service) Decide(ctx context.Context, req DecisionsRequest) (out DecisionResults, err error) {
	if len(req.Decisions) > maxPage {
		return out, record.TooLarge("decisions", "has %d entries; send at most %d at a time", len(req.Decisions), maxPage)
	}
	if err := record.First(s.caller.Require(Review), record.CheckBatch("decisions", req.Decisions)); err != nil {
		return out, err
	}
	defer s.chores.wake()
	out.Results = make([]DecisionResult, len(req.Decisions))
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		for i, d := range req.Decisions {
			switch c, err := s.applyChange(tx, IDRequest{req.Place, d.ID}, d.event(), s.deciding(d)); {
			case err == nil:
				out.Results[i] = DecisionResult{ID: d.ID, OK: true, State: c.State}
			case record.CodeOf(err) == record.CodeInternalError:
				return err
			default:
				out.Results[i] = DecisionResult{ID: d.ID, Code: record.CodeOf(err), Detail: err.Error()}
			}
		}
		return nil
	})
	if err != nil {
		return DecisionResults{}, err
	}
	return out, nil
}
