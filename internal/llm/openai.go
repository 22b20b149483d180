package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"

	"github.com/tidwall/gjson"

	"github.com/dossier/dossier/record"
)

// openAI speaks the chat completions call that OpenAI and many other servers offer.
type openAI struct {
	Profile
	base *url.URL
	web  *http.Client
}

type object = map[string]any

func (o openAI) send(ctx context.Context, req Request) (Reply, error) {
	body, err := json.Marshal(o.request(req))
	if err != nil {
		return Reply{}, fail(Refused, "a tool's schema is not JSON: %s; correct it", complaint(err.Error()))
	}
	if body, err = o.post(ctx, body); err != nil {
		return Reply{}, err
	}
	return readCompletion(body)
}

func (o openAI) request(req Request) object {
	chat := object{"model": o.Model, "messages": mapped(req.Messages, openAIMessage)}
	if o.Temperature != nil {
		chat["temperature"] = *o.Temperature
	}
	// OpenAI's newer models refuse the old name, and other servers may not know the new one.
	if o.MaxTokens > 0 && o.base.Host == openAIHost {
		chat["max_completion_tokens"] = o.MaxTokens
	} else if o.MaxTokens > 0 {
		chat["max_tokens"] = o.MaxTokens
	}
	if len(req.Schema) > 0 {
		// Not strict, as that mode refuses most schemas. The reply is checked here.
		chat["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "reply", "schema": req.Schema}}
	}
	if len(req.Tools) > 0 {
		chat["tools"] = mapped(req.Tools, func(t Tool) object {
			return object{"type": "function", "function": object{"name": t.Name, "description": t.Description, "parameters": t.parameters()}}
		})
	}
	return chat
}

func openAIMessage(m Message) object {
	message := object{"role": m.Role, "content": m.Text}
	if m.Role == ToolResult {
		message["tool_call_id"] = m.Answers.ID
	}
	if len(m.Calls) > 0 {
		message["tool_calls"] = mapped(m.Calls, func(c Call) object {
			return object{"id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": string(c.Arguments)}}
		})
	}
	return message
}

func mapped[T any](list []T, f func(T) object) []object {
	objects := make([]object, len(list))
	for i, element := range list {
		objects[i] = f(element)
	}
	return objects
}

func (o openAI) post(ctx context.Context, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, o.base.JoinPath("chat/completions").String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := o.web.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

func readCompletion(body []byte) (Reply, error) {
	completion := gjson.ParseBytes(body)
	choice := completion.Get("choices.0")
	if !json.Valid(body) || !choice.Exists() {
		return Reply{}, fail(BadReply, "the answer is not a chat completion; check that the address is the API's, which mostly ends in /v1")
	}
	reply := Reply{Text: choice.Get("message.content").Str, Usage: Usage{
		InputTokens: int(completion.Get("usage.prompt_tokens").Int()), OutputTokens: int(completion.Get("usage.completion_tokens").Int()),
	}}
	for _, call := range choice.Get("message.tool_calls").Array() {
		// The arguments are JSON in a string or, from some servers, an object. String gives the same of both.
		reply.Calls = append(reply.Calls, Call{call.Get("id").Str, call.Get("function.name").Str, record.JSON(call.Get("function.arguments").String())})
	}
	if choice.Get("finish_reason").Str == "length" {
		return reply, cutShort()
	}
	return reply, nil
}
