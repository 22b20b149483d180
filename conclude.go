package dossier

import (
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// Control is what a campaign does next.
type Control string

// The controls.
const (
	Continue Control = "continue"
	Reroute  Control = "reroute"
	Halt     Control = "halt"
)

// Diagnosis names the step that caused a failure, and says what follows.
type Diagnosis struct {
	TargetStep   string       `json:"target_step,omitempty" doc:"The step that caused the failure. Absent if nothing failed, or the diagnosis is inconclusive."`
	ReasonCode   string       `json:"reason_code"`
	Explanation  string       `json:"explanation"`
	Evidence     []record.Ref `json:"evidence"`
	Inconclusive bool         `json:"inconclusive"`
	Control      Control      `json:"control" enum:"continue,reroute,halt"`
	FailedStep   string       `json:"failed_step,omitempty" doc:"The step where the failure showed."`
}

// Conclusion is a diagnosis to validate and record.
type Conclusion struct {
	Diagnosis
	// ID and Text are its fact's. A bundle shows the failure anyway, so the text need only give the cause.
	ID, Text string
	// Basis is what it was drawn from.
	Basis *Evidence
	// Quoted holds the records, beyond its evidence, whose values its words may hold.
	Quoted []record.Ref
	// Opinion is what a model replied, if one was asked. It is kept as a claim.
	Opinion record.JSON
	// Then holds the facts that commit with it: the control decision, and any outcome.
	Then []record.Fact
}

// ErrOutdated says that a record was erased while a diagnosis was drawn, so it must be drawn again.
var ErrOutdated = errors.New("a record was erased while the diagnosis was drawn")

// Conclude records a diagnosis as validated, if its target is a step of its trace and its evidence resolves.
func (s *Service) Conclude(ctx context.Context, c Conclusion) error {
	place := c.Basis.Place
	if err := s.authorise(&place, Write); err != nil {
		return err
	}
	defer s.chores.wake()
	return s.inScope(ctx, place, func(tx *db.Tx, scope *db.Scope) error { return s.conclude(tx, scope, c) })
}

func (s *Service) conclude(tx *db.Tx, scope *db.Scope, c Conclusion) error {
	if scope.ID != c.Basis.Run.Trace.Ref.Scope || scope.Erasures != c.Basis.erasures {
		return ErrOutdated
	}
	facts, err := c.facts()
	if err := record.First(err, s.validate(tx, c)); err != nil {
		return err
	}
	refs, err := s.appendOwn(tx, scope, c.Basis.Run.Trace.Name, slices.Concat(facts, c.Then))
	if err != nil {
		return err
	}
	for _, source := range slices.Concat(c.Evidence, c.Quoted) {
		for _, ref := range refs[:len(facts)] {
			err := tx.Exec("INSERT INTO quotes (scope, source, fact) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", scope.ID, source.String(), ref.Num)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) validate(tx *db.Tx, c Conclusion) error {
	if !c.Inconclusive && c.Basis.Run.Last(func(f *ledger.Fact) bool { return f.Step != "" && f.Step == c.TargetStep }) == nil {
		return record.Invalid("target_step", "is not a step of the trace; name one that has facts")
	}
	for i, ref := range c.Evidence {
		if _, err := s.lookup(tx, "", record.Place{App: c.Basis.App}, ref.String()); err != nil {
			return record.At("evidence", i, err)
		}
	}
	return nil
}

// facts take the time of the trace's last one, so that diagnosing an old run does not make it a recent one.
func (c Conclusion) facts() (facts []record.Fact, err error) {
	fact := record.Fact{Kind: record.Diagnosis, Cycle: c.Basis.Run.Cycle, Time: c.Basis.Run.Trace.Last}
	if len(c.Opinion) > 0 {
		claim := fact
		claim.Source, claim.Data, claim.ID = record.Model, c.Opinion, c.ID+"/opinion"
		facts = append(facts, claim)
	}
	fact.ID, fact.Step, fact.Text = c.ID, c.TargetStep, c.Text
	fact.Data, err = json.Marshal(c.Diagnosis)
	return append(facts, fact), err
}

// appendOwn adds the engines' facts. Their checkpoints and decisions are marked as
// validated, which no caller's can be, so a run's state cannot be forged.
func (s *Service) appendOwn(tx *db.Tx, scope *db.Scope, trace string, facts []record.Fact) (refs []record.Ref, err error) {
	if err := record.CheckBatch("facts", facts); err != nil {
		return nil, err
	}
	if facts, err = cleanEach("facts", facts, cleanFact); err != nil {
		return nil, err
	}
	for len(facts) > 0 {
		n := 1
		for n < len(facts) && isDecision(facts[n]) == isDecision(facts[0]) {
			n++
		}
		a, err := s.store(tx, scope, ledger.Batch{Trace: trace, Facts: facts[:n], Validated: isDecision(facts[0])})
		if err != nil {
			return nil, err
		}
		refs, facts = append(refs, a.Refs...), facts[n:]
	}
	return refs, nil
}

func isDecision(f record.Fact) bool {
	return f.Source != record.Model && (f.Kind == record.Checkpoint || f.Kind == record.Control || f.Kind == record.Diagnosis)
}
