// Package diagnosis names the step that caused a failure, which is often not the one that failed.
// It asks the app's rules, then lineage, then built-in detectors, then the app's model if it has one.
// It reads stored facts and changes nothing. The same facts and the same opinion give the same finding.
package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/internal/excerpt"
	"github.com/dossier/dossier/record"
)

// History is how many good runs a product is compared with: five of each weekday, for a nightly job.
const History = 35

// The reasons of a finding that names no step.
const (
	NoFailure        = "no_failure"
	NoStep           = "no_step"
	ConflictingRules = "conflicting_rules"
	InvalidOpinion   = "invalid_opinion"
)

// quotedTokens bounds what an explanation quotes of a failure.
const quotedTokens = 60

// Case is what a diagnosis is drawn from.
type Case struct {
	*dossier.Evidence
	// App is nil for a trace that has none. Params are its run's.
	App    *app.App
	Params map[string]record.JSON
	// Ask gives the opinion of the app's model. It is called only if nothing else names a cause.
	Ask func(failedStep string) (Opinion, error)
}

// Finding is a diagnosis, before a campaign has said what follows.
type Finding struct {
	dossier.Diagnosis
	// Failure is the fact that was diagnosed, or nil.
	Failure *ledger.Fact
	// Cause is the explanation without its words of the failure.
	Cause string
	// Quoted holds the records, beyond its evidence, whose values its explanation may hold.
	Quoted []record.Ref
}

// inquiry is a case with its failure.
type inquiry struct {
	Case
	failure *ledger.Fact
	// upstream holds the steps that may have caused it, the failed one included.
	upstream map[string]bool
}

// Diagnose fails only if Ask does.
func Diagnose(c Case) (*Finding, error) {
	q := inquiry{Case: c, failure: c.failure()}
	if q.failure == nil {
		return &Finding{Diagnosis: dossier.Diagnosis{ReasonCode: NoFailure, Explanation: "No failure stands.", Evidence: []record.Ref{}}}, nil
	}
	q.upstream = q.suspects()
	for _, method := range []func() *Finding{q.byRules, q.refusal, q.byLineage, q.repeatedCall, q.spentBudget, q.uncheckedClaim} {
		if f := method(); f != nil {
			return f, nil
		}
	}
	if c.App != nil && c.App.Diagnosis.Model != "" {
		return q.byModel()
	}
	return q.byDefault(), nil
}

// failure picks among those that stand: a step's own verdict before a mere call, then the latest cycle, then the earliest step.
func (c Case) failure() *ledger.Fact {
	if end := c.Run.Outcome(); end != nil && end.Status == record.OK && end.Cycle == c.Run.Cycle {
		return nil
	}
	passed := map[string]*ledger.Fact{}
	for _, f := range c.Run.All(func(f *ledger.Fact) bool { return f.Kind == record.Outcome && f.Status == record.OK && f.Next == nil }) {
		passed[f.Step] = f
	}
	standing := c.Run.All(func(f *ledger.Fact) bool { return f.Unrecovered() && !outlived(f, passed[f.Step], c.Run.Cycle) })
	if len(standing) == 0 {
		return nil
	}
	ranks := c.ranks()
	first := slices.MinFunc(standing, func(a, b *ledger.Fact) int {
		return cmp.Or(cmp.Compare(weakness(a), weakness(b)), cmp.Compare(b.Cycle, a.Cycle), cmp.Compare(ranks[a.Step], ranks[b.Step]))
	})
	if first.Kind != record.Outcome || first.Bytes() > 0 {
		return first
	}
	// A bare outcome only echoes the last thing that went wrong before it.
	for _, f := range slices.Backward(standing) {
		if f.Kind != record.Outcome && f.Cycle == first.Cycle && (f.Step == first.Step || first.Step == "") {
			return f
		}
	}
	return first
}

// outlived reports whether a failure was left behind, though nothing of its own name passed.
func outlived(f, pass *ledger.Fact, cycle int) bool {
	switch {
	case f.Kind == record.Diagnosis || f.Kind == record.Control:
		return true
	case f.Kind == record.Outcome && f.Step == "":
		return f.Cycle < cycle
	case pass == nil:
		return false
	}
	return pass.Cycle > f.Cycle || f.Kind == record.Call && pass.Index > f.Index
}

func weakness(f *ledger.Fact) int {
	switch {
	case f.Step == "":
		return 2
	case f.Kind == record.Call || f.Kind == record.Audit:
		return 1
	}
	return 0
}

// ranks orders steps as the app does, so that the timing of parallel steps decides nothing, and else as they first ran.
func (c Case) ranks() map[string]int {
	ranks := map[string]int{}
	if c.App != nil {
		for i, s := range c.App.Steps {
			ranks[s.Name] = i
		}
	}
	for i := range c.Run.Facts {
		if _, ranked := ranks[c.Run.Facts[i].Step]; !ranked {
			ranks[c.Run.Facts[i].Step] = len(ranks)
		}
	}
	return ranks
}

func (q inquiry) suspects() map[string]bool {
	switch step := q.failure.Step; {
	case step == "":
		all := map[string]bool{}
		for name := range q.ranks() {
			all[name] = true
		}
		return all
	case q.App != nil && q.App.Step(step) != nil:
		return q.App.Upstream(step)
	default:
		return q.Run.Upstream(step)
	}
}

// blame makes a finding that cites the failure. With no target it is inconclusive.
func (q inquiry) blame(target, reason, cause string, evidence ...*ledger.Fact) *Finding {
	f := &Finding{Failure: q.failure, Cause: cause, Diagnosis: dossier.Diagnosis{
		TargetStep: target, FailedStep: q.failure.Step, ReasonCode: reason, Inconclusive: target == "",
		Explanation: strings.TrimSuffix(Describe(q.failure), ".") + ". " + cause, Evidence: []record.Ref{q.failure.Ref},
	}}
	for _, fact := range evidence {
		f.cite(fact.Ref)
	}
	return f
}

func (f *Finding) cite(ref record.Ref) {
	if !slices.Contains(f.Evidence, ref) {
		f.Evidence = append(f.Evidence, ref)
	}
}

func (q inquiry) byDefault() *Finding {
	step := q.failure.Step
	switch {
	case step == "":
		return q.blame("", NoStep, "No step failed, and no product departs from earlier good runs; record the failure with its step.")
	case len(q.upstream) == 1:
		return q.blame(step, app.StepFailed, "The cause is in "+step+" itself, which needs no other step.")
	case len(q.Good) == 0:
		return q.blame(step, app.StepFailed, "The cause is taken to be in "+step+" itself, as there is no earlier good run to compare its inputs with.")
	}
	return q.blame(step, app.StepFailed, fmt.Sprintf("The cause is in %s itself: nothing upstream departs from %s.", step, goodRuns(len(q.Good))))
}

// Describe words a failure on one line.
func Describe(f *ledger.Fact) string {
	what := cmp.Or(f.Step, "The run") + " " + map[bool]string{true: "failed", false: "was rejected"}[f.Status == record.Failed]
	switch {
	case f.Kind == record.Validation:
		what = strings.TrimSpace(cmp.Or(f.Step, "The run") + " failed its check " + f.Name)
	case f.Kind == record.Call && f.Name != "":
		what += " (" + f.Name + ")"
	}
	text, _ := excerpt.Text(ledger.WithoutRecalled(f.Text), quotedTokens, "")
	if strings.TrimSpace(text) == "" && len(f.Data) > 0 {
		text, _ = excerpt.JSON(f.Data, quotedTokens)
	}
	return strings.TrimSuffix(what+": "+strings.Join(strings.Fields(text), " "), ": ")
}
