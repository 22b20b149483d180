package importer

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/redact"
)

var formats = map[string]string{
	".md": "markdown", ".markdown": "markdown", ".mdx": "markdown", ".txt": "text", ".text": "text", ".rst": "text", ".adoc": "text",
	".json": "json", ".jsonl": "json", ".ndjson": "json", ".csv": "csv", ".tsv": "csv",
}

// installed lists folders that tools fill.
var installed = []string{"node_modules", "site-packages", "__pycache__", "__MACOSX"}

// A root is a path that the user named. An origin is what the record knows a path by.
type root struct{ path, origin string }

type file struct {
	path, origin, format string
	named                bool // by the user, and not found in a folder
	modified             time.Time
	size                 int64

	sound    bool // it was read to its end, with no bad record
	problems int
	entries  []entry
}

func (im *Import) find(paths []string) (roots []root, files []*file, err error) {
	for _, given := range paths {
		r, info, err := im.rootOf(given)
		if err != nil {
			return nil, nil, err
		}
		format := formatOf(given)
		if im.Format != "auto" {
			format = cmp.Or(im.Format, format)
		}
		switch roots = append(roots, r); {
		case info.IsDir():
			found, err := im.walk(r)
			if files = append(files, found...); err != nil {
				return nil, nil, err
			}
		case !info.Mode().IsRegular():
			return nil, nil, fmt.Errorf("%s is not a plain file, and an import reads twice; save it to a file first", given)
		case format == "":
			return nil, nil, fmt.Errorf("the name %s does not say its format; save it as Markdown, text, JSON or CSV, or give --format", given)
		default:
			files = append(files, &file{path: given, origin: r.origin, format: format, named: true, modified: info.ModTime(), size: info.Size()})
		}
	}
	seen := map[string]bool{}
	return roots, slices.DeleteFunc(files, func(f *file) (again bool) { again, seen[f.origin] = seen[f.origin], true; return again }), nil
}

func (im *Import) rootOf(given string) (root, fs.FileInfo, error) {
	info, err := os.Stat(given)
	if err != nil {
		return root{}, nil, err
	}
	full, err := filepath.Abs(given)
	if err == nil && (info.IsDir() || info.Mode().IsRegular()) {
		full, err = filepath.EvalSymlinks(full)
	}
	return root{given, originOf(cmp.Or(im.As, full))}, info, err
}

// originOf joins the parts of a path. One that could not be stored as it is gives way to its digest.
func originOf(parts ...string) string {
	names := strings.Split(filepath.ToSlash(strings.Join(parts, "/")), "/")
	for i, name := range names {
		if strings.ToValidUTF8(redact.Text(name), "") != name {
			names[i] = digest(name)
		}
	}
	return path.Clean(strings.Join(names, "/"))
}

func formatOf(name string) string { return formats[strings.ToLower(filepath.Ext(name))] }

func (im *Import) walk(r root) (files []*file, err error) {
	start := r.path + string(filepath.Separator) // which follows the root, should it be a link
	err = filepath.WalkDir(start, func(at string, entry fs.DirEntry, err error) error {
		if err != nil && at != start {
			im.report.skip("folders that cannot be read", at)
			return nil
		} else if at == start {
			return err
		}
		if reason := unwanted(entry); reason != "" {
			if im.report.skip(reason, at); entry.IsDir() {
				return fs.SkipDir
			}
		} else if !entry.IsDir() {
			info, err := entry.Info()
			if err != nil {
				return err
			}
			within, err := filepath.Rel(r.path, at)
			files = append(files, &file{path: at, origin: originOf(r.origin, within), format: formatOf(at), modified: info.ModTime(), size: info.Size()})
			return err
		}
		return nil
	})
	return files, err
}

func unwanted(entry fs.DirEntry) string {
	switch name := entry.Name(); {
	case strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$"):
		return "hidden files and folders"
	case entry.IsDir() && slices.Contains(installed, name):
		return "folders that tools fill"
	case entry.IsDir():
		return ""
	case !entry.Type().IsRegular():
		return "links and special files"
	case formatOf(name) == "":
		return "files of other kinds"
	}
	return ""
}

// locate gives the path that an origin has beneath the root.
func (r root) locate(origin string) (string, bool) {
	if origin == r.origin {
		return r.path, true
	}
	within, ok := strings.CutPrefix(origin, strings.TrimSuffix(r.origin, "/")+"/")
	return filepath.Join(r.path, filepath.FromSlash(within)), ok
}
