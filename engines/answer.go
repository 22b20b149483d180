package engines

import (
	"context"
	"log/slog"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/campaign"
	"github.com/dossier/dossier/record"
)

// Answer records a reviewer's answer, unless it is a value that does not fit its question's schema.
func Answer(ctx context.Context, reviewer *dossier.Service, req dossier.AnswerRequest) (dossier.Question, error) {
	q, err := reviewer.Question(ctx, req.RefRequest)
	if err == nil && len(q.Schema) > 0 && len(req.Value) > 0 {
		var schema *app.Schema
		if schema, err = app.CompileSchema(q.Schema); err == nil {
			if misfit := schema.Check(req.Value); misfit != nil {
				err = record.Invalid("value", "does not fit the question's schema: %v", misfit)
			}
		}
	}
	if err != nil {
		return q, err
	}
	return reviewer.Answer(ctx, req)
}

// Answer records an answer, and takes its run up again if the host has its app.
func (h *Host) Answer(ctx context.Context, reviewer *dossier.Service, req dossier.AnswerRequest) (dossier.Question, error) {
	q, err := Answer(ctx, reviewer, req)
	if err == nil && h.apps[q.App] != nil {
		h.waking.Go(func() { h.wake(dossier.TraceRequest{Place: q.Place, Trace: q.Trace}) })
	}
	return q, err
}

// wake first waits for any holder to let go, as that one may have looked before the answer came.
// It acts as the operator, since a reviewer may not write. A run that was cancelled stays so.
func (h *Host) wake(req dossier.TraceRequest) {
	err := campaign.Follow(h.ctx, h.operator, req, record.Ref{}, nil, func([]campaign.Event) error { return nil })
	run, unread := h.operator.Run(h.ctx, req)
	ready := run.State == dossier.Waiting || run.State == dossier.Interrupted
	if err = record.First(err, unread); err == nil && ready {
		_, err = h.Resume(h.ctx, h.operator, req)
	}
	// A conflict is another holder, who sees the answer, or a call through the gateway, which its agent makes again.
	if err != nil && h.ctx.Err() == nil && record.CodeOf(err) != record.CodeConflict {
		slog.Error("a run has its answer, and could not be resumed", "trace", run.Ref, "error", err)
	}
}
