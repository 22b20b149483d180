package engines_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/dossier/dossier/internal/servicetest"
)

const (
	failedTotal = `{"kind":"validation","step":"total","needs":["clean"],"name":"sum","status":"failed","text":"does not add up"},{"kind":"outcome","step":"total","status":"failed"}`
	passedRun   = `{"kind":"outcome"}`
)

func products(fetch, clean, aside any) string {
	return fmt.Sprintf(`{"kind":"product","step":"aside","data":{"price":%v}},{"kind":"product","step":"fetch","data":{"price":%v}},
		{"kind":"product","step":"clean","needs":["fetch"],"data":{"price":%v}}`, aside, fetch, clean)
}

// scheduler is a caller with no app, and one good run behind it.
type scheduler struct{ *servicetest.Server }

func newScheduler(t *testing.T) scheduler {
	t.Parallel()
	s := scheduler{servicetest.Start(t, servicetest.KeywordsOnly)}
	s.record("good", products(36.25, 36, 36), passedRun)
	return s
}

func (s scheduler) record(trace string, facts ...string) []string {
	return s.OK("POST /evidence/facts", `{"trace":%q,"facts":[%s]}`, trace, strings.Join(facts, ",")).All("refs.*")
}

func (s scheduler) diagnose(trace string) string {
	r := s.OK("POST /diagnose", `{"trace":%q}`, trace)
	return r.Text("target_step") + " " + r.Text("reason_code") + " " + r.Text("control")
}

func TestWhoIsBlamed(t *testing.T) {
	s := newScheduler(t)
	usual, call := products(36, 36, 36), `{"kind":"call","step":"total","name":"grep","text":"no match"}`
	for i, c := range []struct {
		want  string
		facts []string
	}{
		{"fetch upstream_departure reroute", []string{products(3600, 3600, 36), failedTotal}},
		{"clean upstream_departure reroute", []string{products(36, `"36"`, 3600), failedTotal}},
		{"total step_failed reroute", []string{products(37, 35, 3600), failedTotal}},
		{"total step_failed reroute", []string{products(3600, 36, 36), usual, failedTotal}},
		{"total step_failed reroute", []string{`{"kind":"call","step":"fetch","status":"failed"},{"kind":"outcome","step":"fetch"}`, usual, failedTotal}},
		{"fetch upstream_departure reroute", []string{`{"kind":"product","step":"fetch","data":{"price":null}},{"kind":"outcome","step":"total","status":"failed"}`}},
		{"fetch upstream_departure reroute", []string{`{"kind":"product","step":"clean","needs":["fetch"],"data":{"price":null}},{"kind":"product","step":"fetch","data":{"price":null}}`, failedTotal}},
		{"total repeated_call reroute", []string{usual, call, call, call, failedTotal}},
		{"total budget_spent reroute", []string{`{"kind":"outcome","step":"total","status":"failed","text":"token budget exhausted"}`}},
		{"clean unchecked_claim reroute", []string{usual, `{"kind":"outcome","step":"clean","source":"model"}`, failedTotal}},
		{" no_step halt", []string{usual, `{"kind":"outcome","status":"failed"}`}},
		{" no_failure continue", []string{products(3600, 36, 36)}},
		{" no_failure continue", []string{failedTotal, `{"kind":"outcome","step":"total","cycle":2}`}},
	} {
		s.record(fmt.Sprint(i), c.facts...)
		if got := s.diagnose(fmt.Sprint(i)); got != c.want {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
	equal(t, s.Call("POST /diagnose", `{"trace":"unknown"}`).Status, http.StatusNotFound)
	equal(t, s.As(`{"role":"read"}`).Call("POST /diagnose", `{"trace":"0"}`).Status, http.StatusForbidden)
}

func TestWithNoAppItReroutesOnceHoweverOftenItIsAsked(t *testing.T) {
	s := newScheduler(t)
	s.record("bad", products(3600, 36, 36), failedTotal)
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() { equal(t, s.diagnose("bad"), "fetch upstream_departure reroute") })
	}
	callers.Wait()
	s.OK("POST /evidence/cycles", `{"trace":"bad"}`)
	restart := s.OK("POST /evidence/bundle", `{"trace":"bad","step":"fetch"}`).Text("text")
	holds(t, restart, "Run fetch again")
	equal(t, strings.Count(restart, "diagnosis (validated"), 1)
	s.record("bad", products(3600, 36, 36), failedTotal)
	equal(t, s.diagnose("bad"), "fetch upstream_departure halt")
}

func TestOnlyEarlierGoodRunsAreHistory(t *testing.T) {
	s := newScheduler(t)
	s.record("old", strings.ReplaceAll(products(3600, 36, 36)+","+failedTotal, `"step"`, `"time":"2026-01-01","step"`))
	equal(t, s.diagnose("old"), "total step_failed reroute")
	s.record("old", `{"kind":"reference","time":"2026-01-01"}`)
	equal(t, s.diagnose("old"), "total step_failed reroute")
}

func TestADiagnosisGoesWithWhatItQuotes(t *testing.T) {
	for name, c := range map[string]struct{ erase, value string }{
		"its product": {"DELETE /evidence/refs/", "3617.75"},
		"its history": {"DELETE /evidence/traces?trace=good", "36.25"},
		"its scope":   {"DELETE /scopes?scope=default", "3617.75"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScheduler(t)
			refs := s.record("bad", products(3617.75, 36, 36), failedTotal, `{"kind":"outcome","status":"failed"}`)
			holds(t, s.OK("POST /diagnose", `{"trace":"bad"}`).Text("explanation"), c.value)
			s.Settle()
			holds(t, s.OK("POST /memory/search", `{"query":"total"}`).Text("hits.*.text"), c.value)
			if strings.HasSuffix(c.erase, "/") {
				c.erase += refs[1]
			}
			s.OK(c.erase, "")
			equal(t, onDisk(s.Options.Data, c.value), false)
			if name != "its scope" {
				equal(t, s.diagnose("bad"), "total step_failed reroute")
			}
		})
	}
}
