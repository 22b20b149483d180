package golden_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/servicetest"
)

type (
	server = servicetest.Server
	reply  = servicetest.Reply
)

func start(t testing.TB) *server { return servicetest.Start(t, servicetest.KeywordsOnly) }

func want(t *testing.T, r reply, path, value string) {
	t.Helper()
	if got := r.Text(path); got != value {
		t.Errorf("%s is %q, want %q, in %.600s", path, got, value, r.Body)
	}
}

// propose gives a card that is written for the step "ship", so that no ranking decides whether it shows.
func propose(s *server, scope, text, more string) reply {
	return s.OK("POST /golden/cards", `{"scope": %q, "kind": "pattern", "steps": ["ship"], "text": %q %s}`, scope, text, more)
}

func edit(s *server, card reply, text string) reply {
	return s.Call("PUT "+path(card), `{"kind": "pattern", "steps": ["ship"], "text": %q}`, text)
}

func decide(s *server, verb string, card reply, more ...string) reply {
	return s.Call("POST "+path(card)+"/"+verb, `{"hash": %q %s}`, card.Text("hash"), strings.Join(more, ""))
}

func path(card reply) string { return "/golden/cards/" + card.Text("id") }

func bundle(s *server, scope string, more ...string) reply {
	return s.OK("POST /evidence/bundle", `{"scope": %q, "step": "ship" %s}`, scope, strings.Join(more, ""))
}

func wantShown(t *testing.T, b reply, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(b.Text("text"), text) {
			t.Errorf("%q is not in %q", text, b.Text("text"))
		}
	}
	if got := len(b.All("buckets.golden.items.*.ref")); got != len(texts) {
		t.Errorf("%d cards show, want %d: %q", got, len(texts), b.Text("text"))
	}
}

const wide = `, "app_wide": true`

func TestTheApprovedVersionServesWhileAnEditWaits(t *testing.T) {
	s := start(t)
	first := propose(s, "eu", "Ship on Monday.", "")
	wantShown(t, bundle(s, "eu"))
	want(t, decide(s, "approve", first), "state", "approved")
	second := edit(s, first, "Ship on Friday.")
	wantShown(t, bundle(s, "eu"), "Monday")
	want(t, decide(s, "approve", first), "code", "conflict")
	want(t, s.Call("PUT "+path(first), `{"kind": "pattern", "text": "x", "hash": %q}`, first.Text("hash")), "code", "conflict")

	want(t, decide(s, "reject", second), "serving.version", "1")
	want(t, decide(s, "approve", second), "code", "conflict")
	wantShown(t, bundle(s, "eu"), "Monday")

	third := decide(s, "approve", edit(s, first, "Ship on Friday."))
	last := bundle(s, "eu")
	wantShown(t, last, "Friday")
	used := decide(s, "retire", third).All("bundles.*")
	if wantShown(t, bundle(s, "eu")); len(used) != 3 || used[2] != last.Text("id") {
		t.Errorf("it was used in %v", used)
	}
}

func TestAWriteTokenChangesNothingThatServes(t *testing.T) {
	s := start(t)
	w := s.As(`{"role": "write"}`)
	serving, waiting := decide(s, "approve", propose(w, "eu", "Ship on Monday.", "")), propose(w, "eu", "Ship never.", "")
	for _, r := range []reply{
		decide(w, "approve", waiting), decide(w, "reject", waiting), decide(w, "retire", serving), decide(w, "approve", serving, wide),
		w.Call("POST /golden/decisions", `{"decisions": [{"id": %q, "hash": %q, "state": "approved"}]}`, waiting.Text("id"), waiting.Text("hash")),
		w.Call("DELETE /evidence/refs/"+serving.Text("id"), ""),
		w.Call("PUT /golden/profiles", `{"profiles": [{"name": "none", "kinds": ["positive"]}]}`),
		w.Call("POST /tokens", `{"role": "review"}`),
	} {
		want(t, r, "code", "forbidden")
	}
	for _, field := range []string{`"state": "approved"`, `"app_wide": true`, `"serving": {}`} {
		want(t, w.Call("POST /golden/cards", `{"kind": "pattern", "text": "x", %s}`, field), "code", "invalid")
	}
	// The unit that stands for the card on its shelf is out of reach too.
	want(t, w.Call("DELETE /evidence/refs/u"+serving.Text("id")[1:], ""), "code", "not_found")

	note := w.OK("POST /memory/units", `{"scope": "eu", "units": [{"text": "A note."}]}`).Text("refs.0")
	w.OK("PUT "+path(serving), `{"kind": "pattern", "text": "Ship at once.", "expires": "2020-01-01", "sources": [%q]}`, note)
	wantShown(t, bundle(s, "eu"), "Monday")
	w.OK("DELETE /evidence/refs/"+note, "")
	wantShown(t, bundle(s, "eu"), "Monday")
}

