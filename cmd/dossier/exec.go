package main

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode"

	"github.com/alecthomas/kong"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/internal/tee"
	"github.com/dossier/dossier/internal/workspace"
)

// recordPatience bounds how long a busy data folder can hold up a command's caller.
const recordPatience = 5 * time.Second

type execCommand struct {
	Command []string `arg:"" passthrough:"partial" help:"The command and its arguments, after --."`
	workFlags
}

func (cmd *execCommand) Run(c *console, k *kong.Context) error {
	args := cmd.Command
	if args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return errors.New("no command is given; put one after --, as in: dossier exec -- make test")
	}
	w, err := workspace.Find(c.ctx, ".")
	before := w.State(c.ctx)
	if c.ctx.Err() != nil {
		return c.ctx.Err()
	}
	result := tee.Run(args, c.in, c.out, c.err)
	if err == nil {
		err = cmd.record(c, w, before, args, result)
	}
	if err != nil {
		c.say("dossier: the command ran, but is not recorded: %v", err)
	}
	if result.Exit != 0 {
		result.Echo()
		k.Exit(result.Exit)
	}
	return nil
}

func (cmd *execCommand) record(c *console, w workspace.Workspace, before workspace.State, args []string, result tee.Result) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.ctx), recordPatience)
	defer cancel()
	run := dossier.CommandRun{
		TraceRequest: dossier.TraceRequest{Place: cmd.place(w), Trace: cmd.trace(before.Branch)},
		Line:         commandLine(w.Folder, args), Output: result.Output, Exit: result.Exit, Interrupted: result.Interrupted, State: before,
	}
	if result.Exit != 0 {
		run.State = w.State(ctx)
	}
	return dossier.RecordCommand(ctx, cmd.options(c).Data, run)
}

// commandLine words a command as one would type it at the top of the repository.
func commandLine(folder string, args []string) string {
	var words []string
	if folder != "" {
		words = []string{"cd", shellQuote(folder), "&&"}
	}
	for i, arg := range args {
		// Only a setting's value is quoted, so that redaction sees where a secret ends. A script is no setting.
		if name, value, _ := strings.Cut(arg, "="); value != "" && shellQuote(name) == name && (i == 0 || !isScriptFlag(args[i-1])) {
			words = append(words, name+"="+shellQuote(value))
		} else {
			words = append(words, shellQuote(arg))
		}
	}
	return strings.Join(words, " ")
}

func isScriptFlag(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, "c")
}

// shellQuote keeps a word within one pair of quotes: redaction would take a quote that is closed and reopened for a secret's end.
func shellQuote(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune("_@%+=:,./-", r)
	}
	switch {
	case word != "" && !strings.ContainsFunc(word, special):
		return word
	case !strings.Contains(word, "'"):
		return "'" + word + "'"
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(word) + `"`
}
