//go:build unix

package engines_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/toolloop"
	"github.com/dossier/dossier/record"
)

const (
	textSchema = `{"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"], "additionalProperties": false}`
	appends    = `printf %s "$1" >> out`
	fileProbe  = `, probes: {written: {file: '"out"', that: after.text == arguments.text}}`
	undoes     = `, undo: {command: [rm, -f, out]}`
)

func writeTool(keys string) string {
	return "tools:\n  write: {schema: text.json, command: [sh, t.sh], args: [arguments.text]" + keys + "}\n"
}

func writes(text string) string {
	return fmt.Sprintf("steps:\n  s:\n    tool: write\n    input: |\n      {text: %q}\n", text)
}

func toolRig(t *testing.T, yml, script string) *rig {
	return newRig(t, yml, "text.json", textSchema, "t.sh", script)
}

func (r *rig) file(name string) string {
	content, _ := os.ReadFile(filepath.Join(r.dir, name))
	return string(content)
}

func (r *rig) questions() []dossier.Question {
	return must(r.Questions(r.t.Context(), dossier.QuestionsRequest{Place: record.Place{App: "test"}})).Questions
}

// answer answers the one question that waits: with yes, no, or a value.
func (r *rig) answer(said string) {
	r.t.Helper()
	waiting := r.questions()
	if len(waiting) != 1 {
		r.t.Fatalf("these wait: %+v", waiting)
	}
	req := dossier.AnswerRequest{RefRequest: dossier.RefRequest{Ref: waiting[0].Ref.String()}, Yes: new(said != "no")}
	if said != "yes" && said != "no" {
		req.Value = record.JSON(said)
	}
	must(engines.Answer(r.t.Context(), r.Service, req))
}

func (r *rig) goOn(trace string, want dossier.RunState) {
	r.t.Helper()
	r.finish(must(r.resume(trace)), want)
}

func (r *rig) actions(trace string) (actions []toolloop.Action) {
	for _, p := range must(r.Actions(r.t.Context(), named(trace))).Packages {
		actions = append(actions, toolloop.Action{})
		must(0, json.Unmarshal(p.Action, &actions[len(actions)-1]))
	}
	return actions
}

func TestWhatBecomesOfAnAction(t *testing.T) {
	const shell = `$(touch x); ` + "`touch x`" + ` | "a" 'b' > x & * \ $HOME` + "\n"
	for name, c := range map[string]struct {
		keys, script, text, out, why string
		state                        toolloop.State
	}{
		"shell syntax":         {fileProbe, appends, shell, shell, "", toolloop.Committed},
		"false success":        {fileProbe, "echo done", "a", "", "reported success, but its probe written failed", toolloop.Failed},
		"unchanged by default": {`, probes: {p: {file: '"out"'}}`, "true", "a", "", "probe p failed", toolloop.Failed},
		"command probe":        {`, probes: {p: {command: [test, -f, out]}}`, "true", "a", "", "after.ok is false", toolloop.Failed},
		"process probe":        {`, probes: {p: {process: int(arguments.text)}}`, "true", fmt.Sprint(os.Getpid()), "", "", toolloop.Committed},
		"exit code probe":      {`, probes: {p: {that: "exit_code in [0, 3]"}}`, "exit 3", "a", "", "", toolloop.Committed},
		"clean failure":        {fileProbe, "exit 3", "a", "", "exit status 3", toolloop.Failed},
		"undone":               {fileProbe + undoes, "echo half > out; exit 3", "a", "", "it was undone", toolloop.RolledBack},
		"left behind":          {fileProbe, "printf half > out; exit 3", "a", "half", "left a change behind", toolloop.Unknown},
		"killed after":         {fileProbe, appends + "; kill -9 $$", "a", "a", "probes show that it took effect", toolloop.Committed},
		"late, with a probe":   {fileProbe + ", timeout: 50ms", "sleep 20", "a", "", "timed out after 50ms", toolloop.Failed},
		"late, with none":      {", timeout: 50ms", "sleep 20", "a", "", "it has no probe", toolloop.Unknown},
		"idle probe":           {`, probes: {p: {command: ["true"]}}`, "kill -9 $$", "a", "", "would have passed without it", toolloop.Unknown},
	} {
		t.Run(name, func(t *testing.T) {
			r := toolRig(t, haltAtOnce+writeTool(c.keys)+writes(c.text), c.script)
			r.run("run", map[toolloop.State]dossier.RunState{
				toolloop.Committed: dossier.Passed, toolloop.Failed: dossier.Halted, toolloop.RolledBack: dossier.Halted, toolloop.Unknown: dossier.Waiting,
			}[c.state])
			action := r.actions("run")[0]
			equal(t, action.State, c.state)
			holds(t, action.Why, c.why)
			equal(t, r.file("out"), c.out)
		})
	}
}

