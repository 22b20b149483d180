package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/internal/importer"
	"github.com/dossier/dossier/record"
)

type importCommand struct {
	Paths []string `arg:"" name:"path" help:"Files and folders."`
	importer.Options
	placeFlags
}

func (cmd *importCommand) Help() string {
	return "It takes Markdown, text, JSON Lines, CSV, chat transcripts and mem0's get_all output. " +
		"Run it again after the files change: only what differs is written, and what they no longer hold expires."
}

func (cmd *importCommand) Run(c *console) error {
	return cmd.with(c, func(s *dossier.Service) error {
		job := importer.Import{Options: cmd.Options, Service: s, Place: cmd.place(), Track: c.track}
		report, err := job.Run(c.ctx, cmd.Paths)
		c.sayNotes(report)
		if err != nil && !cmd.JSON && report.Added+report.Changed+report.Unchanged == 0 {
			return err
		}
		summary := fmt.Sprintf("%d files: %d units added, %d changed, %d unchanged, %d expired, %d erased\n",
			report.Files, report.Added, report.Changed, report.Unchanged, report.Expired, report.Erased)
		printed := cmd.print(c, report, summary)
		if err != nil && !cmd.SkipBad {
			return err
		}
		return record.First(printed, c.settle(s), err)
	})
}

func (c *console) sayNotes(report importer.Report) {
	const width = 600
	for _, reason := range slices.Sorted(maps.Keys(report.Skipped)) {
		c.say("skipped %s: %d (first: %s)", reason, report.Skipped[reason].Count, oneLine(report.Skipped[reason].First, width))
	}
	if len(report.Tags) > 0 && report.Added+report.Changed > 0 {
		c.say("kept as tags, which filters read and searches do not: %s", oneLine(strings.Join(report.Tags, ", "), width))
	}
	if report.Expired > 0 {
		c.say("%d units are no longer in the files, and have expired; they return with their records, and --prune erases them", report.Expired)
	}
	for _, problem := range report.Problems {
		c.say("%s", oneLine(problem, width))
	}
}
