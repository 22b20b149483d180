package api

import (
	"context"
	"net/http"
	"reflect"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines"
	"github.com/dossier/dossier/engines/campaign"
)

var engineRoutes = []route{
	to("POST", "/diagnose", "diagnose", "Name the step that caused a trace's failure", hosted((*engines.Host).Diagnose)),
	to("POST", "/runs", "startRun", "Start a run of an app that the server was given", hosted((*engines.Host).Start)),
	to("GET", "/runs", "listRuns", "List a scope's runs, the latest first", (*service).Runs),
	to("POST", "/runs/resume", "resumeRun", "Take up a run that was interrupted, cancelled, halted or waiting", hosted((*engines.Host).Resume)),
	to("POST", "/runs/cancel", "cancelRun", "Stop a run that is running, waiting or interrupted", (*service).CancelRun),
	to("GET", "/runs/report", "reportRun", "Say how a run went", func(s *service, ctx context.Context, req dossier.TraceRequest) (campaign.Report, error) {
		return campaign.Describe(ctx, s, req)
	}),
	to("GET", "/questions", "listQuestions", "List the questions that wait for a human", (*service).Questions),
	to("GET", "/questions/{ref}", "getQuestion", "Read a question that waits", (*service).Question),
	to("POST", "/questions/{ref}/answer", "answerQuestion", "Answer a question, and let its run go on", hosted((*engines.Host).Answer)),
	to("GET", "/actions", "listActions", "Give the signed evidence package of each action of a trace", (*service).Actions),
	to("GET", "/actions/signer", "getSigner", "Give the public key that signs evidence packages", (*service).Signer),
	{"GET", "/runs/events", "followRun", "Follow a run as text/event-stream, each event's data being one of these",
		reflect.TypeFor[eventsRequest](), reflect.TypeFor[campaign.Event](), streamEvents},
}

type hostKey struct{}

// WithApps lets a Handler run a host's apps.
func WithApps(handler http.Handler, host *engines.Host) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), hostKey{}, host)))
	})
}

func hostOf(ctx context.Context) *engines.Host {
	if host, ok := ctx.Value(hostKey{}).(*engines.Host); ok {
		return host
	}
	return &engines.Host{}
}

// hosted gives a method of the host the form of one of the service.
func hosted[In, Out any](method func(*engines.Host, context.Context, *service, In) (Out, error)) func(*service, context.Context, In) (Out, error) {
	return func(caller *service, ctx context.Context, in In) (Out, error) {
		return method(hostOf(ctx), ctx, caller, in)
	}
}
