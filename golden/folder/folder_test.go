package folder

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/record"
)

var home = record.Place{App: "desk", Scope: "default"}

func folderOf(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		name = filepath.Join(dir, name)
		if err := record.First(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func filesIn(t *testing.T, dir string) map[string]string {
	names, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
	files := map[string]string{}
	for _, name := range names {
		content, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.ToSlash(name[len(dir)+1:])] = string(content)
	}
	return files
}

func TestAnyTextReadsBackTheSame(t *testing.T) {
	pieces := append(strings.Fields(`a word é 猫 😀 : # - ? , [ ] { } & * ! | > ' " % @ \ \n ~ null No 1.10 007 0x1F .inf 2027-01-02 --- ... << = `+"`"),
		" ", " ", " ", "  ", ": ", " #", "\n", "\n", "\n\n", "\r", "\r\n", "\t", "\x00", "\x1b[2J", "\x7f", "\u0085", "\u00a0", "\u2028", "\u3000", "\ufeff", "\ufffd", "\U000e0041")
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (s string) {
		for n := 1 + random.IntN(7); n > 0 || strings.TrimSpace(s) == ""; n-- {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	set, want := golden.Set{Place: home}, map[string]golden.Entry{}
	for i := range 1500 {
		e := golden.Entry{Key: text() + strconv.Itoa(i), Scope: text(), AppWide: i%2 == 0, Approved: &record.Card{
			Kind: record.CardKinds[i%3], Title: text(), When: text(), Text: text(), Steps: []string{text(), text()},
		}}
		if i%10 == 0 {
			expires, _ := record.ParseTime("2027-03-01")
			e.Candidate = &record.Card{
				Kind: record.Pattern, Text: text(), Consumers: record.Consumers, Sources: []record.Ref{{Kind: record.UnitRef, Scope: 7, Num: 1}}, Expires: expires,
			}
		}
		set.Entries, want[e.Key] = append(set.Entries, e), e
	}
	dir := t.TempDir()
	if _, err := Write(dir, set, false); err != nil {
		t.Fatal(err)
	}
	got, err := Read(dir)
	if err != nil || len(got.Entries) != len(want) || got.Place != home {
		t.Fatalf("read %d cards of %v: %v", len(got.Entries), got.Place, err)
	}
	for _, e := range got.Entries {
		if w := want[e.Key]; !reflect.DeepEqual(e, w) {
			t.Errorf("card %q:\n got %q %q\nwant %q %q", e.Key, e.Approved, e.Candidate, w.Approved, w.Candidate)
		}
	}
}

func TestCardsAsPeopleTypeThem(t *testing.T) {
	want := record.Card{Kind: record.Pattern, Title: "1.10", Text: "Café first.\nThen tea.", Steps: []string{"007"}}
	for _, content := range []string{
		"title: 1.10\ntext: |-\n  Café first.\n  Then tea.\n#when: later\nsteps: [007]\nkind: pattern # for now\n",
		"\ufeff# A note\r\n---\r\ntitle: '1.10'\r\nwhen:\r\ntext: |-\r\n  Café first.\r\n  Then tea.\r\nsteps: 007",
		`{"title": "1.10", "text": "Café first.\nThen tea.", "steps": ["007"], "expires": null}`,
	} {
		set, err := Read(folderOf(t, map[string]string{"patterns/Tea.YAML": content, "patterns/._Tea.YAML": "\x00", "README.md": "Cards."}))
		if err != nil || len(set.Entries) != 1 || set.Entries[0].Key != "Tea" || !reflect.DeepEqual(*set.Entries[0].Approved, want) {
			t.Errorf("%q gave %+v, %v", content, set, err)
		}
	}
}

func TestErrorsNameFileLineAndCure(t *testing.T) {
	for content, want := range map[string]string{
		"title: a\ntxet: b":                    `line 2: "txet" is not a known field; use one of`,
		"title: a":                             "line 1: text is blank",
		"text: a\nkind: positive":              "line 2: kind is positive, and this folder is for pattern",
		"text: a\nconsumers: [people]":         "line 2: consumers[0] is not a known value",
		"text: a\nsources:\n  - nothing":       "line 3: sources[0] is not a ref",
		"text: a\nexpires: 01/02/2027":         "line 2: expires is not a time",
		"text: a\napp_wide: maybe":             "line 2: app_wide is not true or false",
		"text: a\nsteps: x, y":                 "line 2: steps may be one name or several",
		"title: a\ntext: [b]":                  "line 2: text is not plain text",
		"title: a\ntext: Note: this":           "line 2: this is not YAML",
		"title: a\ntext: See bug #12 first":    "line 2: a # here starts a comment",
		"text: a\ntext: b":                     "line 2: this is not YAML",
		"title: a\ntext: caf\xe9":              "line 2: this is not UTF-8",
		"text: a\n---\ntext: b":                "line 3: a second document",
		"- text: a":                            "line 1: this is not a set of fields",
		"# nothing":                            "line 1: the file is empty",
		"text: " + strings.Repeat("[", 10_000): "line 1: this is nested too deeply",
	} {
		if _, err := Read(folderOf(t, map[string]string{"patterns/a.yml": content})); err == nil || !strings.Contains(err.Error(), "a.yml, "+want) {
			t.Errorf("%.40q gave %v, want %s", content, err, want)
		}
	}
	for want, files := range map[string]map[string]string{
		"holds no cards":        {},
		"is not where cards go": {"pattern/a.yml": "text: a"},
		"has the same key as":   {"patterns/a.yml": "text: a", "counterexamples/a.yml": "text: b"},
		"kind is required":      {"candidates/a.yml": "text: a"},
	} {
		if _, err := Read(folderOf(t, files)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestALinkOutOfTheFolderIsNotRead(t *testing.T) {
	dir := folderOf(t, map[string]string{"outside.yml": "text: private", "cards/patterns/a.yml": "text: a"})
	if err := os.Symlink(filepath.Join(dir, "outside.yml"), filepath.Join(dir, "cards/patterns/b.yml")); err != nil {
		t.Skip(err)
	}
	if _, err := Read(filepath.Join(dir, "cards")); err == nil || !strings.Contains(err.Error(), "b.yml is not a plain file") {
		t.Errorf("got %v", err)
	}
}

func TestAnExportIsQuietAndLosesNoEdit(t *testing.T) {
	const typed = "# Ask the desk before you change this.\nkind: pattern\ntext: Check the units.\n"
	dir := folderOf(t, map[string]string{"candidates/units.yml": typed, "patterns/new.yml": "text: Never imported.\n"})
	card := &record.Card{Kind: record.Pattern, Text: "Check the units."}
	export := func(force bool, want Written, entries ...golden.Entry) error {
		t.Helper()
		got, err := Write(dir, golden.Set{Place: home, Entries: entries}, force)
		if got != want {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
		return err
	}
	if _ = export(false, Written{Unchanged: 1}, golden.Entry{Key: "units", Candidate: card}); filesIn(t, dir)["candidates/units.yml"] != typed {
		t.Error("a file that was right was rewritten")
	}
	_ = export(false, Written{Written: 1, Removed: 1}, golden.Entry{Key: "units", Approved: card})
	if names := slices.Sorted(maps.Keys(filesIn(t, dir))); !slices.Equal(names, []string{"patterns/new.yml", "patterns/units.yml"}) {
		t.Errorf("the folder holds %v", names)
	}
	if err := os.WriteFile(filepath.Join(dir, "patterns/units.yml"), []byte("text: An edit.\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, entries := range [][]golden.Entry{{{Key: "units", Approved: card}}, nil} {
		if err := export(false, Written{}, entries...); err == nil || !strings.Contains(err.Error(), "units.yml was edited") {
			t.Errorf("got %v", err)
		}
	}
	_ = export(true, Written{Written: 1}, golden.Entry{Key: "units", Approved: card})
	_ = export(false, Written{Removed: 1})
}
