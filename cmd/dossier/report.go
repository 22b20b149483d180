package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/campaign"
	"github.com/dossier/dossier/engines/orchestrator"
)

type reportCommand struct{ runArgument }

func (cmd *reportCommand) Run(c *console) error {
	cmd.Embed = "none"
	return cmd.withRun(c, func(s *dossier.Service, _ *app.App, req dossier.TraceRequest) error {
		report, err := campaign.Describe(c.ctx, s, req)
		if err != nil {
			return err
		}
		return cmd.print(c, report, escaped(describeRun(report)))
	})
}

var endings = map[dossier.RunState]string{
	dossier.Running: "is running", dossier.Interrupted: "was interrupted", dossier.Passed: "passed",
	dossier.Waiting: "waits for a person", dossier.Halted: "halted", dossier.Negative: "ended with a negative result", dossier.Stopped: "was stopped",
}

func headlineOf(r campaign.Report) string {
	text := fmt.Sprintf("Run %s of %s %s", r.Name, r.App, endings[r.State])
	if r.Cycle > 1 {
		text += fmt.Sprintf(" in cycle %d", r.Cycle)
	}
	if r.Used != (orchestrator.Usage{}) {
		text += " (" + took(r.Used) + ")"
	}
	return text + ".\n"
}

func adviceOn(r campaign.Report) string {
	switch r.State {
	case dossier.Halted:
		return "Once the cause is fixed, `dossier resume` goes back to it.\n"
	case dossier.Waiting:
		return "`dossier questions` shows what it asks. Once that is answered, `dossier resume` goes on.\n"
	case dossier.Interrupted, dossier.Stopped:
		return "`dossier resume` goes on from where it stopped.\n"
	}
	return ""
}

func took(u orchestrator.Usage) string {
	text := max(u.Time(), time.Millisecond).String()
	if u.Time() > time.Second {
		text = u.Time().Round(100 * time.Millisecond).String()
	}
	if u.Tokens > 0 {
		text += ", " + count(u.Tokens, "token")
	}
	if u.Cost > 0 {
		text += fmt.Sprintf(", cost %.4g", u.Cost)
	}
	return text
}

func describeRun(r campaign.Report) string {
	var text strings.Builder
	row := func(label, value string) { fmt.Fprintf(&text, "  %-13s %s\n", label, oneLine(value, 1000)) }
	fmt.Fprintf(&text, "%sIt began at %s UTC.\n", headlineOf(r), r.First.Std().Format(time.DateTime))
	for _, b := range r.Setbacks {
		fmt.Fprintf(&text, "\nCycle %d\n", b.Cycle)
		row("failure", b.Failure)
		row("cause", b.Cause)
		row("decision", b.Decision)
		for _, fix := range b.FixedBefore {
			row("fixed before", "In run "+fix.Trace+": "+oneLine(fix.Text, 240))
		}
	}
	text.WriteString("\nSteps\n")
	byPhase := map[orchestrator.Phase][]string{}
	for _, s := range r.Steps {
		byPhase[s.Phase] = append(byPhase[s.Phase], s.Step)
	}
	for _, phase := range []orchestrator.Phase{orchestrator.Passed, orchestrator.Skipped, orchestrator.Failed, orchestrator.Deferred, orchestrator.Started} {
		if steps := byPhase[phase]; len(steps) > 0 {
			row(string(phase), strings.Join(steps, ", "))
		}
	}
	switch {
	case !slices.ContainsFunc(r.Steps, func(s campaign.StepReport) bool { return s.Product.Num != 0 }):
	case r.LastGood == "":
		text.WriteString("\nThere is no earlier good run to compare with.\n")
	case len(r.Differences) == 0:
		fmt.Fprintf(&text, "\nAs it stands, no product differs from those of the last good run, %s.\n", r.LastGood)
	default:
		fmt.Fprintf(&text, "\nSince the last good run, %s\n", r.LastGood)
	}
	for _, d := range r.Differences {
		row(oneLine(d.Step, 60), d.Text)
	}
	if advice := adviceOn(r); advice != "" {
		text.WriteString("\n" + advice)
	}
	return text.String()
}
