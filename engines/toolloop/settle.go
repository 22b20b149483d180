package toolloop

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/invoke"
	"github.com/dossier/dossier/engines/runner"
	"github.com/dossier/dossier/internal/excerpt"
	"github.com/dossier/dossier/internal/redact"
)

// wordTokens bounds a log or a reason in the ledger.
const wordTokens = 500

// conclude ends an action whose tool has returned. A success flag is no proof, and a failure may have left something behind.
func (a *acting) conclude(ctx context.Context, reply invoke.Reply, fault error) error {
	if a.Log = brief(reply.Log); reply.Uncertain && !a.tool.ReadOnly {
		return a.investigate(ctx, fault, time.Now())
	}
	if a.ExitCode = &reply.Code; fault != nil && reply.Code > 0 && a.judgesCode() {
		fault = nil
	}
	if fault == nil {
		a.keep(reply)
	}
	f := a.probe(ctx, fault == nil)
	why := errors.Join(fault, f.blind)
	switch {
	case why == nil && f.fault == nil:
		return a.end(ctx, Committed, nil)
	case f.blind != nil && !a.tool.ReadOnly:
		return a.doubt(ctx, why)
	case why == nil:
		why = fmt.Errorf("it reported success, but %w", f.fault)
	}
	acted, absent := fault == nil || reply.Midway, f.missed && a.tool.Local()
	a.Unsure = acted && !absent && !f.changed && !a.tool.ReadOnly
	return a.clear(ctx, f, why)
}

// judgesCode reports whether a probe says which exit codes are good.
func (a *acting) judgesCode() bool {
	for _, p := range a.tool.Probes {
		if !p.Looks() && strings.Contains(p.That.Source, "exit_code") {
			return true
		}
	}
	return false
}

func (a *acting) keep(reply invoke.Reply) {
	product, err := reply.Product()
	output := app.ProductOf(product)
	if err == nil && len(output) > maxOutput {
		err = runner.TooLarge(maxOutput)
	} else if err == nil && len(output) > 0 {
		err = Storable("output", output, maxOutput)
	}
	if err != nil {
		a.Withheld = brief(err.Error())
	} else if len(output) > 0 {
		a.Output, a.OutputHash = output, hash(Canonical(output))
	}
}

// recover settles an action that was found open.
func (a *acting) recover(ctx context.Context) error {
	switch {
	case a.State == Unknown:
		return a.rule(ctx)
	case a.State == Started || a.tool.ReadOnly && a.Tool == a.tool.Name:
		a.Again = true
		return a.end(ctx, Failed, errors.New("it was cut off before it had any effect"))
	case a.Tool != a.tool.Name || a.Definition != a.tool.Definition:
		return a.doubt(ctx, errors.New("it was cut off, and its tool has changed since"))
	}
	a.Again = true
	return a.investigate(ctx, errors.New("it was cut off"), a.Began.Add(a.tool.Timeout))
}

// investigate lets the probes decide on an action that gave no verdict, once its process is known to be dead.
// A server may still be at work on a request, so there a probe can prove an effect, and never its absence.
func (a *acting) investigate(ctx context.Context, cause error, deadline time.Time) error {
	dead := a.tool.Local() && a.mark().Dead(ctx, deadline)
	f := a.probe(ctx, false)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case f.blind != nil:
		return a.doubt(ctx, fmt.Errorf("%w, and %w", cause, f.blind))
	case !f.looked:
		return a.doubt(ctx, fmt.Errorf("%w, and it has no probe", cause))
	case f.fault == nil && f.proved && (dead || !a.tool.Local()):
		a.Again = false
		return a.end(ctx, Committed, fmt.Errorf("%w, and its probes show that it took effect; its output is lost", cause))
	case !dead:
		return a.doubt(ctx, fmt.Errorf("%w, and it may still be at work", cause))
	case f.fault == nil:
		return a.doubt(ctx, fmt.Errorf("%w, and its probes would have passed without it", cause))
	}
	return a.clear(ctx, f, cause)
}

// clear ends an action that did not do its job, if it left nothing behind or that can be undone.
func (a *acting) clear(ctx context.Context, f finding, why error) error {
	switch {
	case !f.changed || a.tool.ReadOnly:
		return a.end(ctx, Failed, why)
	case a.tool.Undo == nil:
		return a.doubt(ctx, fmt.Errorf("%w, and it left a change behind", why))
	}
	if err := a.undo(ctx); err != nil {
		return a.doubt(ctx, fmt.Errorf("%w, and its undo failed: %w", why, err))
	}
	return a.end(ctx, RolledBack, fmt.Errorf("%w, and it was undone", why))
}

func (a *acting) undo(ctx context.Context) error {
	call, err := a.bound(*a.tool.Undo)
	if err != nil {
		return err
	}
	timed, cancel := context.WithTimeout(ctx, max(a.tool.Timeout, probeTimeout))
	defer cancel()
	if call.Key += "/undo"; a.tool.Local() {
		call.Process.Mark = a.mark()
	}
	if _, err := call.Run(timed); err != nil {
		return err
	}
	if f := a.probe(ctx, false); f.blind != nil || f.changed {
		return errors.New("the probes do not see the world as it was before")
	}
	return nil
}

func (a *acting) doubt(ctx context.Context, why error) error {
	a.Again, a.Unsure, a.Ended = false, false, time.Time{}
	if err := a.end(ctx, Unknown, why); err != nil {
		return err
	}
	return a.rule(ctx)
}

// rule leaves an Unknown action to a human.
func (a *acting) rule(ctx context.Context) (err error) {
	text := fmt.Sprintf("Did %s take effect? Say yes if it did its whole job. Say no only once nothing of it is left or at work, as it will then run again.", a.Tool)
	a.Ruling, err = a.ask(ctx, dossier.AskOutcome, text, map[string]any{"action": a.ID, "attempt": a.Attempt, "tool": a.Tool, "arguments": a.Input, "why": a.Why, "log": a.Log})
	if err != nil {
		return err
	}
	if a.Again = !a.Ruling.Yes; a.Again {
		return a.enter(ctx, Failed)
	}
	return a.enter(ctx, Committed)
}

func (a *acting) end(ctx context.Context, state State, why error) error {
	if why != nil {
		a.Why = brief(why.Error())
	}
	return a.enter(ctx, state)
}

func brief(text string) string {
	if text = redact.Text(strings.ToValidUTF8(text, "")); len(text) > wordTokens {
		text, _ = excerpt.Text(text, wordTokens, "")
	}
	return text
}
