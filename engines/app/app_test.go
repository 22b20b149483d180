package app

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func load(t *testing.T, yml string, files ...string) (*App, error) {
	dir := t.TempDir()
	for file := range slices.Chunk(append(files, File, yml), 2) {
		if err := os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(dir)
}

// one is a sound app of three lines.
const one = "steps:\n  a:\n    command: [go]\n"

func TestAProblemHasItsFileLineAndCure(t *testing.T) {
	for yml, want := range map[string]string{
		one + "    neds: [b]":    "app.yml:4: steps.a.neds is not a known key; did you mean needs?",
		one + "    needs: [bb]":  "app.yml:4: steps.a.needs[0] names bb, which is not a step; use one of a",
		one + "    needs: b":     "app.yml:4: steps.a.needs must be a list",
		one + "    needs: [a]":   "app.yml:4: steps.a.needs[0] closes a cycle: a needs a;",
		one + "    timeout: 30":  "app.yml:4: steps.a.timeout is not a length of time",
		one + "    schema: none": "app.yml:4: steps.a.schema names none, which is not in the app's folder",
		one + "    schema: ../x": "app.yml:4: steps.a.schema names ../x, which is outside",
		one + "    schema: torn": "torn:2: this is not JSON",
		one + "    schema: ref":  "ref:1: this is not a JSON Schema that stands alone",
		one + "    when: 1 +":    "app.yml:4: steps.a.when is not a valid expression",
		one + "    when: !x":     "app.yml:4: a value starts with !",
		one + "    env: [A=b]":   "app.yml:4: steps.a.env[0] is not the name of an environment variable",
		one + "    needs: [b]\n  b:\n    command: [go]\n    needs:\n      - a":                  "app.yml:8: steps.b.needs[0] closes a cycle: a needs b needs a;",
		one + "    checks:\n      x: prodcut.n > 1":                                             "app.yml:5: steps.a.checks.x names prodcut, which is not known here; did you mean product?",
		one + "    checks:\n      x: inputs.b.n > 1":                                            "app.yml:5: steps.a.checks.x names inputs.b",
		one + "    http: {url: 'http://localhost'}":                                             "app.yml:2: steps.a has 2 of command",
		one + "  a:\n    command: [go]":                                                         "app.yml:4: this is not valid YAML",
		one + "  b:\n    steps:\n      a: {command: [go]}":                                      "app.yml:6: steps.b.steps.a has the name of steps.a",
		one + "  b:\n    command: [go, gone.py]":                                                "app.yml:5: steps.b.command[1] names gone.py, which is not in",
		one + "    askable: yes":                                                                "app.yml:4: steps.a.askable is not true or false",
		one + "    env: [DOSSIER_REVIEW_TOKEN]":                                                 "app.yml:4: steps.a.env[0] would let a run answer",
		"steps: {a: {http: {url: 'http://localhost', headers_env: {X: DOSSIER_REVIEW_TOKEN}}}}": "app.yml:1: steps.a.http.headers_env.X would let a run answer",
		"steps: {a: {human: {ask: Go}, scratch: true}}":                                         "app.yml:1: steps.a has a folder or scratch",
		one + "    folder: none":                                                                "app.yml:4: steps.a.folder names none, which is not a folder",
		one + "    limits: {output_kb: 9999}":                                                   "app.yml:4: steps.a.limits.output_kb is over",
		one + "  b: {tool: t, limits: {output_kb: 1}}\ntools: {t: {command: [go]}}":             "app.yml:4: steps.b.limits would not reach",
		one + "  b: {tool: gone}":                                                               "app.yml:4: steps.b.tool names gone",
		one + "tools:\n  finish: {command: [go]}":                                               "app.yml:5: tools.finish is not a name",
		one + "tools:\n  t: {command: [go], args: [arguments.x]}":                               "app.yml:5: tools.t.args[0] names arguments.x",
		one + "tools:\n  t: {command: [go, sh, -ec], args: [action]}":                           "app.yml:5: tools.t.args would be read as a program",
		one + "tools:\n  t: {command: [go], probes: {p: {}}}":                                   "app.yml:5: tools.t.probes.p has 0 of",
		one + "  b:\n    command: [go version]":                                                 "app.yml:5: steps.b.command starts with \"go version\" as one word",
		one + "  b:\n    model: {use: m, prompt: ref}":                                          "app.yml:5: steps.b.model.use names m, which is not declared",
		one + "models:\n  m: {provider: olama, model: x}":                                       "app.yml:5: models.m.provider is not a known value",
		one + "params:\n  password: hunter2hunter2":                                             "app.yml:5: params.password holds what looks like a secret",
		one + "routes:\n  - do: halt\n  - reason: step_faild":                                   "app.yml:6: routes[1].reason names step_faild, which is not a reason that a diagnosis can give; did you mean step_failed?",
		one + "diagnosis:\n  rules:\n    - {when: 'true', reason: r, target: z}":                "app.yml:6: diagnosis.rules[0].target names z",
		one + "selector:\n  profiles:\n    - {name: p, steps: [z]}":                             "app.yml:6: selector.profiles[0].steps[0] names z",
		one + "policy_lint:\n  required_paths: [README.md]":                                     "app.yml:5: policy_lint.required_paths[0] names README.md",
		one + "description: caf\xe9":                                                            "app.yml:4: this is not UTF-8",
		one + "---\nname: x":                                                                    "app.yml:5: a second document",
		one + "params: " + strings.Repeat("[", 10_000):                                          "app.yml:4: this is nested too deeply",
		one + "params: {x: *a}":                                                                 "app.yml:4: params.x is an alias of no anchor",
		one + "name:\u00a0x":                                                                    "app.yml:4: a no-break space",
		"# nothing":                                                                             "app.yml:1: steps is empty",
	} {
		if _, err := load(t, yml, "torn", "{\n,}", "ref", `{"$ref": "file:///none.json"}`); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s\n gave %v\n want %s", yml, err, want)
		}
	}
}

func TestAliasesCannotMultiplyWithoutEnd(t *testing.T) {
	yml := one + "params:\n  a: &a [1]\n"
	for name := 'b'; name < 'z'; name++ {
		yml += strings.NewReplacer("N", string(name), "P", string(name-1)).Replace("  N: &N [*P, *P, *P, *P]\n")
	}
	if _, err := load(t, yml); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("got %v", err)
	}
}

func TestValuesStayAsTheyWereTyped(t *testing.T) {
	const yml = `params: {zip: 007, rate: 1.10, day: 2027-01-04, id: 9007199254740993}
settings: {timeout: 1m, budget: 900}
steps:
  a: &usual
    command: [go, 010, 1.10, no, true]
    timeout: 5s
    description: |
      One.
      Two.
  b:
    <<: *usual
    timeout: 7s
`
	windows, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(yml, "\n", "\r\n"))
	for _, text := range []string{yml, "\uFEFF---\n" + yml, windows} {
		a, err := load(t, text)
		if err != nil {
			t.Fatal(err)
		}
		b := a.Step("b")
		got := append(b.Command, b.Description, string(a.Params["zip"]), string(a.Params["rate"]), string(a.Params["day"]), string(a.Params["id"]))
		want := []string{"go", "010", "1.10", "no", "true", "One.\nTwo.\n", `"007"`, "1.10", `"2027-01-04"`, "9007199254740993"}
		if !slices.Equal(got, want) || b.Timeout != 7*time.Second || b.Budget != 900 {
			t.Errorf("got %q, %+v", got, b.Settings)
		}
	}
}
