package acceptance

import (
	"strings"
	"testing"
)

func TestBadInputNamesTheFieldAndStoresNothing(t *testing.T) {
	s := startKeywordsOnly(t)
	const units, facts, search, bundles = "POST /memory/units", "POST /evidence/facts", "POST /memory/search", "POST /evidence/bundle"
	unit := func(fields string) string { return `{"units": [{"text": "fine"}, {` + fields + `}]}` }
	fact := func(fields string) string { return `{"trace": "t", "facts": [{"kind": "task"}, {` + fields + `}]}` }
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, c := range []struct {
		request, body string
		status        int
		field         string
	}{
		{units, `{"units": [`, 400, "units"},
		{units, `[]`, 422, "body"},
		{units, ``, 422, "units"},
		{units, `{"units": []}`, 422, "units"},
		{units, `{"scope": "", "units": [{"text": "t"}]}`, 422, "scope"},
		{units, `{"Units": [{"text": "t"}]}`, 422, "Units"},
		{units + "?scope=a", unit(`"text": "t"`), 422, "query"},
		{units, unit(`"text": " \n"`), 422, "units[1].text"},
		{units, unit(`"text": 7`), 422, "units[1].text"},
		{units, unit(`"text": "a", "text": "b"`), 422, "units[1].text"},
		{units, unit("\"text\": \"\xff\""), 422, "units[1].text"},
		{units, unit(`"text": "\ud800"`), 422, "units[1].text"},
		{units, unit(`"text": "t", "id": ""`), 422, "units[1].id"},
		{units, unit(`"text": "t", "id": "` + strings.Repeat("é", 129) + `"`), 422, "units[1].id"},
		{units, unit(`"text": "t", "time": "02/01/2027"`), 422, "units[1].time"},
		{units, unit(`"text": "t", "tags": [1]`), 422, "units[1].tags"},
		{units, unit(`"text": "t", "colour": 1`), 422, "units[1].colour"},
		{units, unit(`"text": "` + strings.Repeat("x", 4<<20+1) + `"`), 413, "units[1].text"},
		{units, `{"units": [` + strings.Repeat(`{},`, 1e5) + `{}]}`, 413, "units"},
		{units, strings.Repeat(" ", 32<<20+1), 413, "body"},
		{facts, `{"facts": [{"kind": "task"}]}`, 422, "trace"},
		{facts, fact(`"text": "t"`), 422, "facts[1].kind"},
		{facts, fact(`"kind": "guess"`), 422, "facts[1].kind"},
		{facts, fact(`"kind": "call", "status": "OK"`), 422, "facts[1].status"},
		{facts, fact(`"kind": "call", "cycle": 0`), 422, "facts[1].cycle"},
		{facts, fact(`"kind": "call", "needs": [null]`), 422, "facts[1].needs[0]"},
		{facts, fact(`"kind": "diagnosis", "validated": true`), 422, "facts[1].validated"},
		{facts, fact(`"kind": "call", "data": ` + nested(65)), 422, "facts[1].data"},
		{search, `{}`, 422, "query"},
		{search, `{"query": "q", "limit": 0}`, 422, "limit"},
		{search, `{"query": "q", "limit": 1001}`, 422, "limit"},
		{search, `{"query": "q", "filter": {"n": {"like": 1}}}`, 422, "filter.n.like"},
		{search, `{"query": "q", "filter": {"n": {"in": 1}}}`, 422, "filter.n.in"},
		{search, `{"query": "q", "filter": {"n": {}}}`, 422, "filter.n"},
		{search, `{"query": "` + strings.Repeat("q", 256<<10+1) + `"}`, 413, "query"},
		{bundles, `{"budget": -5}`, 422, "budget"},
		{bundles, `{"budget": 1.5}`, 422, "budget"},
		{bundles, `{"consumer": "me"}`, 422, "consumer"},
		{"GET /memory/units?limit=0", ``, 422, "limit"},
		{"GET /memory/units?cursor=!", ``, 422, "cursor"},
		{"GET /memory/units?scope=a&scope=b", ``, 422, "scope"},
		{"GET /memory/units?scop=a", ``, 422, "scop"},
		{"GET /memory/units?scope=%ff", ``, 422, "scope"},
		{"DELETE /memory/units?id=a", `{"scope": "b"}`, 422, "body"},
		{"GET /evidence/refs/nonsense", ``, 404, "ref"},
		{"GET /nowhere", ``, 404, ""},
		{"PUT /status", ``, 405, ""},
	} {
		refused(t, s.Call(c.request, c.body), c.status, c.field)
	}
	equal(t, s.OK("GET /status", "").Text("units"), "0")
	equal(t, bundle(s, `"trace": "t"`).Text("text"), "")

	s.OK(facts, "\ufeff"+fact(`"kind": "call", "cycle": 2.0, "step": null, "time": "2027-01-02 10:00:00", "data": `+nested(64)))
	s.OK(facts, fact(`"kind": "call", "data": [`+strings.Repeat("0,", 20000)+`0]`))
}

func TestOpenAPIDescribesTheRoutes(t *testing.T) {
	s := startKeywordsOnly(t)
	s.Token = ""
	document := s.OK("GET /openapi.json", "")
	equal(t, document.Text("paths./evidence/refs/{ref}.get.parameters.*.in"), "query path query")
	shows(t, document.Text("components.schemas.Fact.properties.kind.enum.*"), "task", "reference")
	equal(t, document.Text("paths./memory/units.post.requestBody.content.application/json.schema.required.*"), "units")
}