func TestABoundTokenSeesOnlyWhatServesIt(t *testing.T) {
	s := start(t)
	eu, us := s.As(`{"role": "review", "scopes": ["eu"]}`), s.As(`{"role": "review", "scopes": ["us"]}`)
	card, private := propose(eu, "eu", "Ship parcels on Monday.", ""), propose(eu, "eu", "Ship parcels by zeppelin.", "")
	want(t, decide(eu, "approve", card, wide), "code", "forbidden")
	decide(s, "approve", card, wide)
	edit(s, card, "Ship parcels by zeppelin on Sunday.")
	wantShown(t, bundle(us, "us"), "Monday")

	own := propose(us, "us", "Ship parcels by zeppelin on Sunday.", "")
	similar := us.OK("GET "+path(own)+"/similar", "")
	want(t, similar, "cards.*.text", "Ship parcels on Monday.")
	if similar.Text("cards.0.score") == "1" {
		t.Error("the score is that of an edit that the token may not see")
	}
	want(t, us.OK("GET /golden/cards", ""), "cards.*.text", "Ship parcels on Monday. Ship parcels by zeppelin on Sunday.")
	want(t, us.OK("GET /golden/cards?state=candidate", ""), "cards.*.id", own.Text("id"))
	want(t, us.OK("GET /golden/counts", ""), "candidate", "1")
	want(t, us.OK("GET /golden/counts", ""), "approved", "1")
	want(t, eu.OK("GET "+path(card), ""), "usage.bundles", "0")
	for _, r := range []reply{us.Call("GET "+path(private), ""), us.Call("GET "+path(private)+"/similar", ""), decide(us, "retire", card), edit(us, card, "x")} {
		want(t, r, "code", "not_found")
	}
	want(t, decide(eu, "retire", card), "code", "forbidden")
	want(t, s.As(`{"role": "admin", "app": "other"}`).Call("GET "+path(card), ""), "code", "not_found")
}

func TestSimilarCardsComeNearestFirstInAnyState(t *testing.T) {
	s := start(t)
	far := decide(s, "approve", propose(s, "eu", "Retry the upload later.", ""))
	near := decide(s, "reject", propose(s, "eu", "Retrying uploads after timeouts.", ""))
	propose(s, "eu", "Round the weights.", "")
	chinese := propose(s, "eu", "数据库连接超时后重试", "")
	similar := s.OK("GET "+path(propose(s, "eu", "Retry the upload after a timeout.", ""))+"/similar", "")
	want(t, similar, "cards.*.id", near.Text("id")+" "+far.Text("id"))
	want(t, similar, "cards.0.score", "1")
	want(t, s.OK("GET "+path(propose(s, "eu", "连接超时就重试", ""))+"/similar?limit=1", ""), "cards.*.id", chinese.Text("id"))
}

func TestOneConflictDoesNotHideOtherDecisions(t *testing.T) {
	s := start(t)
	a, b, c := propose(s, "eu", "Alpha.", ""), propose(s, "eu", "Beta.", ""), propose(s, "eu", "Gamma.", "")
	edit(s, b, "Beta, changed.")
	one := func(card reply, state string) string {
		return fmt.Sprintf(`{"id": %q, "hash": %q, "state": %q}`, card.Text("id"), card.Text("hash"), state)
	}
	r := s.OK("POST /golden/decisions", `{"decisions": [%s, %s, {"id": "nothing", "hash": "0", "state": "retired"}, %s, %s]}`,
		one(a, "approved"), one(b, "approved"), one(c, "rejected"), one(c, "approved"))
	want(t, r, "results.*.ok", "true false false true false")
	want(t, r, "results.*.code", "conflict not_found conflict")
	if counts := s.OK("GET /golden/counts", ""); string(counts.Body) != `{"candidate":1,"approved":1,"rejected":1,"retired":0,"flagged":0}` {
		t.Errorf("the counts are %s", counts.Body)
	}
	wantShown(t, bundle(s, "eu"), "Alpha")
	want(t, s.Call("POST /golden/decisions", `{"decisions": [%s]}`, one(b, "candidate")), "field", "decisions[0].state")
}

