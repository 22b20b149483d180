//go:build unix

package engines_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/engines/campaign"
	"github.com/dossier/dossier/internal/llm/llmtest"
	"github.com/dossier/dossier/record"
)

// agentRig has a step s with the keys given, and then any other steps.
func agentRig(t *testing.T, keys, others string, script ...llmtest.Turn) (*rig, *llmtest.Server) {
	model := llmtest.Start(t, script...)
	return newRig(t, haltAtOnce+modelAt(model)+"params: {shop: north}\n"+writeTool(", approval: true")+
		"  price: {schema: text.json, command: [echo, '{\"rows\": [{\"cents\": 495}]}'], read_only: true}\n  hidden: {command: [touch, out]}\n"+
		"steps:\n  s: {model: {use: m, prompt: p.md, tools: [price, write]"+keys+"}}\n"+others,
		"text.json", textSchema, "t.sh", appends, "p.md", "Do the job."), model
}

// finishing cites the line of the bundle that holds a text.
func finishing(value, line, path string) llmtest.Turn {
	return llmtest.Turn{From: func(r llmtest.Request) llmtest.Turn {
		label := regexp.MustCompile(`\[(\w+)\][^\n]*` + regexp.QuoteMeta(line)).FindStringSubmatch(r.Prompt())
		if label == nil {
			return llmtest.Call("fail", fmt.Sprintf(`{"reason": %q}`, "no line has "+line+" in "+r.Prompt()))
		}
		return llmtest.Call("finish", fmt.Sprintf(`{"output": {"v": %s}, "sources": {"v": {"ref": %q, "path": %q}}}`, value, label[1], path))
	}}
}

func TestAnAgentLooksUpAsksAndActsOnce(t *testing.T) {
	write := llmtest.Call("write", `{"text": "495"}`)
	r, model := agentRig(t, ", sourced: [v]", "", llmtest.Call("hidden", `{}`), llmtest.Call("price", `{"text": "tea"}`), write, write, finishing("495", `"cents"`, "rows.0.cents"))
	r.run("run", dossier.Waiting)
	r.goOn("run", dossier.Waiting)
	equal(t, len(model.Requests()), 3)
	r.answer("yes")
	equal(t, r.finish(must(r.resume("run")), dossier.Passed).Used.Tokens, 5*(llmtest.InputTokens+llmtest.OutputTokens))
	equal(t, r.file("out"), "495")
	equal(t, r.product("run", "s"), `{"v":495}`)
	last := model.Requests()[4]
	equal(t, strings.Join(last.Tools(), " "), "price write finish fail ask_human")
	equal(t, len(last.Body.Get("messages").Array()), 2)
	holds(t, last.Prompt(), `no tool named "hidden"`, "not run again")
}

func TestAnOutputThatTheModelMadeUpIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		turn llmtest.Turn
		want string
	}{
		"other value":      {finishing("499", `"cents"`, "rows.0.cents"), "does not equal the value"},
		"a literal":        {finishing("499", `"cents"`, "!499"), "does not equal the value"},
		"its own argument": {finishing(`"tea"`, `"cents"`, "text"), "does not equal the value"},
		"no such ref":      {llmtest.Call("finish", `{"output": {"v": 495}, "sources": {"v": {"ref": "e99", "path": ""}}}`), "is no source"},
		"no source":        {llmtest.Call("finish", `{"output": {"v": 495}}`), "source is missing"},
		"no call":          {llmtest.Say("It is 499."), "called no tool"},
	} {
		t.Run(name, func(t *testing.T) {
			r, model := agentRig(t, ", sourced: [v]", "", llmtest.Call("price", `{"text": "tea"}`), c.turn, finishing(`"north"`, `"shop"`, "shop"))
			r.run("run", dossier.Passed)
			holds(t, model.Requests()[2].Prompt(), c.want)
			equal(t, r.product("run", "s"), `{"v":"north"}`)
		})
	}
}

func TestAnAgentAsksForAStepAndForAPerson(t *testing.T) {
	const others = "  guess: {model: {use: m, prompt: p.md}}\n  unused: {command: [touch, out]}"
	r, model := agentRig(t, ", sourced: [v], prerequisites: [guess, unused]", others,
		llmtest.Call("need_step", `{"step": "guess"}`), llmtest.Say("about ninety"), finishing(`"about ninety"`, "about ninety", ""),
		llmtest.Call("ask_human", `{"question": "How many?"}`), finishing("87", "a person answered", ""))
	r.run("run", dossier.Waiting)
	holds(t, model.Requests()[3].Prompt(), "is no source")
	r.answer("87")
	equal(t, len(r.finish(must(r.resume("run")), dossier.Passed).Steps), 2)
	equal(t, r.product("run", "s"), `{"v":87}`)
}

