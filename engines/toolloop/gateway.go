package toolloop

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/record"
)

const maxKey = 128

// Outside is a call from an agent that the engines do not run.
type Outside struct {
	record.Place
	Tool      *app.Tool
	Arguments record.JSON
	// Key names the action: clients send a call again, and agents forget. A read-only tool needs none.
	Key string
}

// Serve takes an outside call through the chain, in a trace of its own that is named after its tool and key.
func Serve(ctx context.Context, caller *dossier.Service, o Outside) (r Result, err error) {
	if o.Key == "" && o.Tool.ReadOnly {
		o.Key = rand.Text()
	}
	if o.Key == "" || len(o.Key) > maxKey {
		return r, record.Invalid(app.KeyArgument, "is missing, or over %d bytes; give a short name that is new for each action, and the same when you try one again", maxKey)
	}
	if o.Arguments, err = Bind(o.Tool, o.Arguments); err != nil {
		return r, err
	}
	task := record.Fact{Kind: record.Task, Source: record.Contract, Text: "Call " + o.Tool.Name + " for an outside agent."}
	lease, err := caller.TakeCall(ctx, dossier.TraceRequest{Place: o.Place, Trace: o.Tool.Name + "/" + o.Key}, task)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, lease.Release()) }()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(lease.Context(), func() { stop(context.Cause(lease.Context())) })()
	r, err = Run(ctx, lease, Call{Slot: dossier.Slot{Step: o.Tool.Name, Cycle: 1}, Tool: o.Tool, Arguments: o.Arguments})
	switch {
	case err != nil:
		return r, err
	case r.InputHash != hash(o.Arguments):
		return Result{}, record.Refuse(record.CodeConflict, app.KeyArgument, "names an action that had other arguments, and is %s; use a new key", r.State)
	case r.Repeated:
		return r, nil
	}
	return r, lease.Note(ctx, r.Fact())
}
