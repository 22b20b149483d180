package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/campaign"
	"github.com/dossier/dossier/record"
)

// keepAlive is how long a stream may be silent before a proxy might drop it.
const keepAlive = 15 * time.Second

type eventsRequest struct {
	dossier.TraceRequest
	After string `json:"after,omitempty" doc:"The id of the last event seen. A Last-Event-ID header goes over it."`
}

// streamed is the reply of a route that has written its own.
type streamed struct{}

// streamEvents ends when no process holds the run. With nothing left to send it answers 204, which tells a browser not to reconnect.
func streamEvents(w http.ResponseWriter, r *http.Request, caller *service) (any, error) {
	var req eventsRequest
	if err := readRequest(w, r, &req); err != nil {
		return nil, err
	}
	last := cmp.Or(r.Header.Get("Last-Event-ID"), req.After)
	after, isRef := record.ParseRef(last)
	if last != "" && (!isRef || after.Kind != record.FactRef) {
		return nil, record.Invalid("after", "is not the id of an event; give the last one seen, or leave it out to start again")
	}
	run, err := caller.Run(r.Context(), req.TraceRequest)
	if err != nil {
		return nil, err
	}
	s := &stream{w: w, live: run.State == dossier.Running, stopping: hostOf(r.Context()).Stopping()}
	err = campaign.Follow(r.Context(), caller, req.TraceRequest, after, nil, s.send)
	if s.flushed.IsZero() {
		if err != nil {
			return nil, err
		}
		w.WriteHeader(http.StatusNoContent)
	}
	return streamed{}, nil // a client whose stream broke resumes it, and then hears of a fault that lasts
}

type stream struct {
	w        http.ResponseWriter
	live     bool
	stopping <-chan struct{}
	flushed  time.Time
}

func (s *stream) send(events []campaign.Event) error {
	select {
	case <-s.stopping:
		return context.Canceled
	default:
	}
	if len(events) == 0 && (!s.live || time.Since(s.flushed) < keepAlive) {
		return nil
	}
	s.w.Header().Set("Content-Type", "text/event-stream")
	s.w.Header().Set("Cache-Control", "no-store")
	text := []byte(":\n")
	for _, e := range events {
		data, err := json.Marshal(e)
		if err != nil {
			return err
		}
		text = fmt.Appendf(text, "id: %s\ndata: %s\n\n", e.Ref, data)
	}
	s.flushed = time.Now()
	_, err := s.w.Write(text)
	return errors.Join(err, http.NewResponseController(s.w).Flush())
}
