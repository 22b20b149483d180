package main

import (
	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

type rememberCommand struct {
	Text []string `arg:"" optional:"" help:"What to remember. A lone - reads it from standard input."`

	ID         string        `help:"The same id replaces the unit."`
	Title      string        `help:"Shown before the text."`
	Author     string        `placeholder:"NAME" help:"Who said it."`
	Group      string        `placeholder:"NAME" help:"Its conversation or document."`
	Tags       string        `placeholder:"JSON" help:"An object of values to filter by."`
	Source     record.Source `help:"observed (default), user, model or contract."`
	Supersedes []string      `placeholder:"ID" sep:"none" help:"A unit that this one makes obsolete."`
	Time       record.Time   `help:"Defaults to now."`
	Expires    record.Time   `placeholder:"TIME" help:"When it lapses."`
	Pinned     bool          `help:"Recall it whatever the query."`
	File       string        `short:"f" placeholder:"FILE" help:"Read units from a JSON list or JSON Lines; - is standard input."`
	placeFlags
}

func (cmd *rememberCommand) Run(c *console) error {
	text, err := c.text(cmd.Text)
	if err != nil {
		return err
	}
	units, err := fromFlagsOrFile(c, record.Unit{
		Text: text, ID: cmd.ID, Title: cmd.Title, Author: cmd.Author, Group: cmd.Group, Tags: jsonFlag(cmd.Tags), Source: cmd.Source,
		Supersedes: cmd.Supersedes, Time: cmd.Time, Expires: cmd.Expires, Pinned: cmd.Pinned,
	}, cmd.File)
	if err != nil {
		return err
	}
	return cmd.with(c, func(s *dossier.Service) error {
		written, err := s.Remember(c.ctx, dossier.UnitsRequest{Place: cmd.place(), Units: units})
		if err != nil {
			return err
		}
		return record.First(cmd.printRefs(c, written), c.settle(s))
	})
}