func TestArgumentsThatAreRefusedStartNothing(t *testing.T) {
	for want, yml := range map[string]string{
		"would be read as an option": writeTool("") + writes("--force"),
		"looks like a secret":        writeTool("") + "steps: {s: {tool: write, input: '{text: \"" + secret[:4] + "\" + \"" + secret[4:] + "\"}'}}",
		"do not fit the schema":      writeTool("") + "steps: {s: {tool: write, input: '{text: 1}'}}",
		"inside the tool's folder":   writeTool(", probes: {p: {file: arguments.text}}") + writes("../elsewhere"),
	} {
		t.Run(want, func(t *testing.T) {
			r := toolRig(t, haltAtOnce+yml, appends)
			holds(t, r.run("run", dossier.Halted).Setbacks[0].Failure, want)
			equal(t, len(r.actions("run")), 0)
		})
	}
}

func TestARerouteDoesNotRepeatAnEffect(t *testing.T) {
	r := toolRig(t, writeTool("")+writes("a")+"    checks: {second: cycle == 2}", appends)
	equal(t, r.run("run", dossier.Passed).Cycle, 2)
	equal(t, r.file("out"), "a")
}

func TestArgumentsThatComeBackDoNotRepeatTheirEffect(t *testing.T) {
	r := toolRig(t, "routes: [{times: 2}]\n"+writeTool("")+`steps:
  s: {tool: write, input: '{text: cycle == 2 ? "b" : "a"}', checks: {third: cycle == 3}}`, appends)
	equal(t, r.run("run", dossier.Passed).Cycle, 3)
	equal(t, r.file("out"), "ab")
	equal(t, len(r.actions("run")), 2)
}

func TestAFailureThatMayHaveHadItsEffectIsNotRepeatedBlindly(t *testing.T) {
	for name, c := range map[string]struct{ routes, keys, script string }{
		"a reroute":            {"", "", appends + "; exit 1"},
		"a resume":             {haltAtOnce, "", appends + "; exit 1"},
		"a timeout":            {"", ", timeout: 500ms", appends + "; sleep 20"},
		"an idle probe":        {"", `, probes: {p: {command: ["true"]}}`, appends + "; exit 1"},
		"a probe of its reply": {"", `, probes: {p: {that: output == "ok"}}`, appends + "; echo no"},
	} {
		t.Run(name, func(t *testing.T) {
			r := toolRig(t, c.routes+writeTool(c.keys)+writes("a"), c.script)
			if c.routes == "" {
				r.run("run", dossier.Waiting)
			} else {
				r.run("run", dossier.Halted)
			}
			r.goOn("run", dossier.Waiting)
			equal(t, r.file("out"), "a")
			r.write(c.routes+writeTool(c.keys)+writes("a"), "t.sh", appends+"; echo ok")
			r.answer("no")
			r.goOn("run", dossier.Passed)
			equal(t, r.file("out"), "aa")
			equal(t, r.actions("run")[0].Attempt, 2)
		})
	}
}

func TestAFailureThatAProbeShowsToBeCleanIsTriedAgain(t *testing.T) {
	r := toolRig(t, writeTool(fileProbe)+writes("a"), "test -f tried || { touch tried; exit 1; }; "+appends)
	equal(t, r.run("run", dossier.Passed).Cycle, 2)
	equal(t, r.file("out"), "a")
}

func TestAnApprovalBindsToItsArgumentsForADay(t *testing.T) {
	r := toolRig(t, writeTool(", approval: true")+writes("a"), appends)
	r.run("run", dossier.Waiting)
	first := r.questions()[0]
	holds(t, string(first.Subject), `"arguments":{"text":"a"}`)

	agent := r.As(`{"role": "write"}`)
	equal(t, agent.Call("POST /questions/"+first.Ref.String()+"/answer", `{"yes": true}`).Status, http.StatusForbidden)
	asked := must(r.Lookup(t.Context(), dossier.RefRequest{Ref: first.Ref.String()})).(*dossier.FactRecord)
	agent.OK("POST /evidence/facts", `{"app": "test", "trace": "run", "facts": [{"kind": "checkpoint", "step": "s", "name": %q, "source": "user", "data": %s}]}`,
		asked.Name, string(asked.Data[:len(asked.Data)-1])+`, "answer": {"yes": true, "by": "me", "time": "2027-01-02T12:00:00Z"}}`)
	r.goOn("run", dossier.Waiting)

	r.answer("yes")
	r.write(writeTool(", approval: true") + writes("b"))
	r.goOn("run", dossier.Waiting)
	equal(t, r.Call("POST /questions/"+first.Ref.String()+"/answer", `{"yes": true}`).Status, http.StatusConflict)

	r.Pass(3 * dossier.ApprovalLife)
	r.Settle()
	equal(t, r.view("run").Trace.Closed, false)
	r.answer("yes")
	r.Pass(dossier.ApprovalLife + time.Second)
	r.goOn("run", dossier.Waiting)
	equal(t, r.file("out"), "")

	r.answer("no")
	equal(t, r.finish(must(r.resume("run")), dossier.Halted).Setbacks[0].ReasonCode, app.Refused)
	r.goOn("run", dossier.Waiting)
	r.answer("yes")
	r.goOn("run", dossier.Passed)
	equal(t, r.file("out"), "b")
	equal(t, r.actions("run")[0].Approval.By, "operator")
}

