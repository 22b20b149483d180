package main

import (
	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

type reindexCommand struct {
	folderFlags
}

func (cmd *reindexCommand) Help() string {
	return "Alone, it rebuilds the indexes from the record and makes the vectors that are missing; stop the server first. " +
		"With --embed, it changes the model while servers keep answering, and can be stopped and run again."
}

func (cmd *reindexCommand) Run(c *console) error {
	if model := cmd.Embed; model != "" && model != "none" {
		cmd.Embed = "none" // the old model need not be there any more
		return cmd.with(c, func(s *dossier.Service) error {
			progress, done := c.track("embedding")
			defer done()
			if err := s.ChangeModel(c.ctx, model, nil, progress); err != nil {
				return err
			}
			c.say("The active model is %s. Running servers follow it; start new ones with that --embed, or with none given.", model)
			return nil
		})
	}
	return cmd.with(c, func(s *dossier.Service) error {
		progress, done := c.track("indexing")
		err := s.Reindex(c.ctx, progress)
		if done(); err != nil {
			return err
		}
		status, err := s.Status(c.ctx, record.Place{})
		if err == nil {
			err = c.embed(s, status.Pending)
		}
		if err == nil {
			c.say("Rebuilt the indexes of %d units.", status.Units)
		}
		return err
	})
}
