package dossier

import (
	"context"
	"slices"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/internal/audit"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// FactsRequest is facts for one trace.
type FactsRequest struct {
	record.Place
	Campaign string        `json:"campaign,omitempty" doc:"Groups traces."`
	Trace    string        `json:"trace,omitempty" doc:"The run. Truths and obligations sent with no trace hold for the whole scope."`
	Facts    []record.Fact `json:"facts" minItems:"1" maxItems:"10000"`
}

// Written names the records of a batch, in its order.
type Written struct {
	Refs []record.Ref `json:"refs"`
}

func (r FactsRequest) check() error {
	err := record.First(checkID("trace", r.Trace), checkID("campaign", r.Campaign), record.CheckBatch("facts", r.Facts))
	if err != nil || r.Trace != "" {
		return err
	}
	for i, f := range r.Facts {
		if f.Kind != record.Truth && f.Kind != record.Obligation {
			return record.Invalid("trace", "is required for facts[%d], a %s; only truths and obligations hold for a whole scope", i, f.Kind)
		}
		if f.Cycle > 1 {
			return record.At("facts", i, record.Invalid("cycle", "belongs to a trace; name the trace, or leave the cycle out"))
		}
	}
	if r.Campaign != "" {
		return record.Invalid("campaign", "groups traces; name the trace, or leave the campaign out")
	}
	return nil
}

func checkID(field, name string) error {
	if err := record.CheckName(field, name); err != nil {
		return err
	}
	return noSecret(field, name)
}

// Record stores a batch of facts, whole or not at all. An outcome with no step
// closes the trace, and what it teaches is in memory when Record returns.
func (s *Service) Record(ctx context.Context, req FactsRequest) (out Written, err error) {
	if err := record.First(s.authorise(&req.Place, Write), req.check()); err != nil {
		return out, err
	}
	facts, err := cleanEach("facts", req.Facts, cleanFact)
	if err != nil {
		return out, err
	}
	var appended ledger.Appended
	err = s.inScope(ctx, req.Place, func(tx *db.Tx, scope *db.Scope) (err error) {
		appended, err = s.append(tx, scope, ledger.Batch{Campaign: req.Campaign, Trace: req.Trace, Facts: facts})
		return err
	})
	if err != nil {
		return out, err
	}
	if appended.Closes || appended.Trace.Stale {
		s.chores.wake()
	}
	return Written{appended.Refs}, nil
}

// append adds a caller's facts to a locked scope. They may be evidence in a run of the engines, and never its state.
func (s *Service) append(tx *db.Tx, scope *db.Scope, b ledger.Batch) (ledger.Appended, error) {
	a, err := s.store(tx, scope, b)
	if err == nil && slices.ContainsFunc(b.Facts, steers) {
		err = notARun(tx, a.Trace.Ref)
	}
	return a, err
}

func steers(f record.Fact) bool {
	return f.Kind == record.Outcome || f.Kind == record.Product || f.Cycle > 1
}

func notARun(tx *db.Tx, trace record.Ref) error {
	row, err := findRun(tx, trace)
	if row == nil {
		return err
	}
	return record.Refuse(record.CodeConflict, "trace", "is a run of an app, whose outcomes, products and cycles only the engines record; leave those out, or use another trace")
}

// store adds facts to a locked scope, and distils the trace if they close it.
func (s *Service) store(tx *db.Tx, scope *db.Scope, b ledger.Batch) (ledger.Appended, error) {
	a, err := ledger.Append(tx, scope, b, s.now())
	if err != nil || a.New == 0 {
		return a, err
	}
	if a.Closes {
		if err := s.distil(tx, scope, a.Trace); err != nil {
			return a, err
		}
	}
	return a, s.audit(tx, scope, "facts.recorded", audit.Payload{"trace": a.Trace.Ref, "count": a.New, "closed": a.Closes})
}

// TraceRequest names a trace.
type TraceRequest struct {
	record.Place
	Trace string `json:"trace"`
}

func (r TraceRequest) check() error {
	return record.First(record.Require("trace", r.Trace), checkID("trace", r.Trace))
}

// Cycle is an attempt within a trace.
type Cycle struct {
	Cycle int `json:"cycle"`
}

// NextCycle opens a trace's next attempt, for a scheduler that retries. A trace
// that had closed opens again, and one that is new starts at 1.
func (s *Service) NextCycle(ctx context.Context, req TraceRequest) (out Cycle, err error) {
	if err := record.First(s.authorise(&req.Place, Write), req.check()); err != nil {
		return out, err
	}
	err = s.inScope(ctx, req.Place, func(tx *db.Tx, scope *db.Scope) error {
		t, err := ledger.NextCycle(tx, scope, req.Trace, s.now())
		if err != nil {
			return err
		}
		if err := notARun(tx, t.Ref); err != nil {
			return err
		}
		out.Cycle = t.Cycle
		return s.audit(tx, scope, "cycle.opened", audit.Payload{"trace": t.Ref, "cycle": t.Cycle})
	})
	return out, err
}
