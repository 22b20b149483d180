// Package app reads an app's folder: app.yml, and the prompts, schemas and cards beside it.
// An App that loads is whole: its graph has no cycle, its expressions and schemas
// compile, and its files are there. Each fault is reported with its line and its cure.
package app

import (
	"slices"
	"sync"
	"time"

	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/llm"
	"github.com/dossier/dossier/record"
	"github.com/dossier/dossier/selector"
)

// File is the name of the file that declares an app.
const File = "app.yml"

// App is what app.yml declares. It does not change once it is loaded.
type App struct {
	// Name is the tenant that its records belong to.
	Name        string                 `json:"name"`
	Description string                 `json:"description"`
	Params      map[string]record.JSON `json:"params"`
	Settings    Settings               `json:"settings"`
	Parallel    int                    `json:"parallel"`
	Models      map[string]llm.Profile `json:"models"`
	Tools       map[string]*Tool       `json:"tools"`
	Ask         Ask                    `json:"ask"`
	// Steps holds nested steps too, and each comes after all that it needs.
	Steps      []*Step    `json:"steps"`
	Diagnosis  Diagnosis  `json:"diagnosis"`
	Routes     []Route    `json:"routes"`
	Budgets    Budgets    `json:"budgets"`
	Memory     Memory     `json:"memory"`
	Selector   Selector   `json:"selector"`
	PolicyLint PolicyLint `json:"policy_lint"`

	// Cards holds those of golden/, if there is one.
	Cards golden.Set `json:"-"`
	// Dir is the folder, as an absolute path.
	Dir     string `json:"-"`
	steps   map[string]*Step
	clients map[string]func() (*llm.Client, error)
}

// Ask names the model that turns a request in words into goals.
type Ask struct {
	Model string `json:"model"`
}

// Askable lists the steps that a request in words may choose.
func (a *App) Askable() []*Step {
	return slices.DeleteFunc(slices.Clone(a.Steps), func(s *Step) bool { return !s.Askable })
}

// Diagnosis says how an app's failures are diagnosed, beyond what holds for all apps.
type Diagnosis struct {
	Rules []Rule `json:"rules"`
	// Model is asked where nothing else names a cause. It may give only these Reasons, each with its meaning.
	Model   string            `json:"model"`
	Reasons map[string]string `json:"reasons"`
	// Aliases maps other names that the model may use to steps.
	Aliases map[string]string `json:"aliases"`
}

// Rule names a cause where its expression holds.
type Rule struct {
	When    Expr   `json:"when"`
	Reason  string `json:"reason"`
	Target  string `json:"target"`
	Explain string `json:"explain"`
}

// Action is what a route does.
type Action string

// The actions. Final declares a failure to be an honest negative result.
const (
	Reroute Action = "reroute"
	Halt    Action = "halt"
	Final   Action = "final"
)

// Route says what follows the diagnoses that it matches. A condition that is absent matches all.
type Route struct {
	Reason string `json:"reason"`
	Target string `json:"target"`
	Failed string `json:"failed"`

	Do Action `json:"do"`
	// To is the step to go back to, if not the diagnosis's target.
	To string `json:"to"`
	// Times is how often it may reroute for the same failure.
	Times     int    `json:"times"`
	Directive string `json:"directive"`
}

// Budgets cap a run. Zero is no cap.
type Budgets struct {
	Cycles int `json:"cycles"`
	// Time counts only what steps take, so that neither a crash nor a wait spends it.
	Time   time.Duration `json:"time"`
	Tokens int           `json:"tokens"`
	Cost   float64       `json:"cost"`
}

// Memory says what an app's bundles may recall.
type Memory struct {
	AlsoScopes []string    `json:"also_scopes"`
	Filter     record.JSON `json:"filter"`
}

// Selector says how an app's cards are chosen. Model, if given, reorders them.
type Selector struct {
	Profiles selector.Profiles `json:"profiles"`
	Model    string            `json:"model"`
}

// PolicyLint lists what an app's folder must hold.
type PolicyLint struct {
	RequiredPaths []string `json:"required_paths"`
}

// Step gives the step of that name, or nil.
func (a *App) Step(name string) *Step { return a.steps[name] }

// Client gives the one client of a declared model. Its key is read on first use.
func (a *App) Client(model string) (*llm.Client, error) { return a.clients[model]() }

func (a *App) connect() {
	a.clients = map[string]func() (*llm.Client, error){}
	for name, profile := range a.Models {
		a.clients[name] = sync.OnceValues(func() (*llm.Client, error) { return llm.New(profile) })
	}
}
