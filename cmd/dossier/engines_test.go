package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/dossier/dossier/internal/llm/llmtest"
)

// example makes an example's folder the one that commands work on.
func example(t *testing.T, name, program string) (*shell, string) {
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(err)
	}
	s, dir := newShell(t), filepath.Join(t.TempDir(), name)
	t.Setenv("DOSSIER_APP", dir)
	s.expect(0, argv("init", dir, "--example", name), "dossier run")
	s.expect(0, argv("lint"), "no problems")
	return s, dir
}

// TestAsTheCommand lets a test see an exit code, which ends the process.
func TestAsTheCommand(t *testing.T) {
	args := os.Getenv("DOSSIER_TEST_ARGS")
	if args == "" {
		t.Skip("only another test starts it")
	}
	os.Exit(run(&console{ctx: t.Context(), in: os.Stdin, out: os.Stdout, err: os.Stderr}, strings.Fields(args)))
}

func (s *shell) exits(code int, args, part string) {
	s.t.Helper()
	s.t.Setenv("DOSSIER_TEST_ARGS", args)
	cmd := exec.CommandContext(s.t.Context(), os.Args[0], "-test.run=^TestAsTheCommand$")
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != code || !strings.Contains(string(out), part) {
		s.t.Fatalf("%s gave %v, want %d and %q:\n%s", args, cmd.ProcessState, code, part, out)
	}
}

func TestTheStarterDoesWhatItsCommentsSay(t *testing.T) {
	s, dir := example(t, "starter", "python3")
	s.expect(1, argv("init", dir), "there already")
	s.expect(1, argv("report"), "no run")
	if out := s.expect(0, argv("run", "-q")); out != "" {
		t.Errorf("a quiet run that passed printed %q", out)
	}
	s.expect(1, argv("run", "--set", "glitch=yes"), "not JSON")
	s.expect(0, argv("run", "--set", "glitch=true", "--json"), "Cycle 2", `"state": "passed"`, `"target_step": "fetch"`)
}

func TestTheRebalanceGoesBackToItsPricesAndRecallsThat(t *testing.T) {
	s, _ := example(t, "rebalance", "python3")
	s.expect(0, argv("run", "-t", "tue", "--set", "day=2027-01-05"), "passed")
	s.expect(0, argv("run", "-t", "wed", "--set", "day=2027-01-06", "--set", "feed=fallback"), "The cause is in fetch_prices", "passed in cycle 2")
	s.expect(0, argv("run", "-t", "thu", "--set", "day=2027-01-07", "--set", "feed=fallback"), "passed in cycle 2")
	s.expect(0, argv("report"), "orders failed its check agrees_with_custodian", "100-fold", "In run wed: Passed after fetch_prices")
	s.expect(0, argv("replay", "wed"), "same     upstream_departure in fetch_prices: reroute to fetch_prices", "same     continue")
	s.expect(0, argv("runs"), "thu  passed  2", "tue  passed  1")
	s.expect(0, argv("cards", "list", "--app", "rebalance"), "candidate", "Rescaling hides")
}

func TestTheColdChainsExitCodes(t *testing.T) {
	s, dir := example(t, "coldchain", "sh")
	s.expect(0, argv("run", "--set", "notify=true"), "passed    notify")
	s.exits(4, "run -q --set delivery=warm", "Quarantine the delivery.")
	s.exits(3, "run --set delivery=late", "dossier resume")
	if err := os.WriteFile(filepath.Join(dir, "readings", "late-a.txt"), []byte("5\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s.expect(0, argv("resume"), "passed in cycle 3")
}

func TestThePriceListAsksAndProves(t *testing.T) {
	s, dir := example(t, "pricelist", "python3")
	s.exits(6, "run", "dossier questions")
	s.expect(0, argv("cancel"), "is cancelled")
	s.expect(0, argv("questions"), "No question waits")
	s.exits(6, "resume", "dossier questions")
	ref := gjson.Get(s.expect(0, argv("questions", "--json"), `"cents": 495`), "questions.0.ref").Str
	s.expect(1, argv("answer", ref, "--yes"), "only a reviewer")
	token := func(role string) string {
		return gjson.Get(s.expect(0, argv("token", "--role", role, "--json")), "token").Str
	}
	s.expect(1, argv("answer", ref, "--yes", "--token", token("write")), "review role")
	s.expect(0, argv("answer", ref, "--yes", "--token", token("review")), "Answered")
	s.expect(0, argv("resume"), "passed")

	proof := gjson.Get(s.expect(0, argv("actions", "--save", dir, "--json")), "packages.1")
	file := filepath.Join(dir, proof.Get("action.action_id").Str+".json")
	s.expect(0, argv("verify", file), "committed  set_price")
	t.Setenv("DOSSIER_DATA", t.TempDir())
	s.expect(1, argv("verify", file), "the one that is trusted")
	s.expect(0, argv("verify", file, "--signer", proof.Get("signer").Str), "as it was signed")
	if err := os.WriteFile(file, []byte(strings.Replace(proof.Raw, `"cents": 495`, `"cents": 496`, 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	s.expect(1, argv("verify", file, "--signer", proof.Get("signer").Str), "was changed")
}

func TestThePriceListsAgentDoesTheSameJob(t *testing.T) {
	s, dir := example(t, "pricelist", "python3")
	const price = `{"sku": "MUG-02", "cents": 950}`
	model := llmtest.Start(t, llmtest.Call("supplier_price", `{"sku": "MUG-02"}`), llmtest.Call("set_price", price),
		llmtest.Call("finish", `{"output": `+price+`, "sources": {"cents": {"ref": "e1", "path": "cents"}}}`))
	t.Setenv("OLLAMA_HOST", model.URL)
	s.exits(6, "run --set agent=true --set sku=MUG-02", "agent waits for a human")
	t.Setenv("DOSSIER_REVIEW_TOKEN", gjson.Get(s.expect(0, argv("token", "--role", "review", "--json")), "token").Str)
	s.expect(0, argv("answer", gjson.Get(s.expect(0, argv("questions", "--json")), "questions.0.ref").Str, "--yes"))
	s.expect(0, argv("resume"), "passed")
	if list, err := os.ReadFile(filepath.Join(dir, "shop", "prices.json")); gjson.GetBytes(list, "MUG-02").Int() != 950 {
		t.Errorf("the list is %s, %v", list, err)
	}
}
