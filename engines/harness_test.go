package engines_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/campaign"
	"github.com/dossier/dossier/engines/leaf"
	"github.com/dossier/dossier/internal/servicetest"
	"github.com/dossier/dossier/record"
)

// rig runs one app on a real service.
type rig struct {
	*servicetest.Server
	t   *testing.T
	dir string
	app *app.App
	// work, if set, stands in for every command.
	work func(context.Context, leaf.Call) (string, error)

	mu    sync.Mutex
	calls []leaf.Call
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newRig takes app.yml, and then other files as name and content.
func newRig(t *testing.T, yml string, files ...string) *rig {
	t.Parallel()
	r := &rig{Server: servicetest.Start(t, servicetest.KeywordsOnly), t: t, dir: t.TempDir()}
	r.write(yml, files...)
	return r
}

func (r *rig) write(yml string, files ...string) {
	for file := range slices.Chunk(append(files, app.File, "name: test\n"+yml), 2) {
		if err := os.WriteFile(filepath.Join(r.dir, file[0]), []byte(file[1]), 0o600); err != nil {
			r.t.Fatal(err)
		}
	}
	r.app = must(app.Load(r.dir))
}

func named(trace string) dossier.TraceRequest {
	return dossier.TraceRequest{Place: record.Place{App: "test"}, Trace: trace}
}

func (r *rig) leaves(s *app.Step) leaf.Leaf {
	l := leaf.Of(s)
	return leaf.Leaf{Name: l.Name, Run: func(ctx context.Context, c leaf.Call) (leaf.Result, error) {
		r.mu.Lock()
		r.calls = append(r.calls, c)
		r.mu.Unlock()
		if r.work == nil || len(s.Command) == 0 {
			return l.Run(ctx, c)
		}
		data, err := r.work(ctx, c)
		return leaf.Result{Product: record.Fact{Data: record.JSON(data)}}, err
	}}
}

func (r *rig) start(trace string, goals ...string) *campaign.Run {
	req := campaign.StartRequest{Trace: trace}
	req.Goals = goals
	return must(campaign.Start(r.t.Context(), r.Service, r.app, req))
}

func (r *rig) resume(trace string) (*campaign.Run, error) {
	return campaign.Resume(r.t.Context(), r.Service, r.app, named(trace))
}

// finish checks how a run ends, and that a replay agrees with each of its decisions.
func (r *rig) finish(run *campaign.Run, want dossier.RunState) campaign.Report {
	r.t.Helper()
	run.Leaves, r.calls = r.leaves, nil
	if err := run.Finish(r.t.Context()); err != nil {
		r.t.Fatal(err)
	}
	return r.ended(run.Trace, want)
}

func (r *rig) ended(trace string, want dossier.RunState) campaign.Report {
	r.t.Helper()
	report := must(campaign.Describe(r.t.Context(), r.Service, named(trace)))
	if report.State != want {
		r.t.Fatalf("run %s is %s, want %s: %+v", trace, report.State, want, report)
	}
	if want == dossier.Waiting {
		return report
	}
	replayed := must(campaign.Replay(r.t.Context(), r.Service, r.app, named(trace)))
	if len(replayed) != report.Cycle && want != dossier.Stopped || slices.ContainsFunc(replayed, func(d campaign.Replayed) bool { return !d.Same }) {
		r.t.Fatalf("the replay of %d cycles gave %+v", report.Cycle, replayed)
	}
	return report
}

func (r *rig) run(trace string, want dossier.RunState) campaign.Report {
	r.t.Helper()
	return r.finish(r.start(trace), want)
}

// ran lists the leaves called in the last run, as step@cycle, in alphabetical order.
func (r *rig) ran() string {
	var calls []string
	for _, c := range r.calls {
		calls = append(calls, fmt.Sprintf("%s@%d", c.Step, c.Cycle))
	}
	slices.Sort(calls)
	return strings.Join(calls, " ")
}

func (r *rig) view(trace string) *ledger.View {
	return must(r.Evidence(r.t.Context(), dossier.EvidenceRequest{TraceRequest: named(trace)})).Run
}

func (r *rig) product(trace, step string) string {
	return r.view(trace).Last(func(f *ledger.Fact) bool { return f.Kind == record.Product && f.Step == step }).Whole()
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func holds(t *testing.T, text any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(text), part) {
			t.Errorf("%q is not in: %v", part, text)
		}
	}
}

// onDisk reports whether any file of a data folder holds a text.
func onDisk(data, text string) bool {
	return slices.ContainsFunc(must(filepath.Glob(filepath.Join(data, "dossier.db*"))), func(path string) bool {
		return strings.Contains(string(must(os.ReadFile(path))), text)
	})
}
