package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/toolloop"
	"github.com/dossier/dossier/record"
)

const keySchema = `{"type":"string","description":"A name that you make up for this one action, such as a UUID. ` +
	`Send the same one to try again or to learn how it went: the action never happens twice under one key."}`

type members = map[string]jsontext.Value

// Gateway serves an app's tools. A reply gives the output, and then the signed package as text, in which numbers keep their digits.
func Gateway(a *app.App, run func(toolloop.Outside) (toolloop.Result, error)) http.Handler {
	s := sdk.NewServer(&sdk.Implementation{Name: "dossier-gateway", Version: dossier.Version()},
		&sdk.ServerOptions{Instructions: a.Description, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}})
	for _, tool := range a.Tools {
		offered := &sdk.Tool{Name: tool.Name, Description: tool.Description, InputSchema: keyed(tool), Annotations: &sdk.ToolAnnotations{ReadOnlyHint: tool.ReadOnly, IdempotentHint: true}}
		s.AddTool(offered, func(_ context.Context, req *sdk.CallToolRequest) (result *sdk.CallToolResult, _ error) {
			defer recoverInto(&result)
			call, err := outside(tool, req.Params.Arguments)
			if err != nil {
				return reply("", err), nil
			}
			return report(run(call)), nil
		})
	}
	return handlerOf(s)
}

// recoverInto is deferred by each tool: the SDK runs it apart from the request, where no middleware could recover.
func recoverInto(result **sdk.CallToolResult) {
	if cause := recover(); cause != nil {
		*result = reply("", fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
	}
}

// keyed adds the key to the schema of a tool with effects. Lint has checked that the schema is one of an object.
func keyed(tool *app.Tool) record.JSON {
	if tool.ReadOnly {
		return tool.Schema.Source
	}
	var schema struct {
		Properties members  `json:"properties"`
		Required   []string `json:"required"`
		Rest       members  `json:",embed"`
	}
	schema.Properties = members{app.KeyArgument: jsontext.Value(keySchema)}
	_ = json.Unmarshal(tool.Schema.Source, &schema)
	schema.Required = append(schema.Required, app.KeyArgument)
	encoded, _ := json.Marshal(schema, json.Deterministic(true))
	return encoded
}

func outside(tool *app.Tool, arguments []byte) (call toolloop.Outside, err error) {
	given := members{}
	if len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil {
		return call, record.Invalid("arguments", "are not one JSON object; check their syntax")
	}
	if key, has := given[app.KeyArgument]; has && json.Unmarshal(key, &call.Key) != nil {
		return call, record.Invalid(app.KeyArgument, "is not a string; put it in quotes")
	}
	delete(given, app.KeyArgument)
	call.Tool = tool
	call.Arguments, err = json.Marshal(given)
	return call, err
}

func report(r toolloop.Result, err error) *sdk.CallToolResult {
	switch {
	case errors.As(err, new(dossier.WaitingError)):
		return reply("", record.Refuse(record.CodeConflict, "", "The call has not ended: %v. Tell the user, and once it is answered make the same call with the same key.", err))
	case errors.Is(err, toolloop.ErrRefused):
		return reply("", record.Refuse(record.CodeForbidden, "", "Nothing was done: %v", err))
	case err != nil:
		return reply("", err)
	}
	text := string(r.Output)
	if r.Err() != nil {
		text = fmt.Sprintf("The action is %s: %v\n%s", r.State, r.Err(), r.Log)
	} else if text == "" {
		text = "Done."
	}
	signed, err := json.Marshal(r.Package)
	result := reply(text, err)
	result.Content, result.IsError = append(result.Content, &sdk.TextContent{Text: string(signed)}), r.Err() != nil
	if r.Repeated {
		result.Content = append(result.Content, &sdk.TextContent{Text: "This key's action had ended already, and nothing ran now. To act again, use a new key."})
	}
	return result
}
