// Package folder is the form of an app's cards that people review in git: index.yml, and
// one file a card in positivecases/, counterexamples/, patterns/ or candidates/. What it
// writes reads back the same, and an error names the file, the line and the cure.
package folder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/record"
)

const (
	indexFile  = "index.yml"
	candidates = "candidates"
	layout     = "positivecases/, counterexamples/, patterns/ or candidates/"
)

// kinds gives the kind of card that each subfolder holds. Candidates are of any.
var kinds = map[string]record.CardKind{"positivecases": record.Positive, "counterexamples": record.Counterexample, "patterns": record.Pattern, candidates: ""}

// file is one wording of a card.
type file struct {
	path, key, scope string
	appWide          bool
	record.Card
}

func (f *file) subfolder() string {
	name, _, _ := strings.Cut(f.path, "/")
	return name
}

func (f *file) waits() bool { return f.subfolder() == candidates }

func (f *file) digest() string { return golden.Digest([]any{f.appWide, f.Card}) }

// contents is what a folder holds.
type contents struct {
	record.Place
	origin string
	// exported holds the digest of each file as an export left it. It is nil with no index.
	exported map[string]string
	files    []*file
}

// Read gives the cards of a folder. The index is optional, and a card need not be in it.
func Read(dir string) (set golden.Set, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return set, fmt.Errorf("%w; name a folder of cards", err)
	}
	defer root.Close()
	c, err := load(root)
	if err != nil {
		return set, err
	}
	if c.exported == nil && len(c.files) == 0 {
		return set, fmt.Errorf("%s holds no cards; put each in a .yml file in %s", dir, layout)
	}
	set = golden.Set{Place: c.Place, Origin: c.origin, Export: golden.Digest(slices.Sorted(maps.Values(c.exported)))}
	set.Entries, set.Untouched, err = c.entries(root)
	return set, err
}

func load(root *os.Root) (c contents, err error) {
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		extension := strings.ToLower(path.Ext(name))
		_, known := kinds[name]
		switch {
		case err != nil || name == ".":
			return err
		case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir
		case known && !entry.IsDir():
			return fault(root, name, 0, errors.New("is a link or a file; make it a folder"))
		case entry.IsDir() || strings.HasPrefix(entry.Name(), ".") || extension != ".yml" && extension != ".yaml":
			return nil
		case name == indexFile:
			return readFile(root, name, c.readIndex)
		}
		f := &file{path: name, key: strings.TrimSuffix(entry.Name(), path.Ext(name))}
		if _, known := kinds[f.subfolder()]; !known {
			return fault(root, name, 0, fmt.Errorf("is not where cards go; move it to %s", layout))
		}
		c.files = append(c.files, f)
		return readFile(root, name, f.read)
	})
	return c, err
}

func (c *contents) readIndex(m *mapping) {
	c.App, c.Scope, c.origin, c.exported = m.text("app"), m.text("scope"), m.text("origin"), map[string]string{}
	m.each("cards", func(card *mapping) {
		c.exported[card.text("file")], _ = card.text("digest"), card.text("title")
	})
	m.check(c.Check())
}

func (f *file) read(m *mapping) {
	kind := kinds[f.subfolder()]
	f.key, f.scope, f.appWide = cmp.Or(m.text("key"), f.key), m.text("scope"), m.yes("app_wide")
	f.Card = record.Card{
		Kind: cmp.Or(record.CardKind(m.text("kind")), kind), Title: m.text("title"), When: m.text("when"), Text: m.text("text"),
		Steps: list(m, "steps", as[string]), Consumers: list(m, "consumers", as[record.Consumer]), Sources: list(m, "sources", parseRef),
		Expires: m.time("expires"),
	}
	m.check(golden.Entry{Key: f.key, Scope: f.scope, Candidate: &f.Card}.Check())
	if kind != "" && f.Kind != kind {
		m.check(record.Invalid("kind", "is %s, and this folder is for %s; change it, or move the file", f.Kind, kind))
	}
}

func as[T ~string](text string) (T, error) { return T(text), nil }

func parseRef(text string) (ref record.Ref, err error) {
	err = ref.UnmarshalText([]byte(text))
	return ref, err
}

// identity tells one card from another.
type identity struct{ scope, key string }

// entries joins the approved and the waiting file of each card, and says which are as they were exported.
func (c contents) entries(root *os.Root) (entries []golden.Entry, untouched map[int]bool, err error) {
	type slot struct {
		identity
		waits bool
	}
	places, taken, untouched := map[identity]int{}, map[slot]string{}, map[int]bool{}
	for _, f := range c.files {
		id := identity{cmp.Or(f.scope, c.Scope), f.key}
		if other := taken[slot{id, f.waits()}]; other != "" {
			return nil, nil, fault(root, f.path, 0, fmt.Errorf("has the same key as %s; give one of them another `key:`", other))
		}
		if _, known := places[id]; !known {
			places[id], entries = len(entries), append(entries, golden.Entry{Key: f.key, Scope: f.scope})
			untouched[places[id]] = true
		}
		if c.exported[f.path] != f.digest() {
			delete(untouched, places[id])
		}
		taken[slot{id, f.waits()}] = f.path
		if e := &entries[places[id]]; f.waits() {
			e.Candidate = &f.Card
		} else {
			e.Approved, e.AppWide = &f.Card, f.appWide
		}
	}
	return entries, untouched, nil
}
