package main

import (
	"bufio"
	"context"
	"flag"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var updateGolden = flag.Bool("update", false, "rewrite the golden files")

// shell runs commands on one scratch folder, with no embedder.
type shell struct {
	t     *testing.T
	stdin string
}

func newShell(t *testing.T) *shell {
	t.Setenv("DOSSIER_DATA", filepath.Join(t.TempDir(), "data"))
	t.Setenv("DOSSIER_EMBED", "none")
	t.Setenv("DOSSIER_TOKEN", "")
	return &shell{t: t}
}

// expect runs a command, checks its exit code, and that what it wrote to either stream holds the parts. It gives its output.
func (s *shell) expect(code int, args []string, parts ...string) string {
	s.t.Helper()
	var out, talk strings.Builder
	got := run(&console{ctx: s.t.Context(), in: strings.NewReader(s.stdin), out: &out, err: &talk}, args)
	for _, part := range append(parts, "") {
		if got != code || !strings.Contains(out.String()+talk.String(), part) {
			s.t.Fatalf("%q gave %d, want %d and %q:\n%s%s", args, got, code, part, &out, &talk)
		}
	}
	return out.String()
}

func argv(args ...string) []string { return args }

func TestTheDemoPrintsItsBundles(t *testing.T) {
	got, path := newShell(t).expect(0, argv("demo")), filepath.Join("testdata", "demo.txt")
	if *updateGolden {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, _ := os.ReadFile(path); got != string(want) {
		t.Errorf("the demo differs from %s; read it, and run with -update if it is better:\n%s", path, got)
	}
}

func TestTheMainJobFromAShell(t *testing.T) {
	s := newShell(t)
	s.expect(0, argv("remember", "--id", "tip", "Deploys", "fail when the \x1b[2J disk is full."))
	s.expect(0, argv("record", "task", "Deploy the site.", "-t", "run"))
	s.stdin = "copying\nERROR: disk is full\n"
	s.expect(0, argv("record", "call", "-", "-t", "run", "--name", "rsync", "--status", "failed", "--value", `{"exit": 11}`))
	s.expect(0, argv("bundle", "-t", "run", "--explain", "tip"), "Deploy the site.", "ERROR: disk is full", `{"exit":11}`, "[m1] Deploys fail", "tip: shown")
	if hits := s.expect(0, argv("search", "disk"), "tip"); strings.Contains(hits, "\x1b") {
		t.Errorf("stored text drives the terminal: %q", hits)
	}
	s.expect(0, argv("reindex"), "1 units")
	s.expect(0, argv("search", "disk", "--json"), `"id": "tip"`)
	s.expect(0, argv("status"), "units     1")
	s.expect(0, argv("token", "--role", "review"), "dsr_")

	s.expect(1, argv("bundle", "-t", "run", "-b", "5"), "raise it to at least")
	s.expect(1, argv("record", "guess", "-t", "run"), "kind is not a known value")
	s.expect(1, argv("record", "call", "-t", "run", "--value", "{"), "data is not one valid JSON value")
	s.expect(2, argv("search", "--as-of", "yesterday", "disk"), "is not a time")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const lines = "{\"id\": \"a\", \"text\": \"café\"}\r\n\r\n{\"id\": \"b\", \"text\": \"café 猫\"}"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lines)
	for name, content := range map[string]string{
		"lines": lines, "mark": "\ufeff" + lines, "utf-16": utf16, "list": "[\n" + strings.Replace(lines, "\r\n\r\n", ",", 1) + "\n]\n",
	} {
		t.Run(name, func(t *testing.T) {
			s := newShell(t)
			s.stdin = content
			s.expect(0, argv("remember", "-f", "-"))
			s.expect(0, argv("search", "cafe"), "a  café\n", "b  café 猫\n")
		})
	}
	s := newShell(t)
	for content, cause := range map[string]string{
		lines + "\n{\"txt\": \"c\"}":        "line 4: txt is not a known field",
		lines + "\n{\"text\": \"\xe9\"}":    "line 4: text is not valid UTF-8",
		lines + "\n{\"text\": \"cut":        "line 4: this is not JSON",
		"[{\"text\": \"a list cut short\"}": "line 1: this is not JSON",
		"":                                  "units is empty",
	} {
		s.stdin = content
		s.expect(1, argv("remember", "-f", "-"), cause)
	}
	s.expect(0, argv("status"), "units     0")
}

func TestServeNeedsNoConfigurationAndStopsCleanly(t *testing.T) {
	newShell(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	talk, sink := io.Pipe()
	exit := make(chan int)
	go func() {
		code := run(&console{ctx: ctx, out: io.Discard, err: sink}, argv("serve", "--listen", "127.0.0.1:0"))
		sink.Close()
		exit <- code
	}()
	var said string
	for lines := bufio.NewScanner(talk); !strings.Contains(said, "dsr_") && lines.Scan(); {
		said += lines.Text() + "\n"
	}
	go func() { _, _ = io.Copy(io.Discard, talk) }()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, regexp.MustCompile(`http://[\d.:]+`).FindString(said)+"/status", nil)
	if err != nil {
		t.Fatal(err, said)
	}
	request.Header.Set("Authorization", "Bearer "+regexp.MustCompile(`dsr_\w+`).FindString(said))
	response, err := http.DefaultClient.Do(request)
	if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
		t.Fatal(err, response, said)
	}
	if folder, err := os.Stat(os.Getenv("DOSSIER_DATA")); err != nil || runtime.GOOS != "windows" && folder.Mode().Perm() != 0o700 {
		t.Errorf("the data folder is not private: %v %v", folder, err)
	}
	if stop(); <-exit != 0 {
		t.Error("it did not stop cleanly")
	}
}
