package leaf

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/toolloop"
	"github.com/dossier/dossier/internal/llm"
	"github.com/dossier/dossier/record"
)

const (
	// stuck is how many identical calls in a row stop a step.
	stuck = 3

	loopGuard = "Work by calling one tool a turn. The evidence is built anew each turn, and shows your calls so far with their results. " +
		"When the task is done, call " + app.FinishTool + "."
)

// turn is a model's choice. It is stored before it is carried out, so a step
// that waited or was killed goes on with the same call, and asks for no other.
type turn struct {
	Tool      string      `json:"tool"`
	Arguments record.JSON `json:"arguments,omitzero"`
	// Fault says why the choice cannot be carried out.
	Fault string `json:"fault,omitempty"`
	Done  bool   `json:"done,omitzero"`
	// Effect counts the times that its call has taken effect, if it did in this turn.
	Effect int `json:"effect,omitzero"`
}

func (t turn) call() string { return t.Tool + string(t.Arguments) }

// agent is a model step that works through tools.
type agent struct {
	Call
	client *llm.Client
	tools  []llm.Tool
	result Result
	// number and previous are this turn's number, and the turn before it.
	number   int
	previous turn
	effects  map[string]int
	finished bool
}

func runAgent(ctx context.Context, c Call) (Result, error) {
	client, err := c.App.Client(c.Definition.Model.Use)
	a := &agent{Call: c, client: client, tools: c.offered(), effects: map[string]int{}}
	for same := 0; err == nil && !a.finished; {
		if a.number++; a.number > c.Definition.Model.Turns {
			return a.result, fmt.Errorf("its budget of %d turns is spent; raise turns, or narrow the task", c.Definition.Model.Turns)
		}
		var t turn
		if t, err = a.choose(ctx); t.call() != a.previous.call() {
			same = 0
		}
		if same++; err == nil && same == stuck {
			return a.result, fmt.Errorf("the model made the same call to %s %d times in a row", t.Tool, stuck)
		}
		if err == nil && !t.Done {
			err = a.carryOut(ctx, &t)
		}
		a.previous, a.effects[t.call()] = t, max(t.Effect, a.effects[t.call()])
	}
	a.result.Product.Source = record.Model
	return a.result, err
}

func (a *agent) slot() dossier.Slot {
	return a.Slot.Within(fmt.Sprintf("turn %d of %s in %d", a.number, a.Definition.Definition, a.Cycle))
}

// choose gives the turn that is stored, and else asks the model, with a fresh bundle.
func (a *agent) choose(ctx context.Context) (t turn, err error) {
	if found, err := a.Lease.Entry(ctx, a.slot(), &t); found || err != nil {
		return t, err
	}
	bundle, err := a.Refresh(ctx, a.result.Usage)
	if err != nil {
		return t, err
	}
	a.Bundle = bundle.Text
	request, err := a.chat()
	if err != nil {
		return t, err
	}
	request.Tools = a.tools
	reply, err := a.client.Chat(ctx, request)
	if a.result.Usage = a.result.Usage.Plus(reply.Usage); err != nil {
		return t, err
	}
	if t = a.read(reply); t.Tool == app.FinishTool && t.Fault == "" {
		t.Arguments = resolveCitations(t.Arguments, bundle)
	}
	return t, a.Lease.Enter(ctx, dossier.Entry{Slot: a.slot(), Value: t})
}

// read takes a reply's first call. Any others were chosen without its result.
func (a *agent) read(reply llm.Reply) turn {
	if len(reply.Calls) == 0 {
		return turn{Tool: app.FinishTool, Fault: "the reply called no tool; give the result by calling " + app.FinishTool}
	}
	call := reply.Calls[0]
	if !slices.ContainsFunc(a.tools, func(t llm.Tool) bool { return t.Name == call.Name }) {
		return turn{Tool: app.FinishTool, Fault: fmt.Sprintf("there is no tool named %.64q; call one of those on offer", call.Name)}
	}
	if err := toolloop.Storable("arguments", call.Arguments, maxShown); err != nil {
		return turn{Tool: call.Name, Fault: err.Error()}
	}
	return turn{Tool: call.Name, Arguments: toolloop.Canonical(call.Arguments)}
}

// carryOut records what came of a turn, for the next bundle to show. A fault that the model can cure does not end the step.
func (a *agent) carryOut(ctx context.Context, t *turn) error {
	f, err := a.dispatch(ctx, t)
	if p, ok := errors.AsType[*record.Problem](err); ok && (p.Code == record.CodeInvalid || p.Code == record.CodeTooLarge) {
		f, err = record.Fact{Status: record.Failed, Text: "The call was refused: " + p.Error()}, nil
	}
	if err != nil {
		return err
	}
	f.Kind, f.Step, f.Cycle, f.Name, t.Done = record.Call, a.Step, a.Cycle, t.Tool, !a.finished
	return a.Lease.Enter(ctx, dossier.Entry{Slot: a.slot(), Value: t, With: []record.Fact{f}})
}

func (a *agent) dispatch(ctx context.Context, t *turn) (record.Fact, error) {
	if t.Fault != "" {
		return record.Fact{}, record.Invalid("", "%s", t.Fault)
	}
	if tool := a.App.Tools[t.Tool]; tool != nil {
		return a.act(ctx, tool, t)
	}
	return a.builtIn(ctx, *t)
}

// act names an action by its call, and by how often that call has had its effect in this cycle. So a later cycle
// finds the effects of an earlier one, and a call that repeats the turn before is given that turn's action.
func (a *agent) act(ctx context.Context, tool *app.Tool, t *turn) (record.Fact, error) {
	slot := a.slot().Within("read")
	if !tool.ReadOnly {
		number := a.effects[t.call()]
		if t.call() == a.previous.call() && a.previous.Effect > 0 {
			number--
		}
		slot, t.Effect = a.Slot.Within(t.call(), number), number+1
	}
	done, err := toolloop.Run(ctx, a.Lease, toolloop.Call{Slot: slot, Tool: tool, Arguments: t.Arguments, Retry: true})
	if done.State != toolloop.Committed {
		t.Effect = 0
	}
	f := done.Fact()
	if done.Repeated {
		f.Text = "Done already, and not run again. " + f.Text
	}
	return f, err
}
