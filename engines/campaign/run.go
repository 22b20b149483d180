package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/diagnosis"
	"github.com/dossier/dossier/engines/leaf"
	"github.com/dossier/dossier/engines/orchestrator"
	"github.com/dossier/dossier/internal/llm"
	"github.com/dossier/dossier/record"
)

// StartRequest asks for a new run. It can name no path and no command.
type StartRequest struct {
	record.Place
	Trace string `json:"trace,omitempty" doc:"Names the run. Defaults to the time."`
	Ask   string `json:"ask,omitempty" doc:"A request in words, in place of goals. A model proposes them among the app's askable steps."`
	orchestrator.Order
}

// Run is a run that this process holds. Finish must be called, once.
type Run struct {
	*dossier.Lease
	// Leaves gives a step's leaf. It may be replaced before Finish.
	Leaves func(*app.Step) leaf.Leaf
	// Since is the last fact that the run had when it was resumed.
	Since record.Ref

	service *dossier.Service
	app     *app.App
}

// Start records a new run, and runs nothing yet.
func Start(ctx context.Context, s *dossier.Service, a *app.App, req StartRequest) (_ *Run, err error) {
	_, err = a.Plan(req.Goals, nil)
	if err == nil {
		req.Params, err = a.Bind(req.Params)
	}
	if err := record.First(err, record.CheckCount("budget", req.Budget, bucket.MaxBudget)); err != nil {
		return nil, err
	}
	task := record.Fact{Kind: record.Task, Source: record.Contract, Text: cmp.Or(strings.TrimSpace(a.Description), "Run "+a.Name+".")}
	facts, used := []record.Fact{task}, llm.Usage{}
	if req.Ask != "" {
		if req.Goals, used, err = propose(ctx, a, req); err != nil {
			return nil, err
		}
		facts = append(facts, record.Fact{Kind: record.Task, Name: "request", Source: record.User, Text: req.Ask})
	}
	facts = append(facts, orchestrator.Checkpoint{Phase: orchestrator.Began, Order: &req.Order, Usage: orchestrator.UsageOf(used)}.Fact("", 1))
	trace := dossier.TraceRequest{Place: record.Place{App: a.Name, Scope: req.Scope}, Trace: req.Trace}
	for n, now := 1, time.Now().UTC().Format("2006-01-02-150405"); ; n++ {
		if req.Trace == "" {
			trace.Trace = strings.TrimSuffix(fmt.Sprintf("%s.%d", now, n), ".1")
		}
		lease, err := s.StartRun(ctx, trace, facts...)
		if err == nil {
			return &Run{Lease: lease, Leaves: leaf.Of, service: s, app: a}, nil
		}
		if req.Trace != "" || record.CodeOf(err) != record.CodeConflict {
			return nil, err
		}
	}
}

// Resume takes a run up again. One that was interrupted goes on from its checkpoints.
// One that halted opens a new cycle at the step that was blamed, with its budgets anew.
func Resume(ctx context.Context, s *dossier.Service, a *app.App, req dossier.TraceRequest) (*Run, error) {
	req.App = a.Name
	lease, err := s.TakeRun(ctx, req)
	if err != nil {
		return nil, err
	}
	r := &Run{Lease: lease, Leaves: leaf.Of, service: s, app: a}
	if err := r.prepare(ctx); err != nil {
		return nil, errors.Join(err, lease.Release())
	}
	return r, nil
}

