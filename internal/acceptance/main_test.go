// Package acceptance holds the service to its promises, through HTTP and on the real stores.
package acceptance

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/dossier/dossier/internal/servicetest"
)

func TestMain(m *testing.M) {
	// Some libraries start workers as they load.
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent())
}

type server = servicetest.Server

func start(t *testing.T) *server {
	t.Parallel()
	return servicetest.Start(t)
}

func startKeywordsOnly(t *testing.T) *server {
	t.Parallel()
	return servicetest.Start(t, servicetest.KeywordsOnly)
}

func remember(s *server, units string, args ...any) []string {
	return s.OK("POST /memory/units", `{"units": [`+units+`]}`, args...).All("refs.*")
}

func recordIn(s *server, trace, facts string, args ...any) []string {
	return s.OK("POST /evidence/facts", `{"trace": "`+trace+`", "facts": [`+facts+`]}`, args...).All("refs.*")
}

func bundle(s *server, fields string, args ...any) servicetest.Reply {
	return s.OK("POST /evidence/bundle", "{"+fields+"}", args...)
}

// found gives the ids of a search's hits, sorted.
func found(s *server, fields string, args ...any) string {
	ids := s.OK("POST /memory/search", "{"+fields+"}", args...).All("hits.*.id")
	slices.Sort(ids)
	return strings.Join(ids, " ")
}

func many(n int, each func(i int) string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = each(i)
	}
	return strings.Join(parts, ",")
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

// shows checks that the parts are in the text, in that order.
func shows(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var ok bool
		if _, rest, ok = strings.Cut(rest, part); !ok {
			t.Errorf("%q is missing or out of order in:\n%.3000s", part, text)
			return
		}
	}
}

func hides(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%.3000s", part, text)
		}
	}
}

func refused(t *testing.T, r servicetest.Reply, status int, field string) {
	t.Helper()
	if r.Status != status || r.Text("field") != field || r.Text("code") == "" || r.Header.Get("Content-Type") != "application/problem+json" {
		t.Errorf("got %d %.300s, want %d for field %q", r.Status, r.Body, status, field)
	}
}

// eachFile visits the files of a server's data folder.
func eachFile(t *testing.T, s *server, visit func(path string, content []byte)) {
	t.Helper()
	err := filepath.WalkDir(s.Options.Data, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path) // an index may drop a file meanwhile
			visit(path, content)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func notOnDisk(t *testing.T, s *server, texts ...string) {
	t.Helper()
	eachFile(t, s, func(path string, content []byte) {
		for _, text := range texts {
			if bytes.Contains(content, []byte(text)) {
				t.Errorf("%s still holds %q", filepath.Base(path), text)
			}
		}
	})
}
