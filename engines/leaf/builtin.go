package leaf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/toolloop"
	"github.com/dossier/dossier/internal/llm"
	"github.com/dossier/dossier/record"
)

// NeedError says that a step cannot go on until one of its prerequisites has run. It is no failure.
type NeedError struct{ Step string }

func (n NeedError) Error() string { return "it waits for step " + n.Step }

type object = map[string]any

// builtInArguments holds those of all the built-in tools.
type builtInArguments struct {
	Output   record.JSON       `json:"output,omitzero"`
	Sources  map[string]source `json:"sources,omitempty"`
	Reason   string            `json:"reason,omitempty"`
	Question string            `json:"question,omitempty"`
	Step     string            `json:"step,omitempty"`
}

var text = object{"type": "string"}

func objectOf(properties object) object {
	return object{"type": "object", "properties": properties, "required": slices.Sorted(maps.Keys(properties))}
}

func builtInTool(name, description string, properties object) llm.Tool {
	schema, _ := json.Marshal(objectOf(properties), json.Deterministic(true)) // its parts are checked JSON
	return llm.Tool{Name: name, Description: description, Parameters: schema}
}

// offered lists the step's declared tools, and then the built-in ones.
func (c Call) offered() (tools []llm.Tool) {
	m := c.Definition.Model
	for _, name := range m.Tools {
		tools = append(tools, llm.Tool{Name: name, Description: c.App.Tools[name].Description, Parameters: c.App.Tools[name].Schema.Source})
	}
	tools = append(tools, c.finishTool(),
		builtInTool(app.FailTool, "Give up, if the task cannot be done.", object{"reason": text}),
		builtInTool(app.AskHumanTool, "Ask a person for something that neither the evidence nor a tool can give.", object{"question": text}))
	if len(m.Prerequisites) == 0 {
		return tools
	}
	description := "Have another step run first, and see its product."
	for _, name := range m.Prerequisites {
		description += "\n" + name + ": " + c.App.Step(name).Description
	}
	return append(tools, builtInTool(app.NeedTool, description, object{"step": object{"type": "string", "enum": m.Prerequisites}}))
}

func (c Call) finishTool() llm.Tool {
	description, properties, sources := "End the step with its product.", object{"output": text}, object{}
	if c.Definition.Schema != nil {
		properties["output"] = c.Definition.Schema.Source
	} else if len(c.Definition.Model.Sourced) > 0 {
		properties["output"] = object{"type": "object"}
	}
	for _, field := range c.Definition.Model.Sourced {
		sources[field] = objectOf(object{"ref": text, "path": text})
	}
	if len(sources) > 0 {
		properties["sources"] = objectOf(sources)
		description += " Each field under sources must be copied exactly from the evidence. Its ref is the label of that line, such as e2, or " +
			paramsRef + ". Its path leads to the value in that line's JSON, such as rows.0.price, and is empty for the whole value."
	}
	return builtInTool(app.FinishTool, description, properties)
}

func (a *agent) builtIn(ctx context.Context, t turn) (record.Fact, error) {
	var args builtInArguments
	if err := json.Unmarshal(t.Arguments, &args); err != nil {
		return record.Fact{}, record.Invalid("arguments", "do not fit the schema of %s; check their types", t.Tool)
	}
	switch t.Tool {
	case app.FailTool:
		return record.Fact{}, errors.New("the model gave up: " + cmp.Or(args.Reason, "it gave no reason"))
	case app.AskHumanTool:
		return a.askHuman(ctx, strings.TrimSpace(args.Question))
	case app.NeedTool:
		return a.need(args.Step)
	}
	return a.finish(ctx, args)
}

func (a *agent) askHuman(ctx context.Context, question string) (record.Fact, error) {
	if err := record.Require("question", question); err != nil {
		return record.Fact{}, err
	}
	answer, err := a.Lease.Ask(ctx, a.slot().Within("human"), dossier.Ask{Kind: dossier.AskValue, Text: question, Claim: true})
	if err != nil {
		return record.Fact{}, err
	}
	if !answer.Yes {
		return record.Fact{}, toolloop.Refusal(answer)
	}
	return record.Fact{Source: record.User, Text: fmt.Sprintf("Asked %q, and a person answered:", question), Data: answer.Value}, nil
}

func (a *agent) need(step string) (record.Fact, error) {
	if listed := a.Definition.Model.Prerequisites; !slices.Contains(listed, step) {
		return record.Fact{}, record.Invalid("step", "is not one that may be asked for; use one of %s", strings.Join(listed, ", "))
	}
	if _, ran := a.Inputs[step]; !ran {
		return record.Fact{}, NeedError{step}
	}
	return record.Fact{Text: "Step " + step + " is done, and any product of it is in the evidence."}, nil
}

func (a *agent) finish(ctx context.Context, args builtInArguments) (f record.Fact, err error) {
	if len(args.Output) == 0 {
		return f, record.Invalid("output", "is missing; give the step's product")
	}
	if schema := a.Definition.Schema; schema != nil {
		if err := schema.Check(args.Output); err != nil {
			return f, record.Invalid("output", "does not fit its schema: %v", err)
		}
	}
	cited, err := a.checkSources(ctx, args)
	if err != nil {
		return f, err
	}
	a.finished, a.result.Log = true, fmt.Sprintf("%s finished in turn %d", a.client.Name(), a.number)
	if json.Unmarshal(args.Output, &a.result.Product.Text) != nil {
		a.result.Product.Data = args.Output
	}
	return record.Fact{Source: record.Model, Text: strings.Join(append([]string{"Accepted."}, cited...), " ")}, nil
}
