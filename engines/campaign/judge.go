package campaign

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/diagnosis"
	"github.com/dossier/dossier/engines/orchestrator"
	"github.com/dossier/dossier/record"
)

// judgement is a diagnosis and the decision that follows from it.
type judgement struct {
	*diagnosis.Finding
	decision Decision
	basis    *dossier.Evidence
	opinion  record.JSON
}

// asker gives a model's opinion of a failed step.
type asker func(failedStep string) (diagnosis.Opinion, error)

// judge is the one way from facts to a decision, for a run, a replay and a caller's own trace.
func judge(e *dossier.Evidence, a *app.App, ask asker) (j judgement, err error) {
	j.basis = e
	order, c := orchestrator.StateOf(e.Run).Order, diagnosis.Case{Evidence: e, App: a}
	if order != nil {
		c.Params = order.Params
	} else if a != nil {
		c.Params = a.Params
	}
	var asked orchestrator.Usage
	c.Ask = func(step string) (o diagnosis.Opinion, err error) {
		if o, err = ask(step); err == nil {
			asked = orchestrator.UsageOf(o.Usage)
			j.opinion, err = json.Marshal(o, json.Deterministic(true))
		}
		return o, err
	}
	if j.Finding, err = diagnosis.Diagnose(c); err != nil {
		return j, err
	}
	spent := spentIn(e.Run, func(decision *ledger.Fact) bool {
		if order != nil {
			return decision.Cycle < e.Run.Cycle
		}
		// A caller may ask twice about one failure, and has then not yet acted on the first answer.
		return j.Failure != nil && decision.Ref.Num < j.Failure.Ref.Num
	})
	spent.Usage = spent.Plus(asked)
	j.decision = policyOf(a).Decide(j.Diagnosis, fingerprint(j.Failure), spent)
	j.Control, j.decision.Usage = j.decision.Control, asked
	return j, nil
}

// spentIn adds up a trace's checkpoints, and its decisions that count. A person who resumes a halted run starts its budgets anew.
func spentIn(v *ledger.View, counts func(decision *ledger.Fact) bool) (s Spent) {
	for _, f := range orchestrator.Arrived(v) {
		switch d := decisionOf(f); {
		case d.Why == Resumed:
			s = Spent{}
		case d.Control == dossier.Reroute && counts(f):
			s = Spent{s.Plus(d.Usage), append(s.Reroutes, d.Failure)}
		default:
			s.Usage = s.Plus(orchestrator.CheckpointOf(f).Usage)
		}
	}
	return s
}

// decisionOf reads a decision that a campaign recorded, and gives the zero one for any other fact.
func decisionOf(f *ledger.Fact) (d Decision) {
	if f.Kind == record.Control && f.Validated {
		_ = json.Unmarshal(f.Data, &d) // written by fact
		d.Text = f.Text
	}
	return d
}

func (d Decision) fact(cycle int) record.Fact {
	data, _ := json.Marshal(d) // it holds only checked names
	return record.Fact{Kind: record.Control, Step: d.TargetStep, Cycle: cycle, Text: d.Text, Data: data}
}

// diagnosisOf reads a validated diagnosis, and gives nil for any other fact.
func diagnosisOf(f *ledger.Fact) (d *dossier.Diagnosis) {
	if f != nil && f.Kind == record.Diagnosis && f.Validated {
		_ = json.Unmarshal(f.Data, &d) // written by the service
	}
	return d
}

func (j judgement) conclusion(then ...record.Fact) dossier.Conclusion {
	id, control := diagnosisID(j.basis.Run), j.decision.fact(j.basis.Run.Cycle)
	control.ID, control.Time = id+"/control", j.basis.Run.Trace.Last
	return dossier.Conclusion{Diagnosis: j.Diagnosis, ID: id, Text: j.Cause, Basis: j.basis, Quoted: j.Quoted, Opinion: j.opinion, Then: append([]record.Fact{control}, then...)}
}

// diagnosisID names a diagnosis after the last evidence that it saw, so that asking again records nothing.
func diagnosisID(v *ledger.View) string {
	var last record.Ref
	for i := range v.Facts {
		if f := &v.Facts[i]; f.Kind != record.Diagnosis && f.Kind != record.Control && f.Ref.Num > last.Num {
			last = f.Ref
		}
	}
	return "diagnosis/" + last.String()
}

// consult asks the app's model. Its bundle stays within the scope, where an erasure can follow it.
func consult(ctx context.Context, s *dossier.Service, a *app.App, req dossier.TraceRequest) asker {
	return func(step string) (diagnosis.Opinion, error) {
		b, err := s.Bundle(ctx, dossier.BundleRequest{Place: req.Place, Trace: req.Trace, Step: step, Consumer: record.ForDiagnosis,
			Budget: a.Settings.Budget, Reads: orchestrator.UsualReads})
		if record.CodeOf(err) == record.CodeBudget {
			return diagnosis.Opinion{Fault: "its bundle's " + err.Error()}, nil
		} else if err != nil {
			return diagnosis.Opinion{}, err
		}
		return diagnosis.Consult(ctx, a, step, b)
	}
}

// Diagnose judges a trace from its facts, and records the result. The app may be nil.
// For a run of the engines it records nothing: only the run's own campaign steers that.
func Diagnose(ctx context.Context, s *dossier.Service, a *app.App, req dossier.TraceRequest) (d dossier.Diagnosis, err error) {
	if req.Place, err = s.Permit(req.Place, dossier.Write); err != nil {
		return d, err
	}
	for raced := false; ; raced = true {
		d, err = diagnose(ctx, s, a, req)
		// A conflict is another caller's diagnosis of the same facts, which the next reading finds.
		if !errors.Is(err, dossier.ErrOutdated) && (raced || record.CodeOf(err) != record.CodeConflict) {
			return d, err
		}
	}
}

func diagnose(ctx context.Context, s *dossier.Service, a *app.App, req dossier.TraceRequest) (dossier.Diagnosis, error) {
	e, err := s.Evidence(ctx, dossier.EvidenceRequest{TraceRequest: req, History: diagnosis.History})
	if err != nil {
		return dossier.Diagnosis{}, err
	}
	id, isRun := diagnosisID(e.Run), orchestrator.StateOf(e.Run).Order != nil
	stored := e.Run.Last(func(f *ledger.Fact) bool {
		return diagnosisOf(f) != nil && (f.ID == id || isRun && f.Cycle == e.Run.Cycle)
	})
	if stored != nil {
		return *diagnosisOf(stored), nil
	}
	j, err := judge(e, a, consult(ctx, s, a, req))
	if err != nil {
		return dossier.Diagnosis{}, err
	}
	if j.Failure == nil || isRun {
		return j.Diagnosis, nil
	}
	c := j.conclusion()
	if e.Run.Last(func(f *ledger.Fact) bool { return f.ID == c.Then[0].ID }) != nil {
		c.Then[0].ID = "" // the first diagnosis was erased, and left its decision
	}
	return j.Diagnosis, s.Conclude(ctx, c)
}
