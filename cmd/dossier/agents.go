package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/api/mcp"
	"github.com/dossier/dossier/internal/tokens"
	"github.com/dossier/dossier/internal/workspace"
	"github.com/dossier/dossier/record"
)

type agentCommands struct {
	MCP   mcpCommand   `cmd:"" name:"mcp" help:"Serve a coding agent over MCP, on standard input and output."`
	Exec  execCommand  `cmd:"" help:"Run a command unchanged, and record its exit code and output."`
	Scope scopeCommand `cmd:"" help:"Print the scope that mcp and exec use in this folder."`
}

// workFlags say where a coding agent's work is kept.
type workFlags struct {
	folderFlags
	App   string `placeholder:"NAME" help:"The tenant."`
	Scope string `env:"DOSSIER_SCOPE" placeholder:"NAME" help:"Defaults to one for the repository."`
	Trace string `short:"t" env:"DOSSIER_TRACE" placeholder:"NAME" help:"Defaults to one for each branch and day."`
}

func (f workFlags) place(w workspace.Workspace) record.Place {
	return record.Place{App: f.App, Scope: cmp.Or(f.Scope, w.Scope())}
}

func (f workFlags) trace(branch string) string {
	return cmp.Or(f.Trace, workspace.Trace(branch, time.Now()))
}

type mcpCommand struct {
	Dir string `default:"." placeholder:"DIR" help:"A folder of the repository, for a client that starts its servers elsewhere."`
	workFlags
}

func (cmd *mcpCommand) Run(c *console) (err error) {
	go tokens.Load() // so that the first bundle need not wait
	w, err := workspace.Find(c.ctx, cmd.Dir)
	if err != nil {
		return err
	}
	service, err := dossier.Open(c.ctx, cmd.options(c))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, service.Close()) }()
	agent, err := service.Agent(cmd.place(w))
	if err != nil {
		return err
	}
	c.say("Dossier is serving MCP for %s, in scope %s.", w.Root, cmd.place(w).Scope)
	return mcp.Serve(c.ctx, mcp.Desk{Agent: agent, Trace: func(ctx context.Context) string { return cmd.trace(w.Branch(ctx)) }}, c.in, c.out)
}

type scopeCommand struct {
	Scope string `env:"DOSSIER_SCOPE" hidden:""`
}

func (cmd scopeCommand) Run(c *console) error {
	w, err := workspace.Find(c.ctx, ".")
	if err != nil {
		return err
	}
	return outputFlags{}.print(c, nil, workFlags{Scope: cmd.Scope}.place(w).Scope+"\n")
}
