package acceptance

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/internal/servicetest"
)

func TestScopesWithAlikeNamesSeeOnlyTheirOwn(t *testing.T) {
	s := start(t)
	places := [][2]string{{"x", "a_b"}, {"x", "a-b"}, {"x", "a%"}, {"x", "A_B"}, {"x", "a_b "}, {"x", "a\x00b"}, {"x/a", "b"}, {"x", "a/b"}, {"y", "a_b"}}
	for _, p := range places {
		s.OK("POST /memory/units", `{"app": %q, "scope": %q, "units": [{"id": %q, "text": "shared word", "tags": {"scope": "a_b"}}]}`, p[0], p[1], p[0]+"|"+p[1])
	}
	s.Settle()
	for _, p := range places {
		equal(t, found(s, `"app": %q, "scope": %q, "query": "shared"`, p[0], p[1]), p[0]+"|"+p[1])
		equal(t, s.OK("GET /memory/units?"+url.Values{"app": {p[0]}, "scope": {p[1]}}.Encode(), "").Text("units.*.id"), p[0]+"|"+p[1])
	}
}

func TestABindingHoldsOnEveryPath(t *testing.T) {
	admin := startKeywordsOnly(t)
	theirs := admin.OK("POST /memory/units", `{"app": "x", "scope": "theirs", "units": [{"text": "their secret"}]}`).Text("refs.0")
	s := admin.As(`{"role": "admin", "app": "x", "scopes": ["mine"]}`)
	mine := remember(s, `{"text": "my secret"}`)[0]
	equal(t, admin.OK("GET /evidence/refs/"+mine, "").Text("scope"), "mine")
	wide := bundle(admin, `"app": "x", "scope": "mine", "also_scopes": ["theirs"], "query": "secret"`)
	shows(t, wide.Text("text"), "scope theirs", "their secret")

	refused(t, s.Call("POST /memory/search", `{"scope": "theirs", "query": "secret"}`), 403, "scope")
	refused(t, s.Call("POST /memory/search", `{"app": "y", "query": "secret"}`), 403, "app")
	refused(t, s.Call("POST /evidence/bundle", `{"also_scopes": ["theirs"]}`), 403, "also_scopes[0]")
	refused(t, s.Call("GET /evidence/refs/"+theirs, ""), 404, "ref")
	refused(t, s.Call("DELETE /evidence/refs/"+theirs, ""), 404, "ref")
	refused(t, s.Call("GET /evidence/bundles/"+wide.Text("id"), ""), 404, "id")
	refused(t, s.Call("DELETE /scopes?scope=theirs", ""), 403, "scope")
	refused(t, s.Call("POST /golden/cards", `{"kind": "pattern", "text": "t", "sources": [%q]}`, theirs), 422, "sources[0]")
	refused(t, s.Call("POST /tokens", `{"role": "read", "scopes": ["theirs"]}`), 403, "scopes")
	refused(t, admin.Call("GET /evidence/refs/"+theirs+"?app=x&scope=mine", ""), 404, "ref")
	equal(t, bundle(s, `"explain": [%q]`, theirs).Text("omitted.*.reason"), "not_found")
	equal(t, s.OK("GET /status", "").Text("units"), "1")
	refused(t, s.As(`{"role": "read"}`).Call("GET /memory/units?scope=theirs", ""), 403, "scope")
}

func TestRoles(t *testing.T) {
	admin := startKeywordsOnly(t)
	for _, c := range []struct{ request, body, allowed string }{
		{"POST /evidence/bundle", `{}`, "read write review admin"},
		{"GET /metrics", ``, "read write review admin"},
		{"POST /memory/units", `{"units": [{"text": "t"}]}`, "write admin"},
		{"POST /evidence/cycles", `{"trace": "t"}`, "write admin"},
		{"DELETE /memory/units?id=none", ``, "write admin"},
		{"POST /golden/cards/none/approve", `{"hash": "h"}`, "review admin"},
		{"POST /tokens", `{"role": "read"}`, "admin"},
	} {
		for _, role := range []string{"read", "write", "review", "admin"} {
			status := admin.As(`{"role": "`+role+`"}`).Call(c.request, c.body).Status
			if (status != 403) != strings.Contains(c.allowed, role) || status >= 500 {
				t.Errorf("%s as %s gave %d", c.request, role, status)
			}
		}
		stranger := *admin
		for _, stranger.Token = range []string{"", "wrong"} {
			refused(t, stranger.Call(c.request, c.body), 401, "")
			stranger.OK("GET /readyz", "")
		}
	}
}

func TestTheFirstStartMakesItsTokensOnce(t *testing.T) {
	t.Parallel()
	s := servicetest.Start(t, func(o *dossier.Options) { o.AdminToken = "" })
	admin, err := s.EnsureTokens(t.Context())
	again, _ := s.EnsureTokens(t.Context())
	local, _ := os.ReadFile(filepath.Join(s.Options.Data, dossier.TokenFile))
	if err != nil || again != "" {
		t.Fatal(err, again)
	}
	s.Token = admin
	s.OK("POST /tokens", `{"role": "read"}`)
	s.Token = strings.TrimSpace(string(local))
	remember(s, `{"text": "local"}`)
	refused(t, s.Call("POST /tokens", `{"role": "read"}`), 403, "")
	notOnDisk(t, s, admin)
}

func TestSecretsAreRedactedEverywhere(t *testing.T) {
	s := start(t)
	const harmless = "commit 3f786850e387550fdab836ed7e6dc881de23001b, run 123e4567-e89b-12d3-a456-426614174000"
	key, password := "ghp_"+strings.Repeat("aB3dE6", 6), "tr0ub4dor-horse"
	text := "deploy with " + key + " to postgres://app:" + password + "@db/prod at " + harmless
	remember(s, `{"text": %q, "title": %[1]q, "tags": {"note": %[1]q}}`, text)
	recordIn(s, "t", `{"kind": "call", "status": "failed", "name": %q, "text": %q, "data": {"deep": [%[2]q], "password": %q}}, {"kind": "outcome"}`, key, text, password)
	s.OK("POST /golden/cards", `{"kind": "pattern", "text": %q, "when": %[1]q, "title": %[1]q}`, text)
	s.Settle()
	b := bundle(s, `"trace": "t", "query": %q, "explain": [%q]`, text, key)
	for _, filter := range []string{`{"secret": "no"}`, `{"secret": {"ne": "no"}}`, `{"secret": {"in": ["no"]}}`, `{"note": {"ne": "` + key + `"}}`} {
		refused(t, s.Call("POST /memory/search", `{"query": "deploy", "filter": %s}`, filter), 422, "filter")
	}
	shows(t, b.Text("text"), "[REDACTED]", harmless)
	named := s.Call("POST /memory/units", `{"units": [{"text": "t", "id": %q}]}`, key)
	refused(t, named, 422, "units[0].id")
	hides(t, string(b.Body)+string(named.Body), key, password)
	notOnDisk(t, s, key, password)
}
