package otlp_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestWhetherARunWaitsDoesNotDependOnOrder(t *testing.T) {
	node := func(number int, task string, attributes ...string) string {
		metadata := fmt.Sprintf(`{"langgraph_node": "work", "langgraph_checkpoint_ns": "work:%s"}`, task)
		return span(number, append(attributes, "openinference.span.kind", "CHAIN", "metadata", metadata)...)
	}
	interrupt := node(2, "a", "error.type", "GraphInterrupt", "error", "Approve?")
	for name, c := range map[string]struct {
		spans []string
		want  string
	}{
		"an interrupt":             {[]string{interrupt}, "deferred false deferred"},
		"after a round that ran":   {[]string{node(1, "b"), interrupt}, "deferred false deferred"},
		"beside a run that passes": {[]string{interrupt, node(3, "b")}, "deferred false deferred"},
		"resumed within the trace": {[]string{interrupt, node(3, "a")}, "ok true ok"},
	} {
		t.Run(name, func(t *testing.T) {
			s, random := start(t), rand.New(rand.NewPCG(1, 2))
			spans := append(c.spans, span(root, "input.value", "Pay the walrus."), span(4, "user.id", "ann"))
			for range 12 {
				order := random.Perm(2 * len(spans))
				for _, i := range order {
					export(s, spans[i%len(spans)])
				}
				s.Settle()
				traces, units := s.OK("GET /evidence/traces?scope=ann", ""), s.OK("GET /memory/units?scope=ann", "")
				got := strings.Join([]string{traces.Text("traces.0.status"), traces.Text("traces.0.closed"), units.Text("units.*.tags.status")}, " ")
				want(t, fmt.Sprint("status, closed and summary after ", order), strings.TrimSpace(got), c.want)
				want(t, "the message is kept", strings.TrimSpace(units.Text("units.*.author")), "user")
				s.OK("DELETE /evidence/traces?scope=ann&trace="+trace, "")
			}
		})
	}
}
