package golden_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/servicetest"
)

const (
	refused = "gateway refused the customs manifest upload from depot alpha"
	cure    = "Renew the xylophone certificate."
)

// run records a trace in which a check fails. With a fix it then passes, and with "retry" nothing else changes.
func run(s *server, scope, trace, failure, fix string) reply {
	facts := servicetest.Format(`{"kind": "validation", "step": "ship", "name": "accepted", "status": "failed", "text": %q}`, failure)
	if fix != "" && fix != "retry" {
		facts += servicetest.Format(`, {"kind": "feedback", "step": "ship", "text": %q}`, fix)
	}
	if fix == "" {
		facts += `, {"kind": "outcome", "status": "failed"}`
	} else {
		facts += `, {"kind": "validation", "step": "ship", "name": "accepted", "cycle": 2}, {"kind": "outcome"}`
	}
	return s.OK("POST /evidence/facts", `{"scope": %q, "trace": %q, "facts": [%s]}`, scope, trace, facts)
}

func only(t *testing.T, s *server) reply {
	t.Helper()
	ids := s.OK("GET /golden/cards", "").All("cards.*.id")
	if len(ids) != 1 {
		t.Fatalf("there are %d cards, want 1", len(ids))
	}
	return s.OK("GET /golden/cards/"+ids[0], "")
}

func wantNone(t *testing.T, s *server) {
	t.Helper()
	want(t, s.OK("GET /golden/cards", ""), "cards.*.text", "")
}

func TestARecurringFixedFailureDraftsOneCandidate(t *testing.T) {
	s := start(t)
	run(s, "eu", "one", refused, cure)
	s.OK("POST /evidence/cycles", `{"scope": "eu", "trace": "one"}`)
	s.OK("POST /evidence/facts", `{"scope": "eu", "trace": "one", "facts": [{"kind": "outcome"}]}`)
	run(s, "us", "elsewhere", refused, cure)
	run(s, "eu", "unfixed 1", "the disk is full", "")
	run(s, "eu", "unfixed 2", "the disk is full", "")
	wantNone(t, s)

	run(s, "eu", "two", refused, "")
	card := only(t, s)
	want(t, card, "state", "candidate")
	want(t, card, "when", "ship validation accepted failed: "+refused)
	want(t, card, "steps.*", "ship")
	if text := card.Text("text"); text != `Feedback: "`+cure+`" Passed later.` {
		t.Errorf("it says %q", text)
	}
	want(t, s.OK("GET /evidence/refs/"+card.Text("sources.0"), ""), "trace", "one")
	want(t, s.OK("GET /evidence/refs/"+card.Text("sources.1"), ""), "trace", "two")

	run(s, "eu", "three", refused, "Some other fix.")
	run(s, "eu", "four", strings.Replace(refused, "alpha", "beta", 1), cure)
	want(t, only(t, s), "hash", card.Text("hash"))
	want(t, only(t, s), "usage.recurrences", "4")

	s.OK("POST /evidence/facts", `{"scope": "eu", "trace": "five", "facts": [{"kind": "validation", "step": "ship", "name": "accepted", "status": "failed", "text": %q}]}`, refused)
	diagnosis := `{"scope": "eu", "trace": "five", "consumer": "diagnosis"}`
	wantShown(t, s.OK("POST /evidence/bundle", diagnosis))
	decide(s, "approve", card)
	wantShown(t, s.OK("POST /evidence/bundle", diagnosis), cure)
}

func TestOnlyNearlyTheSameFailuresMerge(t *testing.T) {
	s := start(t)
	run(s, "eu", "a", refused+" with HTTP 401", cure)
	run(s, "eu", "b", refused+" with HTTP 503", cure)
	run(s, "eu", "c", "gateway timed out", cure)
	wantNone(t, s)
	run(s, "eu", "d", strings.Replace(refused, "alpha", "beta", 1)+" with HTTP 503", cure)
	want(t, only(t, s), "usage.recurrences", "2")
}

func TestARealFixReplacesABareRetryOnce(t *testing.T) {
	s := start(t)
	run(s, "eu", "a", refused, "retry")
	run(s, "eu", "b", refused, "retry")
	run(s, "eu", "c", refused, "retry")
	want(t, only(t, s), "version", "1")
	run(s, "eu", "d", refused, cure)
	run(s, "eu", "e", refused, "Some other fix.")
	if card := only(t, s); card.Text("version") != "2" || !strings.Contains(card.Text("text"), cure) {
		t.Errorf("the card is %s", card.Body)
	}
}

