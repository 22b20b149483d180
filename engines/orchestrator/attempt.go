package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/leaf"
	"github.com/dossier/dossier/engines/toolloop"
	"github.com/dossier/dossier/record"
)

// attempt takes one step through its phases: the bundle, production and validation.
type attempt struct {
	cycle    *Cycle
	step     *app.Step
	settings app.Settings
	request  leaf.Request
	// products names the needs that were not skipped.
	needs, products []string
	// items holds those that an interrupted attempt finished.
	items map[int]record.JSON
	// keys holds the key of each item's slot.
	keys map[int]string
	// facts and usage commit with the last checkpoint.
	facts []record.Fact
	usage Usage
}

// failure is the step's own, where any other error is the engine's. Its text, if any, is the outcome's.
type failure struct {
	text string
	// refused marks a human's no.
	refused bool
}

func (f failure) Error() string { return f.text }

func fail(err error) error {
	if err == nil || defers(err) {
		return err
	}
	return failure{err.Error(), errors.Is(err, toolloop.ErrRefused)}
}

// defers reports whether a leaf waits, for a human or for a prerequisite.
func defers(err error) bool {
	return errors.As(err, new(dossier.WaitingError)) || errors.As(err, new(leaf.NeedError))
}

var errSkipped = errors.New("skipped")

// attempt copies what a step needs of the state, which only Run's goroutine may touch.
func (c *Cycle) attempt(s *app.Step) *attempt {
	order := c.State.Order
	a := &attempt{
		cycle: c, step: s,
		settings: app.Settings{Timeout: time.Duration(order.Timeout) * time.Millisecond, Budget: order.Budget}.Over(s.Settings),
		request: leaf.Request{
			Place: c.Lease.Place, Trace: c.Lease.Trace, Step: s.Name, Cycle: c.State.Cycle,
			Inputs: map[string]record.JSON{}, Params: order.Params, Diagnosis: c.State.diagnosis,
		},
	}
	a.needs = c.State.needs(s)
	for _, need := range a.needs {
		if a.request.Inputs[need] = c.State.Steps[need].Product; c.State.Steps[need].Phase == Passed {
			a.products = append(a.products, need)
		}
	}
	if before := c.State.Steps[s.Name]; before != nil && before.Definition == s.Definition {
		a.items = before.items
	}
	return a
}

func (a *attempt) run(ctx context.Context) ended {
	start := time.Now()
	product, err := a.phases(ctx)
	end, outcome := Checkpoint{Phase: Passed, Definition: a.step.Definition}, record.Fact{Kind: record.Outcome}
	switch own, failed := errors.AsType[failure](err); {
	case errors.Is(err, errSkipped):
		end.Phase, outcome.Text = Skipped, "Skipped: its condition is false."
	case defers(err):
		need, _ := errors.AsType[leaf.NeedError](err)
		end.Phase, end.Asks = Deferred, need.Step
	case failed && ctx.Err() == nil:
		end.Phase, outcome.Status, outcome.Text = Failed, record.Failed, brief(own.text)
	case err != nil:
		return ended{err: cmp.Or(context.Cause(ctx), err)} // being stopped is no failure of the step
	}
	end.Usage = a.usage.Plus(Usage{MS: time.Since(start).Milliseconds()})
	_ = a.cycle.spend(Usage{MS: end.MS}) // the next step asks again
	if end.Phase != Deferred {
		a.add(outcome)
	}
	a.add(end.Fact("", 0))
	end.Product = product
	return ended{a.step, end, a.cycle.Lease.Commit(ctx, a.facts...)}
}

func (a *attempt) phases(ctx context.Context) (record.JSON, error) {
	if err := a.admit(); err != nil {
		return nil, err
	}
	if err := a.cycle.Lease.Note(ctx, a.opening()...); err != nil {
		return nil, err
	}
	product, err := a.produce(ctx)
	if err != nil {
		return nil, err
	}
	return a.validate(product)
}

func (a *attempt) admit() error {
	for _, condition := range a.step.Conditions {
		if holds, err := condition.Holds(a.request.Vars()); !holds {
			return cmp.Or(fail(err), errSkipped)
		}
	}
	return nil
}

// opening states the step's task and obligations, so that its bundle has them.
func (a *attempt) opening() (facts []record.Fact) {
	if a.step.Description != "" {
		facts = append(facts, record.Fact{Kind: record.Task, Name: "description", Source: record.Contract, Text: strings.TrimSpace(a.step.Description)})
	}
	if len(a.step.Obligations) > 0 {
		facts = append(facts, record.Fact{Kind: record.Obligation, Name: "output", Source: record.Contract, Text: strings.Join(a.step.Obligations, "\n")})
	}
	return a.own(append(facts, Checkpoint{Phase: Started, Definition: a.step.Definition}.Fact("", 0)))
}

func (a *attempt) own(facts []record.Fact) []record.Fact {
	for i := range facts {
		facts[i].Step, facts[i].Cycle = a.step.Name, a.request.Cycle
	}
	return facts
}

func (a *attempt) add(facts ...record.Fact) { a.facts = append(a.facts, a.own(facts)...) }

// UsualReads leaves out checkpoints. A bundle would show the run's own, and the questions of other steps.
var UsualReads = func() (reads []bucket.Read) {
	for _, kind := range record.Kinds {
		if kind != record.Checkpoint {
			reads = append(reads, bucket.Read{Kind: kind})
		}
	}
	return reads
}()

func (a *attempt) bundle(ctx context.Context) (*dossier.Bundle, error) {
	reads, memory := UsualReads, a.cycle.App.Memory
	if len(a.settings.Reads) > 0 {
		reads = append(slices.Clip(a.settings.Reads), bucket.Read{Kind: record.Diagnosis})
		if m := a.step.Model; m != nil && m.Loops() {
			reads = append(reads, bucket.Read{Kind: record.Call}) // the results of its tools
		}
	}
	b, err := a.cycle.Service.Bundle(ctx, dossier.BundleRequest{
		Place: a.request.Place, Trace: a.request.Trace, Step: a.step.Name,
		// Its own name keeps the list from being empty, which would mean the products of all steps.
		Needs:  append(slices.Clip(a.products), a.step.Name),
		Budget: a.settings.Budget, Reads: reads, Shares: a.settings.Shares,
		Recall: bucket.Recall{AlsoScopes: memory.AlsoScopes, Filter: memory.Filter},
	})
	if record.CodeOf(err) == record.CodeBudget {
		return nil, fail(fmt.Errorf("its bundle's %w", err))
	}
	return b, err
}
