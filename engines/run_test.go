package engines_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/campaign"
	"github.com/dossier/dossier/engines/leaf"
	"github.com/dossier/dossier/record"
)

// pipeline's commands are never started: rig.work stands in for them.
const pipeline = `steps:
  fetch: {command: [go]}
  other: {command: [go]}
  clean: {command: [go], needs: [fetch]}
  total: {command: [go], needs: [clean, other], checks: {small: product.price < 100}}
`

// prices passes on what fetch gives, which is too large in the cycles that are faulty.
func prices(faulty func(leaf.Call) bool) func(context.Context, leaf.Call) (string, error) {
	return func(_ context.Context, c leaf.Call) (string, error) {
		switch {
		case c.Step == "clean":
			return string(c.Inputs["fetch"]), nil
		case c.Step == "total":
			return string(c.Inputs["clean"]), nil
		case c.Step == "fetch" && faulty(c):
			return `{"price":3650}`, nil
		}
		return `{"price":36}`, nil
	}
}

func onceOnBadNights(c leaf.Call) bool   { return strings.HasPrefix(c.Trace, "bad") && c.Cycle == 1 }
func alwaysOnBadNights(c leaf.Call) bool { return strings.HasPrefix(c.Trace, "bad") }

func TestARunGoesBackToTheCauseAndTheNextRecallsIt(t *testing.T) {
	r := newRig(t, pipeline)
	r.work = prices(onceOnBadNights)
	r.run("good", dossier.Passed)
	first := r.run("bad1", dossier.Passed).Setbacks[0]
	equal(t, r.ran(), "clean@1 clean@2 fetch@1 fetch@2 other@1 total@1 total@2")
	equal(t, first.TargetStep+" "+first.FailedStep+" "+first.ReasonCode, "fetch total upstream_departure")
	holds(t, first.Failure, "product.price is 3650, and must be < 100")
	restart := r.calls[4]
	holds(t, restart.Bundle, first.Cause, "Run fetch again")
	holds(t, string(restart.Diagnosis), `"target_step":"fetch"`)
	equal(t, len(first.FixedBefore), 0)

	second := r.run("bad2", dossier.Passed).Setbacks[0]
	holds(t, second.FixedBefore, "bad1", "Passed after fetch")
	holds(t, r.calls[4].Bundle, "trace bad1", "Passed after fetch")
}

func TestRoutesAndBudgetsSayWhenToHalt(t *testing.T) {
	for name, c := range map[string]struct {
		yml    string
		state  dossier.RunState
		cycles int
		says   string
	}{
		"same failure": {"", dossier.Halted, 2, "same failure"},
		"more times":   {"routes: [{target: fetch, times: 3}]\nbudgets: {cycles: 9}", dossier.Halted, 4, "same failure"},
		"cycles":       {"routes: [{times: 9}]", dossier.Halted, 3, "3 cycles"},
		"halt":         {"routes: [{failed: clean, do: final}, {failed: total, do: halt}]", dossier.Halted, 1, "routes say"},
		"final":        {"routes: [{reason: upstream_departure, do: final}]", dossier.Negative, 1, "final"},
		"rules differ": {"diagnosis: {rules: [{when: 'true', reason: a, target: clean}, {when: products.fetch.price > 99, reason: b, target: other}]}", dossier.Halted, 1, "names no step"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, pipeline+c.yml)
			r.work = prices(alwaysOnBadNights)
			r.run("good", dossier.Passed)
			report := r.run("bad", c.state)
			equal(t, report.Cycle, c.cycles)
			holds(t, report.Setbacks[c.cycles-1].Decision, c.says)
			holds(t, report.Differences, "fetch", "100-fold")
		})
	}
}

func TestARuleGoesBeforeLineageAndReplayShowsAChangedOne(t *testing.T) {
	r := newRig(t, pipeline+"diagnosis: {rules: [{when: check == 'small', reason: dirty, target: clean}]}\nroutes: [{reason: dirty, to: fetch, directive: Mind the units.}]")
	r.work = prices(onceOnBadNights)
	r.run("good", dossier.Passed)
	equal(t, r.run("bad", dossier.Passed).Setbacks[0].TargetStep, "clean")
	holds(t, r.calls[4].Bundle, "Run fetch again", "Mind the units.")
	r.write(pipeline)
	equal(t, must(campaign.Replay(t.Context(), r.Service, r.app, named("bad")))[0],
		campaign.Replayed{Cycle: 1, Recorded: "dirty in clean: reroute to fetch", Now: "upstream_departure in fetch: reroute to fetch"})
}

