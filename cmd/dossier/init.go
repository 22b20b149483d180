package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dossier/dossier/fixtures"
)

type initCommand struct {
	Dir     string `arg:"" optional:"" default:"." help:"The folder to make, which names the app. Defaults to this one."`
	Example string `default:"starter" enum:"starter,rebalance,coldchain,pricelist" help:"starter (default), rebalance and pricelist need python3, and coldchain needs sh."`
	outputFlags
}

func (cmd *initCommand) Run(c *console) error {
	example, err := fs.Sub(fixtures.Apps, "apps/"+cmd.Example)
	if err != nil {
		return err
	}
	var files []string
	err = fs.WalkDir(example, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		path := filepath.Join(cmd.Dir, name)
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s is there already, and nothing was written; name a new folder", path)
		}
		files = append(files, path)
		return nil
	})
	if err == nil {
		err = os.CopyFS(cmd.Dir, example)
	}
	if err != nil {
		return err
	}
	return cmd.print(c, map[string]any{"files": files}, fmt.Sprintf(
		"Wrote %s. Read %s, and then in that folder:\n  dossier run\n  dossier report\n", count(len(files), "file"), filepath.Join(cmd.Dir, "app.yml")))
}