func TestErasureReachesTheLedgerAndRepeatsNothing(t *testing.T) {
	const private = "wombat-lane-17"
	r := toolRig(t, haltAtOnce+writeTool(", approval: true")+writes(private)+"    checks: {never: 'false'}", appends)
	r.run("run", dossier.Waiting)
	r.answer("yes")
	r.goOn("run", dossier.Halted)
	for _, f := range r.view("run").Facts {
		var a toolloop.Action
		if json.Unmarshal(f.Data, &a) == nil && a.ID != "" {
			must(r.EraseRef(t.Context(), dossier.RefRequest{Ref: f.Ref.String()}))
		}
	}
	holds(t, r.finish(must(r.resume("run")), dossier.Halted).Setbacks[1].Failure, "was erased")
	equal(t, r.file("out"), private)
	must(r.EraseTrace(t.Context(), named("run")))
	equal(t, onDisk(r.Options.Data, private), false)
}

func TestARequestWhoseAnswerIsLostIsNotSentAgain(t *testing.T) {
	var posts atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && r.Header.Get("Idempotency-Key") != "" && len(must(io.ReadAll(r.Body))) > 0 {
			posts.Add(1)
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, `{"paid": false}`)
	}))
	t.Cleanup(server.Close)
	r := newRig(t, fmt.Sprintf("tools:\n  pay: {http: {url: %q}, probes: {p: {http: {url: %[1]q, method: GET}, that: after.output.paid}}}\nsteps: {s: {tool: pay}}", server.URL))
	r.run("run", dossier.Waiting)
	holds(t, string(r.questions()[0].Subject), "may still be at work")
	r.answer("yes")
	r.goOn("run", dossier.Passed)
	equal(t, posts.Load(), 1)
}

func TestHumansGiveValuesAndVerify(t *testing.T) {
	r := newRig(t, `steps:
  size: {human: {ask: "How many?"}, schema: n.json, for_each: '["cups", "pots"]'}
  check: {needs: [size], human: {ask: "Is this right?", kind: verify}}`, "n.json", `{"type": "integer"}`)
	r.run("run", dossier.Waiting)
	r.Stop()
	r.Open()
	reviewer := r.As(`{"role": "review"}`)
	for _, q := range r.questions() {
		route := "POST /questions/" + q.Ref.String() + "/answer"
		for _, bad := range []string{`{"value": "many"}`, `{"yes": true}`, `{"yes": false, "value": 1}`} {
			equal(t, reviewer.Call(route, bad).Status, http.StatusUnprocessableEntity)
		}
		reviewer.OK(route, `{"value": %d}`, map[string]int{`"cups"`: 6, `"pots"`: 1}[string(q.Subject)])
	}
	r.goOn("run", dossier.Waiting)
	equal(t, string(r.questions()[0].Subject), `{"size":[6,1]}`)
	equal(t, r.As(`{"role": "review", "app": "other"}`).Call("POST /questions/"+r.questions()[0].Ref.String()+"/answer", `{"yes": true}`).Status, http.StatusNotFound)
	r.answer("yes")
	r.goOn("run", dossier.Passed)
}

func TestACommandRunsInTheFolderThatItDeclares(t *testing.T) {
	elsewhere := t.TempDir()
	r := toolRig(t, fmt.Sprintf(`steps:
  named: {command: [sh, t.sh], folder: %q}
  own: {command: [sh, t.sh], scratch: true, for_each: 1..2}`, elsewhere), "test ! -f mine && touch mine && pwd")
	r.run("run", dossier.Passed)
	must(os.Stat(filepath.Join(elsewhere, "mine")))
	var folders []string
	must(0, json.Unmarshal([]byte(r.product("run", "own")), &folders))
	equal(t, folders[0] == folders[1], false)
	_, err := os.Stat(folders[0])
	equal(t, os.IsNotExist(err), true)
}

func TestAStepsBundleShowsNoCheckpoint(t *testing.T) {
	r := toolRig(t, "parallel: 1\n"+writeTool(", approval: true")+writes("a")+"  other: {command: [cat], input: bundle}", appends)
	r.run("run", dossier.Waiting)
	holds(t, r.product("run", "other"), "Run test.")
	equal(t, strings.Contains(r.product("run", "other"), "checkpoint"), false)
}
