package campaign

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/engines/diagnosis"
	"github.com/dossier/dossier/engines/orchestrator"
	"github.com/dossier/dossier/record"
)

// The run may be in another process, which cannot wake this one.
const pollInterval = 100 * time.Millisecond

// The types of event, beside the phases of checkpoints and the controls.
const (
	Diagnosed = "diagnosed"
	Ended     = "ended"
)

// Event is a moment of a run. Events are read from its facts, so none is ever missed.
type Event struct {
	Ref   record.Ref  `json:"ref" doc:"Its fact, and the event's id."`
	Type  string      `json:"type" enum:"began,started,item,passed,skipped,failed,deferred,diagnosed,reroute,halt,reopened,ended"`
	Time  record.Time `json:"time"`
	Cycle int         `json:"cycle"`
	Step  string      `json:"step,omitempty"`
	Text  string      `json:"text,omitempty" doc:"The failure, its cause or the decision. For began, the goals, and for ended, the status."`
	orchestrator.Usage
}

func eventsOf(v *ledger.View, after int64) (events []Event) {
	failures := map[string]*ledger.Fact{}
	for _, f := range orchestrator.Arrived(v) {
		if earlier := failures[f.Step]; f.Status.Bad() && (earlier == nil || earlier.Cycle < f.Cycle) {
			failures[f.Step] = f
		}
		if f.Ref.Num > after {
			if e := eventOf(f, failures[f.Step]); e.Type != "" {
				events = append(events, e)
			}
		}
	}
	return events
}

func eventOf(f, failure *ledger.Fact) Event {
	c := orchestrator.CheckpointOf(f)
	e := Event{Ref: f.Ref, Type: string(c.Phase), Time: f.Time, Cycle: f.Cycle, Step: f.Step, Usage: c.Usage}
	switch d := decisionOf(f); {
	case c.Phase == orchestrator.Failed && failure != nil:
		e.Text = diagnosis.Describe(failure)
	case c.Phase == orchestrator.Began:
		e.Text = strings.Join(c.Order.Goals, ", ")
	case c.Phase == orchestrator.Deferred && c.Asks != "":
		e.Text = f.Step + " asked for " + c.Asks
	case c.Phase == orchestrator.Deferred:
		e.Text = f.Step + " waits for a human"
	case c.Phase == orchestrator.ItemDone:
		e.Text = fmt.Sprintf("item %d", c.Item+1)
	case d.Control != "":
		e.Type, e.Text, e.Usage = string(d.Control), d.Text, d.Usage
	case diagnosisOf(f) != nil:
		e.Type, e.Text = Diagnosed, f.Text
	case f.Closes():
		e.Type, e.Text = Ended, string(f.Status)
	}
	return e
}

// Follow sends a run's events after a ref, or all for the zero one, until no process holds the run.
// It sends once for each look, with no events if there are none. Closing hurry makes it look at once.
func Follow(ctx context.Context, s *dossier.Service, req dossier.TraceRequest, after record.Ref, hurry <-chan struct{}, send func([]Event) error) error {
	for seen := -1; ; {
		// The state is read first, so that the last look has every fact.
		run, err := s.Run(ctx, req)
		var events []Event
		if err == nil && (run.Facts != seen || run.State != dossier.Running) {
			var e *dossier.Evidence
			if e, err = s.Evidence(ctx, dossier.EvidenceRequest{TraceRequest: req}); err == nil {
				seen, events = run.Facts, eventsOf(e.Run, after.Num)
			}
		}
		if err == nil {
			err = send(events)
		}
		if err != nil || run.State != dossier.Running {
			return err
		}
		if len(events) > 0 {
			after = events[len(events)-1].Ref
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-hurry:
			hurry = nil
		case <-time.After(pollInterval):
		}
	}
}