func (r *Run) prepare(ctx context.Context) error {
	e, err := r.read(ctx, 0)
	if err != nil {
		return err
	}
	state := orchestrator.StateOf(e.Run)
	for i := range e.Run.Facts {
		if ref := e.Run.Facts[i].Ref; ref.Num > r.Since.Num {
			r.Since = ref
		}
	}
	if !e.Run.Trace.Status.Bad() {
		return state.Check(r.app)
	}
	var targets []string
	if d := diagnosisOf(e.Run.Last(func(f *ledger.Fact) bool { return diagnosisOf(f) != nil })); d != nil {
		targets = append(targets, d.TargetStep)
	}
	for name, step := range state.Steps {
		if step.Phase == orchestrator.Failed {
			targets = append(targets, name)
		}
	}
	again := r.app.Downstream(targets...)
	for _, step := range again {
		delete(state.Steps, step)
	}
	if err := state.Check(r.app); err != nil {
		return err
	}
	d := Decision{Control: dossier.Reroute, Why: Resumed, Text: "The run was resumed after it halted. Correct the cause that the diagnosis names."}
	if len(again) > 0 {
		d.TargetStep = again[0]
	}
	control := d.fact(state.Cycle + 1)
	control.Source = record.User
	return r.Commit(ctx, control, reopen(state.Cycle, again))
}

func reopen(cycle int, again []string) record.Fact {
	return orchestrator.Checkpoint{Phase: orchestrator.Reopened, Again: again}.Fact("", cycle+1)
}

func (r *Run) read(ctx context.Context, history int) (*dossier.Evidence, error) {
	return r.service.Evidence(ctx, dossier.EvidenceRequest{TraceRequest: r.TraceRequest, History: history})
}

// Finish runs cycles until the run passes, halts, waits for a human or is cancelled, and lets go of it.
// None of those is an error. If ctx ends first, the run is left to be resumed.
func (r *Run) Finish(ctx context.Context) (err error) {
	defer func() { err = errors.Join(err, r.Release()) }()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(r.Context(), func() { stop(context.Cause(r.Context())) })()
	for over := false; !over && err == nil; {
		over, err = r.cycle(ctx)
	}
	if err != nil && errors.Is(context.Cause(r.Context()), dossier.ErrCancelled) {
		return r.Commit(ctx, dossier.Cancellation())
	}
	return err
}

func (r *Run) cycle(ctx context.Context) (over bool, err error) {
	e, err := r.read(ctx, 0)
	if err != nil || e.Run.Trace.Status == record.OK {
		return true, err
	}
	spent := spentIn(e.Run, func(*ledger.Fact) bool { return true })
	c := orchestrator.Cycle{
		Service: r.service, Lease: r.Lease, App: r.app, State: orchestrator.StateOf(e.Run), Leaves: r.Leaves,
		Allow: func(u orchestrator.Usage) error { return policyOf(r.app).allow(spent.Plus(u)) },
	}
	if err := c.State.Check(r.app); err != nil {
		return true, err
	}
	switch finished, err := c.Run(ctx); {
	case err != nil:
		return true, err
	case finished:
		return true, r.Commit(ctx, record.Fact{Kind: record.Outcome})
	case c.Asks || c.Waits:
		return !c.Asks, nil // a failure is judged once nothing waits, so that no reroute leaves an action open
	}
	for err = dossier.ErrOutdated; errors.Is(err, dossier.ErrOutdated); {
		over, err = r.steer(ctx)
	}
	return over, err
}

// steer commits the diagnosis, the decision and its effect together: the next cycle, or the run's end.
func (r *Run) steer(ctx context.Context) (over bool, err error) {
	e, err := r.read(ctx, diagnosis.History)
	if err != nil {
		return true, err
	}
	j, err := judge(e, r.app, consult(ctx, r.service, r.app, r.TraceRequest))
	if err != nil {
		return true, err
	}
	effect := record.Fact{Kind: record.Outcome, Status: record.Failed}
	switch {
	case j.Failure == nil:
		effect.Text = "A step failed, and the facts of its failure are erased or overwritten."
		return true, r.Commit(ctx, effect)
	case j.decision.Why == Final:
		effect.Status = record.Rejected
	case j.Control == dossier.Reroute:
		effect = reopen(e.Run.Cycle, r.app.Downstream(j.decision.TargetStep, j.FailedStep))
	}
	return j.Control == dossier.Halt, r.Conclude(ctx, j.conclusion(effect))
}
