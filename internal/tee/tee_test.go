//go:build unix

package tee

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"github.com/creack/pty"
)

func sh(script string) []string { return []string{"sh", "-c", script} }

func TestStreamsPassUnchanged(t *testing.T) {
	sent := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	var out, talk bytes.Buffer
	r := Run(sh("cat; echo oops >&2; exit 7"), bytes.NewReader(sent), &out, &talk)
	if r.Exit != 7 || !bytes.Equal(out.Bytes(), sent) || talk.String() != "oops\n" || !utf8.ValidString(r.Output) || len(r.Output) > 64<<10 {
		t.Errorf("exit %d, %d bytes out, %q said, %d bytes kept", r.Exit, out.Len(), &talk, len(r.Output))
	}
}

func TestExitCodesAreAShells(t *testing.T) {
	for _, c := range []struct {
		args        []string
		exit        int
		interrupted bool
	}{
		{sh("kill -TERM $$"), 143, true}, {sh("exit 130"), 130, true}, {sh("kill -KILL $$"), 137, false},
		{[]string{"no-such-program"}, 127, false}, {[]string{t.TempDir()}, 126, false},
	} {
		if r := Run(c.args, nil, io.Discard, io.Discard); r.Exit != c.exit || r.Interrupted != c.interrupted {
			t.Errorf("%q gave %+v", c.args, r)
		}
	}
}

// begin runs a script until its first line. Both its streams go to one pipe.
func begin(t *testing.T, script string, in io.Reader) (out *os.File, done chan Result) {
	out, sink, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { out.Close() })
	done = make(chan Result, 1)
	go func() { defer sink.Close(); done <- Run(sh(script), in, sink, sink) }()
	if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	return out, done
}

func TestSignalsReachTheCommand(t *testing.T) {
	_, done := begin(t, "trap 'exit 9' USR1; echo ready; while :; do :; done", nil)
	if err := syscall.Kill(os.Getpid(), syscall.SIGUSR1); err != nil || (<-done).Exit != 9 {
		t.Error("the trap did not run", err)
	}
}

func TestAReaderThatLeavesStopsTheCommand(t *testing.T) {
	out, done := begin(t, "exec yes", nil)
	out.Close()
	if r := <-done; r.Exit != 141 || !r.Interrupted {
		t.Errorf("exit %d", r.Exit)
	}
}

func TestWhatACommandLeavesRunningKeepsItsOutput(t *testing.T) {
	in, keys, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	out, done := begin(t, "exec 3<&0; (read x <&3; echo late; echo later >&2) & echo now", in)
	r := <-done
	keys.Close()
	if late, _ := io.ReadAll(out); r.Output != "now" || string(late) != "late\nlater\n" {
		t.Errorf("kept %q, then came %q", r.Output, late)
	}
}

func TestATerminalStaysATerminal(t *testing.T) {
	screen, terminal, err := pty.Open()
	if err != nil || pty.Setsize(terminal, &pty.Winsize{Rows: 33, Cols: 101}) != nil {
		t.Skip("no terminal:", err)
	}
	defer screen.Close()
	defer terminal.Close()
	r := Run(sh("test -t 1 -a -t 2 && stty size <&1"), nil, terminal, terminal)
	if shown, _ := bufio.NewReader(screen).ReadString('\n'); shown != "33 101\r\n" || r.Output != "33 101" {
		t.Errorf("showed %q, and gave %+v", shown, r)
	}
}

func TestALongOutputKeepsItsStartErrorsAndEnd(t *testing.T) {
	for _, lines := range []int{1500, 20_000} {
		var k keeper
		for i := range lines {
			if fmt.Fprintf(&k, "10%%\r\x1b[32mstep %d\x1b[0m went well, password=hunter2hunter2\r\n", i); i == lines/2 {
				fmt.Fprintln(&k, "error: the \xff disk is full")
			}
		}
		kept := k.String()
		if !strings.HasPrefix(kept, "step 0 went well") || !strings.Contains(kept, "\nerror: the \uFFFD disk is full\n") || !strings.Contains(kept, fmt.Sprint("step ", lines-1)) ||
			strings.Contains(kept, "hunter") || len(kept) > 32<<10 || cap(k.rest) > 2*blockBytes {
			t.Errorf("of %d lines it kept %d bytes: %.200q", lines, len(kept), kept)
		}
	}
}