func TestACardServesFromApprovalToExpiry(t *testing.T) {
	s := start(t)
	card := decide(s, "approve", propose(s, "eu", "Ship on Monday.", `, "expires": "2027-01-10"`))
	wantShown(t, bundle(s, "eu", `, "as_of": "2027-01-01"`))
	want(t, s.OK("GET /golden/cards?flagged=true", ""), "cards.*.id", "")
	s.Pass(10 * 24 * time.Hour)
	want(t, bundle(s, "eu", `, "explain": ["`+card.Text("id")+`"]`), "omitted.*.reason", "expired")
	wantShown(t, bundle(s, "eu", `, "as_of": "2027-01-05"`), "Monday")
	flagged := s.OK("GET /golden/cards?flagged=true", "")
	want(t, flagged, "cards.*.flags.*", "expired")
	want(t, flagged, "cards.*.state", "approved")
	want(t, s.OK("GET /golden/counts", ""), "flagged", "1")
	want(t, s.Call("GET /golden/cards?flagged=maybe", ""), "field", "flagged")
}

func TestOutcomesFlagACardAndLeaveItServing(t *testing.T) {
	s := start(t)
	card := decide(s, "approve", propose(s, "eu", "Ship on Monday.", ""))
	serve := func(trace string) { wantShown(t, bundle(s, "eu", `, "trace": "`+trace+`"`), "Monday") }
	end := func(trace, status string) {
		s.OK("POST /evidence/facts", `{"scope": "eu", "trace": %q, "facts": [{"kind": "outcome", "status": %q}]}`, trace, status)
	}
	check := func(usage, flags string) {
		t.Helper()
		c := s.OK("GET "+path(card), "")
		if got := fmt.Sprint(c.All("usage.bundles"), c.All("usage.traces"), c.All("usage.ok"), c.All("usage.failed")); got != usage {
			t.Errorf("bundles, traces, ok and failed are %s, want %s", got, usage)
		}
		want(t, c, "flags.*", flags)
		want(t, c, "state", "approved")
	}
	for _, trace := range []string{"a", "b", "c"} {
		serve(trace)
		serve(trace)
		end(trace, "failed")
	}
	end("unserved", "failed")
	serve("unserved")
	check("[7] [3] [0] [3]", "failing")

	s.OK("POST /evidence/cycles", `{"scope": "eu", "trace": "c"}`)
	end("c", "ok")
	check("[7] [3] [1] [2]", "")
	serve("d")
	end("d", "rejected")
	want(t, s.OK("GET /golden/cards?flagged=true", ""), "cards.*.flags.*", "failing")
	want(t, decide(s, "approve", card), "flags.*", "")
	check("[8] [4] [1] [3]", "")
}

func TestErasedSourcesTakeDraftsAndFlagWhatServes(t *testing.T) {
	s := start(t)
	note := s.OK("POST /memory/units", `{"scope": "eu", "units": [{"text": "A note."}]}`).Text("refs.0")
	cites := `, "sources": ["` + note + `"]`
	draft, serving := propose(s, "eu", "Ship never.", cites), decide(s, "approve", propose(s, "eu", "Ship on Monday.", cites))
	want(t, s.OK("DELETE /evidence/refs/"+note, ""), "cards", "1")
	if r := s.Call("GET "+path(draft), ""); r.Status != http.StatusNotFound {
		t.Errorf("the draft is still there: %s", r.Body)
	}
	want(t, s.OK("GET /golden/cards?flagged=true", ""), "cards.*.flags.*", "source_erased")
	wantShown(t, bundle(s, "eu"), "Monday")
	reworded := s.OK("PUT "+path(serving), `{"kind": "pattern", "steps": ["ship"], "text": "Ship early." %s}`, cites)
	want(t, decide(s, "approve", reworded, wide), "flags.*", "")

	s.OK("DELETE /scopes?scope=eu", "")
	want(t, s.OK("GET /golden/cards", ""), "cards.*.flags.*", "source_erased")
	wantShown(t, bundle(s, "us"), "early")
}

func TestUnapprovedCardsLeaveABundleAsItWas(t *testing.T) {
	build := func(noise int) string {
		s := servicetest.Start(t)
		for _, text := range []string{"Upload timeout: retry the upload.", "Upload quota: ask for quota.", "Round the weights."} {
			decide(s, "approve", s.OK("POST /golden/cards", `{"kind": "pattern", "text": %q}`, text))
		}
		s.Settle()
		for i := range noise {
			card := s.OK("POST /golden/cards", `{"kind": "pattern", "text": "timeout timeout %d"}`, i)
			if i%2 == 0 {
				decide(s, "reject", card)
			}
		}
		b := s.OK("POST /evidence/bundle", `{"query": "upload timeout quota"}`)
		if b.Text("buckets.golden.items.0.ref") == "" {
			t.Fatalf("no card shows: %s", b.Body)
		}
		return fmt.Sprint(b.All("text"), b.All("buckets"), b.All("selector"), b.All("omitted_counts"), b.All("degraded"))
	}
	if quiet, noisy := build(0), build(20); quiet != noisy {
		t.Errorf("without them: %s\nwith them: %s", quiet, noisy)
	}
}
