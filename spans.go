package dossier

import (
	"cmp"
	"context"
	"slices"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// How firmly a span names a scope.
const (
	byUser = iota + 1
	byScope
)

// tracesAtOnce share a transaction, so that a large export neither waits for the disk at each trace nor holds up other writers.
const tracesAtOnce = 64

// Span is a part of a trace that a tracer reports. The parts come in any order, and some twice.
type Span struct {
	App, Trace, Campaign string
	// Scope, or else User, says whose the whole trace is. Any of its spans may say so.
	Scope, User string
	// Facts have ids and cycles. Of two with one id, the first is kept.
	Facts []record.Fact
}

// Receipt says what became of a batch of spans.
type Receipt struct {
	Rejected int
	// Problem is the first reason why a span was rejected, or why a scope or campaign that one named was not used.
	Problem error
}

// Reject counts a span that could not be kept.
func (r *Receipt) Reject(why error) {
	r.Rejected++
	r.note(why)
}

func (r *Receipt) note(why error) bool {
	r.Problem = record.First(r.Problem, why)
	return why != nil
}

// spanned is what one batch has of one trace.
type spanned struct {
	app, name, campaign string
	claim               ledger.Claim
	facts               []record.Fact
}

// RecordSpans stores the spans that are valid, and may be called again with any of them.
//
// A trace lives in the scope that its spans name, else in the caller's only scope, else in
// [ledger.Unscoped], where nothing is recalled. That is also where a trace goes whose spans
// disagree, or name a scope that the caller may not use. It moves as later spans say more.
func (s *Service) RecordSpans(ctx context.Context, spans []Span) (out Receipt, err error) {
	if err := s.caller.Require(Write); err != nil {
		return out, err
	}
	defer s.chores.wake()
	for traces := range slices.Chunk(s.gather(spans, &out), tracesAtOnce) {
		if err := s.recordTraces(ctx, traces); err != nil {
			return out, err
		}
	}
	return out, nil
}

// gather checks and redacts the spans, and groups them by trace.
func (s *Service) gather(spans []Span, receipt *Receipt) (traces []*spanned) {
	byName := map[[2]string]*spanned{}
	for _, span := range spans {
		app, err := s.caller.ResolveApp(span.App)
		if err := record.First(err, checkID("app", app), TraceRequest{Trace: span.Trace}.check()); err != nil {
			receipt.Reject(err)
			continue
		}
		t := byName[[2]string{app, span.Trace}]
		if t == nil {
			t = &spanned{app: app, name: span.Trace}
			byName[[2]string{app, span.Trace}], traces = t, append(traces, t)
		}
		t.claim = t.claim.Join(s.claimOf(app, span, receipt))
		if !receipt.note(checkID("campaign", span.Campaign)) {
			t.campaign = cmp.Or(t.campaign, span.Campaign)
		}
		facts, err := cleanEach("facts", span.Facts, func(f *record.Fact) error { return record.First(f.Check(), cleanFact(f)) })
		if t.facts = append(t.facts, facts...); err != nil {
			receipt.Reject(err)
		}
	}
	return slices.DeleteFunc(traces, func(t *spanned) bool { return len(t.facts) == 0 && t.claim.Rank == 0 && t.campaign == "" })
}

func (s *Service) claimOf(app string, span Span, receipt *Receipt) ledger.Claim {
	claim := ledger.Claim{Scope: span.Scope, Rank: byScope}
	if span.Scope == "" {
		claim = ledger.Claim{Scope: span.User, Rank: byUser}
	}
	if claim.Scope == "" {
		return ledger.Claim{}
	}
	// The trace is still that user's, so it must not fall back to the caller's scope.
	if receipt.note(s.authorise(&record.Place{App: app, Scope: claim.Scope}, Write)) {
		claim.Scope = ledger.Unscoped
	}
	return claim
}

func (s *Service) recordTraces(ctx context.Context, traces []*spanned) error {
	defer s.models.hold()()
	return s.db.Write(ctx, func(tx *db.Tx) error {
		for _, t := range traces {
			if err := s.recordTrace(tx, *t); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Service) recordTrace(tx *db.Tx, t spanned) error {
	old, found, err := s.whereabouts(tx, t)
	if err != nil {
		return err
	}
	if t.claim = old.Join(t.claim); found && t.claim.Scope != old.Scope {
		if err := s.takeOut(tx, old.Scope, &t); err != nil {
			return err
		}
	}
	scope, err := tx.Lock(record.Place{App: t.app, Scope: t.claim.Scope})
	if err != nil {
		return err
	}
	trace, err := ledger.Stake(tx, scope, s.nameIn(scope.Place, t.name), t.campaign, t.claim.Rank)
	if err != nil {
		return err
	}
	facts, err := trace.Reconcile(tx, t.facts)
	if err != nil || len(facts) == 0 {
		return err
	}
	a, err := s.append(tx, scope, ledger.Batch{Trace: trace.Name, Facts: facts})
	if err != nil || a.Trace.Status != record.Deferred {
		return err
	}
	// The resumed run is another trace, so this one has taught all that it will. Its cards may have been credited with a pass.
	if err := s.distil(tx, scope, a.Trace); err != nil {
		return err
	}
	return golden.CountOutcome(tx, scope, a.Trace.Trace)
}

// nameIn keeps a bound caller's unscoped traces under names of its own, so that it can reach no one else's.
func (s *Service) nameIn(place record.Place, trace string) string {
	if place.Scope == ledger.Unscoped && !s.caller.Covers(place) {
		return trace + "@" + s.caller.Name
	}
	return trace
}

// whereabouts gives the claim that a trace is kept under or, if it is new, the one that it starts with.
func (s *Service) whereabouts(tx *db.Tx, t spanned) (_ ledger.Claim, found bool, err error) {
	unscoped := s.nameIn(record.Place{App: t.app, Scope: ledger.Unscoped}, t.name)
	for _, name := range slices.Compact([]string{t.name, unscoped}) {
		claims, err := ledger.Claims(tx, t.app, name)
		if err != nil {
			return ledger.Claim{}, false, err
		}
		for _, claim := range claims {
			if name != t.name || s.caller.Covers(record.Place{App: t.app, Scope: claim.Scope}) {
				return claim, true, nil
			}
		}
	}
	if len(s.caller.Scopes) == 1 {
		return ledger.Claim{Scope: s.caller.Scopes[0]}, false, nil
	}
	return ledger.Claim{Scope: ledger.Unscoped}, false, nil
}

// takeOut erases a trace from a scope, with all that was made of it there, and puts its facts before t's.
func (s *Service) takeOut(tx *db.Tx, from string, t *spanned) error {
	scope, err := tx.Lock(record.Place{App: t.app, Scope: from})
	if err != nil {
		return err
	}
	trace, err := ledger.Find(tx, scope, s.nameIn(scope.Place, t.name))
	if trace == nil {
		return err
	}
	facts, err := trace.Sent(tx)
	if err != nil {
		return err
	}
	t.facts, t.campaign = append(facts, t.facts...), cmp.Or(trace.Campaign, t.campaign)
	e := &erasure{Service: s, tx: tx, scope: scope, gone: map[string]bool{}}
	if err := e.trace(trace); err != nil {
		return err
	}
	return e.finish("trace.moved")
}
