//go:build unix

package engines_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/toolloop"
	"github.com/dossier/dossier/record"
)

// halves has its effect in two parts. At the point that CRASH names it kills the victim, which started it, and perhaps itself.
const halves = `at() { case $CRASH in $1) kill -9 $PPID;; $1-both) kill -9 $PPID $$;; esac; }
at before; printf a >> out; at during; printf b >> out; at after`

// TestActingVictim makes its step's call, and is killed by its tool or at the nth reading of the clock, inside a transaction.
// It builds no bundle, which would cost each of a hundred processes the loading of the tokenizer.
func TestActingVictim(t *testing.T) {
	args := strings.Split(os.Getenv("ENGINES_TEST_ACTOR"), "\n")
	if len(args) < 3 {
		t.Skip("only another test starts it")
	}
	var armed bool
	left, _ := strconv.Atoi(os.Getenv("CRASH"))
	s := must(dossier.Open(t.Context(), dossier.Options{Data: args[0], Embed: "none", Manual: true, Clock: func() time.Time {
		if armed {
			if left--; left == 0 {
				_ = must(os.FindProcess(os.Getpid())).Kill()
				select {}
			}
		}
		return time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	}}))
	lease, tool := must(s.TakeRun(t.Context(), named(args[2]))), must(app.Load(args[1])).Tools["write"]
	armed = true
	must(toolloop.Run(t.Context(), lease, toolloop.Call{Slot: dossier.Slot{Step: "s", Cycle: 1}.Within("action"), Tool: tool, Arguments: record.JSON(`{"text":"ab"}`)}))
}

func TestAKilledActionHappensOnceOrWaitsForAHuman(t *testing.T) {
	points := strings.Fields("1 2 3 4 5 6 before before-both during during-both after after-both")
	for seed, keys := range []string{fileProbe + undoes, fileProbe + undoes, fileProbe, ""} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := toolRig(t, writeTool(keys+", env: [CRASH]")+writes("ab"), halves)
			random, waits := rand.New(rand.NewPCG(uint64(seed), 7)), 0
			for i := range 25 {
				trace, point := fmt.Sprint("run", i), points[random.IntN(len(points))]
				r.killAt(trace, point)
				must(0, must(r.resume(trace)).Finish(t.Context()))
				if len(r.questions()) > 0 {
					if waits++; strings.Contains(keys, undoes) || keys != "" && point != "during-both" || !strings.HasPrefix("ab", r.file("out")) {
						t.Fatalf("killed at %s, it left %q and waits: %s", point, r.file("out"), r.questions()[0].Subject)
					}
					r.lookAndAnswer()
					r.goOn(trace, dossier.Passed)
				}
				if r.ended(trace, dossier.Passed); r.file("out") != "ab" || len(r.actions(trace)) != 1 {
					t.Fatalf("killed at %s, it left %q: %+v", point, r.file("out"), r.actions(trace))
				}
				must(0, os.Remove(filepath.Join(r.dir, "out")))
			}
			t.Logf("%d of 25 waited for a human", waits)
		})
	}
}

func (r *rig) killAt(trace, point string) {
	must(0, r.start(trace).Release())
	victim := exec.CommandContext(r.t.Context(), os.Args[0], "-test.run=^TestActingVictim$")
	victim.Env = append(os.Environ(), "CRASH="+point, fmt.Sprintf("ENGINES_TEST_ACTOR=%s\n%s\n%s", r.Options.Data, r.dir, trace))
	if out, _ := victim.CombinedOutput(); victim.ProcessState.ExitCode() != -1 {
		r.t.Fatalf("the victim was not killed at %s: %s", point, out)
	}
}

// lookAndAnswer does what the question asks of a person.
func (r *rig) lookAndAnswer() {
	if r.file("out") == "ab" {
		r.answer("yes")
		return
	}
	must(0, os.RemoveAll(filepath.Join(r.dir, "out")))
	r.answer("no")
}
