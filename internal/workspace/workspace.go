// Package workspace knows the repository that a coding agent works in: which it is,
// its branch, and which files changed between two moments. It asks git, and never
// writes to the repository. A folder that git does not know is a workspace too.
package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	// A command waits for git, so a git that hangs counts as none.
	gitPatience = 5 * time.Second
	// longestPart leaves a name room for its hash or its date.
	longestPart = 200
)

// Workspace is one checkout.
type Workspace struct {
	// Root is its top folder, and Folder the path from there to where it was found.
	Root, Folder string
	// repository is the git folder that all its worktrees share, if it has one.
	repository string
}

// Find gives the workspace that holds a folder.
func Find(ctx context.Context, dir string) (Workspace, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return Workspace{}, fmt.Errorf("find the working folder: %w", err)
	}
	w := Workspace{Root: dir}
	out, _ := w.git(ctx, "rev-parse", "--show-toplevel", "--show-prefix", "--git-common-dir")
	lines := strings.Split(out, "\n")
	if len(lines) != 3 {
		return w, nil
	}
	repository := filepath.Clean(lines[2])
	if !filepath.IsAbs(repository) {
		repository = filepath.Join(dir, repository)
	}
	repository, err = filepath.EvalSymlinks(repository)
	return Workspace{filepath.Clean(lines[0]), strings.TrimSuffix(lines[1], "/"), repository}, err
}

// Scope names the repository, as in shop-3fa9c1d2: the same from each of its worktrees, and unlike any other's.
func (w Workspace) Scope() string {
	home := cmp.Or(w.repository, w.Root)
	if filepath.Base(home) == ".git" {
		home = filepath.Dir(home) // so a folder keeps its scope through git init
	}
	return fmt.Sprintf("%s-%.4x", clip(filepath.Base(home)), sha256.Sum256([]byte(home)))
}

// Branch gives the branch that is checked out now, if any is.
func (w Workspace) Branch(ctx context.Context) string {
	if w.repository == "" {
		return ""
	}
	branch, _ := w.git(ctx, "branch", "--show-current")
	return branch
}

// Trace names the work of one branch and day, as in main@2027-01-02.
func Trace(branch string, now time.Time) string {
	if branch == "" {
		return now.Format(time.DateOnly)
	}
	return clip(branch) + "@" + now.Format(time.DateOnly)
}

func clip(name string) string {
	return strings.ToValidUTF8(name[:min(len(name), longestPart)], "")
}

// git gives nothing on failure. It takes no lock, which would make the user's own git fail.
func (w Workspace) git(ctx context.Context, args ...string) (out string, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, gitPatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks"}, args...)...)
	cmd.Dir, cmd.WaitDelay = w.Root, time.Second
	output, err := cmd.Output()
	if err != nil {
		return "", false
	}
	return strings.TrimSuffix(string(output), "\n"), true
}
