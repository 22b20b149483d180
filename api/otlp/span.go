package otlp

import (
	"cmp"
	"slices"
	"strings"

	tracepb "go.opentelemetry.io/proto/slim/otlp/trace/v1"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

// span reads one span by both conventions.
type span struct {
	*tracepb.Span
	attributes
	resource          attributes
	trace, id, parent string
}

// part is what a span does in a run.
type part int

const (
	unrelated part = iota // such as a query to a database
	glue
	agent
	model
	tool
)

// parts holds the values of gen_ai.operation.name and of openinference.span.kind. Any other value is a tool of some sort.
var parts = map[string]part{
	"": unrelated,

	"invoke_workflow": glue, "create_agent": glue, "plan": glue, "invoke_agent": agent,
	"chat": model, "generate_content": model, "text_completion": model,

	"CHAIN": glue, "PROMPT": glue, "UNKNOWN": glue, "AGENT": agent, "LLM": model,
}

func (s span) operation() string { return s.text("gen_ai.operation.name", "openinference.span.kind") }

func (s span) part() part {
	if p, listed := parts[s.operation()]; listed {
		return p
	}
	return tool
}

func (s span) isRoot() bool { return strings.Trim(s.parent, "0") == "" }

func (s span) convert() dossier.Span {
	object, _ := s.content("metadata").(map[string]any)
	metadata := attributes(object)
	return dossier.Span{
		App: s.resource.text("dossier.app"), Trace: s.trace,
		Scope:    cmp.Or(s.text("dossier.scope"), metadata.text("dossier.scope"), s.resource.text("dossier.scope")),
		User:     cmp.Or(s.text("user.id"), metadata.text("user.id"), s.resource.text("user.id")),
		Campaign: cmp.Or(s.text("gen_ai.conversation.id"), metadata.text("thread_id"), s.text("session.id")),
		Facts:    s.facts(metadata),
	}
}

// step gives the step that the span is in, and says whether it is the whole of it.
func (s span) step(node string) (name string, whole bool) {
	isCall := s.part() == model || s.part() == tool
	switch named := s.text("dossier.step", "graph.node.name", "graph.node.id"); {
	case named != "":
		return named, !isCall
	case node != "":
		// LangGraph marks all that runs in a node, and its own nodes start with two underscores.
		return node, !isCall && node == s.GetName() && !strings.HasPrefix(node, "__")
	case s.part() == agent:
		return cmp.Or(s.text("gen_ai.agent.name", "agent.name"), s.GetName()), !s.isRoot()
	}
	return s.text("gen_ai.agent.name"), false
}

func (s span) input() payload {
	return s.payload("gen_ai.input.messages", "llm.input_messages", "input.value")
}

func (s span) output() payload {
	return s.payload("gen_ai.output.messages", "llm.output_messages", "output.value")
}

// payload prefers a model's messages to its raw request or reply. For other spans the value says more.
func (s span) payload(genAI, flat, value string) payload {
	if content := s.content(genAI); content != nil {
		if messages := messagesOf(content); messages != nil {
			return payload{messages: messages}
		}
	}
	if s.part() == model || s.attributes[value] == nil {
		if messages := s.flatMessages(flat); messages != nil {
			return payload{messages: messages}
		}
	}
	return payloadOf(s.content(value))
}

// ending says how the span went. An error's first line is the same in each span that it passes through.
func (s span) ending() (record.Status, string) {
	var exception attributes
	for _, event := range slices.Backward(s.GetEvents()) {
		if event.GetName() == "exception" {
			exception = attributesOf(event.GetAttributes())
			break
		}
	}
	kind := cmp.Or(exception.text("exception.type"), s.text("error.type"))
	message := cmp.Or(exception.text("exception.message"), s.GetStatus().GetMessage())
	// LangGraph pauses and routes by raising, which some tracers mark as an error and some do not.
	switch kind[strings.LastIndex(kind, ".")+1:] {
	case "GraphInterrupt", "NodeInterrupt":
		return record.Deferred, message
	case "ParentCommand":
		return record.OK, ""
	}
	if code := s.GetStatus().GetCode(); code == tracepb.Status_STATUS_CODE_OK || code != tracepb.Status_STATUS_CODE_ERROR && s.attributes["error.type"] == nil {
		return record.OK, ""
	}
	return record.Failed, lines(strings.Trim(kind+": "+message, ": "), exception.text("exception.stacktrace"))
}

// end gives no time for a span that has none, so that it takes that of its arrival.
func (s span) end() (t record.Time) {
	if nanos := cmp.Or(s.GetEndTimeUnixNano(), s.GetStartTimeUnixNano()); nanos > 0 {
		t = record.Micros(int64(nanos / 1000))
	}
	return t
}
