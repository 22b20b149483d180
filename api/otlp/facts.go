package otlp

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/bucket/memory"
	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/record"
)

// maxText leaves a record room for its data, and for what redaction adds.
const maxText = record.MaxRecord / 4

// notCaptured is not the same as empty: both conventions leave content out unless they are told otherwise.
const notCaptured = "not captured"

// facts all take the time of the span's end. So of the tasks of nested spans, the outermost is the one that stands.
func (s span) facts(metadata attributes) (facts []record.Fact) {
	node := metadata.text("langgraph_node")
	step, wholeStep := s.step(node)
	add := func(id string, f record.Fact) {
		f.ID, f.Cycle, f.Time = s.id+id, 1, s.end()
		facts = append(facts, fit(f))
	}
	if task, given := s.task(step == "" || s.part() == agent && node == ""); given {
		add("/task", task)
	}
	status, why := s.ending()
	if s.part() == model || s.part() == tool {
		call := s.call(status, why)
		call.Step = step
		add("", call)
	} else if status == record.OK && (wholeStep || s.isRoot()) {
		product := s.output().fact(record.Product)
		if product.Name = "output"; wholeStep {
			product.Name, product.Step = "", step
		}
		if product.Text != "" || product.Data != nil {
			add("/product", product)
		}
	}
	if wholeStep {
		add("/step"+taskOf(metadata), record.Fact{Kind: record.Outcome, Step: step, Status: status, Text: why})
	}
	if s.isRoot() {
		add("/end", record.Fact{Kind: record.Outcome, Status: status, Text: why})
	}
	return facts
}

// taskOf tells apart a node's parallel runs, as one may wait while another passes. A resumed run keeps its namespace.
func taskOf(metadata attributes) string {
	namespace := metadata.text("langgraph_checkpoint_ns")
	if namespace == "" {
		return ""
	}
	return fmt.Sprintf("%s%.8x", ledger.TaskMark, sha256.Sum256([]byte(namespace)))
}

// task takes any input of the root. The root may be a web request, so a span that is outside every step gives the user's message too.
func (s span) task(outside bool) (f record.Fact, given bool) {
	if s.part() == tool || !outside && !s.isRoot() {
		return f, false
	}
	input := s.input()
	if f = (record.Fact{Kind: record.Task, Name: "request", Text: input.asked()}); s.isRoot() || s.part() == agent {
		f.Text, f.Data = withValue(f.Text, input.rest)
	}
	if f.Text != "" {
		f.Source = record.User
	}
	if s.resource.text("dossier.remember") == "true" {
		f.Name = memory.Message
	}
	return f, f.Text != "" || f.Data != nil
}

// call keeps a tool's arguments and result, and a model's reply. A prompt is only a copy of what came before.
func (s span) call(status record.Status, why string) record.Fact {
	f := s.output().fact(record.Call)
	f.Name = cmp.Or(s.text("gen_ai.tool.name", "tool.name", "gen_ai.request.model", "llm.model_name", "embedding.model_name"), s.GetName())
	if s.part() == model {
		f.Source = record.Model
	} else {
		f.Text, f.Source = cmp.Or(s.text("gen_ai.tool.call.result", "gen_ai.retrieval.documents"), f.Text, string(f.Data), s.documents()), ""
		f.Data = s.arguments()
	}
	if status != record.OK {
		f.Status, f.Source, f.Text = status, "", why
	} else if s.part() == model && f.Text == "" && f.Data == nil {
		f.Data = s.unknown("reply")
	}
	return f
}

func (s span) arguments() record.JSON {
	if arguments := s.content("gen_ai.tool.call.arguments", "gen_ai.retrieval.query.text", "input.value"); arguments != nil {
		return marshal(attributes{"arguments": arguments})
	}
	return s.unknown("arguments")
}

// unknown names the span, or else calls whose content is unknown would count as one call repeated.
func (s span) unknown(what string) record.JSON {
	return marshal(attributes{what: notCaptured, "span": s.id})
}

func (s span) documents() string {
	var texts []string
	for _, document := range s.list("retrieval.documents") {
		texts = append(texts, document.text("document.content", "document.id"))
	}
	return lines(texts...)
}

// fact gives the last message, and whatever else there is.
func (p payload) fact(kind record.Kind) record.Fact {
	f := record.Fact{Kind: kind, Source: p.last().source()}
	f.Text, f.Data = withValue(p.last().text, p.rest)
	return f
}

func withValue(text string, value any) (string, record.JSON) {
	if more, isText := value.(string); isText || value == nil {
		return lines(text, more), nil
	}
	return text, marshal(value)
}

// fit cuts a fact down to the limits, since a span cannot be sent again in another form.
func fit(f record.Fact) record.Fact {
	if len(f.Data) > maxText || (record.Fact{Kind: f.Kind, Data: f.Data}).Check() != nil {
		f.Text, f.Data = lines(f.Text, string(f.Data)), nil
	}
	f.Text, f.Step, f.Name = cut(f.Text, maxText), cut(f.Step, record.MaxName), cut(f.Name, record.MaxName)
	return f
}

// cut keeps both ends of a text. It redacts first, as half a secret would not be recognised.
func cut(text string, most int) string {
	if len(text) <= most {
		return valid(text)
	}
	if text = redact.Text(text); len(text) <= most {
		return valid(text)
	}
	end := most/2 - 20
	return strings.ToValidUTF8(fmt.Sprintf("%s … %d bytes cut … %s", text[:end], len(text)-2*end, text[len(text)-end:]), "")
}
