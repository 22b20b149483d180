package orchestrator

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/internal/llm"
	"github.com/dossier/dossier/record"
)

// Phase says what a checkpoint marks.
type Phase string

// The phases. The first two are the run's, the last is one item's of a for_each, and the rest are a step's.
const (
	Began    Phase = "began"
	Reopened Phase = "reopened"
	Started  Phase = "started"
	Passed   Phase = "passed"
	Skipped  Phase = "skipped"
	Failed   Phase = "failed"
	Deferred Phase = "deferred"
	ItemDone Phase = "item"
)

// Checkpoint is the data of a checkpoint fact. A run's whole state is folded from these.
type Checkpoint struct {
	Phase Phase `json:"phase"`
	// Order is set when the run began, and Again lists the steps that a new cycle runs again.
	Order *Order   `json:"order,omitzero"`
	Again []string `json:"again,omitempty"`
	// Definition is the step's at that time.
	Definition string `json:"definition,omitempty"`
	// Asks is the prerequisite that a deferred step asked for. With none, it waits for a human.
	Asks string `json:"asks,omitempty"`
	Item int    `json:"item,omitzero"`
	// Product is an item's. That of a step is the fact before its checkpoint.
	Product record.JSON `json:"product,omitzero"`
	Usage
}

// Order is what a run was asked to do.
type Order struct {
	Goals  []string               `json:"goals,omitempty" doc:"Runs only these steps, and what they need."`
	Params map[string]record.JSON `json:"params,omitempty" doc:"Values for the parameters that the app declares."`
	// These go over the settings of the app and its steps.
	Timeout int `json:"timeout_ms,omitzero" minimum:"1" doc:"For each step, in place of the app's."`
	Budget  int `json:"budget,omitzero" minimum:"1" doc:"For each bundle, in place of the app's."`
}

// Usage is what steps took.
type Usage struct {
	MS     int64   `json:"ms,omitzero"`
	Tokens int     `json:"tokens,omitzero"`
	Cost   float64 `json:"cost,omitzero"`
}

// UsageOf converts a model's.
func UsageOf(u llm.Usage) Usage { return Usage{Tokens: u.InputTokens + u.OutputTokens, Cost: u.Cost} }

// Plus adds two usages.
func (u Usage) Plus(v Usage) Usage { return Usage{u.MS + v.MS, u.Tokens + v.Tokens, u.Cost + v.Cost} }

// Time gives MS as a duration.
func (u Usage) Time() time.Duration { return time.Duration(u.MS) * time.Millisecond }

// Fact makes the checkpoint's fact, for a step or for the run.
func (c Checkpoint) Fact(step string, cycle int) record.Fact {
	data, _ := json.Marshal(c, json.Deterministic(true)) // its parts are checked JSON
	return record.Fact{Kind: record.Checkpoint, Step: step, Cycle: cycle, Data: data}
}

// CheckpointOf reads a checkpoint that the engines recorded, and gives the zero one for any other fact.
func CheckpointOf(f *ledger.Fact) (c Checkpoint) {
	if f.Kind == record.Checkpoint && f.Validated && f.Name == "" { // a named one is an entry of the tool loop
		_ = json.Unmarshal(f.Data, &c) // written by Fact
	}
	return c
}

// Arrived lists a view's facts as they were committed, which a clock that is set back cannot change.
func Arrived(v *ledger.View) []*ledger.Fact {
	facts := v.All(func(*ledger.Fact) bool { return true })
	slices.SortFunc(facts, func(a, b *ledger.Fact) int { return cmp.Compare(a.Ref.Num, b.Ref.Num) })
	return facts
}

// State is where a run stands.
type State struct {
	// Order is nil for a trace that the engines did not start.
	Order *Order
	Cycle int
	Steps map[string]*StepState
	// Asked holds the prerequisites that each step has asked for, which it needs from then on.
	Asked map[string][]string
	// diagnosis is the latest validated one.
	diagnosis record.JSON
}

// StepState is a step's last checkpoint since it was last invalidated.
type StepState struct {
	Checkpoint
	Cycle int
	// Erased says that it passed, and its product has since been erased.
	Erased bool
	// items holds those that it finished under its Definition before it was interrupted.
	items map[int]record.JSON
}

// Finished reports whether the steps that need it may run.
func (s *StepState) Finished() bool { return s != nil && (s.Phase == Passed || s.Phase == Skipped) }

// needs lists what a step needs in this run.
func (s *State) needs(step *app.Step) []string {
	asked := slices.DeleteFunc(slices.Clone(step.Prerequisites()), func(name string) bool { return !slices.Contains(s.Asked[step.Name], name) })
	return append(slices.Clip(step.Needs), asked...)
}

// StateOf folds a run's facts.
func StateOf(v *ledger.View) *State {
	s := &State{Cycle: v.Cycle, Steps: map[string]*StepState{}, Asked: map[string][]string{}}
	products := map[string]*ledger.Fact{}
	for _, f := range Arrived(v) {
		switch {
		case f.Kind == record.Product:
			products[f.Step] = f
		case f.Kind == record.Diagnosis && f.Validated:
			s.diagnosis = f.Data
		default:
			s.apply(f, products[f.Step])
		}
	}
	return s
}

func (s *State) apply(f, product *ledger.Fact) {
	switch c, before := CheckpointOf(f), s.Steps[f.Step]; c.Phase {
	case Began:
		s.Order = c.Order
	case Reopened:
		for _, step := range c.Again {
			delete(s.Steps, step)
		}
	case Started:
		if before == nil || before.Definition != c.Definition {
			s.Steps[f.Step] = &StepState{Checkpoint: c, Cycle: f.Cycle, items: map[int]record.JSON{}}
		} else {
			before.Checkpoint = c
		}
	case Deferred:
		if before != nil {
			before.Checkpoint = c
		}
		if c.Asks != "" {
			s.Asked[f.Step] = append(s.Asked[f.Step], c.Asks)
		}
	case ItemDone:
		if before != nil && before.items != nil {
			before.items[c.Item] = c.Product
		}
	case Passed:
		erased := product == nil || product.Cycle != f.Cycle
		if !erased {
			c.Product = app.ProductOf(product.Fact)
		}
		s.Steps[f.Step] = &StepState{Checkpoint: c, Cycle: f.Cycle, Erased: erased}
	case Skipped, Failed:
		s.Steps[f.Step] = &StepState{Checkpoint: c, Cycle: f.Cycle}
	}
}
