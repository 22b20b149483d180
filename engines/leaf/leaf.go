// Package leaf runs what a step is made of: a command, an HTTP call, an MCP tool, one of the app's tools, a model or a human.
// A leaf is given its request and gives its output. It records only what it needs in order to go on after a crash or a wait.
package leaf

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/internal/llm"
	"github.com/dossier/dossier/record"
)

// maxShown bounds what a human is shown, and what a model sends in one call.
const maxShown = 1 << 20

// Request is what a command reads on standard input, and the body of an HTTP call.
type Request struct {
	record.Place
	Trace string `json:"trace"`
	Step  string `json:"step"`
	Cycle int    `json:"cycle"`
	// Bundle is the text of the step's bundle.
	Bundle string `json:"bundle"`
	// Inputs holds the products of the steps that it needs, whole. That of a skipped step is null.
	Inputs map[string]record.JSON `json:"inputs"`
	Params map[string]record.JSON `json:"params"`
	Item   record.JSON            `json:"item,omitzero"`
	// Diagnosis is the validated one that led to this cycle.
	Diagnosis record.JSON `json:"diagnosis,omitzero"`
}

// Call is one use of a leaf.
type Call struct {
	Request
	App        *app.App
	Definition *app.Step

	Service *dossier.Service
	Lease   *dossier.Lease
	// Slot is the same each time that the step, or this item of it, runs.
	Slot dossier.Slot
	// Refresh builds the bundle anew, unless what the leaf has used so far spends a budget.
	Refresh func(context.Context, llm.Usage) (*dossier.Bundle, error)
}

// Result is what a leaf gave. Its log and usage count even if it failed.
type Result struct {
	// Product has its Data or its Text, and its Source.
	Product record.Fact
	Log     string
	Usage   llm.Usage
}

// Leaf is a kind of leaf. An error from Run fails the step, and its text is recorded,
// unless it is a dossier.WaitingError or a NeedError.
type Leaf struct {
	// Name names the fact of its call.
	Name string
	Run  func(context.Context, Call) (Result, error)
}

// Of gives the leaf of a step that has no nested steps.
func Of(s *app.Step) Leaf {
	switch {
	case s.HTTP != nil:
		return Leaf{"http", runTarget}
	case s.MCP != nil:
		return Leaf{"mcp", runTarget}
	case s.Tool != "":
		return Leaf{s.Tool, runTool}
	case s.Human != nil:
		return Leaf{"human", runHuman}
	case s.Model != nil && s.Model.Loops():
		return Leaf{"model", runAgent}
	case s.Model != nil:
		return Leaf{"model", runModel}
	}
	return Leaf{"command", runTarget}
}

// Vars gives the request as expressions see it.
func (r Request) Vars() app.Vars {
	return app.Vars{"inputs": app.Values(r.Inputs), "params": app.Values(r.Params), "item": app.Value(r.Item), "cycle": r.Cycle, "bundle": r.Bundle}
}

// input gives what the leaf is sent, and whether that is JSON. A tool is sent only the arguments that the step gives it.
func (c Call) input() (content []byte, isJSON bool, err error) {
	switch s := c.Definition; {
	case !s.Input.IsZero():
		return s.Input.Content(c.Vars())
	case s.Tool != "" || s.MCP != nil:
		return []byte("{}"), true, nil
	}
	content, err = json.Marshal(c.Request, json.Deterministic(true))
	return content, true, err
}

// given gives the step's input, or else its item, as JSON. It may have neither.
func (c Call) given() (record.JSON, error) {
	if c.Definition.Input.IsZero() {
		return c.Item, nil
	}
	input, isJSON, err := c.input()
	if err == nil && !isJSON {
		return jsontext.AppendQuote(nil, input)
	}
	return input, err
}
