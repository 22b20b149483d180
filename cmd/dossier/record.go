package main

import (
	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

type recordCommand struct {
	Kind record.Kind `arg:"" optional:"" help:"task, outcome, artifact, audit, checkpoint, call, control, truth, obligation, product, validation, feedback, diagnosis or reference."`
	Text []string    `arg:"" optional:"" help:"What happened. A lone - reads it from standard input."`

	Trace    string        `short:"t" env:"DOSSIER_TRACE" placeholder:"NAME" help:"The run. Without one, a truth or obligation holds for the whole scope."`
	Campaign string        `placeholder:"NAME" help:"Groups traces."`
	Step     string        `placeholder:"NAME" help:"The step. An outcome with none closes the trace."`
	Name     string        `help:"The tool, check, file or truth."`
	Status   record.Status `help:"ok (default), failed, rejected, deferred or unknown."`
	Source   record.Source `help:"observed (default), user, model or contract."`
	Value    string        `placeholder:"JSON" help:"The fact's data."`
	Needs    []string      `placeholder:"STEP" help:"The steps whose products it read."`
	Cycle    int           `help:"The attempt. Defaults to the trace's latest."`
	ID       string        `help:"Makes a retry harmless."`
	Time     record.Time   `help:"Defaults to now."`
	Expires  record.Time   `placeholder:"TIME" help:"When it lapses."`
	Pinned   bool          `help:"Never leave it out of a bundle."`
	File     string        `short:"f" placeholder:"FILE" help:"Read facts from a JSON list or JSON Lines; - is standard input."`
	placeFlags
}

func (cmd *recordCommand) Run(c *console) error {
	text, err := c.text(cmd.Text)
	if err != nil {
		return err
	}
	facts, err := fromFlagsOrFile(c, record.Fact{
		Kind: cmd.Kind, Text: text, Data: jsonFlag(cmd.Value), ID: cmd.ID, Cycle: cmd.Cycle, Step: cmd.Step, Needs: cmd.Needs, Name: cmd.Name,
		Status: cmd.Status, Source: cmd.Source, Time: cmd.Time, Expires: cmd.Expires, Pinned: cmd.Pinned,
	}, cmd.File)
	if err != nil {
		return err
	}
	return cmd.with(c, func(s *dossier.Service) error {
		written, err := s.Record(c.ctx, dossier.FactsRequest{Place: cmd.place(), Campaign: cmd.Campaign, Trace: cmd.Trace, Facts: facts})
		if err != nil {
			return err
		}
		return record.First(cmd.printRefs(c, written), c.settle(s))
	})
}
