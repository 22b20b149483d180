package main

import (
	"errors"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

type reindexCommand struct {
	folderFlags
}

func (cmd *reindexCommand) Help() string {
	return "It rebuilds the indexes from the record and makes the vectors that are missing; stop the server first. " +
		"With an --embed that is not the folder's, it changes the model while servers keep answering, and can be stopped and run again."
}

func (cmd *reindexCommand) Run(c *console) error {
	err := cmd.with(c, c.rebuild)
	if !errors.Is(err, dossier.ErrOtherModel) {
		return err
	}
	model := cmd.Embed
	cmd.Embed = "none" // the old model need not be there any more
	return cmd.with(c, func(s *dossier.Service) error {
		progress, done := c.track("embedding")
		err := s.ChangeModel(c.ctx, model, nil, progress)
		if done(); err == nil {
			c.say("The active model is %s. Running servers follow it; start new ones with that --embed, or with none given.", model)
		}
		return err
	})
}

func (c *console) rebuild(s *dossier.Service) error {
	progress, done := c.track("indexing")
	inUse, err := s.Reindex(c.ctx, progress)
	if done(); err != nil {
		return err
	}
	status, err := s.Status(c.ctx, record.Place{})
	if err == nil {
		err = c.embed(s, status.Pending)
	}
	if err != nil {
		return err
	}
	if c.say("Rebuilt the index of %d units.", status.Units); inUse > 0 {
		c.say("Running processes keep their own (%d); stop them and run this again to rebuild those too.", inUse)
	}
	return nil
}
