package engines_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/internal/llm/llmtest"
)

const (
	haltAtOnce = "routes: [{do: halt}]\n"
	secret     = "ghp_" + "Zx81kQm3Vb7Ns2Lw9Tc4Hy6Jd0Rf5Gp8AeUi"
)

func init() {
	_ = os.Setenv("ENGINES_TEST_DECLARED", "Bearer open")
	_ = os.Setenv("ENGINES_TEST_SECRET", secret)
}

func TestWhatACommandGives(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	for name, c := range map[string]struct{ step, script, product, failure string }{
		"request":     {script: "cat", product: `"step":"s","cycle":1,"bundle":"# Current run`},
		"text":        {step: `input: '"$(rm x); 007"'`, script: "cat; echo", product: "$(rm x); 007"},
		"windows":     {script: `printf '\357\273\277{ "n": 1.10 }\r\n'`, product: `{"n":1.10}`},
		"environment": {step: "env: [ENGINES_TEST_DECLARED]", script: `echo "<$ENGINES_TEST_DECLARED|$ENGINES_TEST_SECRET|$DOSSIER_STEP>"`, product: "<Bearer open||s>"},
		"exit":        {script: "echo 'disk is full' >&2; exit 3", failure: "exit status 3: disk is full"},
		"noise":       {script: `echo '{"n": NaN}'`, failure: "is not one valid value"},
		"twice":       {script: `echo '{"n": 1, "n": 2}'`, failure: "duplicate"},
		"bytes":       {script: `printf 'caf\351'`, failure: "not UTF-8"},
		"flood":       {script: "exec yes", failure: "over 4 MiB"},
		"slow":        {step: "timeout: 50ms", script: "exec sleep 30", failure: "timed out after 50ms"},
		"secret":      {step: "env: [ENGINES_TEST_SECRET]", script: `echo "{\"rows\": [{\"note\": \"$ENGINES_TEST_SECRET\"}]}"`, failure: "product.rows.0.note holds what looks like a secret"},
		"schema":      {step: "schema: s.json", script: `echo '{"n": "1"}'`, failure: "at '/n': got string, want number"},
		"bad check":   {step: "checks: {deep: product.a.b > 1}", script: "echo {}", failure: "cannot be evaluated"},
		"tiny bundle": {step: "budget: 2", script: "echo 1", failure: "budget"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, haltAtOnce+"steps:\n  s:\n    command: [sh, s.sh]\n    "+c.step, "s.sh", c.script, "s.json", `{"properties": {"n": {"type": "number"}}}`)
			if c.failure == "" {
				r.run("run", dossier.Passed)
				holds(t, r.product("run", "s"), c.product)
			} else {
				holds(t, r.run("run", dossier.Halted).Setbacks[0].Failure, c.failure)
			}
			equal(t, onDisk(r.Options.Data, secret), false)
		})
	}
}

func TestAnHTTPStepSendsValuesAsTextAndFollowsNoRedirect(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/", http.StatusTemporaryRedirect)
			return
		}
		fmt.Fprintf(w, `[%q,%t,%s]`, r.URL.Query().Get("q"), r.Header.Get("Authorization") == "Bearer open", must(io.ReadAll(r.Body)))
	}))
	t.Cleanup(server.Close)
	r := newRig(t, haltAtOnce+fmt.Sprintf(`params: {q: "a&b=c #"}
steps:
  ask:
    input: '{"n": 1}'
    http: {url: %[1]q, query: {q: params.q}, headers_env: {Authorization: ENGINES_TEST_DECLARED}}
  moved: {needs: [ask], http: {url: "%[1]s/moved"}}`, server.URL))
	holds(t, r.run("run", dossier.Halted).Setbacks[0].Failure, "POST /moved: 307")
	equal(t, r.product("run", "ask"), `["a&b=c #",true,{"n":1}]`)
}

func modelAt(s *llmtest.Server) string {
	return fmt.Sprintf("models: {m: {provider: ollama, model: stand-in, base_url: %q}}\n", s.URL)
}

const writer = `steps:
  write:
    description: Name the colour.
    obligations: [Use lower case.]
    model: {use: m, prompt: p.md}
    schema: s.json
    checks: {lower: product.colour == lower(product.colour)}
`

var writerFiles = []string{"p.md", "You name colours.", "s.json", `{"type": "object", "required": ["colour"]}`}

func TestAModelStepSeesWhyItFailed(t *testing.T) {
	model := llmtest.Start(t, llmtest.Say(`{"colour": "RED"}`), llmtest.Say(`{"colour": "red"}`))
	r := newRig(t, modelAt(model)+writer, writerFiles...)
	equal(t, r.run("run", dossier.Passed).Used.Tokens, 2*(llmtest.InputTokens+llmtest.OutputTokens))
	holds(t, model.Requests()[0].Prompt(), "You name colours.", "Name the colour.", "Use lower case.")
	holds(t, model.Requests()[1].Prompt(), `product.colour is "RED"`, "a model's claim", "Run write again")
}

func TestASpentBudgetStartsNoMoreCalls(t *testing.T) {
	model := llmtest.Start(t, llmtest.Say("a"), llmtest.Say("b"))
	r := newRig(t, modelAt(model)+"parallel: 1\nbudgets: {tokens: 200}\nsteps: {s: {for_each: 1..9, model: {use: m, prompt: p.md}}}", writerFiles...)
	report := r.run("run", dossier.Halted)
	holds(t, report.Setbacks[0], "budget_spent", "Halted: the budget of 200 tokens is spent")
	holds(t, model.Requests()[1].Prompt(), "# Input (data)\n2")
}

func TestAModelsDiagnosisCountsOnlyIfItIsDeclaredAndCited(t *testing.T) {
	say := func(target, reason, cite string) llmtest.Turn {
		return llmtest.Say(fmt.Sprintf(`{"target_step":%q,"reason_code":%q,"explanation":"Pence.","evidence":[%s]}`, target, reason, cite))
	}
	for want, turn := range map[string]llmtest.Turn{
		"":                           say("vendor", "units", `"[f1]"`),
		`"ghost" is not a step`:      say("ghost", "units", `"f1"`),
		"is not upstream":            say("aside", "units", `"f1"`),
		`"luck" is not declared`:     say("fetch", "luck", `"f1"`),
		`cites "a99"`:                say("fetch", "units", `"f1","a99"`),
		"cites no evidence":          say("fetch", "units", ""),
		"is not one JSON value":      llmtest.Say(`{"target_step": "fe`),
		"does not fit its schema":    llmtest.Say(`{"target_step":"fetch","reason_code":"units","explanation":"","evidence":["f1"],"control":"continue"}`),
		"model's answer does not co": {Status: http.StatusNotFound, Text: `{"error":"no such model"}`},
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t, modelAt(llmtest.Start(t, turn))+pipeline+"  aside: {command: [go]}\ndiagnosis: {model: m, reasons: {units: A wrong unit.}, aliases: {vendor: fetch}}")
			r.work = prices(onceOnBadNights)
			if want == "" {
				holds(t, r.run("bad", dossier.Passed).Setbacks[0].Cause, `A model puts the cause in fetch, and claims: "Pence."`)
				return
			}
			report := r.run("bad", dossier.Halted)
			equal(t, report.Cycle, 1)
			holds(t, report.Setbacks[0], want, "invalid_opinion")
		})
	}
}
