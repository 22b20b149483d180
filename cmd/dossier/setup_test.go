package main

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/api"
)

func putFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestImportFromAShell(t *testing.T) {
	s := newShell(t)
	t.Chdir(t.TempDir())
	putFile(t, "disk.md", "---\ndate: 2026-03-04\n---\n# Disk alerts\nClear the cache.")
	putFile(t, "faq.csv", "question,answer,team,date\nWho has keys?,The porter.,ops,01/02/2026")
	putFile(t, "logo.png", "x")
	s.expect(1, argv("import", "."), "faq.csv, line 2: date is 01/02/2026", "nothing was imported")
	s.expect(0, argv("import", ".", "--dates", "dmy"), "2 files: 2 units added", "skipped files of other kinds: 1", "kept as tags", "team")
	s.expect(0, argv("bundle", "disk alerts"), "2026-03-04", "Disk alerts", "Clear the cache.")
	putFile(t, "disk.md", "")
	s.expect(0, argv("import", ".", "--dates", "dmy", "--json"), `"unchanged": 1`, `"expired": 1`, "--prune erases")
	s.expect(1, argv("import", "logo.png"), "does not say its format")
}

func TestVersionAndCompletion(t *testing.T) {
	s := newShell(t)
	s.expect(0, argv("version"), "dossier "+dossier.Version()+" (go")
	s.expect(0, argv("completion", "fish"), "dossier complete")
	for line, want := range map[string]string{"dossier imp": "import\n", "dossier cards appr": "approve\n", "dossier import --pru": "--prune\n"} {
		t.Setenv("COMP_LINE", line)
		if got := s.expect(0, argv("complete", "dossier", "--pru", "import")); got != want {
			t.Errorf("%q gave %q", line, got)
		}
	}
}

// stateOf lists what is in a folder, with sizes and times.
func stateOf(t *testing.T, dir string) string {
	var state strings.Builder
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			fmt.Fprintln(&state, path, info.Size(), info.ModTime())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return state.String()
}

func TestDoctorNamesEachFaultAndChangesNothing(t *testing.T) {
	s := newShell(t)
	data := os.Getenv("DOSSIER_DATA")
	for _, cache := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(cache, filepath.Dir(data))
	}
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("another program was sent the token")
		}
	}))
	defer other.Close()
	examine := func(code int, embed string, parts ...string) {
		t.Helper()
		before := stateOf(t, filepath.Dir(data))
		s.expect(code, argv("doctor", "--listen", other.Listener.Addr().String(), "--embed", embed), parts...)
		if after := stateOf(t, filepath.Dir(data)); after != before {
			t.Errorf("it changed\n%s\nto\n%s", before, after)
		}
	}
	examine(0, "builtin", "will be made on first use", "is not in the cache", "does not answer as Dossier")
	examine(1, "magic", "unknown embedder")

	s.expect(0, argv("remember", "apple"))
	s.expect(0, argv("search", "apple"))
	examine(0, "none", "intact", "1 units", "1 sound")
	putFile(t, filepath.Join(data, "index", "0", "root.bolt"), "cut")
	examine(0, "none", "is damaged", "dossier reindex")
	if err := os.Chmod(data, 0o755); err == nil && runtime.GOOS != "windows" {
		examine(0, "none", "chmod 700")
	}
	putFile(t, filepath.Join(data, dossier.TokenFile), "stale")
	examine(1, "none", "does not know the token")
	if err := os.Truncate(filepath.Join(data, "dossier.db"), 5000); err != nil {
		t.Fatal(err)
	}
	examine(1, "none", "restore a backup")
}

func TestDoctorFindsTheServerOfItsFolder(t *testing.T) {
	s := newShell(t)
	service, err := dossier.Open(t.Context(), dossier.Options{Data: os.Getenv("DOSSIER_DATA"), Embed: "none"})
	if err != nil {
		t.Fatal(err)
	}
	defer service.Close()
	if _, err := service.EnsureTokens(t.Context()); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(api.Handler(service))
	defer server.Close()
	t.Setenv("DOSSIER_LISTEN", server.Listener.Addr().String())
	s.expect(0, argv("doctor"), "serves this folder", "1 in use", "valid, in")
	s.expect(0, argv("doctor", "--data", t.TempDir()), "does not know this folder's token")
}
