package otlp_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/servicetest"
)

// remembering lists the scopes whose memory has a word.
func remembering(s *servicetest.Server, word string) string {
	s.Settle()
	var scopes []string
	for _, scope := range s.OK("GET /scopes", "").All("names.*") {
		if s.OK("POST /memory/search", `{"scope": %q, "query": %q}`, scope, word).Text("hits.*.ref") != "" {
			scopes = append(scopes, scope)
		}
	}
	return strings.Join(scopes, " ")
}

func TestTheScopeDoesNotDependOnOrderOrRepeats(t *testing.T) {
	for name, c := range map[string]struct {
		first, second []string
		home, recalls string
	}{
		"no one":            {nil, nil, unscoped, ""},
		"one user":          {[]string{"user.id", "ann"}, nil, "ann", "ann"},
		"in metadata":       {nil, []string{"metadata", `{"user.id": 42}`}, "42", "42"},
		"two users":         {[]string{"user.id", "ann"}, []string{"user.id", "bo"}, unscoped, ""},
		"a scope outranks":  {[]string{"user.id", "ann"}, []string{"dossier.scope", "team", "user.id", "bo"}, "team", "team"},
		"an unusable scope": {[]string{"user.id", "ann"}, []string{"dossier.scope", strings.Repeat("x", 300)}, unscoped, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s, random := start(t), rand.New(rand.NewPCG(1, 2))
			spans := []string{
				span(1, c.first...), span(2, c.second...), tool(3, "error", "walrus declined", "gen_ai.conversation.id", "chat"),
				span(root, "input.value", "Pay the walrus."),
			}
			for range 6 {
				for _, i := range random.Perm(2 * len(spans)) {
					export(s, spans[i%len(spans)])
				}
				want(t, "facts", len(facts(s, c.home).All("facts.*.ref")), 3)
				want(t, "recalled in", remembering(s, "walrus"), c.recalls)
				want(t, "campaign", s.OK("GET /evidence/traces?scope="+c.home, "").Text("traces.*.campaign"), "chat")
				s.OK("DELETE /evidence/traces?trace="+trace+"&scope="+c.home, "")
				want(t, "after erasing, recalled in", remembering(s, "walrus"), "")
				for _, scope := range s.OK("GET /scopes", "").All("names.*") {
					want(t, "left in "+scope, facts(s, scope).Status, 404)
				}
			}
		})
	}
}

func TestATraceThatMovesTakesBackItsBundles(t *testing.T) {
	s := start(t)
	export(s, span(root, "user.id", "ann", "input.value", "Pay the walrus."))
	bundle := s.OK("POST /evidence/bundle", `{"scope": "ann", "trace": %q}`, trace).Text("id")
	export(s, span(1, "user.id", "bo"))
	want(t, "the bundle", s.Call("GET /evidence/bundles/"+bundle, "").Status, 410)
}

func TestBoundTokens(t *testing.T) {
	s := start(t)
	shop := s.As(`{"role": "write", "scopes": ["shop"]}`)
	export(shop, span(root, "input.value", "Pay the walrus."))
	want(t, "with no scope named", remembering(s, "walrus"), "shop")

	reply := export(shop, span(1, "user.id", "ann"))
	want(t, "a warning", strings.Contains(reply.Text("partialSuccess.errorMessage"), "binding"), true)
	export(shop, tool(2, "error", "walrus declined"))
	want(t, "with a user outside the binding", remembering(s, "walrus"), "")
	want(t, "facts kept", s.OK("GET /evidence/traces?scope="+unscoped, "").Text("traces.*.facts"), "3")

	export(s, span(root, "input.value", "Feed the otter."))
	several := s.As(`{"role": "write", "scopes": ["ann", "bo"]}`)
	export(several, span(root, "input.value", "Wash the heron."))
	export(several, span(1, "user.id", "bo"))
	want(t, "its own unscoped trace", remembering(s, "heron"), "bo")
	want(t, "another token's", remembering(s, "otter")+remembering(s, "walrus"), "")
}

func TestUnscopedTracesAreNotCompared(t *testing.T) {
	for scope, compared := range map[string]bool{"ann": true, unscoped: false} {
		t.Run(scope, func(t *testing.T) {
			s := start(t)
			export(s, span(1, "user.id", scope, "dossier.step", "load", "output.value", `{"salary": 81234}`), span(root))
			other := strings.Repeat("a", 32)
			for _, later := range []string{span(1, "user.id", scope, "dossier.step", "load", "output.value", `{"debt": 5}`), span(root, "error", "no salary")} {
				export(s, strings.NewReplacer(trace, other, `"17988`, `"17989`).Replace(later))
			}
			reply := s.OK("POST /evidence/bundle", `{"scope": %q, "trace": %q, "consumer": "diagnosis"}`, scope, other)
			want(t, "shows the earlier trace: "+strconv.Quote(reply.Text("text")), strings.Contains(reply.Text("text"), trace), compared)
		})
	}
}
