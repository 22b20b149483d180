package selector_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/internal/llm"
	"github.com/dossier/dossier/internal/llm/llmtest"
	"github.com/dossier/dossier/internal/servicetest"
	"github.com/dossier/dossier/selector"
)

// shelf is a server with three cards for the step "ship". With no query, their plain order is c, b, a.
type shelf struct {
	*servicetest.Server
	t       *testing.T
	a, b, c string
}

func start(t *testing.T) shelf {
	s := shelf{Server: servicetest.Start(t, servicetest.KeywordsOnly), t: t}
	s.a, s.b, s.c = s.approved("pattern", "Parcels: weigh cheaply."), s.approved("counterexample", "Parcels: tape fails."), s.approved("positive", "Parcels: label twice.")
	return s
}

func (s shelf) approved(kind, text string) string {
	card := s.OK("POST /golden/cards", `{"kind": %q, "text": %q, "steps": ["ship"]}`, kind, text)
	return s.OK("POST /golden/cards/"+card.Text("id")+"/approve", `{"hash": %q}`, card.Text("hash")).Text("id")
}

func (s shelf) bundle(more string) servicetest.Reply {
	return s.OK("POST /evidence/bundle", `{"step": "ship" %s}`, more)
}

func (s shelf) want(r servicetest.Reply, path string, values ...string) {
	s.t.Helper()
	if got := r.All(path); !slices.Equal(got, values) {
		s.t.Errorf("%s is %q, want %q, in %.1500s", path, got, values, r.Body)
	}
}

func (s shelf) withModel(timeout time.Duration) *llmtest.Server {
	model := llmtest.Start(s.t)
	profile := model.Profile(llm.Ollama)
	profile.Timeout = timeout
	if err := s.UseSelector("", dossier.SelectorSettings{Model: &profile}); err != nil {
		s.t.Fatal(err)
	}
	return model
}

const shown = "buckets.golden.items.*.ref"

func TestTheFirstProfileThatFitsChooses(t *testing.T) {
	s := start(t)
	s.want(s.bundle(""), shown, s.c, s.b, s.a)
	s.As(`{"role": "review"}`).OK("PUT /golden/profiles", `{"profiles": [
		{"name": "other", "steps": ["pack"], "count": 3},
		{"name": "thrift", "consumers": ["diagnosis"], "goal": "weigh cheaply", "count": 1},
		{"name": "lean", "steps": ["ship"], "kinds": ["pattern", "counterexample"], "count": 1}]}`)
	b := s.bundle("")
	s.want(b, "selector.profile", "lean")
	s.want(b, "selector.cards.*.id", s.b, s.a, s.c)
	s.want(b, "selector.cards.*.why", "written for this step", "outranked", "other_kind")
	s.want(b, "selector.cards.*.shown", "true", "false", "false")
	s.want(s.bundle(`, "consumer": "diagnosis", "query": "parcels"`), shown, s.a)

	s.OK("PUT /golden/profiles", `{"profiles": []}`)
	s.want(s.bundle(""), shown, s.c, s.b, s.a)
}

func TestProfilesAreChecked(t *testing.T) {
	s := start(t)
	for field, profiles := range map[string]string{
		"profiles[0].kinds[0]": `[{"name": "a", "kinds": ["hint"]}]`,
		"profiles[0].count":    `[{"name": "a", "count": 21}]`,
		"profiles[1].name":     `[{"name": "a"}, {"name": "a"}]`,
		"profiles[0].model":    `[{"name": "a", "model": "ollama:any"}]`,
		"profiles":             `null`,
	} {
		s.want(s.Call("PUT /golden/profiles", `{"profiles": %s}`, profiles), "field", field)
	}
	s.want(s.As(`{"role": "review", "scopes": ["eu"]}`).Call("PUT /golden/profiles", `{"profiles": []}`), "code", "forbidden")
}

func TestAnAppsOwnProfilesComeFirst(t *testing.T) {
	s := start(t)
	s.OK("PUT /golden/profiles", `{"profiles": [{"name": "stored"}]}`)
	if err := s.UseSelector("default", dossier.SelectorSettings{Profiles: selector.Profiles{{Name: "folder", Count: 1}}}); err != nil {
		t.Fatal(err)
	}
	s.want(s.bundle(""), shown, s.c)
	s.want(s.OK("GET /golden/profiles", ""), "profiles.*.name", "folder")
	s.want(s.Call("PUT /golden/profiles", `{"profiles": []}`), "code", "conflict")
}

