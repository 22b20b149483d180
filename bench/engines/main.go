// Command engines measures what the engines cost a step, beside LangGraph with its SQLite checkpointer.
//
//	go run ./bench/engines [-steps 1000] [-python venv/bin/python] [FOLDER...]
//
// Both run a chain of steps that do nothing, and a step's cost is the time from one step's work to the next's.
// For Dossier that holds the bundle, a check and the checkpoint. Each folder gives its own figures:
// name one in memory, such as /dev/shm, for the cost without the wait for the disk.
// A tool's chain is the time that a call through it takes, less that of the same call made directly.
// The Python needs the packages langgraph and langgraph-checkpoint-sqlite.
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/campaign"
	"github.com/dossier/dossier/engines/leaf"
	"github.com/dossier/dossier/record"
)

//go:embed peer.py
var peer string

func main() {
	steps := flag.Int("steps", 1000, "the length of the chain")
	python := flag.String("python", "", "a Python that has LangGraph")
	flag.Parse()
	folders := flag.Args()
	if len(folders) == 0 {
		folders = []string{os.TempDir()}
	}
	for _, folder := range folders {
		if err := measure(folder, max(*steps, 20), *python); err != nil {
			log.Fatal(err)
		}
	}
}

func measure(folder string, steps int, python string) (err error) {
	dir, err := os.MkdirTemp(folder, "engines-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	sync, err := fsync(dir)
	if err != nil {
		return err
	}
	fmt.Printf("%s: one fsync takes %.2f ms. Median ms a step, of %d:\n", folder, sync, steps)
	gaps, err := runDossier(context.Background(), dir, steps)
	if err != nil {
		return err
	}
	show("Dossier", gaps)
	if gaps, err = runTools(context.Background(), dir, steps); err != nil {
		return err
	}
	show("a tool's chain", gaps)
	for _, durability := range []string{"sync", "async"} {
		if python == "" {
			break
		}
		cmd := exec.Command(python, "-c", peer, filepath.Join(dir, durability+".db"), strconv.Itoa(steps), durability)
		cmd.Stderr = os.Stderr
		out, err := cmd.Output()
		if err := record.First(err, json.Unmarshal(out, &gaps)); err != nil {
			return err
		}
		show("LangGraph, "+durability, gaps)
	}
	return nil
}

func show(name string, gaps []float64) {
	tenth := len(gaps) / 10
	fmt.Printf("  %-17s first tenth %6.2f   last tenth %6.2f   all %6.2f\n", name, median(gaps[:tenth]), median(gaps[len(gaps)-tenth:]), median(gaps))
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func since(t time.Time) float64 { return time.Since(t).Seconds() * 1000 }

func fsync(dir string) (float64, error) {
	file, err := os.Create(filepath.Join(dir, "probe"))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	times := make([]float64, 50)
	for i := range times {
		if _, err := file.Write(make([]byte, 32<<10)); err != nil {
			return 0, err
		}
		start := time.Now()
		if err := file.Sync(); err != nil {
			return 0, err
		}
		times[i] = since(start)
	}
	return median(times), nil
}

func chain(dir string, steps int) (*app.App, error) {
	self, err := os.Executable() // lint wants a program that is there, and it is never started
	if err != nil {
		return nil, err
	}
	text := fmt.Appendf(nil, "name: chain\nsteps:\n  s0: {command: [%q]}\n", self)
	for i := 1; i < steps; i++ {
		text = fmt.Appendf(text, "  s%d: {command: [%q], needs: [s%d], checks: {some: product.rows > 0}}\n", i, self, i-1)
	}
	if err := os.WriteFile(filepath.Join(dir, app.File), text, 0o600); err != nil {
		return nil, err
	}
	return app.Load(dir)
}

func runDossier(ctx context.Context, dir string, steps int) (gaps []float64, err error) {
	a, err := chain(dir, steps)
	if err != nil {
		return nil, err
	}
	err = withRun(ctx, dir, a, func(run *campaign.Run) error { gaps, err = stepGaps(ctx, run, steps); return err })
	return gaps, err
}

func withRun(ctx context.Context, dir string, a *app.App, use func(*campaign.Run) error) error {
	s, err := dossier.Open(ctx, dossier.Options{Data: filepath.Join(dir, "data"), Embed: "none", Manual: true})
	if err != nil {
		return err
	}
	run, err := campaign.Start(ctx, s, a, campaign.StartRequest{})
	if err == nil {
		err = use(run)
	}
	return errors.Join(err, s.Close())
}

func stepGaps(ctx context.Context, run *campaign.Run, steps int) (gaps []float64, err error) {
	last := time.Now()
	run.Leaves = func(*app.Step) leaf.Leaf {
		return leaf.Leaf{Name: "nothing", Run: func(context.Context, leaf.Call) (leaf.Result, error) {
			gaps, last = append(gaps, since(last)), time.Now()
			return leaf.Result{Product: record.Fact{Data: fmt.Appendf(nil, `{"rows":%d,"note":"loaded"}`, len(gaps))}}, nil
		}}
	}
	if err := run.Finish(ctx); err != nil || len(gaps) != steps {
		return nil, record.First(err, fmt.Errorf("%d of %d steps ran", len(gaps), steps))
	}
	return gaps[1:], nil
}
