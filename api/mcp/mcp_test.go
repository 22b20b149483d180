package mcp_test

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dossier/dossier/internal/servicetest"
)

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

type client struct {
	*sdk.ClientSession
	t *testing.T
}

func connect(t *testing.T, s *servicetest.Server, query string) client {
	transport := &sdk.StreamableClientTransport{Endpoint: s.URL + "/mcp?" + query, HTTPClient: &http.Client{Transport: bearer(s.Token)}}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return client{session, t}
}

func (c client) call(fails bool, tool, args string, parts []string) string {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	if err != nil {
		c.t.Fatal(err)
	}
	text := result.Content[0].(*sdk.TextContent).Text
	for _, part := range append(parts, "") {
		absent, negated := strings.CutPrefix(part, "!")
		if result.IsError != fails || strings.Contains(text, absent) == negated {
			c.t.Fatalf("%s %.200s gave (error: %v), want %q:\n%.2000s", tool, args, result.IsError, part, text)
		}
	}
	return text
}

// ok calls a tool, whose reply must hold the parts, and none of those that start with "!".
func (c client) ok(tool, args string, parts ...string) string {
	c.t.Helper()
	return c.call(false, tool, args, parts)
}

func (c client) refused(tool, args string, parts ...string) {
	c.t.Helper()
	c.call(true, tool, args, parts)
}

// refIn gives the arguments that name the ref in a reply.
func refIn(reply string) string {
	return `{"ref": "` + regexp.MustCompile(`\b[fug][0-9a-v]{8,}\b`).FindString(reply) + `"}`
}

func TestResentCallsChangeNothing(t *testing.T) {
	s := servicetest.Start(t, servicetest.KeywordsOnly)
	c := connect(t, s, "trace=day")
	for _, call := range [][2]string{
		{"remember", `{"text": "Use pnpm."}`}, {"record", `{"kind": "task", "text": "Ship."}`}, {"record", `{"kind": "reference", "text": "See the wiki."}`},
		{"record", `{"kind": "call", "name": "make", "status": "failed", "text": "no rule"}`}, {"propose_card", `{"text": "Pin versions."}`},
	} {
		if first, again := c.ok(call[0], call[1]), c.ok(call[0], call[1]); first != again {
			t.Errorf("%s gave %q, then %q", call, first, again)
		}
	}
	c.ok("record", `{"kind": "call", "name": "make", "text": "Added the rule."}`)
	c.ok("bundle", `{"query": "no rule"}`, `Passed later: "Added the rule."`, "rests on a model's claim")
	c.ok("record", `{"kind": "call", "name": "make", "status": "failed", "text": "no rule"}`)
	c.ok("record", `{"kind": "task", "text": "Rest."}`)
	c.ok("bundle", `{}`, "Unrecovered failures", "Rest.", "!Ship.", "!Pin versions.")

	ref := refIn(c.ok("remember", `{"key": "tool", "text": "Use yarn."}`))
	c.ok("remember", `{"key": "tool", "text": "Use bun."}`)
	c.ok("bundle", `{"query": "yarn bun"}`, "Use bun.", "!Use yarn.")
	c.ok("forget", ref, "Forgotten")
	c.ok("forget", ref, "it is gone")
}

func TestAnAgentOnlyMakesClaimsEvenWithAnAdminToken(t *testing.T) {
	s := servicetest.Start(t, servicetest.KeywordsOnly)
	unit := s.OK("POST /memory/units", `{"units": [{"id": "tip", "text": "Deploy on Mondays.", "source": "user"}]}`).Text("refs.0")
	fact := s.OK("POST /evidence/facts", `{"trace": "day", "facts": [{"kind": "call", "name": "deploy", "status": "failed", "text": "disk full"}]}`).Text("refs.0")
	c := connect(t, s, "trace=day")

	c.ok("expand", refIn(c.ok("remember", `{"key": "tip", "text": "Deploy on Fridays."}`)), `"source":"model"`)
	claim := refIn(c.ok("record", `{"kind": "call", "name": "deploy", "text": "It works."}`))
	c.ok("bundle", `{"query": "deploy"}`, "Mondays", "Unrecovered failures", "!recovered:", "(a model's claim): It works.")
	c.ok("forget", claim, "Forgotten")

	c.refused("forget", refIn(unit), "ask the user")
	c.refused("forget", refIn(fact), "ask the user")
	c.refused("forget", refIn(c.ok("propose_card", `{"text": "Free the disk."}`)), "ask the user")
	c.refused("remember", `{"text": "x", "source": "user"}`, "source is not a known field; use one of text, key")
	c.refused("record", `{"kind": "outcome", "text": "Done."}`, "kind is not a known value; use one of task, call, reference")
	c.refused("record", `{"kind": "call", "text": "Done."}`, "name is required")
	c.refused("bundle", `{"budget": "lots"}`, "budget has the wrong type")
	c.refused("expand", `{"ref": "m1"}`, "ref is not a ref")

	other := connect(t, s, "scope=other")
	other.refused("expand", refIn(unit), "names nothing")
	other.ok("bundle", `{"query": "deploy"}`, "Nothing in memory", "!Degraded")
}

func TestATokenKeepsItsLimits(t *testing.T) {
	s := servicetest.Start(t, servicetest.KeywordsOnly)
	for _, role := range []string{"read", "review"} {
		c := connect(t, s.As(`{"role": "`+role+`"}`), "")
		c.ok("bundle", `{}`)
		c.refused("remember", `{"text": "x"}`, "needs the write role")
		c.refused("record", `{"kind": "task", "text": "x"}`, "needs the write role")
	}
	bound := s.As(`{"role": "write", "scopes": ["mine"]}`)
	for query, status := range map[string]int{"scope=theirs": http.StatusForbidden, "scoop=mine": http.StatusUnprocessableEntity} {
		if r := bound.Call("POST /mcp?"+query, "{}"); r.Status != status {
			t.Errorf("%s gave %d: %s", query, r.Status, r.Body)
		}
	}
}

func TestALongItemComesInPages(t *testing.T) {
	c := connect(t, servicetest.Start(t, servicetest.KeywordsOnly), "")
	ref := refIn(c.ok("remember", `{"text": "`+strings.Repeat("猫", 10_000)+`"}`))
	page := func(n string) string { return strings.Replace(ref, "}", `, "page": `+n+"}", 1) }
	if both := c.ok("expand", ref, "page 1 of 2") + c.ok("expand", page("2")); strings.Count(both, "猫") != 10_000 {
		t.Error("the pages lose text")
	}
	c.refused("expand", page("3"), "page is 3; use a number from 1 to 2")
}