func TestTheTraceIsBoundedAndKnowsTheBudget(t *testing.T) {
	s := start(t)
	for i := range 60 {
		s.approved("pattern", fmt.Sprint("Rule ", i))
	}
	b := s.bundle(`, "budget": 5`)
	if s.want(b, "selector.eligible", "63"); len(b.All("selector.cards.*.id")) != 50 {
		t.Errorf("the trace is %s", b.Text("selector"))
	}
	s.want(b, "selector.cards.0.why", "budget")
	s.want(b, "omitted_counts.outranked", "58")
	s.want(s.OK("GET /golden/cards/"+b.Text("selector.chosen.0"), ""), "usage.bundles", "0")
}

func TestAModelOnlyReorders(t *testing.T) {
	s := start(t)
	s.OK("POST /golden/cards", `{"kind": "pattern", "text": "Unapproved.", "steps": ["ship"]}`)
	model := s.withModel(0)
	model.Then(llmtest.Say(`{"order": [{"id": "` + s.a + `", "reason": "Cost\nmatters."}]}`))
	b := s.bundle("")
	s.want(b, shown, s.a, s.c, s.b)
	s.want(b, "selector.model", "ollama:scripted")
	s.want(b, "selector.cards.0.why", "written for this step; a model says: Cost matters.")
	s.want(b, "degraded.*")
	if prompt := model.Requests()[0].Prompt(); !strings.Contains(prompt, "tape fails") || strings.Contains(prompt, "Unapproved") || strings.Contains(b.Text("text"), "Cost") {
		t.Errorf("it was asked %s\nand the text is %s", prompt, b.Text("text"))
	}
	s.OK("POST /evidence/bundle", `{"step": "pack"}`) // with nothing to order, the script is not asked
}

func TestAnyOtherReplyLeavesThePlainOrder(t *testing.T) {
	s := start(t)
	plain, model := s.bundle("").Text("text"), s.withModel(0)
	say := func(reply string) llmtest.Turn { return llmtest.Say(strings.ReplaceAll(reply, "ID", s.a)) }
	for _, turn := range []llmtest.Turn{
		say(`{"order": [{"id": "ID"}], "campaign_control": "halt"}`),
		say(`{"order": [{"id": "ID", "target_step": "pack"}]}`),
		say(`{"order": [{"id": "ID", "reason": {"repair_plan": "x"}}]}`),
		say(`{"order": [{"id": "ID0"}]}`),
		say(`{"order": [{"id": "ID"}, {"id": "ID"}]}`),
		say(`{"order": []}`),
		say(`ID is best.`),
		{Text: say(`{"order": [{"id": "ID"}]}`).Text, Calls: llmtest.Call("reroute", "{}").Calls},
		{Status: http.StatusNotFound},
	} {
		model.Then(turn)
		b := s.bundle("")
		s.want(b, "text", plain)
		if s.want(b, "selector.model"); !strings.HasPrefix(b.Text("degraded.*"), "reorder_failed:") {
			t.Errorf("%+v left it degraded by %q", turn, b.Text("degraded.*"))
		}
	}
}

func TestAModelThatHangsIsNotWaitedFor(t *testing.T) {
	s := start(t)
	s.withModel(20 * time.Millisecond).Then(llmtest.Turn{Hang: true})
	b := s.bundle("")
	if s.want(b, shown, s.c, s.b, s.a); !strings.Contains(b.Text("degraded.*"), "in time") {
		t.Errorf("it is degraded by %q", b.Text("degraded.*"))
	}
}

// An erasure waits for every older snapshot, so it could not end here if the bundle held one.
func TestCardsMayBeWithdrawnWhileTheModelThinks(t *testing.T) {
	s := start(t)
	hash := s.OK("GET /golden/cards/"+s.c, "").Text("hash")
	note := s.OK("POST /memory/units", `{"scope": "other", "units": [{"text": "A note."}]}`).Text("refs.0")
	order := llmtest.Say(`{"order": [{"id": "` + s.a + `"}]}`)
	s.withModel(0).Then(llmtest.Turn{From: func(llmtest.Request) llmtest.Turn {
		s.want(s.Call("DELETE /evidence/refs/"+note, ""), "units", "1")
		s.want(s.Call("POST /golden/cards/"+s.c+"/retire", `{"hash": %q}`, hash), "state", "retired")
		return order
	}}, order)
	b := s.bundle("")
	s.want(b, shown, s.a, s.b)
	s.want(b, "degraded.*")
}
