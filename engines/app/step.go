package app

import (
	"cmp"
	"time"

	"github.com/dossier/dossier/bucket"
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
	Command []string `json:"command,omitempty"`
	HTTP    *HTTP    `json:"http,omitempty"`
	Model   *Model   `json:"model,omitempty"`
	Steps   []*Step  `json:"steps,omitempty"`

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

// HTTP is a leaf that calls a web address.
type HTTP struct {
	URL     string            `json:"url"`
	Method  string            `json:"method"`
	Headers map[string]string `json:"headers"`
	// HeadersEnv maps headers to the environment variables that hold their values.
	HeadersEnv map[string]string `json:"headers_env"`
	Query      map[string]*Expr  `json:"query"`
}

// Model is a leaf that asks a model once.
type Model struct {
	Use        string `json:"use"`
	PromptFile string `json:"prompt"`
	Prompt     string `json:"-"`
}

// Settings say how a step runs. Those of a run go over a step's, and those over the app's.
type Settings struct {
	Timeout time.Duration `json:"timeout,omitzero"`
	// Budget, Reads and Shares shape its bundle.
	Budget int                     `json:"budget,omitzero"`
	Reads  []bucket.Read           `json:"reads,omitempty"`
	Shares map[bucket.Name]float64 `json:"shares,omitempty"`
	// Env names the variables that a command is given, beyond those that any program needs.
	Env []string `json:"env,omitempty"`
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
	return s
}

func (s Settings) check() error {
	for i, name := range s.Env {
		if err := checkVariable(name); err != nil {
			return record.At("env", i, err)
		}
	}
	return bucket.Request{Budget: s.Budget, Reads: s.Reads, Shares: s.Shares}.Check()
}
