package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/toolloop"
	"github.com/dossier/dossier/record"
)

type actionsCommand struct {
	runArgument
	Save string `placeholder:"DIR" help:"Writes each action's package to DIR/ID.json."`
}

func (cmd *actionsCommand) Run(c *console) error {
	cmd.Embed = "none"
	return cmd.withRun(c, func(s *dossier.Service, _ *app.App, req dossier.TraceRequest) error {
		all, err := s.Actions(c.ctx, req)
		if err != nil {
			return err
		}
		var text strings.Builder
		for _, p := range all.Packages {
			var action toolloop.Action
			if err := record.First(json.Unmarshal(p.Action, &action), cmd.save(action.ID, p)); err != nil {
				return err
			}
			text.WriteString(describeAction(action))
		}
		if len(all.Packages) == 0 {
			c.say("Run %s has no action.", escaped(req.Trace))
		} else {
			c.say("Signed by %s", all.Packages[0].Signer)
		}
		return cmd.print(c, all, escaped(text.String()))
	})
}

func (cmd *actionsCommand) save(id string, p dossier.Package) error {
	if cmd.Save == "" {
		return nil
	}
	encoded, err := json.Marshal(p, jsontext.WithIndent("  "))
	if err := record.First(err, os.MkdirAll(cmd.Save, 0o700)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(cmd.Save, id+".json"), append(encoded, '\n'), 0o600)
}

func describeAction(a toolloop.Action) string {
	text := fmt.Sprintf("%s  %s  %s %s\n", a.ID, a.State, a.Tool, oneLine(string(toolloop.Canonical(a.Input)), 100))
	if a.Why != "" {
		text += "  " + oneLine(a.Why, 600) + "\n"
	}
	return text
}
