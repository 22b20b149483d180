package main

import (
	"fmt"
	"runtime"

	"github.com/dossier/dossier"
)

type versionCommand struct {
	outputFlags
}

func (cmd *versionCommand) Run(c *console) error {
	version, platform := dossier.Version(), runtime.GOOS+"/"+runtime.GOARCH
	return cmd.print(c, map[string]string{"version": version, "go": runtime.Version(), "platform": platform},
		fmt.Sprintf("dossier %s (%s, %s)\n", version, runtime.Version(), platform))
}
