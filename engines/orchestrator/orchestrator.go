// Package orchestrator runs one cycle of an app's graph, independent steps in parallel.
// A step's facts and its checkpoint commit together, and all state is folded from those,
// so a run that is killed at any point goes on without repeating a finished step.
// It never decides what follows a failure.
package orchestrator

import (
	"context"
	"slices"
	"sync"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/leaf"
	"github.com/dossier/dossier/record"
)

// Cycle is one attempt at a run.
type Cycle struct {
	Service *dossier.Service
	Lease   *dossier.Lease
	App     *app.App
	// State is kept up to date as steps end.
	State *State
	// Leaves gives a step's leaf.
	Leaves func(*app.Step) leaf.Leaf
	// Allow says why no more work may start, given what the cycle has used since Run was called.
	Allow func(Usage) error

	// Waits says that a step waits for a human, and Asks that one asked for a prerequisite, which the next Run runs.
	Waits, Asks bool

	// slots bounds the leaves that run at once, those of a for_each included.
	slots chan struct{}
	mu    sync.Mutex
	used  Usage
}

// Check refuses a state that the app, as it is now, cannot go on from.
func (s *State) Check(a *app.App) error {
	if s.Order == nil {
		return record.Refuse(record.CodeGone, "trace", "has lost its first checkpoint to an erasure; start a new run")
	}
	plan, err := a.Plan(s.Order.Goals, s.Asked)
	for _, step := range plan {
		switch done := s.Steps[step.Name]; {
		case !done.Finished():
		case done.Definition != step.Definition:
			return record.Refuse(record.CodeConflict, "", "step %s has finished in this run, and its definition has changed since; undo the change, or start a new run", step.Name)
		case done.Erased:
			return record.Refuse(record.CodeGone, "", "the product of step %s was erased; start a new run", step.Name)
		}
	}
	return err
}

// ended is a step's last checkpoint, or why it has none.
type ended struct {
	step *app.Step
	Checkpoint
	err error
}

// Run runs every step that can run, and reports whether all have finished. A failure stops only the
// steps that need the failed one, so what a cycle does never depends on which of two steps was faster.
func (c *Cycle) Run(ctx context.Context) (finished bool, err error) {
	plan, err := c.App.Plan(c.State.Order.Goals, c.State.Asked)
	if err != nil {
		return false, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	c.slots = make(chan struct{}, c.App.Parallel)
	q, results := newQueue(plan, c.State), make(chan ended)
	for running := 0; ; running-- {
		for ; len(q.ready) > 0 && running < c.App.Parallel && ctx.Err() == nil; running++ {
			a := c.attempt(q.pop())
			go func() { results <- a.run(ctx) }()
		}
		if running == 0 {
			return q.unfinished == 0, context.Cause(ctx)
		}
		e := <-results
		if e.err != nil {
			stop(e.err)
			continue
		}
		if e.Phase == Deferred {
			c.Waits, c.Asks = c.Waits || e.Asks == "", c.Asks || e.Asks != ""
		}
		state := &StepState{Checkpoint: e.Checkpoint, Cycle: c.State.Cycle}
		if c.State.Steps[e.step.Name] = state; state.Finished() {
			q.finish(e.step)
		}
	}
}

// spend adds to what the cycle has used, and says why no more may be.
func (c *Cycle) spend(u Usage) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.used = c.used.Plus(u)
	return c.Allow(c.used)
}

// foresee is spend for what a leaf has used so far, which it will report when it ends.
func (c *Cycle) foresee(u Usage) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.Allow(c.used.Plus(u))
}

// queue gives steps as their needs finish.
type queue struct {
	ready      []*app.Step
	waiting    map[*app.Step]int
	neededBy   map[string][]*app.Step
	unfinished int
}

func newQueue(plan []*app.Step, state *State) *queue {
	q := &queue{waiting: map[*app.Step]int{}, neededBy: map[string][]*app.Step{}}
	for _, s := range slices.DeleteFunc(plan, func(s *app.Step) bool { return state.Steps[s.Name].Finished() }) {
		if q.unfinished++; state.Steps[s.Name] != nil && state.Steps[s.Name].Phase == Failed {
			continue // only a reroute runs it again
		}
		for _, need := range state.needs(s) {
			if !state.Steps[need].Finished() {
				q.waiting[s]++
				q.neededBy[need] = append(q.neededBy[need], s)
			}
		}
		if q.waiting[s] == 0 {
			q.ready = append(q.ready, s)
		}
	}
	return q
}

func (q *queue) pop() (s *app.Step) {
	s, q.ready = q.ready[0], q.ready[1:]
	return s
}

func (q *queue) finish(s *app.Step) {
	q.unfinished--
	for _, next := range q.neededBy[s.Name] {
		if q.waiting[next]--; q.waiting[next] == 0 {
			q.ready = append(q.ready, next)
		}
	}
}
