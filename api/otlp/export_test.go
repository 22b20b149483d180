package otlp_test

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	collectorpb "go.opentelemetry.io/proto/slim/otlp/collector/trace/v1"
	commonpb "go.opentelemetry.io/proto/slim/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/dossier/dossier/internal/servicetest"
	"github.com/dossier/dossier/record"
)

const (
	trace    = "5b8efff798038103d269b633813fc60c"
	root     = 99
	unscoped = "(unscoped)"
)

func start(t *testing.T) *servicetest.Server {
	t.Parallel()
	return servicetest.Start(t, servicetest.KeywordsOnly)
}

// span writes a span of the trace in JSON. Spans end in the order of their numbers. The attribute "error" fails it.
func span(number int, attributes ...string) string {
	parent, status, pairs := fmt.Sprintf("%016x", root), "{}", []string{}
	if number == root {
		parent = ""
	}
	for i := 0; i < len(attributes); i += 2 {
		if attributes[i] == "error" {
			status = servicetest.Format(`{"code": 2, "message": %q}`, attributes[i+1])
		}
		pairs = append(pairs, servicetest.Format(`{"key": %q, "value": {"stringValue": %q}}`, attributes[i], attributes[i+1]))
	}
	return fmt.Sprintf(`{"traceId": %q, "spanId": "%016X", "parentSpanId": %q, "name": "work", "endTimeUnixNano": "17988000%02d000000000", "status": %s, "attributes": [%s]}`,
		trace, number, parent, number, status, strings.Join(pairs, ","))
}

func tool(number int, attributes ...string) string {
	return span(number, append(attributes, "gen_ai.operation.name", "execute_tool", "gen_ai.tool.name", "pay")...)
}

func request(spans ...string) string {
	return `{"resourceSpans": [{"scopeSpans": [{"scope": {"name": "test"}, "spans": [` + strings.Join(spans, ",") + `]}],
		"resource": {"attributes": [{"key": "dossier.remember", "value": {"boolValue": true}}]}}], "unknown": [1]}`
}

func export(s *servicetest.Server, spans ...string) servicetest.Reply {
	return s.OK("POST /v1/traces", request(spans...))
}

func facts(s *servicetest.Server, scope string) servicetest.Reply {
	return s.Call("GET /evidence/facts?trace="+trace+"&scope="+scope, "")
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s: got %.300s, want %v", what, fmt.Sprint(got), wanted)
	}
}

func post(t *testing.T, s *servicetest.Server, body []byte, headers ...string) servicetest.Reply {
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/v1/traces", bytes.NewReader(body))
	req.Header.Set("Authorization", "Bearer "+s.Token)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	return servicetest.Reply{Status: response.StatusCode, Header: response.Header, Body: reply}
}

func zipped(body []byte) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = w.Write(body)
	_ = w.Close()
	return out.Bytes()
}

func TestBadSpansCostOnlyThemselves(t *testing.T) {
	s := start(t)
	reply := export(s, tool(1), strings.Replace(tool(2), trace, "xyz", 1), `{"name": 7}`, `7`, strings.Replace(tool(3), "work", `\ud800`, 1), span(root))
	want(t, "rejected", reply.Text("partialSuccess.rejectedSpans"), "4")
	want(t, "kept", facts(s, unscoped).Text("facts.*.kind"), "call outcome")
}

func TestProtobuf(t *testing.T) {
	s := start(t)
	id, _ := hex.DecodeString(trace)
	deep := &commonpb.AnyValue{}
	for range 1000 {
		deep = &commonpb.AnyValue{Value: &commonpb.AnyValue_ArrayValue{ArrayValue: &commonpb.ArrayValue{Values: []*commonpb.AnyValue{deep}}}}
	}
	body, _ := proto.Marshal(&tracepb.TracesData{ResourceSpans: []*tracepb.ResourceSpans{{ScopeSpans: []*tracepb.ScopeSpans{{Spans: []*tracepb.Span{
		{TraceId: make([]byte, 16), SpanId: id[:8]},
		{TraceId: id, SpanId: id[8:], Attributes: []*commonpb.KeyValue{{Key: "deep", Value: deep}}},
		{TraceId: id, SpanId: id[:8]},
	}}}}}})
	reply := post(t, s, zipped(body), "Content-Type", "application/x-protobuf", "Content-Encoding", "gzip")
	var response collectorpb.ExportTraceServiceResponse
	want(t, "decoding", proto.Unmarshal(reply.Body, &response), nil)
	want(t, "rejected", response.GetPartialSuccess().GetRejectedSpans(), 2)
	want(t, "kept", facts(s, unscoped).Text("facts.*.kind"), "outcome")

	reply = post(t, s, body[:len(body)-1], "Content-Type", "application/x-protobuf")
	want(t, "a body cut short", reply.Status, 400)
	want(t, "its reply", reply.Header.Get("Content-Type"), "application/x-protobuf")
	want(t, "an empty export", post(t, s, nil, "Content-Type", "application/x-protobuf").Status, 200)
}

func TestRefusals(t *testing.T) {
	s := start(t)
	stranger := *s
	stranger.Token = "unknown"
	for name, c := range map[string]struct {
		reply  servicetest.Reply
		status int
	}{
		"no token":       {stranger.Call("POST /v1/traces", "{}"), 401},
		"a reader":       {s.As(`{"role": "read"}`).Call("POST /v1/traces", "{}"), 403},
		"not JSON":       {s.Call("POST /v1/traces", request(span(root))+"}"), 400},
		"not a list":     {s.Call("POST /v1/traces", `{"resourceSpans": {}}`), 400},
		"a query":        {s.Call("POST /v1/traces?scope=a", "{}"), 422},
		"not gzip":       {post(t, s, []byte("{}"), "Content-Encoding", "gzip"), 400},
		"large inflated": {post(t, s, zipped(make([]byte, record.MaxRequest+1)), "Content-Encoding", "gzip"), 413},
		"too many spans": {s.Call("POST /v1/traces", request(strings.Repeat("{},", record.MaxBatch)+"{}")), 413},
	} {
		want(t, name, c.reply.Status, c.status)
		want(t, name+" has a message", c.reply.Text("message") != "", true)
	}
}

func TestAStoreThatFailsAsksForARetry(t *testing.T) {
	s := start(t)
	want(t, "closing", s.Close(), nil)
	want(t, "status", s.Call("POST /v1/traces", request(span(root))).Status, 503)
}
