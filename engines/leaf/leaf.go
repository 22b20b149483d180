// Package leaf runs what a step is made of: a command, an HTTP call or a model.
// A leaf is given its request and gives its output. It records, checks and decides nothing.
package leaf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/internal/llm"
	"github.com/dossier/dossier/record"
)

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
}

// Result is what a leaf gave. Its log and usage count even if it failed.
type Result struct {
	// Product has its Data or its Text, and its Source.
	Product record.Fact
	Log     string
	Usage   llm.Usage
}

// Leaf is a kind of leaf. An error from Run fails the step, and its text is recorded.
type Leaf struct {
	// Name names the fact of its call.
	Name string
	Run  func(context.Context, Call) (Result, error)
}

// Of gives the leaf of a step that has no nested steps.
func Of(s *app.Step) Leaf {
	switch {
	case s.HTTP != nil:
		return Leaf{"http", runHTTP}
	case s.Model != nil:
		return Leaf{"model", runModel}
	}
	return Leaf{"command", runCommand}
}

// Vars gives the request as expressions see it.
func (r Request) Vars() app.Vars {
	return app.Vars{"inputs": app.Values(r.Inputs), "params": app.Values(r.Params), "item": app.Value(r.Item), "cycle": r.Cycle, "bundle": r.Bundle}
}

// input gives what the leaf is sent, and whether that is JSON.
func (c Call) input() (content []byte, isJSON bool, err error) {
	if c.Definition.Input.IsZero() {
		content, err = json.Marshal(c.Request, json.Deterministic(true))
		return content, true, err
	}
	return evaluate(&c.Definition.Input, c.Vars())
}

// evaluate gives a string as it is, and any other value as JSON.
func evaluate(e *app.Expr, vars app.Vars) (content []byte, isJSON bool, err error) {
	value, err := e.Value(vars)
	if text, isText := value.(string); isText || err != nil {
		return []byte(text), false, err
	}
	content, err = json.Marshal(value, json.Deterministic(true))
	return content, true, err
}

var errTooLarge = fmt.Errorf("its output is over %d MiB; write the bulk to a file, and give its path", record.MaxRecord>>20)

// productOf reads an output as JSON if it is one value, and else as text.
func productOf(output []byte) (record.Fact, error) {
	output = bytes.TrimPrefix(output, []byte("\uFEFF"))
	value := jsontext.Value(bytes.Clone(bytes.TrimSpace(output)))
	switch err := value.Compact(jsontext.AllowDuplicateNames(false), jsontext.AllowInvalidUTF8(false)); {
	case len(output) > record.MaxRecord:
		return record.Fact{}, errTooLarge
	case !utf8.Valid(output):
		return record.Fact{}, errors.New("its output is not UTF-8; encode it as UTF-8, or write it to a file and give its path")
	case err == nil:
		return record.Fact{Data: record.JSON(value)}, nil
	case bytes.HasPrefix(value, []byte("{")):
		return record.Fact{}, fmt.Errorf("its output starts as JSON, and is not one valid value (%w); give one value, and send logs to standard error", err)
	}
	return record.Fact{Text: string(bytes.TrimRight(output, "\r\n"))}, nil
}
