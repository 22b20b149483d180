package main

import (
	"cmp"
	"fmt"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/golden/folder"
	"github.com/dossier/dossier/record"
)

type exportCardsCommand struct {
	Dir   string `arg:"" help:"The folder to write, or to bring up to date."`
	Force bool   `help:"Drop edits in the folder that were never imported."`
	cardFlags
}

func (cmd *exportCardsCommand) Run(c *console) error {
	return cmd.run(c, func(s *dossier.Service) (any, string, error) {
		set, err := s.ExportCards(c.ctx, cmd.place())
		if err != nil {
			return nil, "", err
		}
		w, err := folder.Write(cmd.Dir, set, cmd.Force)
		return w, fmt.Sprintf("%d written, %d unchanged, %d removed\n", w.Written, w.Unchanged, w.Removed), err
	})
}

type importCardsCommand struct {
	Dir     string `arg:"" help:"The folder to read."`
	Approve bool   `help:"Approve the cards that are not in candidates/. It takes a reviewer."`
	reviewerFlags
	cardFlags
}

func (cmd *importCardsCommand) Run(c *console) error {
	return cmd.run(c, func(s *dossier.Service) (any, string, error) {
		set, err := folder.Read(cmd.Dir)
		if err == nil && cmd.Approve {
			s, err = cmd.reviewer(c, s)
		}
		if err != nil {
			return nil, "", err
		}
		n, err := s.ImportCards(c.ctx, dossier.ImportRequest{Place: cmd.place(), Set: set, Approve: cmd.Approve})
		if n.SourcesDropped > 0 && n.Added+n.Changed > 0 {
			c.say("sources left out, as they name no evidence here: %d", n.SourcesDropped)
		}
		app := oneLine(cmp.Or(cmd.App, set.App, record.Default), 80)
		return n, fmt.Sprintf("app %s: %d added, %d changed, %d unchanged; %d approved\n", app, n.Added, n.Changed, n.Unchanged, n.Approved), err
	})
}
