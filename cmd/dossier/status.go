package main

import (
	"fmt"

	"github.com/dossier/dossier"
)

type statusCommand struct {
	placeFlags
}

func (cmd *statusCommand) Run(c *console) error {
	return cmd.with(c, func(s *dossier.Service) error {
		status, err := s.Status(c.ctx, cmd.place())
		if err != nil {
			return err
		}
		c.warn(status.Degraded)
		return cmd.print(c, status, fmt.Sprintf("version   %s\ndata      %s\nembedder  %s\nunits     %d\npending   %d\n",
			status.Version, cmd.options(c).Data, status.Embedder, status.Units, status.Pending))
	})
}
