//go:build unix

package main

import (
	"io"
	"os"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/internal/workspace/workspacetest"
)

func TestExecFillsTheMemoryThatMCPReads(t *testing.T) {
	s, repo := newShell(t), workspacetest.New(t)
	repo.Write("src/check", "echo 'error: no table named orders' >&2; exit 3")
	t.Chdir(repo.Dir + "/src")
	s.exits(3, "exec -- sh check", "no table named orders")
	repo.Write("src/check", "cat; touch report")
	s.stdin = "typed"
	if out := s.expect(0, argv("exec", "--", "sh", "check")); out != s.stdin {
		t.Errorf("the command wrote %q", out)
	}

	in, requests := io.Pipe()
	replies, out := io.Pipe()
	exit := make(chan int)
	go func() { exit <- run(&console{t.Context(), in, out, io.Discard}, argv("mcp", "--dir", repo.Dir)) }()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: replies, Writer: requests}, nil)
	if err != nil {
		t.Fatal(err)
	}
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "bundle"})
	if err != nil {
		t.Fatal(err)
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if !strings.Contains(text, "trace main@") || !strings.Contains(text, "cd src && sh check failed: error: no table named orders. Passed after changes to src/check.") {
		t.Error(text)
	}
	if session.Close(); <-exit != 0 {
		t.Error("it did not stop cleanly when its input ended")
	}
	s.expect(0, argv("search", "orders", "--scope", strings.TrimSpace(s.expect(0, argv("scope")))), "no table named orders")
}

func TestACommandPassesEvenIfItCannotBeRecorded(t *testing.T) {
	s := newShell(t)
	t.Setenv("DOSSIER_DATA", os.Args[0]) // a file
	s.expect(0, argv("exec", "echo", "--data", "it's"), "--data it's\n", "is not recorded")
	s.expect(1, argv("exec", "--"), "no command is given")
}

func TestScopePrintsTheOneThatIsSet(t *testing.T) {
	s := newShell(t)
	t.Setenv("DOSSIER_SCOPE", "kept")
	if out := s.expect(0, argv("scope")); out != "kept\n" {
		t.Errorf("got %q", out)
	}
}

func TestQuotingLeavesNoPartOfASecret(t *testing.T) {
	for want, args := range map[string][]string{
		`env DB_PASSWORD='[REDACTED]' make`:        {"env", "DB_PASSWORD=correct horse 9", "make"},
		`login --password="[REDACTED]"`:            {"login", `--password=it's "x9" here`},
		`login --password "[REDACTED]" now`:        {"login", "--password", "it's x9 here", "now"},
		`sh -c "psql password='[REDACTED]' \$db"`:  {"sh", "-c", "psql password='hunter2x' $db"},
		`sh -ec 'PASSWORD=[REDACTED] make lint'`:   {"sh", "-ec", "PASSWORD=hunter2x make lint"},
		`go test '' -run='A B' -count=1 'a b=c d'`: {"go", "test", "", "-run=A B", "-count=1", "a b=c d"},
	} {
		if got := redact.Text(commandLine("", args)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
