// Package invoke makes one call of a command, a web address or an MCP tool, for a step or for a tool.
// It never tries a call again, and says when it cannot know whether a call took effect.
package invoke

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/runner"
	"github.com/dossier/dossier/record"
)

// Call is what to call, and with what.
type Call struct {
	app.Target
	// Process says how a command or an MCP server runs. Its Argv follows the target's.
	Process runner.Command
	Input   []byte
	IsJSON  bool
	// Vars are for the expressions of a query.
	Vars app.Vars
	// Key is an action's idempotency key.
	Key string
}

// Reply is what a call gave. It counts even with an error.
type Reply struct {
	Output []byte
	Log    string
	// Code is a command's exit code, or an HTTP status.
	Code int
	// Uncertain says that the call began, and gave no verdict.
	Uncertain bool
	// Midway says that it reported a failure, which may have come after an effect.
	Midway bool
}

// Run makes the call.
func (c Call) Run(ctx context.Context) (Reply, error) {
	r, err := c.run(ctx)
	if most := c.Process.Limits.OutputKB << 10; err == nil && most > 0 && len(r.Output) > most {
		return Reply{Uncertain: true}, runner.TooLarge(most) // a server's reply; the runner has stopped a command
	}
	return r, err
}

func (c Call) run(ctx context.Context) (Reply, error) {
	switch {
	case c.HTTP != nil:
		return c.request(ctx)
	case c.MCP != nil:
		return c.callTool(ctx)
	}
	c.Process.Stdin = bytes.NewReader(c.Input)
	r, err := c.start(ctx, c.Command)
	if err != nil && r.Log == "" && !r.Stopped {
		r.Log = runner.Tail(r.Output) // test runners and compilers report there
	}
	return Reply{Output: r.Output, Log: r.Log, Code: r.ExitCode, Uncertain: r.Stopped, Midway: r.ExitCode > 0}, err
}

func (c Call) start(ctx context.Context, argv []string) (runner.Result, error) {
	c.Process.Argv = append(argv[:len(argv):len(argv)], c.Process.Argv...)
	return runner.Run(ctx, c.Process)
}

// Product reads the output as JSON if it is one value, and else as text.
func (r Reply) Product() (record.Fact, error) {
	output := bytes.TrimPrefix(r.Output, []byte("\uFEFF"))
	value := jsontext.Value(bytes.Clone(bytes.TrimSpace(output)))
	switch err := value.Compact(jsontext.AllowDuplicateNames(false), jsontext.AllowInvalidUTF8(false)); {
	case len(output) > record.MaxRecord:
		return record.Fact{}, runner.TooLarge(record.MaxRecord)
	case !utf8.Valid(output):
		return record.Fact{}, errors.New("its output is not UTF-8; encode it as UTF-8, or write it to a file and give its path")
	case err == nil:
		return record.Fact{Data: record.JSON(value)}, nil
	case bytes.HasPrefix(value, []byte("{")):
		return record.Fact{}, fmt.Errorf("its output starts as JSON, and is not one valid value (%w); give one value, and send logs to standard error", err)
	}
	return record.Fact{Text: string(bytes.TrimRight(output, "\r\n"))}, nil
}