func TestIndependentStepsRunTogetherAndEachFailureIsDiagnosed(t *testing.T) {
	r := newRig(t, pipeline)
	var both sync.WaitGroup
	both.Add(2)
	r.work = func(_ context.Context, c leaf.Call) (string, error) {
		if len(c.Inputs) == 0 && c.Cycle == 1 {
			both.Done()
			both.Wait()
			return "", errors.New("connection refused")
		}
		return `{"price":1}`, nil
	}
	r.run("both", dossier.Passed)
	equal(t, r.ran(), "clean@2 fetch@1 fetch@2 other@1 other@3 total@3")
}

func TestGoalsConditionsItemsAndNestedSteps(t *testing.T) {
	r := newRig(t, `params: {n: 3}
steps:
  list: {command: [go]}
  group:
    needs: [list]
    checks: {late: cycle > 1}
    steps:
      each: {command: [go], for_each: 'inputs.list[:params.n]'}
      never: {command: [go], when: params.n > 3}
  last: {command: [go], needs: [group, never]}
  unasked: {command: [go]}`)
	r.work = func(_ context.Context, c leaf.Call) (string, error) {
		return map[string]string{"list": `["a",9007199254740993,null,"d"]`, "each": string(c.Item), "last": fmt.Sprintf(`[%d]`, len(c.Inputs["never"]))}[c.Step], nil
	}
	r.finish(r.start("run", "last"), dossier.Passed)
	equal(t, r.ran(), "each@1 each@1 each@1 each@2 each@2 each@2 last@2 list@1")
	equal(t, r.product("run", "group"), `{"each":["a",9007199254740993,null],"never":null}`)
	equal(t, r.product("run", "last"), `[0]`)
}

func TestResumeRefusesAChangedFinishedStepAndRetriesAHaltedOne(t *testing.T) {
	r := newRig(t, pipeline)
	r.work = prices(alwaysOnBadNights)
	r.run("good", dossier.Passed)
	r.run("bad", dossier.Halted)

	r.write(strings.Replace(pipeline, "other: {command: [go]}", "other: {command: [go, v2]}", 1))
	_, err := r.resume("bad")
	holds(t, err, "step other has finished", "changed")

	r.write(strings.NewReplacer("fetch: {command: [go]}", "fetch: {command: [go, v2]}", "other: {", "other: {timeout: 5s, ").Replace(pipeline))
	r.work = prices(onceOnBadNights)
	r.finish(must(r.resume("bad")), dossier.Passed)
	equal(t, r.ran(), "clean@3 fetch@3 total@3")
	r.finish(must(r.resume("bad")), dossier.Passed)
	equal(t, r.ran(), "")
}

func TestOneProcessHoldsARun(t *testing.T) {
	r := newRig(t, pipeline)
	run := r.start("run")
	_, err := r.resume("run")
	holds(t, err, "running in another process")
	_, err = campaign.Start(t.Context(), r.Service, r.app, campaign.StartRequest{Trace: "run"})
	equal(t, record.CodeOf(err), record.CodeConflict)

	if err := run.Release(); err != nil {
		t.Fatal(err)
	}
	next := must(r.resume("run"))
	equal(t, run.Commit(t.Context(), record.Fact{Kind: record.Task}), dossier.ErrLeaseLost)
	must(r.EraseTrace(t.Context(), named("run")))
	equal(t, next.Commit(t.Context(), record.Fact{Kind: record.Task}), dossier.ErrLeaseLost)
	equal(t, next.Release(), nil)
	equal(t, len(must(r.Runs(t.Context(), dossier.ListRunsRequest{Place: named("").Place})).Runs), 0)
}

func TestACallerCannotForgeACheckpoint(t *testing.T) {
	r := newRig(t, pipeline)
	r.work = prices(onceOnBadNights)
	run := r.start("run")
	r.OK("POST /evidence/facts", `{"app":"test","trace":"run","facts":[
		{"kind":"checkpoint","step":"fetch","data":{"phase":"passed","definition":%q}}]}`, r.app.Step("fetch").Definition)
	r.finish(run, dossier.Passed)
	holds(t, r.ran(), "fetch@1")
}

func TestACallerCannotEndOrSteerARun(t *testing.T) {
	r := newRig(t, "steps: {s: {human: {ask: Go on, kind: approve}}}")
	r.run("run", dossier.Waiting)
	for _, fact := range []string{`{"kind": "outcome"}`, `{"kind": "product", "step": "s", "text": "x"}`, `{"kind": "call", "cycle": 2}`} {
		equal(t, r.Call("POST /evidence/facts", `{"app": "test", "trace": "run", "facts": [%s]}`, fact).Status, http.StatusConflict)
	}
	equal(t, r.Call("POST /evidence/cycles", `{"app": "test", "trace": "run"}`).Status, http.StatusConflict)
	r.OK("POST /evidence/facts", `{"app": "test", "trace": "run", "facts": [{"kind": "call", "step": "s", "text": "a log"}]}`)
	r.ended("run", dossier.Waiting)
}
