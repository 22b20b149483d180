package app

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/goccy/go-yaml/ast"

	"github.com/dossier/dossier/internal/textfile"
	"github.com/dossier/dossier/record"
)

const (
	defaultCycles   = 3
	defaultParallel = 4
)

// loader checks and completes an app.
type loader struct {
	*findings
	*App
	// root keeps every path inside the folder, through links too.
	root *os.Root
}

// Load reads the app in a folder. If the folder has faults, the error is Problems.
func Load(dir string) (*App, error) {
	if filepath.Base(dir) == File {
		dir = filepath.Dir(dir)
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(dir, File)); err != nil {
		return nil, fmt.Errorf("%s has no %s; name an app's folder, or make one with `dossier init`", absolute, File)
	}
	l := loader{findings: &findings{dir: dir, lines: map[string]int{}}, App: &App{Dir: absolute}}
	if l.root, err = os.OpenRoot(dir); err != nil {
		return nil, err
	}
	defer l.root.Close()
	// A key that was not understood would come back as a second fault, so the meaning waits for the form.
	if l.decode(); len(l.problems) == 0 {
		l.check()
	}
	if len(l.problems) > 0 {
		slices.SortStableFunc(l.problems, func(a, b Problem) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
		return nil, l.problems
	}
	l.connect()
	return l.App, nil
}

func (l loader) decode() {
	source, ok := l.read("", File)
	if !ok {
		return
	}
	d := decoder{l.findings, tree{anchors: map[string]ast.Node{}}}
	d.decode(d.parse(source), "", reflect.ValueOf(l.App).Elem())
	l.Name, l.Parallel = cmp.Or(l.Name, filepath.Base(l.Dir)), cmp.Or(l.Parallel, defaultParallel)
	l.Budgets.Cycles = cmp.Or(l.Budgets.Cycles, defaultCycles)
}

// exists reports whether a file or folder that a path of app.yml names is in the app's folder.
func (l loader) exists(path, name string) bool {
	_, err := l.root.Stat(filepath.FromSlash(name))
	if errors.Is(err, fs.ErrNotExist) {
		l.report(path, "names %s, which is not in the app's folder; add it, or correct the path", name)
	} else if err != nil {
		l.report(path, "names %s, which is outside the app's folder or cannot be read; move it in, and give its path from there", name)
	}
	return err == nil
}

// read gives a file's text with plain line ends.
func (l loader) read(path, name string) ([]byte, bool) {
	if !l.exists(path, name) {
		return nil, false
	}
	var text []byte
	file, err := l.root.Open(filepath.FromSlash(name))
	if err == nil {
		defer file.Close()
		text, err = io.ReadAll(io.LimitReader(textfile.Reader(file), record.MaxRecord+1))
	}
	switch bad := textfile.BadLine(string(text)); {
	case err != nil:
		l.report(path, "names %s, which cannot be read: %v", name, err)
	case len(text) > record.MaxRecord:
		l.in(name, 1, fmt.Sprintf("the file is over %d MiB; shorten it", record.MaxRecord>>20))
	case bad > 0:
		l.in(name, bad, textfile.ErrEncoding.Error())
	default:
		return text, true
	}
	return nil, false
}

func lineAt(text []byte, offset int64) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
