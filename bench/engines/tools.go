package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/campaign"
	"github.com/dossier/dossier/engines/invoke"
	"github.com/dossier/dossier/engines/runner"
	"github.com/dossier/dossier/engines/toolloop"
	"github.com/dossier/dossier/record"
)

// The tool is a real command with an effect, a schema and a file probe.
var toolFiles = map[string]string{
	app.File:    `{name: tools, tools: {save: {schema: save.json, command: [tee, saved], probes: {changed: {file: '"saved"'}}}}, steps: {s: {tool: save}}}`,
	"save.json": `{"type": "object", "properties": {"order": {"type": "integer"}, "note": {"type": "string"}}, "required": ["order"]}`,
}

// runTools makes each call directly and then through the chain, and gives the differences.
func runTools(ctx context.Context, dir string, calls int) (costs []float64, err error) {
	for name, content := range toolFiles {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	a, unloaded := app.Load(dir)
	if err := record.First(err, unloaded); err != nil {
		return nil, err
	}
	costs = make([]float64, calls)
	return costs, withRun(ctx, dir, a, func(run *campaign.Run) (err error) {
		for i := 0; err == nil && i < calls; i++ {
			costs[i], err = chainCost(ctx, run.Lease, a.Tools["save"], i)
		}
		return errors.Join(err, run.Release())
	})
}

func chainCost(ctx context.Context, lease *dossier.Lease, tool *app.Tool, i int) (float64, error) {
	arguments := func(order int) []byte {
		return fmt.Appendf(nil, `{"order":%d,"note":"Leave it with the neighbour."}`, order)
	}
	start := time.Now()
	_, failed := invoke.Call{Target: tool.Target, Input: arguments(2 * i), Process: runner.Command{Dir: tool.Folder}}.Run(ctx)
	direct, start := since(start), time.Now()
	done, err := toolloop.Run(ctx, lease, toolloop.Call{Slot: dossier.Slot{Step: "s", Cycle: 1}.Within(i), Tool: tool, Arguments: arguments(2*i + 1)})
	return since(start) - direct, record.First(failed, err, done.Err())
}
