package engines_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/campaign"
	"github.com/dossier/dossier/engines/leaf"
	"github.com/dossier/dossier/engines/orchestrator"
	"github.com/dossier/dossier/record"
)

var killedRuns = flag.Int("killed-runs", 2, "how many runs to kill over and over")

const victimApp = pipeline + "  each: {command: [go], needs: [other], for_each: 0..2}\n"

// TestVictim is the process that is killed. It dies at its nth moment: a leaf's start or end,
// or a reading of the clock, which happens in the middle of every transaction.
func TestVictim(t *testing.T) {
	args := strings.Split(os.Getenv("ENGINES_TEST_VICTIM"), "\n")
	if len(args) < 4 {
		t.Skip("only another test starts it")
	}
	var moments atomic.Int64
	moment := func() {
		if moments.Add(1) >= int64(must(strconv.Atoi(args[3]))) {
			_ = must(os.FindProcess(os.Getpid())).Kill()
			select {}
		}
	}
	s := must(dossier.Open(t.Context(), dossier.Options{Data: args[0], Embed: "none", Manual: true, Clock: func() time.Time { moment(); return time.Now().AddDate(100, 0, 0) }}))
	a := must(app.Load(args[1]))
	run, err := campaign.Resume(t.Context(), s, a, named(args[2]))
	if record.CodeOf(err) == record.CodeNotFound {
		run, err = campaign.Start(t.Context(), s, a, campaign.StartRequest{Trace: args[2]})
	}
	must(run, err).Leaves = func(*app.Step) leaf.Leaf {
		return leaf.Leaf{Name: "command", Run: func(ctx context.Context, c leaf.Call) (leaf.Result, error) {
			moment()
			fmt.Printf("<%s@%d#%s>\n", c.Step, c.Cycle, c.Item)
			moment()
			return leaf.Result{Product: record.Fact{Data: record.JSON(must(prices(onceOnBadNights)(ctx, c)))}}, nil
		}}
	}
	if err := record.First(run.Finish(t.Context()), s.Close()); err != nil {
		t.Fatal(err)
	}
}

// story lists what a run did, apart from what a kill may change: starts, times, and the order of parallel steps.
func story(v *ledger.View) (lines []string) {
	for i := range v.Facts {
		f := &v.Facts[i]
		c := orchestrator.CheckpointOf(f)
		line := fmt.Sprintln(f.Cycle, f.Step, f.Kind, f.Name, f.Status, c.Phase, c.Item, c.Again)
		if f.Kind == record.Product || f.Kind == record.Control {
			line += f.Whole()
		}
		if c.Phase != orchestrator.Started {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

func TestAKilledRunRepeatsNoFinishedStepAndLosesNoFact(t *testing.T) {
	r := newRig(t, victimApp)
	r.work = prices(onceOnBadNights)
	r.run("good", dossier.Passed)
	r.run("bad", dossier.Passed)
	kills := 0
	for seed := range *killedRuns {
		trace := fmt.Sprint("bad", seed)
		kills += r.killUntilDone(trace, rand.New(rand.NewPCG(uint64(seed), 1)))
		if r.ended(trace, dossier.Passed); !slices.Equal(story(r.view(trace)), story(r.view("bad"))) {
			t.Fatalf("%s differs from a run that was left alone:\n%s", trace, story(r.view(trace)))
		}
	}
	if t.Logf("%d kills in %d runs", kills, *killedRuns); kills < *killedRuns {
		t.Error("too few kills to show anything")
	}
}

func (r *rig) killUntilDone(trace string, random *rand.Rand) (kills int) {
	for stored := []*ledger.Fact{}; ; kills++ {
		victim := exec.CommandContext(r.t.Context(), os.Args[0], "-test.run=^TestVictim$")
		victim.Env = append(os.Environ(), fmt.Sprintf("ENGINES_TEST_VICTIM=%s\n%s\n%s\n%d", r.Options.Data, r.dir, trace, 1+random.IntN(50)))
		out, died := victim.CombinedOutput()
		if strings.Contains(string(out), "FAIL") || strings.Contains(string(out), "panic") {
			r.t.Fatalf("%s", out)
		}
		var now []*ledger.Fact
		if e, err := r.Evidence(r.t.Context(), dossier.EvidenceRequest{TraceRequest: named(trace)}); err == nil {
			now = orchestrator.Arrived(e.Run)
		}
		for i, f := range stored {
			c := orchestrator.CheckpointOf(f)
			call := map[orchestrator.Phase]string{orchestrator.Passed: "#", orchestrator.Failed: "#", orchestrator.ItemDone: fmt.Sprintf("#%d>", c.Item)}[c.Phase]
			if call != "" && strings.Contains(string(out), fmt.Sprintf("<%s@%d%s", f.Step, f.Cycle, call)) {
				r.t.Fatalf("%s: %s had finished in cycle %d, and ran again", trace, f.Step, f.Cycle)
			}
			if i >= len(now) || now[i].Ref != f.Ref {
				r.t.Fatalf("%s: fact %s is lost", trace, f.Ref)
			}
		}
		if stored = now; died == nil {
			return kills
		}
	}
}
