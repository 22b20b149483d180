package otlp

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dossier/dossier/record"
)

// message is one turn of a conversation, with the tools that it asks for written out.
type message struct{ role, text string }

// sources holds the roles of the conventions, and LangChain's names for them.
var sources = map[string]record.Source{
	"user": record.User, "human": record.User,
	"assistant": record.Model, "ai": record.Model, "model": record.Model,
}

func (m message) source() record.Source { return sources[m.role] }

// payload is a span's input or output: a conversation, and whatever else there is.
type payload struct {
	messages []message
	rest     any
}

// payloadOf reads a value, in which LangGraph keeps the conversation under "messages".
func payloadOf(value any) payload {
	state, _ := value.(map[string]any)
	if m, isMessage := messageOf(state); isMessage && state["data"] != nil {
		return payload{messages: []message{m}}
	}
	messages := messagesOf(state["messages"])
	if messages == nil {
		return payload{rest: value}
	}
	rest := maps.Clone(state)
	if delete(rest, "messages"); len(rest) == 0 {
		return payload{messages: messages}
	}
	return payload{messages, rest}
}

// asked gives the user's last message.
func (p payload) asked() string {
	for _, m := range slices.Backward(p.messages) {
		if m.source() == record.User && m.text != "" {
			return m.text
		}
	}
	return ""
}

func (p payload) last() (m message) {
	if len(p.messages) > 0 {
		m = p.messages[len(p.messages)-1]
	}
	return m
}

func messagesOf(value any) (messages []message) {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	for _, element := range list {
		m, isMessage := messageOf(element)
		if !isMessage {
			return nil
		}
		messages = append(messages, m)
	}
	return messages
}

// messageOf reads GenAI's {role, parts}, and the forms that LangChain takes and gives:
// a user's bare text, [role, text], {role, content} and {type, data: {content}}.
func messageOf(value any) (message, bool) {
	switch v := value.(type) {
	case string:
		return message{"user", v}, true
	case []any:
		if len(v) == 2 {
			return message{textOf(v[0]), partsOf(v[1])}, true
		}
	case map[string]any:
		if data, wrapped := v["data"].(map[string]any); wrapped {
			v = data
		}
		fields := attributes(v)
		m := message{fields.text("role", "type"), lines(partsOf(fields.first("parts", "content")), partsOf(fields["tool_calls"]))}
		return m, m.role != "" && (v["parts"] != nil || v["content"] != nil || v["tool_calls"] != nil)
	}
	return message{}, false
}

// partsOf words text and requests for tools. Images, reasoning and the like are left out.
func partsOf(value any) string {
	list, isList := value.([]any)
	if !isList {
		return textOf(value)
	}
	var texts []string
	for _, element := range list {
		part, isObject := element.(map[string]any)
		switch fields := attributes(part); {
		case !isObject:
			texts = append(texts, textOf(element))
		case part["type"] == "text":
			texts = append(texts, fields.text("content", "text"))
		case part["type"] == "tool_call":
			texts = append(texts, request(fields.text("name"), fields.content("arguments", "args")))
		}
	}
	return lines(texts...)
}

// flatMessages reads OpenInference's llm.input_messages and llm.output_messages.
func (a attributes) flatMessages(prefix string) (messages []message) {
	for _, m := range a.list(prefix) {
		texts := []string{m.text("message.content")}
		for _, part := range m.list("message.contents") {
			if cmp.Or(part.text("message_content.type"), "text") == "text" {
				texts = append(texts, part.text("message_content.text"))
			}
		}
		for _, call := range m.list("message.tool_calls") {
			texts = append(texts, request(call.text("tool_call.function.name"), call.content("tool_call.function.arguments")))
		}
		messages = append(messages, message{m.text("message.role"), lines(texts...)})
	}
	return messages
}

func request(tool string, arguments any) string {
	return strings.TrimSpace("asks for " + tool + " " + textOf(arguments))
}

func lines(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}
