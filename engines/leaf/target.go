package leaf

import (
	"context"
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/dossier/dossier/engines/invoke"
	"github.com/dossier/dossier/engines/runner"
	"github.com/dossier/dossier/engines/toolloop"
	"github.com/dossier/dossier/record"
)

// runTarget calls a command, a web address or an MCP tool, outside the ledger: after a crash it is called again.
func runTarget(ctx context.Context, c Call) (r Result, err error) {
	call := invoke.Call{Target: c.Definition.Target, Process: runner.Command{
		Dir: c.Definition.Folder, Inherit: c.Definition.Env, Limits: c.Definition.Limits,
		Env: []string{"DOSSIER_SCOPE=" + c.Scope, "DOSSIER_TRACE=" + c.Trace, "DOSSIER_STEP=" + c.Step, "DOSSIER_CYCLE=" + strconv.Itoa(c.Cycle)},
	}}
	if call.HTTP != nil && len(call.HTTP.Query) > 0 {
		call.Vars = c.Vars()
	}
	if call.Input, call.IsJSON, err = c.input(); err != nil {
		return r, err
	}
	if c.Definition.Scratch {
		if call.Process.Dir, err = os.MkdirTemp("", "dossier-step-"); err != nil {
			return r, err
		}
		defer func() { _ = os.RemoveAll(call.Process.Dir) }() // what is left over must not cost the step its product
	}
	reply, err := call.Run(ctx)
	if r.Log = reply.Log; err == nil {
		r.Product, err = reply.Product()
	}
	return r, err
}

// runTool takes one call through the chain.
func runTool(ctx context.Context, c Call) (r Result, err error) {
	arguments, isJSON, err := c.input()
	if err != nil || !isJSON {
		return r, record.First(err, errors.New("its input is text; give the tool's arguments, as in {name: params.name}"))
	}
	done, err := toolloop.Run(ctx, c.Lease, toolloop.Call{Slot: c.Slot.Within("action"), Tool: c.App.Tools[c.Definition.Tool], Arguments: arguments})
	if err != nil {
		return r, err
	}
	if r.Product.Data, r.Log = done.Output, done.Log; done.Err() == nil {
		r.Log = strings.TrimSpace("Action " + done.ID + " is committed.\n" + done.Log)
	}
	return r, done.Err()
}
