package workspace_test

import (
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/workspace"
	"github.com/dossier/dossier/internal/workspace/workspacetest"
)

func TestAScopeIsOneRepository(t *testing.T) {
	r := workspacetest.New(t)
	r.Write("a b/c/file", "")
	scope := r.Find("").Scope()
	r.Commit()
	other := r.Worktree("topic")
	for _, w := range []workspace.Workspace{r.Find("a b/c"), other.Find(""), other.Find("a b")} {
		if w.Scope() != scope || !strings.HasPrefix(scope, "shop-") {
			t.Errorf("%+v has scope %s, want %s", w, w.Scope(), scope)
		}
	}
	if workspacetest.New(t).Find("").Scope() == scope {
		t.Error("two repositories of one name share a scope")
	}
	if w := other.Find("a b/c"); w.Folder != "a b/c" || w.Branch(t.Context()) != "topic" {
		t.Errorf("found %+v on branch %s", w, w.Branch(t.Context()))
	}
}

func TestAFolderWithoutGitKnowsOfNoChanges(t *testing.T) {
	t.Setenv("PATH", "")
	w, err := workspace.Find(t.Context(), t.TempDir())
	s := w.State(t.Context())
	if _, known := s.Changed(t.Context(), s); err != nil || known || !s.Follows(t.Context(), s) {
		t.Errorf("state %+v, known %v, error %v", s, known, err)
	}
}

func TestChangedComparesContent(t *testing.T) {
	r := workspacetest.New(t)
	expect := func(then workspace.State, want string) {
		t.Helper()
		if paths, known := r.State().Changed(t.Context(), then); !known || strings.Join(paths, ",") != want {
			t.Errorf("changed %q (known: %v), want %s", paths, known, want)
		}
	}
	unborn := r.State()
	for _, name := range []string{"edited", "removed", "reverted", "saved again"} {
		r.Write(name, "1")
	}
	r.Write(".gitignore", "built")
	r.Commit()
	expect(unborn, ".gitignore,edited,removed,reverted,saved again")

	r.Write("reverted", "2")
	r.Write("saved again", "2")
	then := r.State()
	expect(then, "")
	for name, content := range map[string]string{"edited": "2", "reverted": "1", "saved again": "2", "new/猫 x": "", "built": ""} {
		r.Write(name, content)
	}
	r.Git("rm", "removed")
	expect(then, "edited,new/猫 x,removed,reverted")
	r.Commit()
	expect(then, "edited,new/猫 x,removed,reverted")
}
