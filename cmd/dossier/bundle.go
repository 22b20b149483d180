package main

import (
	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

type bundleCommand struct {
	recallFlags
	Trace    string          `short:"t" env:"DOSSIER_TRACE" placeholder:"NAME" help:"The run. With neither a trace nor a query, the bundle is an opening brief."`
	Step     string          `placeholder:"NAME" help:"The step that will read it."`
	Needs    []string        `placeholder:"STEP" help:"The steps whose products it needs. Defaults to all."`
	Cycle    int             `help:"Hide later attempts."`
	Consumer record.Consumer `help:"production (default) or diagnosis."`
	Budget   int             `short:"b" default:"4000" help:"In o200k_base tokens."`
	Explain  []string        `placeholder:"REF" sep:"none" help:"Say what became of this ref or unit id."`
	placeFlags
}

func (cmd *bundleCommand) Run(c *console) error {
	recall, err := cmd.recall(c)
	if err := record.First(err, positive("--budget", cmd.Budget)); err != nil {
		return err
	}
	return cmd.with(c, func(s *dossier.Service) error {
		b, err := s.Bundle(c.ctx, dossier.BundleRequest{
			Place: cmd.place(), Recall: recall, Trace: cmd.Trace, Step: cmd.Step, Needs: cmd.Needs, Cycle: cmd.Cycle,
			Consumer: cmd.Consumer, Budget: cmd.Budget, Explain: cmd.Explain,
		})
		if err != nil {
			return err
		}
		if c.warn(b.Degraded); b.Text == "" {
			c.say("nothing bears on that, so the bundle is empty")
		}
		for _, name := range cmd.Explain {
			c.say("%s: %s", name, fate(b, name))
		}
		return cmd.print(c, b, b.Text)
	})
}

func fate(b *dossier.Bundle, name string) string {
	for _, o := range b.Omitted {
		if o.ID == name || o.Ref.String() == name {
			return "left out: " + o.Reason
		}
	}
	return "shown"
}
