// Package engines runs an app's steps on top of the evidence service, and keeps all state as facts.
// The program holds control: a model may produce, rank and explain, and never routes.
//
//   - app reads and lints a folder.
//   - runner starts a process under limits, and invoke calls a command, a web address or an MCP tool.
//   - toolloop takes a call of an app's tool through approval, the action ledger and its probes.
//   - leaf runs what a step is made of.
//   - orchestrator takes each step of one cycle through its phases, and checkpoints it.
//   - diagnosis names the step that caused a failure.
//   - campaign decides what follows, and loops. It also replays, follows and reports runs.
//
// This package holds the apps that the operator registered, and their runs in a server.
package engines

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/campaign"
	"github.com/dossier/dossier/engines/toolloop"
	"github.com/dossier/dossier/record"
)

// maxRuns bounds the runs that one host has going.
const maxRuns = 64

// Install gives a service an app's selector settings, and its cards as candidates: running an app approves nothing.
// It is not safe beside other calls of the service.
func Install(ctx context.Context, operator *dossier.Service, a *app.App) error {
	settings := dossier.SelectorSettings{Profiles: a.Selector.Profiles}
	if a.Selector.Model != "" {
		settings.Model = new(a.Models[a.Selector.Model])
	}
	if len(settings.Profiles) > 0 || settings.Model != nil {
		if err := operator.UseSelector(a.Name, settings); err != nil {
			return err
		}
	}
	if len(a.Cards.Entries) == 0 {
		return nil
	}
	_, err := operator.ImportCards(ctx, dossier.ImportRequest{Place: record.Place{App: a.Name}, Set: a.Cards})
	return err
}

// Host runs apps for callers, in the background. The zero Host has no app, and still diagnoses.
type Host struct {
	apps     map[string]*app.App
	operator *dossier.Service
	waking   sync.WaitGroup
	ctx      context.Context
	stop     context.CancelFunc
	// places holds one value for each run that is going.
	places chan struct{}
	closed sync.Once
}

// NewHost installs apps. When ctx ends, their runs are interrupted, and can be resumed.
func NewHost(ctx context.Context, operator *dossier.Service, apps ...*app.App) (*Host, error) {
	h := &Host{apps: map[string]*app.App{}, operator: operator, places: make(chan struct{}, maxRuns)}
	for _, a := range apps {
		if twin := h.apps[a.Name]; twin != nil {
			return nil, fmt.Errorf("%s and %s are both named %s; give one another name in its %s", twin.Dir, a.Dir, a.Name, app.File)
		}
		if err := Install(ctx, operator, a); err != nil {
			return nil, fmt.Errorf("app %s: %w", a.Name, err)
		}
		h.apps[a.Name] = a
	}
	h.ctx, h.stop = context.WithCancel(ctx)
	return h, nil
}

// Close interrupts the runs, and waits for them to let go.
func (h *Host) Close() {
	h.closed.Do(func() {
		h.stop()
		h.waking.Wait()
		for range maxRuns {
			h.places <- struct{}{}
		}
	})
}

// Stopping is closed once the host stops.
func (h *Host) Stopping() <-chan struct{} {
	if h.ctx == nil {
		return nil
	}
	return h.ctx.Done()
}

// Diagnose judges a trace by its facts, and by its app's rules and routes if the host has that app.
func (h *Host) Diagnose(ctx context.Context, caller *dossier.Service, req dossier.TraceRequest) (d dossier.Diagnosis, err error) {
	if req.Place, err = caller.Permit(req.Place, dossier.Write); err != nil {
		return d, err
	}
	return campaign.Diagnose(ctx, caller, h.apps[req.App], req)
}

// Start starts a run, and returns while it goes on.
func (h *Host) Start(ctx context.Context, caller *dossier.Service, req campaign.StartRequest) (dossier.Run, error) {
	return h.launch(ctx, caller, req.Place, func(a *app.App) (*campaign.Run, error) { return campaign.Start(ctx, caller, a, req) })
}

// Resume takes a run up again, and returns while it goes on.
func (h *Host) Resume(ctx context.Context, caller *dossier.Service, req dossier.TraceRequest) (dossier.Run, error) {
	return h.launch(ctx, caller, req.Place, func(a *app.App) (*campaign.Run, error) { return campaign.Resume(ctx, caller, a, req) })
}

// App gives the app of a place where the caller may write.
func (h *Host) App(caller *dossier.Service, place record.Place) (*app.App, error) {
	place, err := caller.Permit(place, dossier.Write)
	if a := h.apps[place.App]; a != nil || err != nil {
		return a, err
	}
	return nil, record.Refuse(record.CodeNotFound, "app", "is not one that this server runs; name one that it was started with, by --app DIR")
}

// admit takes one of the host's places, which the caller must give back.
func (h *Host) admit() error {
	select {
	case h.places <- struct{}{}:
		return nil
	default:
		return record.Refuse(record.CodeUnavailable, "", "this server has %d runs and calls going, which is its most; try again when one has ended", maxRuns)
	}
}

// Call takes an outside agent's call through the chain. It goes on if the agent leaves, and stops with the host.
func (h *Host) Call(caller *dossier.Service, call toolloop.Outside) (toolloop.Result, error) {
	if err := h.admit(); err != nil {
		return toolloop.Result{}, err
	}
	defer func() { <-h.places }()
	return toolloop.Serve(h.ctx, caller, call)
}

func (h *Host) launch(ctx context.Context, caller *dossier.Service, place record.Place, take func(*app.App) (*campaign.Run, error)) (out dossier.Run, err error) {
	a, err := h.App(caller, place)
	if err == nil {
		err = h.admit()
	}
	if err != nil {
		return out, err
	}
	run, err := take(a)
	if err != nil {
		<-h.places
		return out, err
	}
	out, err = caller.Run(ctx, run.TraceRequest)
	go func() {
		defer func() { <-h.places }()
		if err := run.Finish(h.ctx); err != nil && h.ctx.Err() == nil {
			slog.Error("a run was interrupted, and can be resumed", "trace", out.Ref, "error", err)
		}
	}()
	return out, err
}
