package main

import (
	"fmt"
	"strings"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/campaign"
)

type replayCommand struct{ runArgument }

func (cmd *replayCommand) Help() string {
	return "It runs no step and asks no model. It uses the app as it is now, so it also shows what a changed rule or route would have done. It exits with 1 if a decision differs."
}

func (cmd *replayCommand) Run(c *console) error {
	cmd.Embed = "none"
	return cmd.withRun(c, func(s *dossier.Service, a *app.App, req dossier.TraceRequest) error {
		decisions, err := campaign.Replay(c.ctx, s, a, req)
		if err != nil {
			return err
		}
		var text strings.Builder
		differ := 0
		for _, d := range decisions {
			if d.Same {
				fmt.Fprintf(&text, "cycle %d  same     %s\n", d.Cycle, d.Recorded)
				continue
			}
			differ++
			fmt.Fprintf(&text, "cycle %d  DIFFERS  was %s\n                  now %s\n", d.Cycle, d.Recorded, d.Now)
		}
		if len(decisions) == 0 {
			c.say("run %s has made no decision yet", escaped(req.Trace))
		}
		if err := cmd.print(c, map[string]any{"decisions": decisions}, escaped(text.String())); err != nil || differ == 0 {
			return err
		}
		return fmt.Errorf("%d of %s came out otherwise", differ, count(len(decisions), "decision"))
	})
}
