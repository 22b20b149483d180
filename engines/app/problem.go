package app

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/record"
)

// Problem is a fault in an app's folder. Its message ends with the cure.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Problems is the error of an app that does not load.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
	}
	return strings.Join(lines, "\n")
}

// findings gathers problems by their paths in app.yml, such as steps.fetch.needs[0].
type findings struct {
	dir      string
	lines    map[string]int
	problems Problems
}

func (f *findings) in(file string, line int, message string) {
	p := Problem{filepath.Join(f.dir, file), line, redact.Text(message)}
	if !slices.Contains(f.problems[max(0, len(f.problems)-8):], p) {
		f.problems = append(f.problems, p)
	}
}

// report blames a path's line or, if the path is absent, that of the nearest one around it.
func (f *findings) report(path, format string, args ...any) {
	near := path
	for f.lines[near] == 0 && near != "" {
		near = near[:max(0, strings.LastIndexAny(near, ".["))]
	}
	if path == "" {
		path = "the file"
	}
	f.in(File, max(1, f.lines[near]), path+" "+fmt.Sprintf(format, args...))
}

// note reports an error, if there is one. A record.Problem names a field below the path.
func (f *findings) note(path string, err error) {
	if p, ok := errors.AsType[*record.Problem](err); ok {
		f.report(join(path, p.Field), "%s", p.Detail)
	} else if err != nil {
		f.report(path, "%v", err)
	}
}

func join(path, key string) string {
	if path == "" || key == "" {
		return path + key
	}
	return path + "." + key
}

func element(path string, i int) string { return fmt.Sprintf("%s[%d]", path, i) }

// keys gives a map's keys in order, and never nil.
func keys[V any](m map[string]V) []string {
	return append([]string{}, slices.Sorted(maps.Keys(m))...)
}

// suggest gives the cure for a name that is not one of the choices.
func suggest(name string, choices []string) string {
	const listed = 20
	best, nearest := "", min(3, len(name)/2+1)
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(choice)); distance < nearest {
			best, nearest = choice, distance
		}
	}
	switch {
	case best != "":
		return "did you mean " + best + "?"
	case len(choices) == 0:
		return "declare it first"
	case len(choices) > listed:
		return "use one of " + strings.Join(choices[:listed], ", ") + " and so on"
	}
	return "use one of " + strings.Join(choices, ", ")
}
