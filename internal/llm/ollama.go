package llm

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/ollama/ollama/api"

	"github.com/dossier/dossier/record"
)

type ollama struct {
	model   string
	options map[string]any
	client  *api.Client
}

func newOllama(p Profile, base *url.URL, web *http.Client) ollama {
	options := map[string]any{}
	if p.Temperature != nil {
		options["temperature"] = *p.Temperature
	}
	if p.MaxTokens > 0 {
		options["num_predict"] = p.MaxTokens
	}
	return ollama{p.Model, options, api.NewClient(base, web)}
}

func (o ollama) send(ctx context.Context, req Request) (Reply, error) {
	chat, err := o.request(req)
	if err != nil {
		return Reply{}, fail(Refused, "Ollama cannot take a tool's schema or arguments: %s; simplify them", complaint(err.Error()))
	}
	var answer api.ChatResponse
	if err := o.client.Chat(ctx, chat, func(r api.ChatResponse) error { answer = r; return nil }); err != nil {
		return Reply{}, err
	}
	reply := Reply{Text: answer.Message.Content, Usage: Usage{InputTokens: answer.PromptEvalCount, OutputTokens: answer.EvalCount}}
	for _, call := range answer.Message.ToolCalls {
		reply.Calls = append(reply.Calls, Call{call.ID, call.Function.Name, record.JSON(call.Function.Arguments.String())})
	}
	switch {
	case !answer.Done: // Chat gives no error for that
		return reply, fail(Unavailable, "the server stopped before the reply was done; try again later")
	case answer.DoneReason == "length":
		return reply, cutShort()
	}
	return reply, nil
}

func (o ollama) request(req Request) (*api.ChatRequest, error) {
	chat := &api.ChatRequest{
		Model: o.model, Options: o.options, Stream: new(false), Format: json.RawMessage(req.Schema),
		Truncate: new(false), // else a long prompt silently loses its start
	}
	for _, t := range req.Tools {
		tool := api.Tool{Type: "function", Function: api.ToolFunction{Name: t.Name, Description: t.Description}}
		if err := json.Unmarshal(t.parameters(), &tool.Function.Parameters); err != nil {
			return nil, err
		}
		chat.Tools = append(chat.Tools, tool)
	}
	for _, m := range req.Messages {
		message := api.Message{Role: string(m.Role), Content: m.Text, ToolName: m.Answers.Name, ToolCallID: m.Answers.ID}
		for i, c := range m.Calls {
			call := api.ToolCall{ID: c.ID, Function: api.ToolCallFunction{Index: i, Name: c.Name}}
			if err := json.Unmarshal(c.Arguments, &call.Function.Arguments); err != nil {
				return nil, err
			}
			message.ToolCalls = append(message.ToolCalls, call)
		}
		chat.Messages = append(chat.Messages, message)
	}
	return chat, nil
}

func (t Tool) parameters() record.JSON {
	if len(t.Parameters) == 0 {
		return record.JSON(`{"type": "object", "properties": {}}`)
	}
	return t.Parameters
}
