package main

import (
	"errors"
	"fmt"

	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/record"
)

type lintCommand struct {
	Dir string `arg:"" optional:"" help:"The app's folder. Defaults to this one."`
	App string `env:"DOSSIER_APP" default:"." placeholder:"DIR" help:"The same, as the other commands take it."`
	outputFlags
}

func (cmd *lintCommand) Run(c *console) error {
	if cmd.Dir == "" {
		cmd.Dir = cmd.App
	}
	a, err := app.Load(cmd.Dir)
	if problems, ok := errors.AsType[app.Problems](err); ok {
		printed := cmd.print(c, map[string]any{"problems": problems}, escaped(problems.Error())+"\n")
		return record.First(printed, fmt.Errorf("the app in %s has %s", cmd.Dir, count(len(problems), "problem")))
	} else if err != nil {
		return err
	}
	return cmd.print(c, map[string]any{"problems": app.Problems{}}, fmt.Sprintf("%s: %s, no problems\n", escaped(a.Name), count(len(a.Steps), "step")))
}
