package main

import (
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/toolloop"
	"github.com/dossier/dossier/internal/textfile"
	"github.com/dossier/dossier/record"
)

type verifyCommand struct {
	File   string `arg:"" help:"An action's evidence package."`
	Signer string `placeholder:"HEX" help:"The public key to trust, with which no data folder is needed. Defaults to the folder's."`
	folderFlags
	outputFlags
}

func (cmd *verifyCommand) Run(c *console) error {
	file, err := os.Open(cmd.File)
	if err != nil {
		return err
	}
	defer file.Close()
	encoded, unread := io.ReadAll(io.LimitReader(textfile.Reader(file), record.MaxRequest))
	signer, err := cmd.trusted(c)
	if err := record.First(unread, err); err != nil {
		return err
	}
	var action toolloop.Action
	p, err := dossier.VerifyPackage(encoded, signer)
	if err := record.First(err, json.Unmarshal(p.Action, &action)); err != nil {
		return fmt.Errorf("%s: %w", cmd.File, err)
	}
	return cmd.print(c, p, escaped("The package is as it was signed.\n"+describeAction(action)))
}

// trusted never takes the package's own word for its signer, as anyone can sign.
func (cmd *verifyCommand) trusted(c *console) (signer string, err error) {
	if cmd.Signer != "" {
		return cmd.Signer, nil
	}
	cmd.Embed = "none"
	err = cmd.with(c, func(s *dossier.Service) error {
		own, err := s.Signer(c.ctx, struct{}{})
		signer = own.Signer
		return err
	})
	return signer, err
}
