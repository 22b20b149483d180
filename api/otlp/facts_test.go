package otlp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

func TestWhatSpansBecome(t *testing.T) {
	const (
		operation = "gen_ai.operation.name"
		kind      = "openinference.span.kind"
		node      = `{"langgraph_node": "work"}`
		history   = `[{"role": "user", "parts": [{"type": "text", "content": "Old."}]}, {"role": "user", "parts": [{"type": "text", "content": "New."}]}]`
	)
	for name, c := range map[string]struct {
		spans []string
		want  string
	}{
		"a GenAI model call": {[]string{span(1, operation, "chat", "gen_ai.request.model", "m", "gen_ai.input.messages", history, "gen_ai.output.messages",
			`[{"role": "assistant", "parts": [{"type": "reasoning", "content": "Hm."}, {"type": "tool_call", "name": "pay", "arguments": {"id": 12345678901234567891}}]}]`)},
			`task message ok user New. | call m ok model asks for pay {"id":12345678901234567891}`},
		"a GenAI tool": {[]string{tool(1, "gen_ai.agent.name", "clerk", "gen_ai.tool.call.arguments", `{"password": "hunter2hunter2"}`, "gen_ai.tool.call.result", "Paid.")},
			`clerk call pay ok observed Paid. {"arguments":{"password":"[REDACTED]"}}`},
		"content that was not captured": {[]string{tool(1, "error.type", "timeout"), span(2, kind, "LLM", "output.value", "__REDACTED__")},
			`call pay failed observed timeout {"arguments":"not captured","span":"0000000000000001"} | call work ok model {"reply":"not captured","span":"0000000000000002"}`},
		"a retriever": {[]string{span(1, kind, "RETRIEVER", "input.value", "fees", "retrieval.documents.10.document.content", "B.", "retrieval.documents.9.document.content", "A.")},
			`call work ok observed A. B. {"arguments":"fees"}`},
		"a node": {[]string{span(1, kind, "CHAIN", "metadata", node, "output.value", `{"total": 1.10, "messages": [{"type": "ai", "data": {"type": "ai", "content": "Done."}}]}`)},
			`work product ok model Done. {"total":1.10} | work outcome ok observed`},
		"a state whose messages are no conversation": {[]string{span(1, "dossier.step", "mail", "output.value", `{"messages": [{"id": 7}]}`)},
			`mail product ok observed {"messages":[{"id":7}]} | mail outcome ok observed`},
		"an exception on its way up": {[]string{span(root, "error", "declined"), span(2, kind, "CHAIN", "metadata", node, "error", "declined"), tool(1, "input.value", "5", "error", "declined")},
			`call pay failed observed declined {"arguments":"5"} | work outcome failed observed | outcome failed observed`},
		"an interrupt": {[]string{span(1, kind, "CHAIN", "metadata", node, "error.type", "langgraph.errors.GraphInterrupt", "error", "Approve?"), span(root)},
			`work outcome deferred observed Approve? | outcome deferred observed`},
		"a root that hands on its last step's product": {[]string{span(1, "dossier.step", "sum", "output.value", "7"), span(root, "output.value", "7")},
			`sum product ok observed 7 | sum outcome ok observed | outcome ok observed`},
		"other work": {[]string{span(1, "db.system.name", "postgresql"), span(2, kind, "PROMPT", "input.value", "x"), span(root)}, `outcome ok observed`},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t)
			export(s, c.spans...)
			page, err := s.Facts(t.Context(), dossier.ListFactsRequest{Place: record.Place{Scope: unscoped}, Trace: trace})
			want(t, "listing", err, nil)
			var lines []string
			for _, f := range page.Facts {
				lines = append(lines, fmt.Sprintln(f.Step, f.Kind, f.Name, f.Status, f.Source, f.Text, string(f.Data)))
			}
			want(t, "facts", strings.Join(strings.Fields(strings.Join(lines, "| ")), " "), c.want)
		})
	}
}

func TestWhatIsPastALimitIsCut(t *testing.T) {
	s := start(t)
	reply := export(s, tool(1, "dossier.step", strings.Repeat("猫", 200), "gen_ai.tool.call.result", strings.Repeat("a line\n", 700_000)+"The end."),
		tool(2, "input.value", strings.Repeat("[", 100)+strings.Repeat("]", 100)))
	want(t, "reply", string(reply.Body), "{}")
	kept := facts(s, unscoped)
	want(t, "its end is kept", strings.HasSuffix(kept.Text("facts.0.text"), "The end."), true)
	want(t, "deep data is text", strings.Contains(kept.Text("facts.1.text"), "[[[]]]"), true)
}

func TestMessagesAreRememberedOnlyOnRequest(t *testing.T) {
	for attribute, authors := range map[string]string{"dossier.remember": "user", "other": ""} {
		t.Run(attribute, func(t *testing.T) {
			s := start(t)
			s.OK("POST /v1/traces", strings.Replace(request(span(root, "user.id", "ann", "input.value", "I am allergic to nuts.")), "dossier.remember", attribute, 1))
			want(t, "authors", s.OK("GET /memory/units?scope=ann", "").Text("units.*.author"), authors)
		})
	}
}
