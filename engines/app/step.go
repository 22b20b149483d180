package app

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/engines/runner"
	"github.com/dossier/dossier/record"
)

// Step is a named part of a run. Names are unique in an app, at any depth.
type Step struct {
	Name        string `json:"-"`
	Description string `json:"description,omitempty"`
	// Needs holds, once loaded, also those of the step that it is nested in, and its own nested steps.
	Needs       []string `json:"needs,omitempty"`
	Obligations []string `json:"obligations,omitempty"`
	When        Expr     `json:"when,omitzero"`
	ForEach     Expr     `json:"for_each,omitzero"`
	// Input gives what its leaf is sent, in place of the whole request.
	Input Expr `json:"input,omitzero"`

	// A step has one of these leaves.
	Target
	Tool  string  `json:"tool,omitempty"`
	Model *Model  `json:"model,omitempty"`
	Human *Human  `json:"human,omitempty"`
	Steps []*Step `json:"steps,omitempty"`

	// Folder is where its command runs, and once loaded an absolute path. Scratch gives each call an empty one of its own.
	Folder  string `json:"folder,omitempty"`
	Scratch bool   `json:"scratch,omitzero"`

	// Askable lets a request in words choose it as a goal.
	Askable bool `json:"askable,omitzero"`

	SchemaFile string  `json:"schema,omitempty"`
	Checks     []Check `json:"checks,omitempty"`
	Settings

	// Conditions holds its When, after those of the steps that it is nested in.
	Conditions []*Expr `json:"-"`
	Schema     *Schema `json:"-"`
	// Definition changes with whatever decides the step's product, and not with its settings.
	Definition string `json:"-"`
	// path is its place in the file.
	path string
}

// Check is a condition on a step's product.
type Check struct {
	Name string `json:"name"`
	That Expr   `json:"that"`
}

// Model is a leaf that asks a model: once, or turn by turn if it Loops.
type Model struct {
	Use        string `json:"use"`
	PromptFile string `json:"prompt"`
	Prompt     string `json:"-"`

	Tools []string `json:"tools,omitempty"`
	Turns int      `json:"turns,omitzero"`
	// Sourced lists the fields of its product that must equal a value in the evidence.
	Sourced []string `json:"sourced,omitempty"`
	// Prerequisites lists the steps that it may ask for, which run only then.
	Prerequisites []string `json:"prerequisites,omitempty"`
}

// Loops reports whether the model works through tools.
func (m *Model) Loops() bool { return m.Turns+len(m.Tools)+len(m.Sourced)+len(m.Prerequisites) > 0 }

// Prerequisites lists the steps that the step may ask for.
func (s *Step) Prerequisites() []string {
	if s.Model == nil {
		return nil
	}
	return s.Model.Prerequisites
}

// mayNeed lists its needs, and then its prerequisites.
func (s *Step) mayNeed() []string { return append(slices.Clip(s.Needs), s.Prerequisites()...) }

// Human is a leaf that waits for a person to give a value, approve or verify.
type Human struct {
	Ask  string `json:"ask"`
	Kind string `json:"kind"`
}

// Settings say how a step runs. Those of a run go over a step's, and those over the app's.
type Settings struct {
	Timeout time.Duration `json:"timeout,omitzero"`
	// Budget, Reads and Shares shape its bundle.
	Budget int                     `json:"budget,omitzero"`
	Reads  []bucket.Read           `json:"reads,omitempty"`
	Shares map[bucket.Name]float64 `json:"shares,omitempty"`
	// Env names the variables that a command is given, beyond those that any program needs.
	Env    []string      `json:"env,omitempty"`
	Limits runner.Limits `json:"limits,omitzero"`
}

var defaults = Settings{Timeout: time.Hour, Budget: bucket.DefaultBudget}

// Over fills in what s leaves out.
func (s Settings) Over(under Settings) Settings {
	s.Timeout, s.Budget = cmp.Or(s.Timeout, under.Timeout), cmp.Or(s.Budget, under.Budget)
	if s.Reads == nil {
		s.Reads = under.Reads
	}
	if s.Shares == nil {
		s.Shares = under.Shares
	}
	if s.Env == nil {
		s.Env = under.Env
	}
	s.Limits = runner.Limits{
		CPU: cmp.Or(s.Limits.CPU, under.Limits.CPU), MemoryMB: cmp.Or(s.Limits.MemoryMB, under.Limits.MemoryMB), OutputKB: cmp.Or(s.Limits.OutputKB, under.Limits.OutputKB),
	}
	return s
}

func (s Settings) check() error {
	for i, name := range s.Env {
		if err := checkVariable(name); err != nil {
			return record.At("env", i, err)
		}
	}
	if p, ok := errors.AsType[*record.Problem](s.Limits.Check(runtime.GOOS)); ok {
		return record.Invalid("limits."+p.Field, "%s", p.Detail)
	}
	return bucket.Request{Budget: s.Budget, Reads: s.Reads, Shares: s.Shares}.Check()
}
