package main

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/record"
)

type runsCommand struct {
	Limit int `short:"n" default:"20" help:"The most runs to list, the latest first."`
	appFlags
}

func (cmd *runsCommand) Run(c *console) error {
	cmd.Embed = "none"
	return cmd.withApp(c, func(s *dossier.Service, a *app.App) error {
		page, err := s.Runs(c.ctx, dossier.ListRunsRequest{Place: cmd.placeOf(a), Page: dossier.Page{Limit: cmd.Limit}})
		if err := record.First(positive("--limit", cmd.Limit), err); err != nil {
			return err
		}
		if len(page.Runs) == 0 {
			c.say("%s has no run in this scope", escaped(a.Name))
			return cmd.print(c, page, "")
		}
		var text strings.Builder
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "RUN\tSTATE\tCYCLES\tBEGAN (UTC)")
		for _, r := range page.Runs {
			fmt.Fprintf(table, "%s\t%s\t%d\t%s\n", oneLine(r.Name, record.MaxName), r.State, r.Cycle, r.First.Std().Format(time.DateTime))
		}
		_ = table.Flush() // a builder does not fail
		return cmd.print(c, page, text.String())
	})
}
