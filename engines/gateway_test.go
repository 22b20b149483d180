//go:build unix

package engines_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/api"
	"github.com/dossier/dossier/engines"
	"github.com/dossier/dossier/engines/campaign"
	"github.com/dossier/dossier/internal/servicetest"
	"github.com/dossier/dossier/record"
)

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

// hosted serves the rig's app.
func (r *rig) hosted() *engines.Host {
	host := must(engines.NewHost(r.t.Context(), r.Service, r.app))
	web := httptest.NewServer(api.WithApps(api.Handler(r.Service), host))
	r.URL = web.URL
	r.t.Cleanup(func() { web.Close(); host.Close() })
	return host
}

func (r *rig) agent(token string) *sdk.ClientSession {
	transport := &sdk.StreamableClientTransport{Endpoint: r.URL + "/gateway?app=test", HTTPClient: &http.Client{Transport: bearer(token)}}
	session := must(sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(r.t.Context(), transport, nil))
	r.t.Cleanup(func() { _ = session.Close() })
	return session
}

func (r *rig) callWrite(agent *sdk.ClientSession, arguments string) (texts []string) {
	for _, content := range must(agent.CallTool(r.t.Context(), &sdk.CallToolParams{Name: "write", Arguments: json.RawMessage(arguments)})).Content {
		texts = append(texts, content.(*sdk.TextContent).Text)
	}
	return texts
}

func TestTheOfficialClientActsThroughTheGateway(t *testing.T) {
	r := toolRig(t, writeTool(fileProbe+", approval: true")+writes("unused"), appends+`; echo '{"id": 12345678901234567891, "rate": 1.10}'`)
	r.hosted()
	agent := r.agent(r.As(`{"role": "write"}`).Token)
	holds(t, must(agent.ListTools(t.Context(), nil)).Tools[0].InputSchema, "required:[text idempotency_key]", "additionalProperties:false", "idempotency_key:map", "text:map")
	const call = `{"text": "b", "idempotency_key": "k"}`
	holds(t, r.callWrite(r.agent(servicetest.AdminToken), call), "give it a write token")
	holds(t, r.callWrite(agent, `{"text": "a"}`), "idempotency_key is missing")
	holds(t, r.callWrite(agent, `{"text": "a", "idempotency_key": "k"}`), "waits for a human")
	r.answer("yes")
	holds(t, r.callWrite(agent, call), "waits for a human")
	r.answer("yes")
	first, again := r.callWrite(agent, call), r.callWrite(agent, call)
	holds(t, again, first[0], first[1], "nothing ran now", `"rate":1.10`)
	holds(t, r.callWrite(agent, `{"text": "c", "idempotency_key": "k"}`), "use a new key")
	equal(t, r.file("out"), "b")
	equal(t, r.OK("GET /runs?app=test", "").Text("runs.*.trace"), "")

	signed, signer := first[1], r.OK("GET /actions/signer", "").Text("signer")
	must(dossier.VerifyPackage([]byte(signed), signer))
	holds(t, signed, `"state":"committed"`, `"passed":true`, `"by":"operator"`)
	// The last character of each name and value is changed in turn.
	for _, at := range regexp.MustCompile(`\w+`).FindAllStringIndex(signed, -1) {
		other := map[bool]string{true: "1", false: "0"}[signed[at[1]-1] == '0']
		if _, err := dossier.VerifyPackage([]byte(signed[:at[1]-1]+other+signed[at[1]:]), signer); err == nil {
			t.Errorf("it is accepted with %s changed", signed[at[0]:at[1]])
		}
	}
	if strings.Contains(signed, "REDACTED") {
		t.Error("a part of the package is masked:", signed)
	}
}

func TestAServerGoesOnOnceItIsAnswered(t *testing.T) {
	r := toolRig(t, writeTool(", approval: true")+writes("a"), appends)
	r.hosted()
	r.OK("POST /runs", `{"app": "test", "trace": "run"}`)
	follow := func() {
		must(0, campaign.Follow(t.Context(), r.Service, named("run"), record.Ref{}, nil, func([]campaign.Event) error { return nil }))
	}
	follow()
	r.As(`{"role": "review"}`).OK("POST /questions/"+r.OK("GET /questions?app=test", "").Text("questions.0.ref")+"/answer", `{"yes": true}`)
	for must(r.Run(t.Context(), named("run"))).State != dossier.Passed {
		runtime.Gosched()
		follow()
	}
	equal(t, r.OK("GET /actions?app=test&trace=run", "").Text("packages.*.action.state"), "committed")
}

func TestACancelledRunAsksNothingUntilItIsResumed(t *testing.T) {
	r := toolRig(t, writeTool(", approval: true")+writes("a"), appends)
	r.run("run", dossier.Waiting)
	ref := r.questions()[0].Ref
	equal(t, r.OK("POST /runs/cancel", `{"app": "test", "trace": "run"}`).Text("state"), "stopped")
	equal(t, len(r.questions()), 0)
	equal(t, r.Call("POST /questions/"+ref.String()+"/answer", `{"yes": true}`).Status, http.StatusConflict)
	r.goOn("run", dossier.Waiting)
	r.answer("yes")
	equal(t, must(r.Run(t.Context(), named("run"))).State, dossier.Interrupted)
	equal(t, must(r.CancelRun(t.Context(), named("run"))).State, dossier.Stopped)
	r.goOn("run", dossier.Passed)
	equal(t, r.file("out"), "a")
}

func echoServer() *sdk.Server {
	s := sdk.NewServer(&sdk.Implementation{Name: "echo"}, nil)
	s.AddTool(&sdk.Tool{Name: "echo", InputSchema: map[string]any{"type": "object"}}, func(_ context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		text := string(req.Params.Arguments)
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: strings.Contains(text, "bad")}, nil
	})
	return s
}

func TestEchoServer(t *testing.T) {
	if os.Getenv("DOSSIER_STEP") == "" {
		t.Skip("only a step starts it")
	}
	_ = echoServer().Run(t.Context(), &sdk.StdioTransport{})
}

func TestAnMCPToolIsALeafAndATool(t *testing.T) {
	web := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return echoServer() }, &sdk.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(web.Close)
	r := newRig(t, haltAtOnce+fmt.Sprintf(`tools: {echo: {mcp: {tool: echo, url: %q}}}
steps:
  local: {mcp: {tool: echo, command: [%q, -test.run=^TestEchoServer$]}, input: "{id: 1234567890123456789}"}
  remote: {tool: echo}
  bad: {mcp: {tool: echo, url: %[1]q}, input: "{bad: 1}"}
  dead: {mcp: {tool: echo, command: [sh, -c, "echo no browser >&2; exit 1"]}}`, web.URL, must(os.Executable())))
	holds(t, r.run("run", dossier.Halted).Setbacks[0].Failure, "reported an error", "bad")
	equal(t, r.product("run", "local")+r.product("run", "remote"), `{"id":1234567890123456789}{}`)
	holds(t, r.OK("GET /evidence/facts?app=test&trace=run&step=dead", "").Text("facts.*.text"), "no browser")
}
