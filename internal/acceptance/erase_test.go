package acceptance

import (
	"fmt"
	"testing"
)

func TestErasureLeavesNoGhost(t *testing.T) {
	const secret = "quetzalcoatl"
	for name, erase := range map[string]func(unit, fact string) []string{
		"by id and trace": func(_, _ string) []string { return []string{"/memory/units?id=u", "/evidence/traces?trace=t"} },
		"by ref":          func(unit, fact string) []string { return []string{"/evidence/refs/" + unit, "/evidence/refs/" + fact} },
		"by scope":        func(_, _ string) []string { return []string{"/scopes?scope=default"} },
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t)
			unit := remember(s, `{"id": "u", "text": "a draft on %s", "tags": {"k": %[1]q}}, {"id": "u", "text": "notes on %[1]s"}`, secret)[0]
			fact := recordIn(s, "t", `{"kind": "call", "status": "failed", "text": "no route to %s"}, {"kind": "outcome"}`, secret)[0]
			card := s.OK("POST /golden/cards", `{"kind": "pattern", "text": "about %s", "sources": [%q]}`, secret, fact).Text("id")
			s.Settle()
			var bundles []string
			for _, fields := range []string{`"trace": "t"`, `"query": "notes"`, `"query": "no route"`, `"scope": "b", "also_scopes": ["default"], "query": "notes"`} {
				b := bundle(s, fields)
				shows(t, b.Text("text"), secret)
				bundles = append(bundles, b.Text("id"))
			}

			for _, path := range erase(unit, fact) {
				s.OK("DELETE "+path, "")
			}
			notOnDisk(t, s, secret)
			for range 2 {
				for _, id := range bundles {
					refused(t, s.Call("GET /evidence/bundles/"+id, ""), 410, "id")
				}
				for _, ref := range []string{unit, fact, card} {
					refused(t, s.Call("GET /evidence/refs/"+ref, ""), 404, "ref")
				}
				equal(t, found(s, `"query": %q`, secret), "")
				hides(t, string(s.OK("GET /memory/units", "").Body)+bundle(s, `"trace": "t"`).Text("text"), secret)
				s.Stop()
				notOnDisk(t, s, secret)
				s.Open()
			}
		})
	}
}

func TestErasingAScopeTakesExactlyThatScope(t *testing.T) {
	s := start(t)
	units := many(1200, func(i int) string { return fmt.Sprintf(`{"id": "n%d", "text": "note %[1]d"}`, i) })
	var refs []string
	for _, scope := range []string{"customer-4711", "kept"} {
		refs = append(refs, s.OK("POST /memory/units", `{"scope": %q, "units": [%s]}`, scope, units).Text("refs.0"))
	}
	kept := bundle(s, `"scope": "kept", "query": "note 7"`).Text("id")

	refused(t, s.Call("DELETE /scopes", ""), 422, "scope")
	equal(t, s.OK("DELETE /scopes?scope=customer-4711", "").Text("units"), "1200")
	equal(t, s.OK("GET /status", "").Text("units"), "1200")
	s.OK("GET /evidence/bundles/"+kept, "")
	s.OK("GET /evidence/refs/"+refs[1], "")
	notOnDisk(t, s, "customer-4711")

	// The name may be used again, and old refs do not come to mean the new records.
	s.OK("POST /memory/units", `{"scope": "customer-4711", "units": [{"id": "new", "text": "note"}]}`)
	equal(t, found(s, `"scope": "customer-4711", "query": "note"`), "new")
	refused(t, s.Call("GET /evidence/refs/"+refs[0], ""), 404, "ref")
}

func TestErasureSparesBundlesThatDidNotUseTheRecord(t *testing.T) {
	s := startKeywordsOnly(t)
	remember(s, `{"id": "a", "text": "apples"}, {"id": "b", "text": "bricks"}`)
	id := bundle(s, `"query": "apples"`).Text("id")
	s.OK("DELETE /memory/units?id=b", "")
	s.OK("GET /evidence/bundles/"+id, "")
	refused(t, s.Call("DELETE /memory/units?id=b", ""), 404, "id")
}

func TestAnErasedLessonIsNotDistilledAgain(t *testing.T) {
	s := startKeywordsOnly(t)
	recordIn(s, "t", `{"kind": "call", "status": "failed", "text": "no such customer Quuxley"}, {"kind": "outcome"}`)
	s.OK("DELETE /evidence/refs/"+s.OK("POST /memory/search", `{"query": "Quuxley"}`).Text("hits.0.ref"), "")
	recordIn(s, "t", `{"kind": "audit", "text": "late"}`)
	s.Settle()
	equal(t, found(s, `"query": "Quuxley"`), "")
}

func TestAScopesNameGoesFromBundlesThatOnlyLookedThere(t *testing.T) {
	s := startKeywordsOnly(t)
	s.OK("POST /memory/units", `{"scope": "patient-zorblax", "units": [{"text": "a note"}]}`)
	id := bundle(s, `"query": "weather", "also_scopes": ["patient-zorblax"]`).Text("id")
	own := bundle(s, `"scope": "patient-zorblax"`).Text("id")
	s.OK("DELETE /scopes?scope=patient-zorblax", "")
	refused(t, s.Call("GET /evidence/bundles/"+id, ""), 410, "id")
	refused(t, s.As(`{"role": "read", "app": "other"}`).Call("GET /evidence/bundles/"+own, ""), 404, "id")
	notOnDisk(t, s, "zorblax")
}
