package folder

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/record"
)

// Written counts what an export did to a folder's card files.
type Written struct {
	Written   int `json:"written"`
	Unchanged int `json:"unchanged"`
	Removed   int `json:"removed"`
}

// export brings a folder up to a set.
type export struct {
	root     *os.Root
	old, new contents
	// earlier holds each card's files in the folder as it was.
	earlier map[identity][]*file
	// taken holds the paths in use, in lower case, as some systems ignore case.
	taken map[string]bool
}

// Write makes a folder hold a set. A file keeps its name, and is not touched unless its card
// changed. A card that was never imported is left alone. Unless forced, Write changes
// nothing if it would lose an edit that was made in the folder.
func Write(dir string, set golden.Set, force bool) (Written, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Written{}, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Written{}, err
	}
	defer root.Close()
	e := &export{root: root, new: contents{Place: set.Place, origin: set.Origin}, earlier: map[identity][]*file{}, taken: map[string]bool{}}
	if e.old, err = load(root); err != nil {
		return Written{}, err
	}
	if !force && e.old.App != "" && e.old.App != set.App {
		return Written{}, fmt.Errorf("%s holds the cards of app %q; name that app, or another folder", dir, e.old.App)
	}
	kept, stale, err := e.plan(set.Entries, force)
	if err != nil {
		return Written{}, err
	}
	return e.apply(kept, stale)
}

func (e *export) identityOf(old *file) identity {
	return identity{cmp.Or(old.scope, e.old.Scope, e.new.Scope), old.key}
}

// plan names the new files. It gives the paths that are right already, and those to remove.
func (e *export) plan(entries []golden.Entry, force bool) (kept map[string]bool, stale []string, err error) {
	for _, old := range e.old.files {
		e.earlier[e.identityOf(old)], e.taken[strings.ToLower(old.path)] = append(e.earlier[e.identityOf(old)], old), true
	}
	wanted := map[identity][]*file{}
	for _, entry := range entries {
		id := identity{cmp.Or(entry.Scope, e.new.Scope), entry.Key}
		wanted[id] = e.filesOf(id, entry)
		e.new.files = append(e.new.files, wanted[id]...)
	}
	kept = map[string]bool{}
	for _, old := range e.old.files {
		now := wanted[e.identityOf(old)]
		digest, listed := e.old.exported[old.path]
		at := slices.IndexFunc(now, func(f *file) bool { return f.path == old.path })
		switch {
		case now == nil && !listed:
		case at >= 0 && now[at].digest() == old.digest() && cmp.Or(old.scope, e.new.Scope) == e.identityOf(old).scope:
			kept[old.path] = true
		case !force && digest != old.digest() && !slices.ContainsFunc(now, func(f *file) bool { return record.SameContent(f.Card, old.Card) }):
			return nil, nil, fault(e.root, old.path, 0, errors.New("was edited, and the service does not have that wording; import it first, or drop it with --force"))
		case at < 0:
			stale = append(stale, old.path)
		}
	}
	return kept, stale, nil
}

func (e *export) filesOf(id identity, entry golden.Entry) (files []*file) {
	scope := id.scope
	if scope == e.new.Scope {
		scope = ""
	}
	for subfolder, kind := range kinds {
		f := &file{key: id.key, scope: scope}
		if kind == "" && entry.Candidate != nil {
			f.Card = *entry.Candidate
		} else if entry.Approved != nil && entry.Approved.Kind == kind {
			f.Card, f.appWide = *entry.Approved, entry.AppWide
		} else {
			continue
		}
		f.path, files = e.pathFor(id, subfolder, cmp.Or(entry.Approved, entry.Candidate)), append(files, f)
	}
	return files
}

// pathFor keeps a card's file name as it moves between subfolders, so that git sees a rename.
func (e *export) pathFor(id identity, subfolder string, c *record.Card) string {
	name := slug(cmp.Or(c.Title, c.Text)) + golden.Digest(id.key)[:6] + ".yml"
	for _, old := range e.earlier[id] {
		if name = path.Base(old.path); old.subfolder() == subfolder {
			return old.path
		}
	}
	chosen := path.Join(subfolder, name)
	for n := 2; e.taken[strings.ToLower(chosen)]; n++ {
		chosen = path.Join(subfolder, fmt.Sprintf("%s-%d.yml", strings.TrimSuffix(name, path.Ext(name)), n))
	}
	e.taken[strings.ToLower(chosen)] = true
	return chosen
}

// slug gives a text's first words, each followed by a hyphen.
func slug(text string) (name string) {
	const most = 48
	for word := range strings.FieldsFuncSeq(strings.ToLower(text[:min(len(text), 8*most)]), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if name != "" && len(name)+len(word) > most {
			break
		}
		name += strings.ToValidUTF8(word[:min(len(word), most)], "") + "-"
	}
	return name
}

func (e *export) apply(kept map[string]bool, stale []string) (Written, error) {
	slices.SortFunc(e.new.files, func(a, b *file) int { return cmp.Compare(a.path, b.path) })
	for _, f := range e.new.files {
		if kept[f.path] {
			continue
		}
		if err := record.First(e.root.MkdirAll(f.subfolder(), 0o777), e.root.WriteFile(f.path, []byte(f.emit()), 0o666)); err != nil {
			return Written{}, err
		}
	}
	for _, name := range stale {
		if err := e.root.Remove(name); err != nil {
			return Written{}, err
		}
	}
	return Written{len(e.new.files) - len(kept), len(kept), len(stale)}, e.root.WriteFile(indexFile, []byte(e.new.emitIndex()), 0o666)
}
