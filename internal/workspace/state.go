package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// These bound the cost of a state where a build's output is not ignored.
const (
	mostFiles     = 1000
	largestHashed = 256 << 10
)

// State is a checkout at one moment: a commit, and the files that differ from it. It holds no content.
type State struct {
	// Checkout tells worktrees apart. It is empty where git gave no answer.
	Checkout string `json:"checkout,omitempty"`
	Branch   string `json:"branch,omitempty"`
	Commit   string `json:"commit,omitempty"`
	Dirty    []File `json:"dirty,omitempty"`

	workspace Workspace
}

// File is a path from the root, and a mark that changes with its content.
type File struct {
	Path string `json:"path"`
	Mark string `json:"mark"`
}

// fieldsBefore counts the fields before the path, for each type of entry in git's status.
var fieldsBefore = map[string]int{"1": 8, "u": 10, "?": 1}

// State reads the checkout as it is now.
func (w Workspace) State(ctx context.Context) State {
	s := State{workspace: w}
	if w.repository == "" {
		return s
	}
	status, ok := w.git(ctx, "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all")
	if !ok {
		s.Branch = w.Branch(ctx)
		return s
	}
	s.Checkout = fmt.Sprintf("%.8x", sha256.Sum256([]byte(w.Root)))
	for entry := range strings.SplitSeq(status, "\x00") {
		kind, _, _ := strings.Cut(entry, " ")
		if commit, ok := strings.CutPrefix(entry, "# branch.oid "); ok && commit != "(initial)" {
			s.Commit = commit
		} else if branch, ok := strings.CutPrefix(entry, "# branch.head "); ok && branch != "(detached)" {
			s.Branch = strings.ToValidUTF8(branch, "")
		} else if n := fieldsBefore[kind]; n > 0 && len(s.Dirty) < mostFiles {
			path := strings.SplitN(entry, " ", n+1)[n]
			s.Dirty = append(s.Dirty, File{printable(path), w.mark(path)})
		}
	}
	return s
}

func printable(path string) string { return strings.ToValidUTF8(path, "\uFFFD") }

// mark is empty for a file that is gone.
func (w Workspace) mark(path string) string {
	path = filepath.Join(w.Root, path)
	info, err := os.Lstat(path)
	if err != nil {
		return ""
	}
	if info.Mode().IsRegular() && info.Size() <= largestHashed {
		if content, err := os.ReadFile(path); err == nil {
			return fmt.Sprintf("%.8x %o", sha256.Sum256(content), info.Mode()&0o100)
		}
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// Follows reports whether s carries on the work of an earlier state: on its branch, or
// on one that has its commit, in its worktree. A pass anywhere else says nothing of a failure there.
func (s State) Follows(ctx context.Context, then State) bool {
	if s.Branch == then.Branch && (s.Branch != "" || s.Checkout == "") {
		return true
	}
	if s.Checkout != then.Checkout || !isCommit(then.Commit) {
		return false
	}
	_, ok := s.workspace.git(ctx, "merge-base", "--is-ancestor", then.Commit, s.Commit)
	return ok
}

// isCommit keeps a stored value from reaching git as an option.
func isCommit(id string) bool { return id != "" && strings.Trim(id, "0123456789abcdef") == "" }

// Changed lists the files that differ from an earlier state, committed or not, if git can tell.
func (s State) Changed(ctx context.Context, then State) (paths []string, known bool) {
	committed, known := s.committedSince(ctx, then.Commit)
	if !known || s.Checkout == "" || then.Checkout == "" {
		return nil, false
	}
	now, before := marks(s.Dirty), marks(then.Dirty)
	candidates := slices.Concat(s.Dirty, then.Dirty)
	for path := range strings.FieldsFuncSeq(committed, func(r rune) bool { return r == 0 }) {
		candidates = append(candidates, File{Path: printable(path)})
	}
	for _, f := range candidates {
		old, wasDirty := before[f.Path]
		mark, isDirty := now[f.Path]
		if wasDirty && !isDirty {
			mark = s.workspace.mark(f.Path)
		}
		if !wasDirty || mark != old {
			paths = append(paths, f.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), true
}

func (s State) committedSince(ctx context.Context, commit string) (paths string, known bool) {
	switch {
	case commit == s.Commit:
		return "", true
	case commit == "":
		return s.workspace.git(ctx, "ls-tree", "-r", "-z", "--name-only", s.Commit)
	case isCommit(commit):
		return s.workspace.git(ctx, "diff-tree", "-r", "-z", "--name-only", commit, s.Commit)
	}
	return "", false
}

func marks(files []File) map[string]string {
	byPath := make(map[string]string, len(files))
	for _, f := range files {
		byPath[f.Path] = f.Mark
	}
	return byPath
}
