package toolloop

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/invoke"
	"github.com/dossier/dossier/engines/runner"
	"github.com/dossier/dossier/record"
)

// An action's input and output share one record with its log and what its probes saw.
const (
	maxInput  = 1 << 20
	maxOutput = 2 << 20
)

// Bind checks a tool's arguments, and gives them in the one form that is hashed, approved and sent.
func Bind(t *app.Tool, arguments record.JSON) (record.JSON, error) {
	if len(arguments) == 0 {
		arguments = record.JSON("{}")
	}
	if err := Storable("arguments", arguments, maxInput); err != nil {
		return nil, err
	}
	if err := t.Schema.Check(arguments); err != nil {
		return nil, record.Invalid("arguments", "do not fit the schema of %s: %v", t.Name, err)
	}
	return Canonical(arguments), nil
}

// Storable refuses a value that an entry could not hold exactly as it is.
func Storable(field string, value record.JSON, most int) error {
	if len(value) > most {
		return record.TooLarge(field, "is over %d MiB; put the bulk in a file, and give its path", most>>20)
	}
	if (record.Fact{Kind: record.Call, Data: slices.Concat([]byte("[[[["), value, []byte("]]]]"))}).Check() != nil || !jsontext.Value(value).IsValid() {
		return record.Invalid(field, "is not one valid JSON value, or is nested too deeply; check it")
	}
	return app.NoSecret(field, value)
}

// Canonical orders the keys of valid JSON, and keeps the digits of its numbers.
func Canonical(valid record.JSON) record.JSON {
	value := jsontext.Value(bytes.Clone(valid))
	_ = value.Canonicalize(jsontext.CanonicalizeRawInts(false), jsontext.CanonicalizeRawFloats(false))
	return record.JSON(value)
}

func (a *acting) vars() app.Vars { return app.Vars{"arguments": app.Value(a.Input), "action": a.ID} }

// bound gives a call of the tool, a probe or an undo. Each is sent the arguments as JSON, and a command its args as whole words.
func (a *acting) bound(i app.Invocation) (invoke.Call, error) {
	call := invoke.Call{Target: i.Target, Input: a.Input, IsJSON: true, Vars: a.vars(), Key: a.ID, Process: runner.Command{
		Dir: a.tool.Folder, Inherit: a.tool.Env, Limits: a.tool.Limits,
		Env: []string{"DOSSIER_SCOPE=" + a.Scope, "DOSSIER_TRACE=" + a.Trace, "DOSSIER_STEP=" + a.Step, "DOSSIER_ACTION=" + a.ID},
	}}
	optionsEnded := slices.Contains(i.Command, "--")
	for _, e := range i.Args {
		word, err := wordOf(&e, call.Vars, optionsEnded)
		if err != nil {
			return call, record.Invalid("arguments", "cannot be passed to the command: %v", err)
		}
		call.Process.Argv, optionsEnded = append(call.Process.Argv, word), optionsEnded || word == "--"
	}
	return call, nil
}

// wordOf refuses a value that the command would take for an option. An expression that starts with its own dash is one.
func wordOf(e *app.Expr, vars app.Vars, optionsEnded bool) (string, error) {
	content, isJSON, err := e.Content(vars)
	word := string(content)
	switch own := strings.HasPrefix(e.Source, `"-`) || strings.HasPrefix(e.Source, `'-`); {
	case err != nil:
		return "", err
	case isJSON && word == "null":
		return "", fmt.Errorf("%s is absent; give it", e.Source)
	case strings.ContainsRune(word, 0):
		return "", fmt.Errorf("%s holds a NUL; remove it", e.Source)
	case strings.HasPrefix(word, "-") && !optionsEnded && !own && !isJSON:
		return "", fmt.Errorf("%s starts with a dash, and would be read as an option; change it, or put -- in the command", e.Source)
	}
	return word, nil
}
