package golden_test

import (
	"reflect"
	"testing"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/golden/folder"
	"github.com/dossier/dossier/record"
)

func exported(t *testing.T, s *server) golden.Set {
	t.Helper()
	set, err := s.ExportCards(t.Context(), record.Place{})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func wantImport(t *testing.T, s *server, set golden.Set, approve bool, counts dossier.ImportCounts) {
	t.Helper()
	if got, err := s.ImportCards(t.Context(), dossier.ImportRequest{Set: set, Approve: approve}); got != counts || err != nil {
		t.Fatalf("got %+v, %v; want %+v", got, err, counts)
	}
}

func TestCardsMoveBetweenServices(t *testing.T) {
	from, to := start(t), start(t)
	edit(from, decide(from, "approve", propose(from, "eu", "Ship on Monday.", ""), wide), "Ship on Friday.")
	decide(from, "approve", propose(from, "default", "Ship in boxes.", `, "expires": "2030-01-01"`))
	propose(from, "us", "Ship never.", "")
	decide(from, "reject", propose(from, "us", "Ship twice.", ""))
	set := exported(t, from)
	wantImport(t, from, set, true, dossier.ImportCounts{Unchanged: 3})

	wantImport(t, to, set, false, dossier.ImportCounts{Added: 3})
	wantShown(t, bundle(to, "default"))
	wantImport(t, to, set, true, dossier.ImportCounts{Changed: 2, Unchanged: 1, Approved: 2})
	wantShown(t, bundle(to, "default"), "Monday", "boxes")
	if again := exported(t, to); !reflect.DeepEqual(again.Entries, set.Entries) {
		t.Errorf("got %+v, want %+v", again, set)
	}
}

func TestImportingAgainUndoesNoReview(t *testing.T) {
	s := start(t)
	set := golden.Set{Entries: []golden.Entry{{Key: "days", Approved: &record.Card{Kind: record.Pattern, Text: "Ship on Monday.", Steps: []string{"ship"}}}}}
	wantImport(t, s, set, true, dossier.ImportCounts{Added: 1, Approved: 1})
	decide(s, "approve", edit(s, only(t, s), "Ship on Friday."))
	wantImport(t, s, set, true, dossier.ImportCounts{Unchanged: 1})
	wantShown(t, bundle(s, "default"), "Friday")

	set = exported(t, s)
	decide(s, "retire", only(t, s))
	wantImport(t, s, set, true, dossier.ImportCounts{Unchanged: 1})
	want(t, only(t, s), "state", "retired")

	set.Entries[0].Approved.Text = "Ship on Sunday."
	wantImport(t, s, set, false, dossier.ImportCounts{Changed: 1})
	want(t, only(t, s), "state", "candidate")
}

func TestAnOldExportUndoesNoReview(t *testing.T) {
	s, dir := start(t), t.TempDir()
	decide(s, "approve", propose(s, "default", "Ship on Monday.", ""))
	if _, err := folder.Write(dir, exported(t, s), false); err != nil {
		t.Fatal(err)
	}
	decide(s, "approve", edit(s, only(t, s), "Ship on Friday."))
	old, err := folder.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	wantImport(t, s, old, false, dossier.ImportCounts{Unchanged: 1})
	wantImport(t, s, old, true, dossier.ImportCounts{Unchanged: 1})
	wantShown(t, bundle(s, "default"), "Friday")
	wantImport(t, start(t), old, true, dossier.ImportCounts{Added: 1, Approved: 1})

	// An edit of the file is news, and so is taking it back.
	edited, _ := folder.Read(dir)
	edited.Entries[0].Approved.Text, edited.Untouched = "Ship on Sunday.", nil
	wantImport(t, s, edited, true, dossier.ImportCounts{Changed: 1, Approved: 1})
	wantImport(t, s, old, true, dossier.ImportCounts{Changed: 1, Approved: 1})
	wantShown(t, bundle(s, "default"), "Monday")
}

func TestSourcesDoNotCrossServices(t *testing.T) {
	from, to := start(t), start(t)
	note := from.OK("POST /memory/units", `{"units": [{"text": "The evidence."}]}`).Text("refs.0")
	want(t, to.OK("POST /memory/units", `{"units": [{"text": "Something else."}]}`), "refs.0", note)
	propose(from, "default", "Ship on Monday.", `, "sources": ["`+note+`"]`)
	wantImport(t, to, exported(t, from), false, dossier.ImportCounts{Added: 1, SourcesDropped: 1})
	wantImport(t, from, exported(t, from), false, dossier.ImportCounts{Unchanged: 1})
	want(t, only(t, from), "sources.*", note)
}

func TestAnImportKeepsToItsTokenOrStoresNothing(t *testing.T) {
	s := start(t)
	card := &record.Card{Kind: record.Pattern, Text: "Ship on Monday."}
	for grant, last := range map[string]golden.Entry{
		`{"role": "write"}`:                    {Key: "b", Approved: card},
		`{"role": "review", "scopes": ["eu"]}`: {Key: "b", Approved: card, Scope: "us"},
		`{"role": "admin", "scopes": ["eu"]}`:  {Key: "b", Approved: card, AppWide: true},
	} {
		caller, err := s.Authenticate(t.Context(), s.As(grant).Token)
		if err == nil {
			_, err = caller.ImportCards(t.Context(), dossier.ImportRequest{Set: golden.Set{Entries: []golden.Entry{{Key: "a", Approved: card}, last}}, Approve: true})
		}
		if wantNone(t, s); record.CodeOf(err) != record.CodeForbidden {
			t.Errorf("%s got %v", grant, err)
		}
	}
}