func TestAJudgedDraftDoesNotReturn(t *testing.T) {
	for _, verbs := range [][]string{{"reject"}, {"approve", "retire"}} {
		s := start(t)
		run(s, "eu", "a", refused, "retry")
		run(s, "eu", "b", refused, "retry")
		for _, verb := range verbs {
			decide(s, verb, only(t, s))
		}
		run(s, "eu", "c", refused, cure)
		run(s, "eu", "d", strings.Replace(refused, "alpha", "beta", 1), cure)
		want(t, s.OK("GET /golden/counts", ""), "candidate", "0")

		want(t, s.OK("DELETE /evidence/traces?scope=eu&trace=a", ""), "cards", "1")
		run(s, "eu", "e", refused, cure)
		wantNone(t, s)
	}
}

func TestACardThatCoversAFailureStandsForItsDraft(t *testing.T) {
	s := start(t)
	run(s, "eu", "a", refused, cure)
	lesson := s.OK("GET /memory/units?scope=eu", "").Text("units.0.ref")
	card := propose(s, "eu", "Mind the certificate.", `, "sources": ["`+lesson+`"]`)
	run(s, "eu", "b", refused, cure)
	want(t, only(t, s), "usage.recurrences", "2")

	decide(s, "approve", s.OK("PUT "+path(card), `{"kind": "pattern", "when": %q, "text": "Mind it."}`, "ship validation accepted failed: "+refused), wide)
	run(s, "us", "a", refused, cure)
	run(s, "us", "b", refused, cure)
	want(t, only(t, s), "usage.recurrences", "4")
}

func TestTheEvidenceThatRemainsDraftsAgain(t *testing.T) {
	s := start(t)
	run(s, "eu", "a", refused, "Some other fix.")
	feedback := run(s, "eu", "b", refused, cure).Text("refs.1")
	// An edit that cites nothing still holds the evidence's words.
	edit(s, only(t, s), "In short: "+cure)
	s.OK("DELETE /evidence/refs/"+feedback, "")
	wantNone(t, s)
	wantNoFileHolds(t, s, "xylophone")
	run(s, "eu", "c", refused, "")
	if card := only(t, s); !strings.Contains(card.Text("text"), "Some other fix") || card.Text("usage.recurrences") != "3" {
		t.Errorf("the card is %s", card.Body)
	}
}

func TestErasureLeavesNothingThatRemembersAFailure(t *testing.T) {
	for _, erasures := range [][]string{{"/scopes?scope=eu"}, {"/evidence/traces?scope=eu&trace=night-one", "/evidence/traces?scope=eu&trace=night-two"}} {
		s := start(t)
		decide(s, "approve", propose(s, "us", "Ship on Monday.", ""), wide)
		for _, trace := range []string{"night-one", "night-two"} {
			s.OK("POST /evidence/facts", `{"scope": "eu", "trace": %q, "facts": [{"kind": "task", "text": "Ship it."}]}`, trace)
			bundle(s, "eu", `, "trace": "`+trace+`"`)
			run(s, "eu", trace, refused, cure)
		}
		want(t, decide(s, "reject", s.OK("GET /golden/cards/"+s.OK("GET /golden/cards", "").Text("cards.1.id"), "")), "state", "rejected")
		for _, erasure := range erasures {
			s.OK("DELETE "+erasure, "")
		}
		wantNoFileHolds(t, s, "xylophone", "manifest", "night-")
		wantNoRows(t, s, "failures", "families", "occurrences", "card_traces", "card_sources")
	}
}

func wantNoFileHolds(t *testing.T, s *server, words ...string) {
	t.Helper()
	err := filepath.WalkDir(s.Options.Data, func(name string, entry fs.DirEntry, err error) error {
		content, _ := os.ReadFile(name) // a folder has none, and an index may drop a file meanwhile
		for _, word := range words {
			if bytes.Contains(content, []byte(word)) {
				t.Errorf("%s holds %q", entry.Name(), word)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func wantNoRows(t *testing.T, s *server, tables ...string) {
	t.Helper()
	record, err := db.Open(t.Context(), s.Options.Data)
	if err != nil {
		t.Fatal(err)
	}
	defer record.Close()
	for _, table := range tables {
		var rows int64
		err := record.Read(t.Context(), func(tx *db.Tx) error { _, err := tx.Get("SELECT count(*) FROM "+table, nil, &rows); return err })
		if err != nil || rows != 0 {
			t.Errorf("%s has %d rows: %v", table, rows, err)
		}
	}
}
