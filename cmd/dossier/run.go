package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/campaign"
	"github.com/dossier/dossier/engines/orchestrator"
	"github.com/dossier/dossier/record"
)

const exitHelp = "Exit codes: 0 passed, 1 could not run, 2 bad command line, 3 halted, 4 a negative result that the app declares final, 5 interrupted or cancelled, 6 waiting for a person."

var exitCodes = map[dossier.RunState]int{dossier.Halted: 3, dossier.Negative: 4, dossier.Interrupted: 5, dossier.Stopped: 5, dossier.Waiting: 6}

type runCommand struct {
	Trace   string        `short:"t" placeholder:"NAME" help:"Names the run. Defaults to the time, in UTC."`
	Goal    []string      `placeholder:"STEP" sep:"none" help:"Run only this step and what it needs. May be repeated."`
	Ask     string        `placeholder:"REQUEST" help:"Say what you want in words. A model proposes the goals, among the askable steps."`
	Set     []string      `placeholder:"NAME=VALUE" sep:"none" help:"A parameter that the app declares. The value is JSON, unless the default is text. May be repeated."`
	Timeout time.Duration `help:"For each step, in place of the app's."`
	Budget  int           `help:"Tokens for each bundle, in place of the app's."`
	watchFlags
	appFlags
}

func (cmd *runCommand) Help() string { return exitHelp }

func (cmd *runCommand) Run(c *console, k *kong.Context) error {
	if cmd.Timeout < 0 {
		return record.Invalid("--timeout", "is negative; give a length of time such as 90s")
	}
	return cmd.exit(k, cmd.withApp(c, func(s *dossier.Service, a *app.App) error {
		params, err := paramsOf(a, cmd.Set)
		if err != nil {
			return err
		}
		order := orchestrator.Order{Goals: cmd.Goal, Params: params, Timeout: int((cmd.Timeout + time.Millisecond - 1).Milliseconds()), Budget: cmd.Budget}
		return cmd.watch(c, s, a, cmd.outputFlags, func() (*campaign.Run, error) {
			return campaign.Start(c.ctx, s, a, campaign.StartRequest{Place: cmd.placeOf(a), Trace: cmd.Trace, Ask: cmd.Ask, Order: order})
		})
	}))
}

// paramsOf lets a default say whether 2027 is a number or text.
func paramsOf(a *app.App, settings []string) (params map[string]record.JSON, err error) {
	params = map[string]record.JSON{}
	for _, setting := range settings {
		name, value, ok := strings.Cut(setting, "=")
		if !ok {
			return nil, record.Invalid("--set", "has no value for %s; write it as NAME=VALUE", name)
		}
		switch usual := jsontext.Value(a.Params[name]); {
		case usual.Kind() != '"' && jsontext.Value(value).IsValid():
			params[name] = record.JSON(value)
		case usual.Kind() != '"' && len(usual) > 0:
			return nil, record.Invalid("--set", "gives %s a value that is not JSON; write it as its default, %s, is written", name, usual)
		default:
			if params[name], err = jsontext.AppendQuote(nil, value); err != nil {
				return nil, record.CheckText("--set", value)
			}
		}
	}
	return params, nil
}

// watchFlags are what run and resume share.
type watchFlags struct {
	Quiet bool `short:"q" help:"Show no progress, and print the report only if the run does not pass."`
	state dossier.RunState
}

// exit gives the run's exit code, once the data folder is closed.
func (f *watchFlags) exit(k *kong.Context, err error) error {
	if code := exitCodes[f.state]; err == nil && code != 0 {
		k.Exit(code)
	}
	return err
}

// watch takes a run to its end, showing its events on the way and its report after.
func (f *watchFlags) watch(c *console, s *dossier.Service, a *app.App, output outputFlags, take func() (*campaign.Run, error)) error {
	if err := record.First(engines.Install(c.ctx, s, a), c.settle(s)); err != nil {
		return err
	}
	run, err := take()
	if err != nil {
		return err
	}
	ctx, done := context.WithoutCancel(c.ctx), make(chan struct{})
	var stopped error
	go func() { defer close(done); stopped = run.Finish(c.ctx) }()
	if !f.Quiet {
		c.say("Run %s of %s", escaped(run.Trace), escaped(a.Name))
		err = campaign.Follow(ctx, s, run.TraceRequest, run.Since, done, c.showEvents)
	}
	if <-done; stopped != nil && c.ctx.Err() == nil {
		return fmt.Errorf("run %s was interrupted: %w", run.Trace, stopped)
	}
	report, unread := campaign.Describe(ctx, s, run.TraceRequest)
	if err := errors.Join(err, unread); err != nil {
		return err
	}
	if f.state = report.State; c.ctx.Err() == nil {
		_ = c.settle(s) // it fails only if interrupted, and the next command goes on with it
	}
	text := headlineOf(report) + adviceOn(report)
	if f.Quiet {
		text = map[bool]string{true: "", false: describeRun(report)}[f.state == dossier.Passed]
	}
	return output.print(c, report, escaped(text))
}

func (c *console) showEvents(events []campaign.Event) error {
	for _, e := range events {
		switch step := oneLine(e.Step, 60); orchestrator.Phase(e.Type) {
		case campaign.Ended:
		case orchestrator.Began:
			if e.Text != "" {
				c.say("  %-9s %s", "goals", oneLine(e.Text, 600))
			}
		case orchestrator.Started, orchestrator.Skipped:
			c.say("  %-9s %s", e.Type, step)
		case orchestrator.Passed:
			c.say("  %-9s %s (%s)", e.Type, step, took(e.Usage))
		case orchestrator.ItemDone:
			c.say("  %-9s %s, %s", "done", step, e.Text)
		case orchestrator.Reopened:
			c.say("Cycle %d", e.Cycle)
		default:
			c.say("  %-9s %s", e.Type, oneLine(e.Text, 600))
		}
	}
	return nil
}
