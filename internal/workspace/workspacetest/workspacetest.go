// Package workspacetest makes real git repositories for tests.
package workspacetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/dossier/dossier/internal/workspace"
)

// Repo is a scratch checkout.
type Repo struct {
	Dir string
	t   testing.TB
}

// New makes a repository named shop, on branch main, with no commit.
func New(t testing.TB) Repo {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	r := Repo{filepath.Join(t.TempDir(), "shop"), t}
	r.Write("README", "A shop.")
	r.Git("init", "-b", "main")
	return r
}

// Git runs a git command that must succeed.
func (r Repo) Git(args ...string) {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = r.Dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if out, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("git %q: %v\n%s", args, err, out)
	}
}

// Commit commits every file.
func (r Repo) Commit() {
	r.Git("add", "-A")
	r.Git("commit", "-m", "Work")
}

// Worktree adds a worktree on a new branch.
func (r Repo) Worktree(branch string) Repo {
	other := Repo{filepath.Join(r.t.TempDir(), branch), r.t}
	r.Git("worktree", "add", "-b", branch, other.Dir)
	return other
}

// Write writes a file, and its folders.
func (r Repo) Write(path, content string) {
	r.t.Helper()
	path = filepath.Join(r.Dir, path)
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = os.WriteFile(path, []byte(content), 0o644)
	}
	if err != nil {
		r.t.Fatal(err)
	}
}

// Find gives the workspace as it is found from one of its folders.
func (r Repo) Find(folder string) workspace.Workspace {
	r.t.Helper()
	w, err := workspace.Find(r.t.Context(), filepath.Join(r.Dir, folder))
	if err != nil {
		r.t.Fatal(err)
	}
	return w
}

// State reads the checkout as it is now.
func (r Repo) State() workspace.State { return r.Find("").State(r.t.Context()) }
