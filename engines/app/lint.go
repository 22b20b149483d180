package app

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr"

	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/golden/folder"
	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/record"
)

const cardsFolder = "golden"

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (l loader) check() {
	l.note("name", checkName(l.Name))
	l.note("settings", l.Settings.check())
	l.note("memory", bucket.Recall{Filter: l.Memory.Filter, AlsoScopes: l.Memory.AlsoScopes}.Check())
	_, err := l.Bind(nil)
	l.note("", err)
	for _, name := range keys(l.Models) {
		l.note(join("models", name), l.Models[name].Check())
	}
	for i, name := range l.PolicyLint.RequiredPaths {
		l.exists(element("policy_lint.required_paths", i), name)
	}
	l.checkTools()
	l.checkSteps()
	l.checkAsk()
	l.checkCards()
	l.checkDiagnosis()
	for i := range l.Routes {
		l.checkRoute(element("routes", i), &l.Routes[i])
	}
}

func (l loader) checkCards() {
	l.note("selector", l.Selector.Profiles.Check())
	for i, profile := range l.Selector.Profiles {
		for j, step := range profile.Steps {
			l.knownStep(element(element("selector.profiles", i)+".steps", j), step)
		}
	}
	if l.Selector.Model != "" {
		l.knownModel("selector.model", l.Selector.Model)
	}
	if info, err := l.root.Lstat(cardsFolder); err == nil && !info.IsDir() {
		l.in(cardsFolder, 1, "this is not a plain folder; put the cards themselves here")
	} else if err == nil {
		if l.Cards, err = folder.Read(filepath.Join(l.dir, cardsFolder)); err != nil {
			l.in(cardsFolder, 1, err.Error())
		}
	}
}

func (l loader) checkDiagnosis() {
	d := &l.Diagnosis
	known := names{"failed": nil, "check": nil, "message": nil, "cycle": nil, "products": keys(l.steps), "params": keys(l.Params)}
	for i := range d.Rules {
		rule, path := &d.Rules[i], element("diagnosis.rules", i)
		l.note(path, record.First(record.Require("when", rule.When.Source), record.Require("reason", rule.Reason), record.CheckName("reason", rule.Reason)))
		l.knownStep(path+".target", rule.Target)
		// A rule that read the clock could not be replayed.
		l.compile(path+".when", &rule.When, known, expr.DisableBuiltin("now"))
	}
	for _, alias := range keys(d.Aliases) {
		l.knownStep(join("diagnosis.aliases", alias), d.Aliases[alias])
	}
	if d.Model == "" {
		return
	}
	if l.knownModel("diagnosis.model", d.Model); len(d.Reasons) == 0 {
		l.report("diagnosis.model", "has no reasons to choose from; list them under diagnosis.reasons, each as code: meaning")
	}
}

func (l loader) checkRoute(path string, r *Route) {
	l.note(path, record.CheckOneOf("do", r.Do, []Action{Reroute, Halt, Final}))
	l.knownStep(path+".target", r.Target)
	l.knownStep(path+".failed", r.Failed)
	l.knownStep(path+".to", r.To)
	if (r.Do == Halt || r.Do == Final) && (r.To != "" || r.Times != 0 || r.Directive != "") {
		l.report(path+".do", "is %s, and only a reroute takes to, times or directive; remove those", r.Do)
	}
	if r.Reason == "" {
		return
	}
	reasons := append(keys(l.Diagnosis.Reasons), BuiltInReasons...)
	for _, rule := range l.Diagnosis.Rules {
		reasons = append(reasons, rule.Reason)
	}
	l.oneOf(path+".reason", r.Reason, "a reason that a diagnosis can give", reasons)
}

// The reasons that a diagnosis may give for any app.
const (
	UpstreamDeparture = "upstream_departure"
	RepeatedCall      = "repeated_call"
	BudgetSpent       = "budget_spent"
	UncheckedClaim    = "unchecked_claim"
	Refused           = "refused"
	StepFailed        = "step_failed"
)

// BuiltInReasons lists them.
var BuiltInReasons = []string{UpstreamDeparture, RepeatedCall, BudgetSpent, UncheckedClaim, Refused, StepFailed}

func (l loader) knownStep(path, name string) {
	if name != "" && l.steps[name] == nil {
		l.oneOf(path, name, "a step", keys(l.steps))
	}
}

func (l loader) knownModel(path, name string) {
	l.oneOf(path, name, "declared under models", keys(l.Models))
}

func (l loader) oneOf(path, name, what string, choices []string) {
	if !slices.Contains(choices, name) {
		l.report(path, "names %s, which is not %s; %s", name, what, suggest(name, choices))
	}
}

func (l loader) compile(path string, e *Expr, known names, options ...expr.Option) {
	if !e.IsZero() {
		l.note(path, e.compile(known, options...))
	}
}

func checkName(name string) error {
	if redact.Text(name) != name {
		return record.Invalid("", "looks like a secret, and would be masked; use another name")
	}
	return record.First(record.CheckProse("", name), record.CheckName("", name))
}

func checkVariable(name string) error {
	if !variableName.MatchString(name) || redact.Text(name) != name {
		return record.Invalid("", "is not the name of an environment variable; give the name, such as API_KEY, and never the value")
	}
	if strings.EqualFold(name, "DOSSIER_REVIEW_TOKEN") { // Windows ignores the case
		return record.Invalid("", "would let a run answer its own questions; remove it")
	}
	return nil
}
