package api_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/servicetest"
)

// listed follows a list's cursors, a row at a time.
func listed(s *servicetest.Server, request, path string) string {
	var all []string
	for cursor, more := "", true; more; more = cursor != "" {
		page := s.OK(request+"&limit=1&cursor="+cursor, "")
		all, cursor = append(all, page.All(path)...), page.Text("cursor")
	}
	return strings.Join(all, " ")
}

func wantLists(t *testing.T, s *servicetest.Server, path string, wants map[string]string) {
	t.Helper()
	for request, want := range wants {
		if got := listed(s, "GET "+request, path); got != want {
			t.Errorf("%s gives %s %q, want %q", request, path, got, want)
		}
	}
}

func TestListPlaces(t *testing.T) {
	s := servicetest.Start(t, servicetest.KeywordsOnly)
	for _, place := range [][2]string{{"shop", "a_b"}, {"shop", "a%"}, {"shop", "猫"}, {"shop", "gone"}, {"bank", "x"}} {
		s.OK("POST /golden/cards", `{"app": %q, "scope": %q, "kind": "pattern", "text": "A lesson."}`, place[0], place[1])
	}
	s.OK("DELETE /scopes?app=shop&scope=gone", "")
	wantLists(t, s, "names.*", map[string]string{
		"/apps?": "bank shop", "/apps?prefix=s": "shop", "/scopes?app=shop": "a% a_b 猫", "/scopes?app=shop&prefix=a_": "a_b", "/scopes?app=none": "",
	})
	wantLists(t, s.As(`{"role": "read", "app": "shop", "scopes": ["a_b"]}`), "names.*", map[string]string{"/apps?": "shop", "/scopes?": "a_b"})
}

func TestListTraces(t *testing.T) {
	s := servicetest.Start(t, servicetest.KeywordsOnly)
	s.OK("POST /evidence/facts", `{"facts": [{"kind": "truth", "text": "Prices are in euros."}]}`)
	s.OK("POST /evidence/facts", `{"trace": "a%1", "campaign": "nightly", "facts": [{"kind": "outcome"}]}`)
	s.OK("POST /evidence/facts", `{"trace": "b2", "campaign": "nightly", "facts": [{"kind": "outcome", "status": "failed"}]}`)
	s.OK("POST /evidence/facts", `{"trace": "b3", "facts": [{"kind": "outcome", "status": "failed"}]}`)
	s.OK("POST /evidence/facts", `{"trace": "c1", "facts": [{"kind": "task", "text": "Go."}]}`)
	const list = "/evidence/traces?"
	wantLists(t, s, "traces.*.trace", map[string]string{
		list: "c1 b3 b2 a%1", list + "status=failed": "b3 b2", list + "status=ok": "a%1", list + "status=running": "c1", list + "campaign=nightly": "b2 a%1",
		list + "contains=1": "c1 a%1", list + "contains=%25": "a%1", list + "scope=empty": "",
	})
	wantLists(t, s, "facts.*.text", map[string]string{"/evidence/facts?": "Prices are in euros."})
}

func TestOutlineAndFacts(t *testing.T) {
	s := servicetest.Start(t, servicetest.KeywordsOnly)
	s.OK("POST /evidence/facts", `{"trace": "t", "facts": [
		{"kind": "call", "step": "fetch", "name": "api", "status": "failed", "id": "reset"},
		{"kind": "call", "step": "fetch", "name": "api", "id": "retry", "text": %q},
		{"kind": "validation", "step": "weigh", "name": "sum", "status": "failed", "needs": ["fetch"], "id": "bad"},
		{"kind": "outcome", "step": "weigh", "id": "claim"},
		{"kind": "diagnosis", "step": "fetch", "id": "why"},
		{"kind": "validation", "step": "weigh", "name": "sum", "cycle": 2, "id": "good"}]}`, strings.Repeat("One more line of the log.\n", 500))

	outline := s.OK("GET /evidence/outline?trace=t", "")
	for path, want := range map[string]string{
		"steps.*.name": "fetch weigh", "steps.1.needs.*": "fetch", "steps.*.attempts.*.status": "ok failed ok",
		"steps.*.attempts.*.failures": "1 1 0", "decisions.*.id": "why",
	} {
		if got := outline.Text(path); got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
	const list = "/evidence/facts?trace=t"
	wantLists(t, s, "facts.*.id", map[string]string{
		list: "reset retry bad claim why good", list + "&step=weigh&cycle=1": "bad claim", list + "&status=failed&kind=call": "reset",
	})
	wantLists(t, s, "facts.*.standing", map[string]string{list: "recovered recovered"})
	if page := s.OK("GET "+list+"&excerpt=50", ""); page.Text("facts.*.cut") != "true" || len(page.Text("facts.1.text")) > 500 {
		t.Errorf("only the long fact should be cut: %.1000s", page.Body)
	}
}

func TestListBundles(t *testing.T) {
	s := servicetest.Start(t, servicetest.KeywordsOnly)
	var ids []string
	for _, body := range []string{`{"trace": "a"}`, `{"trace": "b"}`, `{"trace": "a", "also_scopes": ["other"]}`, `{"query": "gone"}`} {
		ids = append(ids, s.OK("POST /evidence/bundle", body).Text("id"))
	}
	s.OK("DELETE /evidence/refs/"+ids[3], "")
	slices.Reverse(ids)
	wantLists(t, s, "bundles.*.id", map[string]string{"/evidence/bundles?": strings.Join(ids[1:], " "), "/evidence/bundles?trace=a": ids[1] + " " + ids[3]})
	wantLists(t, s.As(`{"role": "read", "scopes": ["default"]}`), "bundles.*.id", map[string]string{"/evidence/bundles?": ids[2] + " " + ids[3]})
}

func TestBrowsingRefuses(t *testing.T) {
	bound := servicetest.Start(t, servicetest.KeywordsOnly).As(`{"role": "read", "app": "shop", "scopes": ["mine"]}`)
	for request, want := range map[string]int{
		"/scopes?app=bank":                       http.StatusForbidden,
		"/evidence/traces?scope=theirs":          http.StatusForbidden,
		"/evidence/facts?scope=theirs&trace=t":   http.StatusForbidden,
		"/evidence/facts?scope=theirs":           http.StatusForbidden,
		"/evidence/outline?scope=theirs&trace=t": http.StatusForbidden,
		"/evidence/bundles?scope=theirs":         http.StatusForbidden,
		"/evidence/outline?trace=t":              http.StatusNotFound,
		"/evidence/facts?trace=t":                http.StatusNotFound,
		"/evidence/traces?status=fine":           http.StatusUnprocessableEntity,
		"/evidence/traces?cursor=!":              http.StatusUnprocessableEntity,
		"/apps?cursor=!":                         http.StatusUnprocessableEntity,
	} {
		if r := bound.Call("GET "+request, ""); r.Status != want {
			t.Errorf("%s gave %d, want %d: %s", request, r.Status, want, r.Body)
		}
	}
}
