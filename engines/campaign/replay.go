package campaign

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/diagnosis"
	"github.com/dossier/dossier/engines/orchestrator"
	"github.com/dossier/dossier/record"
)

// Replayed is one cycle's decision, as it was recorded and as it comes out now.
type Replayed struct {
	Cycle    int    `json:"cycle"`
	Recorded string `json:"recorded"`
	Now      string `json:"now"`
	Same     bool   `json:"same"`
}

var errNoOpinion = errors.New("a model would be asked, and no opinion is stored")

// Replay makes each of a run's decisions again, from its stored facts and the app as it is now.
// It runs no step and asks no model: an opinion is judged as it was stored.
func Replay(ctx context.Context, s *dossier.Service, a *app.App, req dossier.TraceRequest) ([]Replayed, error) {
	req.App = a.Name
	run, err := s.Run(ctx, req)
	replayed := []Replayed{}
	for cycle := 1; err == nil && cycle <= run.Cycle; cycle++ {
		var e *dossier.Evidence
		if e, err = s.Evidence(ctx, dossier.EvidenceRequest{TraceRequest: req, Cycle: cycle, History: diagnosis.History}); err != nil {
			break
		}
		if recorded := recordedIn(e.Run); recorded != "" {
			now := again(e, a)
			replayed = append(replayed, Replayed{cycle, recorded, now, recorded == now})
		}
	}
	return replayed, err
}

// inCycle gives the last fact of a view's own cycle that passes a test.
func inCycle(v *ledger.View, test func(*ledger.Fact) bool) *ledger.Fact {
	return v.Last(func(f *ledger.Fact) bool { return f.Cycle == v.Cycle && test(f) })
}

// recordedIn gives nothing for a cycle that has not ended.
func recordedIn(v *ledger.View) string {
	control := inCycle(v, func(f *ledger.Fact) bool { d := decisionOf(f); return d.Why != "" && d.Why != Resumed })
	if control == nil {
		if inCycle(v, func(f *ledger.Fact) bool { return f.Closes() && f.Status == record.OK }) != nil {
			return string(dossier.Continue)
		}
		return ""
	}
	return word(diagnosisOf(inCycle(v, func(f *ledger.Fact) bool { return diagnosisOf(f) != nil })), decisionOf(control))
}

func again(e *dossier.Evidence, a *app.App) string {
	failed := false
	for _, step := range orchestrator.StateOf(e.Run).Steps {
		failed = failed || !step.Finished()
	}
	if !failed {
		return string(dossier.Continue)
	}
	j, err := judge(e, a, func(string) (o diagnosis.Opinion, err error) {
		claim := inCycle(e.Run, func(f *ledger.Fact) bool { return f.Kind == record.Diagnosis && f.Source == record.Model })
		if claim == nil || json.Unmarshal(claim.Data, &o) != nil {
			return o, errNoOpinion
		}
		return o, nil
	})
	if err != nil {
		return err.Error()
	}
	return word(&j.Diagnosis, j.decision)
}

func word(d *dossier.Diagnosis, decision Decision) string {
	cause := "diagnosis erased"
	if d != nil && d.TargetStep == "" {
		cause = d.ReasonCode
	} else if d != nil {
		cause = d.ReasonCode + " in " + d.TargetStep
	}
	if decision.Control == dossier.Reroute {
		return fmt.Sprintf("%s: reroute to %s", cause, decision.TargetStep)
	}
	return fmt.Sprintf("%s: %s (%s)", cause, decision.Control, decision.Why)
}
