package dossier

import (
	"cmp"
	"context"
	"math"
	"os"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/internal/audit"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// RunState says where a run stands.
type RunState string

// The states of a run.
const (
	Running     RunState = "running"
	Interrupted RunState = "interrupted"
	Waiting     RunState = "waiting"
	Passed      RunState = "passed"
	Halted      RunState = "halted"
	Negative    RunState = "negative"
	Stopped     RunState = "stopped"
)

var closedAs = map[record.Status]RunState{record.OK: Passed, record.Failed: Halted, record.Rejected: Negative}

// Run is a trace that the engines run.
type Run struct {
	record.Place
	record.Trace
	State RunState `json:"state" enum:"running,interrupted,waiting,passed,halted,negative,stopped" doc:"waiting is for a human. negative is a failure that the app declares final. stopped is cancelled."`
}

// runRow says who holds a run.
type runRow struct {
	holder    string
	lapses    record.Time
	cancelled bool
	gateway   bool
}

func findRun(tx *db.Tx, trace record.Ref) (*runRow, error) {
	var r runRow
	found, err := tx.Get("SELECT holder, lapses, cancelled, gateway FROM runs WHERE scope = $1 AND trace = $2",
		db.Args{trace.Scope, trace.Num}, &r.holder, &r.lapses, &r.cancelled, &r.gateway)
	if !found {
		return nil, err
	}
	return &r, nil
}

// held reports whether a run's lease has not lapsed, and its holder is not known to be dead.
func (c *core) held(tx *db.Tx, r *runRow) (bool, error) {
	if r.holder == "" {
		return false, nil
	}
	now, err := databaseTime(tx)
	if err != nil || r.lapses.Reached(record.TimeOf(now)) {
		return false, err
	}
	life := c.lifeOf(r.holder)
	if _, err := os.Stat(life.Path()); err != nil {
		return true, nil // it is on another machine
	}
	dead, err := life.TryRLock()
	return !dead, record.First(err, life.Close())
}

// describeRun refuses a trace that the engines did not start.
func (c *core) describeRun(tx *db.Tx, place record.Place, t *ledger.Trace) (Run, *runRow, error) {
	row, err := findRun(tx, t.Ref)
	if row == nil {
		return Run{}, nil, record.First(err, record.Refuse(record.CodeNotFound, "trace", "is not a run of an app; see the list of runs"))
	}
	run := Run{place, t.Trace, cmp.Or(closedAs[t.Status], Interrupted)}
	held, err := c.held(tx, row)
	switch {
	case held:
		run.State = Running
	case err != nil || run.State != Interrupted:
	case row.cancelled:
		run.State = Stopped
	default:
		var waits bool
		if waits, err = waitsForHuman(tx, t.Ref); waits {
			run.State = Waiting
		}
	}
	return run, row, err
}

// inRun calls f on the run that a request names.
func (s *Service) inRun(tx *db.Tx, req TraceRequest, f func(Run, *runRow) error) error {
	_, t, err := findTrace(tx, req)
	if err != nil {
		return err
	}
	run, row, err := s.describeRun(tx, req.Place, t)
	if err != nil {
		return err
	}
	return f(run, row)
}

// StartRun makes a new trace from its first facts, and takes its lease.
func (s *Service) StartRun(ctx context.Context, req TraceRequest, facts ...record.Fact) (*Lease, error) {
	return s.startRun(ctx, req, false, facts)
}

func (s *Service) startRun(ctx context.Context, req TraceRequest, gateway bool, facts []record.Fact) (*Lease, error) {
	if err := record.First(s.authorise(&req.Place, Write), req.check()); err != nil {
		return nil, err
	}
	return s.lease(ctx, req, gateway, func(tx *db.Tx, scope *db.Scope) (ref record.Ref, err error) {
		if t, err := ledger.Find(tx, scope, req.Trace); t != nil || err != nil {
			return ref, record.First(err, record.Refuse(record.CodeConflict, "trace", "is taken; resume that run, or use another name"))
		}
		if _, err := s.appendOwn(tx, scope, req.Trace, facts); err != nil {
			return ref, err
		}
		ref = scope.Ref(record.TraceRef, scope.LastTrace)
		return ref, s.audit(tx, scope, "run.started", audit.Payload{"trace": ref})
	})
}

// TakeRun takes the lease of a run that no process holds.
func (s *Service) TakeRun(ctx context.Context, req TraceRequest) (*Lease, error) {
	return s.takeRun(ctx, req, false)
}

// TakeCall takes the lease of the trace that holds one call through the gateway, and starts it from its first facts if it is new.
// It refuses a caller that may review, who could approve their own call.
func (s *Service) TakeCall(ctx context.Context, req TraceRequest, facts ...record.Fact) (*Lease, error) {
	if s.caller.Require(Review) == nil {
		return nil, record.Refuse(record.CodeForbidden, "", "an agent must not hold a role that answers questions, and the token has %s; give it a write token", s.caller.Role)
	}
	lease, err := s.startRun(ctx, req, true, facts)
	if record.CodeOf(err) == record.CodeConflict {
		return s.takeRun(ctx, req, true)
	}
	return lease, err
}

func (s *Service) takeRun(ctx context.Context, req TraceRequest, gateway bool) (*Lease, error) {
	if err := record.First(s.authorise(&req.Place, Write), req.check()); err != nil {
		return nil, err
	}
	var dead string
	lease, err := s.lease(ctx, req, gateway, func(tx *db.Tx, scope *db.Scope) (ref record.Ref, err error) {
		err = s.inRun(tx, req, func(run Run, row *runRow) error {
			if row.gateway != gateway {
				return record.Refuse(record.CodeConflict, "trace", "cannot be both a run and a call through the gateway; use another name")
			}
			if run.State == Running {
				return record.Refuse(record.CodeConflict, "trace", "is running in another process; wait for it, or cancel it")
			}
			ref, dead = run.Ref, row.holder
			return s.audit(tx, scope, "run.resumed", audit.Payload{"trace": ref})
		})
		return ref, err
	})
	// Only once the row has another holder: with no file, the old one would seem to live on another machine.
	if err == nil && dead != "" {
		_ = os.Remove(s.lifeOf(dead).Path())
	}
	return lease, err
}

// Cancellation is the outcome of a run that was cancelled.
func Cancellation() record.Fact {
	return record.Fact{Kind: record.Outcome, Status: record.Unknown, Text: "Cancelled."}
}

// CancelRun stops a run that has not ended: at once, or within a second if a process holds it.
// Its questions wait no longer, until it is resumed.
func (s *Service) CancelRun(ctx context.Context, req TraceRequest) (out Run, err error) {
	if err := record.First(s.authorise(&req.Place, Write), req.check()); err != nil {
		return out, err
	}
	defer s.chores.wake()
	err = s.inScope(ctx, req.Place, func(tx *db.Tx, scope *db.Scope) error {
		if err := s.inRun(tx, req, func(run Run, _ *runRow) error { return s.cancel(tx, scope, run) }); err != nil {
			return err
		}
		return s.inRun(tx, req, func(run Run, _ *runRow) error { out = run; return nil })
	})
	return out, err
}

func (s *Service) cancel(tx *db.Tx, scope *db.Scope, run Run) error {
	switch run.State {
	case Running: // its holder records the outcome
	case Waiting, Interrupted:
		if _, err := s.appendOwn(tx, scope, run.Name, []record.Fact{Cancellation()}); err != nil {
			return err
		}
	default:
		return record.Refuse(record.CodeConflict, "trace", "is %s, so there is nothing to cancel", run.State)
	}
	if err := tx.Exec("UPDATE runs SET cancelled = $3 WHERE scope = $1 AND trace = $2", scope.ID, run.Ref.Num, true); err != nil {
		return err
	}
	return s.audit(tx, scope, "run.cancelled", audit.Payload{"trace": run.Ref})
}

// Run says where a run stands.
func (s *Service) Run(ctx context.Context, req TraceRequest) (out Run, err error) {
	if err := record.First(s.authorise(&req.Place, Read), req.check()); err != nil {
		return out, err
	}
	err = s.db.Read(ctx, func(tx *db.Tx) error {
		return s.inRun(tx, req, func(run Run, _ *runRow) error { out = run; return nil })
	})
	return out, err
}

// ListRunsRequest asks for a page of a scope's runs, the latest first.
type ListRunsRequest struct {
	record.Place
	Page
}

// RunPage is a page of runs.
type RunPage struct {
	Runs []Run `json:"runs"`
	Next
}

// Runs lists a scope's runs.
func (s *Service) Runs(ctx context.Context, req ListRunsRequest) (out RunPage, err error) {
	pager, err := req.pager()
	if err := record.First(s.authorise(&req.Place, Read), err); err != nil {
		return out, err
	}
	out.Runs = []Run{}
	err = s.db.Read(ctx, func(tx *db.Tx) error {
		scope, err := tx.Scope(req.Place)
		if scope == nil {
			return err
		}
		nums, err := db.Column[int64](tx, "SELECT trace FROM runs WHERE scope = $1 AND trace < $2 AND NOT gateway ORDER BY trace DESC LIMIT $3",
			scope.ID, cmp.Or(pager.after, math.MaxInt64), pager.rows+1)
		for i := 0; err == nil && i < len(nums) && pager.take(nums[i], 0); i++ {
			var t *ledger.Trace
			var run Run
			if t, err = ledger.FindByRef(tx, scope.Ref(record.TraceRef, nums[i])); err == nil {
				run, _, err = s.describeRun(tx, req.Place, t)
			}
			out.Runs = append(out.Runs, run)
		}
		return err
	})
	out.Next = pager.next
	return out, err
}
