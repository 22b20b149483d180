package main

import (
	"github.com/alecthomas/kong"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/campaign"
)

type resumeCommand struct {
	watchFlags
	runArgument
}

func (cmd *resumeCommand) Help() string {
	return "A run that was interrupted goes on from its checkpoints. One that halted opens a new cycle at the step that was blamed. " + exitHelp
}

func (cmd *resumeCommand) Run(c *console, k *kong.Context) error {
	return cmd.exit(k, cmd.withRun(c, func(s *dossier.Service, a *app.App, req dossier.TraceRequest) error {
		return cmd.watch(c, s, a, cmd.outputFlags, func() (*campaign.Run, error) { return campaign.Resume(c.ctx, s, a, req) })
	}))
}
