package campaign

import (
	"context"
	"slices"
	"strings"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/bucket/memory"
	"github.com/dossier/dossier/engines/diagnosis"
	"github.com/dossier/dossier/engines/orchestrator"
	"github.com/dossier/dossier/record"
)

const fixesShown = 3

// Report says how a run went: what failed, what caused it, what differs from the last good run, and what fixed it before.
type Report struct {
	dossier.Run
	Used     orchestrator.Usage `json:"used"`
	Steps    []StepReport       `json:"steps" doc:"Each step that was reached, as it stands."`
	Setbacks []Setback          `json:"setbacks" doc:"One for each failure that was diagnosed."`
	// LastGood and Differences are about the products as they stand.
	LastGood    string       `json:"last_good,omitempty" doc:"The last run that passed before this one."`
	Differences []Difference `json:"differences" doc:"How the latest products differ from that run's, by more than drift."`
}

// StepReport is where a step stands.
type StepReport struct {
	Step    string             `json:"step"`
	Phase   orchestrator.Phase `json:"phase" enum:"started,passed,skipped,failed,deferred"`
	Cycle   int                `json:"cycle"`
	Product record.Ref         `json:"product,omitzero"`
	orchestrator.Usage
}

// Setback is a failure, and what came of it.
type Setback struct {
	Cycle int `json:"cycle"`
	dossier.Diagnosis
	Failure     string `json:"failure"`
	Cause       string `json:"cause" doc:"The explanation, without the failure."`
	Decision    string `json:"decision"`
	FixedBefore []Fix  `json:"fixed_before"`
}

// Fix is how an earlier run got past the same failure.
type Fix struct {
	Trace string     `json:"trace"`
	Text  string     `json:"text"`
	Ref   record.Ref `json:"ref"`
}

// Difference is how one step's product changed.
type Difference struct {
	Step string `json:"step"`
	Text string `json:"text"`
}

// Describe reports on a run. It needs no app.
func Describe(ctx context.Context, s *dossier.Service, req dossier.TraceRequest) (r Report, err error) {
	if r.Run, err = s.Run(ctx, req); err != nil {
		return r, err
	}
	e, err := s.Evidence(ctx, dossier.EvidenceRequest{TraceRequest: req, History: 1})
	if err != nil {
		return r, err
	}
	r.Steps, r.Setbacks, r.Differences = []StepReport{}, []Setback{}, []Difference{}
	r.listSteps(e.Run)
	if len(e.Good) > 0 {
		r.compare(e.Run, e.Good[0])
	}
	for _, f := range e.Run.All(func(f *ledger.Fact) bool { d := decisionOf(f); return d.Failure != "" }) {
		setback, err := r.setback(ctx, s, e.Run, f)
		if err != nil {
			return r, err
		}
		r.Setbacks = append(r.Setbacks, setback)
	}
	return r, nil
}

func (r *Report) listSteps(v *ledger.View) {
	state, products := orchestrator.StateOf(v), productsOf(v)
	for _, e := range eventsOf(v, 0) {
		r.Used = r.Used.Plus(e.Usage)
		if s := state.Steps[e.Step]; s != nil {
			step := StepReport{Step: e.Step, Phase: s.Phase, Cycle: s.Cycle, Usage: s.Usage}
			if p := products[e.Step]; p != nil && p.Cycle == s.Cycle {
				step.Product = p.Ref
			}
			r.Steps = append(r.Steps, step)
			delete(state.Steps, e.Step)
		}
	}
}

func productsOf(v *ledger.View) map[string]*ledger.Fact {
	products := map[string]*ledger.Fact{}
	for _, p := range v.Products() {
		products[p.Step] = p
	}
	return products
}

func (r *Report) compare(run, good *ledger.View) {
	r.LastGood = good.Trace.Name
	now, before := productsOf(run), productsOf(good)
	for _, s := range r.Steps {
		if s.Product.Num != 0 && before[s.Step] != nil {
			if text := memory.Difference(before[s.Step], now[s.Step]); text != "" {
				r.Differences = append(r.Differences, Difference{s.Step, text})
			}
		}
	}
}

func (r *Report) setback(ctx context.Context, s *dossier.Service, v *ledger.View, control *ledger.Fact) (b Setback, err error) {
	decision := decisionOf(control)
	b = Setback{Cycle: control.Cycle, Decision: decision.Text, FixedBefore: []Fix{}}
	b.Cause, b.Control = "The diagnosis went with an erasure.", decision.Control
	if f := v.Last(func(f *ledger.Fact) bool { return f.Cycle == b.Cycle && diagnosisOf(f) != nil }); f != nil {
		b.Cause, b.Diagnosis = f.Text, *diagnosisOf(f)
	}
	failure := v.Last(func(f *ledger.Fact) bool {
		return f.Cycle <= b.Cycle && f.Status.Bad() && fingerprint(f) == decision.Failure
	})
	if failure != nil {
		b.Failure = diagnosis.Describe(failure)
		b.FixedBefore, err = r.fixes(ctx, s, memory.Headline(failure))
	}
	return b, err
}

// fixes gives the latest lessons of earlier runs that start with the same failure, and ended well.
func (r *Report) fixes(ctx context.Context, s *dossier.Service, headline string) ([]Fix, error) {
	found, err := s.Search(ctx, dossier.SearchRequest{Place: r.Place, Limit: 200, Recall: bucket.Recall{
		Query: headline, AsOf: r.First, Filter: record.JSON(`{"distilled": "failure", "fixed": true}`),
	}})
	slices.SortFunc(found.Hits, func(a, b dossier.Hit) int { return b.Time.Std().Compare(a.Time.Std()) })
	fixes, told := []Fix{}, map[string]bool{}
	for _, h := range found.Hits {
		gist := memory.LessonOf(&h.StoredUnit).Gist
		if fix, same := strings.CutPrefix(h.Text, headline); same && h.Trace != r.Name && !told[gist] && len(fixes) < fixesShown {
			told[gist], fixes = true, append(fixes, Fix{h.Trace, strings.TrimLeft(fix, ". "), h.Ref})
		}
	}
	return fixes, err
}
