package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/doctor"
)

type doctorCommand struct {
	Listen string `env:"DOSSIER_LISTEN" default:"127.0.0.1:7411" placeholder:"HOST:PORT" help:"Where a server may be running. Defaults to ${default}."`
	folderFlags
	outputFlags
}

func (cmd *doctorCommand) Help() string {
	return "It changes nothing. The exit code is 1 if a check fails, and 0 if there are only warnings."
}

func (cmd *doctorCommand) Run(c *console) error {
	const width = 600
	findings := doctor.Examine(c.ctx, doctor.Installation{Data: cmd.options(c).Data, Embed: cmd.Embed, Listen: cmd.Listen})
	var text strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&text, "%-5s %-12s %s\n", f.Verdict, f.Check, oneLine(f.Detail, width))
		if f.Cure != "" {
			fmt.Fprintf(&text, "%18s %s\n", "->", oneLine(f.Cure, width))
		}
	}
	err := cmd.print(c, findings, text.String())
	if err == nil && slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Verdict == doctor.Fail }) {
		return errors.New("a check failed")
	}
	return err
}
