// Package toolloop takes every call of an app's tool through one chain: bind the arguments, check them,
// ask for approval, register the action, run, probe, and record the evidence.
// An action is on disk before its effect starts. One whose end was not seen is never repeated
// blindly: its probes decide what became of it, or else a human does.
package toolloop

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/invoke"
	"github.com/dossier/dossier/engines/runner"
	"github.com/dossier/dossier/record"
)

// Call is one call of a tool. Its slot holds one action at a time, and a call that is made again finds it there.
type Call struct {
	dossier.Slot
	Tool      *app.Tool
	Arguments record.JSON
	// Retry lets it try a failure again within a cycle.
	Retry bool
}

// Result is an action that has ended, well or not.
type Result struct {
	Action
	Package dossier.Package
	// Repeated says that it had ended before this call, which did nothing.
	Repeated bool
}

// ErrRefused is a human's no to an approval.
var ErrRefused = errors.New("approval was refused")

// Refusal words a no.
func Refusal(a *dossier.Answer) error {
	return fmt.Errorf("%w by %s%s", ErrRefused, a.By, strings.TrimSuffix(": "+a.Note, ": "))
}

// acting is an action on its way through the chain.
type acting struct {
	Action
	lease *dossier.Lease
	slot  dossier.Slot
	tool  *app.Tool
}

// Run takes a call through the chain. With an error it has no result: the arguments are not valid (a record.Problem),
// a human has yet to answer (a dossier.WaitingError) or said no (ErrRefused), or the work was interrupted.
func Run(ctx context.Context, lease *dossier.Lease, c Call) (r Result, err error) {
	if c.Arguments, err = Bind(c.Tool, c.Arguments); err != nil {
		return r, err
	}
	a := &acting{lease: lease, slot: c.Slot, tool: c.Tool}
	found, err := lease.Entry(ctx, c.Slot, &a.Action)
	if err != nil {
		return r, err
	}
	repeated := a.answers(c)
	if found {
		err = a.settle(ctx, c)
	}
	if err == nil && !a.answers(c) {
		err = a.perform(ctx, c.Arguments)
	}
	if err != nil {
		return r, err
	}
	r.Action, r.Repeated = a.Action, repeated
	r.Package, err = lease.Package(ctx, c.Slot)
	return r, err
}

// answers reports whether the action that a slot holds is this call's. A later cycle
// may try a failure again, or act on other arguments, but never has the same effect twice.
func (a *acting) answers(c Call) bool {
	return a.ended() && !a.Again && (a.Cycle == c.Cycle && !c.Retry || a.matches(c) && a.State == Committed && !c.Tool.ReadOnly)
}

// settle leaves the slot with an action that answers the call, or with one that a new action may follow.
func (a *acting) settle(ctx context.Context, c Call) (err error) {
	if !a.ended() {
		err = a.recover(ctx)
	}
	if err == nil && !a.answers(c) && !a.matches(c) && !a.tool.ReadOnly {
		err = a.recall(ctx, c)
	}
	if err == nil && !a.answers(c) && a.matches(c) && a.Unsure {
		err = a.doubt(ctx, fmt.Errorf("it is wanted again, and nothing shows that it had no effect when it failed: %s", a.Why))
	}
	return err
}

// recall shelves the slot's action, and brings back any earlier one that had the call's arguments.
func (a *acting) recall(ctx context.Context, c Call) error {
	shelf := func(tool, inputHash string) dossier.Slot { return a.slot.Within("earlier ", tool, " ", inputHash) }
	var earlier Action
	found, err := a.lease.Entry(ctx, shelf(c.Tool.Name, hash(c.Arguments)), &earlier)
	if err == nil {
		err = a.lease.Enter(ctx, dossier.Entry{Slot: shelf(a.Tool, a.InputHash), Value: a.Action})
	}
	if err != nil || !found {
		return err
	}
	a.Action = earlier
	return a.lease.Enter(ctx, dossier.Entry{Slot: a.slot, Value: earlier})
}

func (a *acting) perform(ctx context.Context, arguments record.JSON) error {
	a.renew(arguments)
	call, err := a.bound(a.tool.Invocation)
	if err == nil {
		err = a.approve(ctx)
	}
	if err == nil {
		err = a.lookBefore(ctx)
	}
	if err := record.First(context.Cause(ctx), err); err != nil {
		return err
	}
	if err := a.register(ctx, &call); err != nil {
		return err
	}
	timed, cancel := context.WithTimeoutCause(ctx, a.tool.Timeout, fmt.Errorf("timed out after %v; raise the tool's timeout, or make it faster", a.tool.Timeout))
	defer cancel()
	reply, fault := call.Run(timed)
	if fault != nil && timed.Err() != nil {
		fault = context.Cause(timed)
	}
	if fault != nil && errors.Is(ctx.Err(), context.Canceled) {
		return fault // it stays open, and the run's next holder looks into it
	}
	return a.conclude(context.WithoutCancel(ctx), reply, fault)
}

// renew starts a new action, or the next attempt of one that left no effect.
func (a *acting) renew(arguments record.JSON) {
	before := a.Action
	a.Action = Action{
		ID: uuid.NewString(), Place: a.lease.Place, Trace: a.lease.Trace, Step: a.slot.Step, Cycle: a.slot.Cycle,
		Tool: a.tool.Name, Definition: a.tool.Definition, Attempt: 1, Input: arguments, InputHash: hash(arguments),
	}
	if before.Again && before.Tool == a.Tool && before.InputHash == a.InputHash {
		a.ID, a.Attempt = before.ID, before.Attempt+1
	}
}

func (a *acting) approve(ctx context.Context) (err error) {
	if !a.tool.Approval {
		return nil
	}
	text := strings.TrimSpace(fmt.Sprintf("Run %s with these arguments? %s", a.Tool, a.tool.Description))
	a.Approval, err = a.ask(ctx, dossier.AskApprove, text, map[string]any{"tool": a.Tool, "arguments": a.Input, "definition": a.Definition})
	if err == nil && !a.Approval.Yes {
		return Refusal(a.Approval)
	}
	return err
}

func (a *acting) ask(ctx context.Context, kind dossier.QuestionKind, text string, subject map[string]any) (*dossier.Answer, error) {
	encoded, err := json.Marshal(subject, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	return a.lease.Ask(ctx, a.slot.Within(kind), dossier.Ask{Kind: kind, Text: text, Subject: encoded})
}

// register makes the action durable. Only then may its effect start.
func (a *acting) register(ctx context.Context, call *invoke.Call) error {
	a.Began = time.Now().UTC()
	if err := a.enter(ctx, Started); err != nil {
		return err
	}
	if a.tool.Local() && !a.tool.ReadOnly {
		call.Process.Mark = a.mark()
		if err := a.mark().Make(); err != nil {
			return err
		}
	}
	return a.enter(ctx, Executing)
}

func (a *acting) mark() runner.Mark { return runner.Mark(a.lease.Path(a.ID)) }

// enter spares the wait for the disk where nothing rests on it: the next state's wait covers Started too.
func (a *acting) enter(ctx context.Context, state State) error {
	if a.State = state; a.ended() {
		a.Ended = time.Now().UTC()
	}
	err := a.lease.Enter(ctx, dossier.Entry{Slot: a.slot, Value: a.Action, Durable: state != Started && !a.tool.ReadOnly})
	if err == nil && (a.ended() || state == Unknown) {
		a.mark().Remove()
	}
	return err
}
