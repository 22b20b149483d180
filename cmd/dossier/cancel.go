package main

import (
	"fmt"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
)

type cancelCommand struct{ runArgument }

func (cmd *cancelCommand) Run(c *console) error {
	cmd.Embed = "none"
	return cmd.withRun(c, func(s *dossier.Service, _ *app.App, req dossier.TraceRequest) error {
		run, err := s.CancelRun(c.ctx, req)
		if err != nil {
			return err
		}
		return cmd.print(c, run, escaped(fmt.Sprintf("Run %s is cancelled. `dossier resume` takes it up again.\n", oneLine(run.Name, 256))))
	})
}
