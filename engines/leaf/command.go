package leaf

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dossier/dossier/record"
)

const (
	logBytes = 64 << 10
	// A child that a command leaves behind may hold its output open.
	drainTimeout = time.Second
)

// basics are the variables that any program may need. None of them holds a secret.
var basics = strings.Fields(`PATH HOME USER LANG LC_ALL LC_CTYPE TZ TMPDIR
	SystemRoot ComSpec PATHEXT TEMP TMP USERPROFILE APPDATA LOCALAPPDATA`)

// runCommand starts the program in the app's folder, with no shell.
func runCommand(ctx context.Context, c Call) (r Result, err error) {
	input, _, err := c.input()
	if err != nil {
		return r, err
	}
	var out output
	var log tail
	cmd := exec.CommandContext(ctx, c.Definition.Command[0], c.Definition.Command[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = c.App.Dir, c.environment(), drainTimeout
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), &out, &log
	err = cmd.Run()
	if r.Log = log.String(); len(out) > record.MaxRecord {
		return r, errTooLarge
	}
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		if r.Log == "" {
			r.Log = tail(out).String() // test runners and compilers report there
		}
		return r, err
	}
	r.Product, err = productOf(out)
	return r, err
}

func (c Call) environment() []string {
	env := []string{"DOSSIER_SCOPE=" + c.Scope, "DOSSIER_TRACE=" + c.Trace, "DOSSIER_STEP=" + c.Step, "DOSSIER_CYCLE=" + strconv.Itoa(c.Cycle)}
	for _, name := range slices.Concat(basics, c.Definition.Env) {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// output refuses more once it is past the size of a record, which closes the command's pipe.
type output []byte

func (o *output) Write(p []byte) (int, error) {
	if *o = append(*o, p...); len(*o) > record.MaxRecord {
		return 0, errTooLarge
	}
	return len(p), nil
}

// tail keeps the end of a log.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	if *t = append(*t, p...); len(*t) > 4*logBytes {
		*t = append((*t)[:0], (*t)[len(*t)-2*logBytes:]...)
	}
	return len(p), nil
}

// String starts at a whole line: redaction would not know the second half of a secret.
func (t tail) String() string {
	if len(t) > logBytes {
		_, t, _ = bytes.Cut(t[len(t)-logBytes:], []byte("\n"))
	}
	return strings.TrimSpace(strings.ToValidUTF8(string(t), "\uFFFD"))
}