func TestAnAgentIsStopped(t *testing.T) {
	price := llmtest.Call("price", `{"text": "tea"}`)
	for want, c := range map[string]struct {
		keys, others string
		script       []llmtest.Turn
	}{
		"same call to price 3 times": {"", "", slices.Repeat([]llmtest.Turn{price}, 3)},
		"2 turns is spent":           {", turns: 2", "", []llmtest.Turn{price, price}},
		"100 tokens is spent":        {"", "budgets: {tokens: 100}", []llmtest.Turn{price}},
		"gave up: no such article":   {"", "", []llmtest.Turn{llmtest.Call("fail", `{"reason": "no such article"}`)}},
	} {
		t.Run(want, func(t *testing.T) {
			r, _ := agentRig(t, c.keys, c.others, c.script...)
			holds(t, r.run("run", dossier.Halted).Setbacks[0].Failure, want)
		})
	}
}

func TestARequestInWordsChoosesOnlyAskableSteps(t *testing.T) {
	model := llmtest.Start(t, llmtest.Say(`{"goals": ["wipe"]}`), llmtest.Say(`{"goals": []}`), llmtest.Say(`{"goals": ["total"]}`))
	r := newRig(t, modelAt(model)+`ask: {model: m}
steps:
  fetch: {command: [echo, "1"]}
  total: {command: [echo, "2"], needs: [fetch], askable: true, description: Add up the orders.}
  wipe: {command: [echo, "3"]}`)
	req := campaign.StartRequest{Trace: "run", Ask: "What did we sell?"}
	for _, want := range []string{"could not be turned into goals", "matches no step"} {
		_, err := campaign.Start(t.Context(), r.Service, r.app, req)
		holds(t, err, want)
	}
	r.finish(must(campaign.Start(t.Context(), r.Service, r.app, req)), dossier.Passed)
	equal(t, r.ran(), "fetch@1 total@1")
	holds(t, r.calls[0].Bundle, req.Ask)
}

func TestAnAgentRepeatsAnEffectOnlyWhereItMeansTo(t *testing.T) {
	a, b, finish := llmtest.Call("write", `{"text": "a"}`), llmtest.Call("write", `{"text": "b"}`), llmtest.Call("finish", `{"output": "done"}`)
	model := llmtest.Start(t, a, b, a, finish, b, a, finish)
	r := newRig(t, modelAt(model)+writeTool("")+"steps: {s: {model: {use: m, prompt: p.md, tools: [write]}, checks: {second: cycle == 2}}}",
		"text.json", textSchema, "t.sh", appends, "p.md", "Do the job.")
	equal(t, r.run("run", dossier.Passed).Cycle, 2)
	equal(t, r.file("out"), "aba")
}

func TestAnAgentDoesNotRepeatAFailureBlindly(t *testing.T) {
	a := llmtest.Call("write", `{"text": "a"}`)
	model := llmtest.Start(t, a, a, llmtest.Call("finish", `{"output": "done"}`))
	r := newRig(t, modelAt(model)+writeTool("")+"steps: {s: {model: {use: m, prompt: p.md, tools: [write]}}}",
		"text.json", textSchema, "t.sh", appends+"; exit 1", "p.md", "Do the job.")
	r.run("run", dossier.Waiting)
	r.answer("yes")
	r.goOn("run", dossier.Passed)
	equal(t, r.file("out"), "a")
}

func TestAModelsOwnQuestionIsNoSourceOnceItIsAnswered(t *testing.T) {
	var answered atomic.Value
	citing := llmtest.Turn{From: func(llmtest.Request) llmtest.Turn {
		return llmtest.Call("finish", fmt.Sprintf(`{"output": {"v": "499"}, "sources": {"v": {"ref": %q, "path": "text"}}}`, answered.Load()))
	}}
	r, _ := agentRig(t, ", sourced: [v]", "", llmtest.Call("ask_human", `{"question": "499"}`), citing, finishing("87", "a person answered", ""))
	r.run("run", dossier.Waiting)
	r.answer("87")
	answered.Store(r.view("run").Last(func(f *ledger.Fact) bool { return f.Source == record.User }).Ref.String())
	r.goOn("run", dossier.Passed)
	equal(t, r.product("run", "s"), `{"v":87}`)
}

func TestATruthOfTheScopeIsASourceUnlessAModelSaidIt(t *testing.T) {
	r, model := agentRig(t, ", sourced: [v]", "", finishing("7", `"guessed"`, "guessed"), finishing("19", `"vat"`, "vat"))
	r.OK("POST /evidence/facts", `{"app": "test", "facts": [{"kind": "truth", "source": "model", "data": {"guessed": 7}}, {"kind": "truth", "source": "user", "data": {"vat": 19}}]}`)
	r.run("run", dossier.Passed)
	holds(t, model.Requests()[1].Prompt(), "is no source")
	equal(t, r.product("run", "s"), `{"v":19}`)
}
