package dossier_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/internal/servicetest"
	"github.com/dossier/dossier/internal/workspace/workspacetest"
	"github.com/dossier/dossier/record"
)

const (
	buildErrors = "# shop\n./calc.go:2:32: undefined: applyTax\n./calc.go:3:9: missing return\n./calc.go:4:16: declared and not used: spareRate\n"
	pastedError = "internal/billing/invoice.go:212:17: undefined: applyTax"
)

// desk is a repository whose commands are recorded.
type desk struct {
	*servicetest.Server
	workspacetest.Repo
	t *testing.T
}

func newDesk(t *testing.T) desk {
	d := desk{servicetest.Start(t, servicetest.KeywordsOnly), workspacetest.New(t), t}
	d.Commit()
	return d
}

// run records a command, which fails if it has any output.
func (d desk) run(trace, line, output string) {
	d.t.Helper()
	run := dossier.CommandRun{TraceRequest: dossier.TraceRequest{Trace: trace}, Line: line, Output: output, Exit: min(len(output), 1), State: d.State()}
	if err := d.RecordCommand(d.t.Context(), run); err != nil {
		d.t.Fatal(err)
	}
}

// expect checks that an agent's bundle holds the parts, and none of those that start with "!".
func (d desk) expect(trace, query string, parts ...string) {
	d.t.Helper()
	agent, err := d.Agent(record.Place{})
	if err != nil {
		d.t.Fatal(err)
	}
	b, err := agent.Bundle(d.t.Context(), trace, query, 0)
	if err != nil {
		d.t.Fatal(err)
	}
	for _, part := range parts {
		if text, absent := strings.CutPrefix(part, "!"); strings.Contains(b.Text, text) == absent {
			d.t.Errorf("in %s, %q: want %q:\n%s", trace, query, part, b.Text)
		}
	}
}

func TestAPastedErrorFindsWhatEndedItTodayAndNextMonth(t *testing.T) {
	d := newDesk(t)
	d.Write("before.go", "")
	d.run("monday", "npm test", "TypeError: cart is not iterable")
	d.run("monday", "npm test", "")
	d.run("monday", "go build", buildErrors)
	d.expect("monday", pastedError, "Unrecovered failures", "!History")
	d.Write("a.go", "")
	d.Write("calc.go", "")
	d.run("monday", "go vet", "")
	d.expect("monday", "", "Unrecovered failures", "Passed on a retry", "!checkpoint")
	d.run("monday", "go build", "")
	d.Write("after.go", "")
	d.run("monday", "go build", "")

	const fix = "Passed after changes to calc.go, a.go."
	for _, trace := range []string{"monday", "another branch"} {
		d.expect(trace, pastedError, fix, "!Unrecovered", "!cart", "!Ended")
		d.expect(trace, "x/y.go:9:2: declared and not used: spareRate", fix)
	}
	d.run("monday", "go build", buildErrors)
	d.Pass(30 * 24 * time.Hour)
	d.Settle()
	d.expect("next month", pastedError, fix, "It then came back.")
}

func TestAPassEndsTheFailuresOfEarlierDays(t *testing.T) {
	d := newDesk(t)
	d.run("monday", "go build", buildErrors)
	d.Pass(48 * time.Hour)
	d.Settle()
	d.Write("first.go", "")
	d.run("wednesday", "go build", buildErrors)
	d.expect("thursday", pastedError, "not fixed")
	d.Write("tax.go", "")
	d.Commit()
	d.run("thursday", "go build", "")
	d.expect("thursday", pastedError, "changes to first.go, tax.go.", "changes to tax.go.", "!not fixed")
}

func TestAPassElsewhereEndsNothing(t *testing.T) {
	d := newDesk(t)
	beside := desk{d.Server, d.Worktree("beside"), t}
	d.Git("switch", "-c", "topic")
	d.Write("calc.go", "")
	d.Commit()
	d.run("topic", "go build", buildErrors)
	beside.run("beside", "go build", "")
	d.Git("switch", "main")
	d.run("main", "go build", "")
	d.expect("main", pastedError, "not fixed")

	d.Git("switch", "-c", "fix", "topic")
	d.Write("tax.go", "")
	d.run("fix", "go build", "")
	d.expect("main", pastedError, "changes to tax.go.", "!not fixed")
}

func TestErasingAFailureErasesItsEnding(t *testing.T) {
	d := newDesk(t)
	d.run("day", "go build", buildErrors)
	d.run("day", "go build", "")
	facts, err := d.Facts(t.Context(), dossier.ListFactsRequest{Trace: "day"})
	if err != nil {
		t.Fatal(err)
	}
	d.OK("DELETE /evidence/refs/"+facts.Facts[0].Ref.String(), "")
	d.expect("day", "", "go build passed", "!applyTax")
	d.expect("later", pastedError, "!applyTax")
}

func TestADayOfManyFailuresStillGivesABundle(t *testing.T) {
	d := newDesk(t)
	for i := range 12 {
		d.run("day", fmt.Sprint("deploy --token=hunter2hunter2 ", strings.Repeat("7 ", 200), i), buildErrors)
	}
	d.expect("day", "", "[f12]", "!hunter")
}
