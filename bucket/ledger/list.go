package ledger

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// running names, in a filter, the status of a trace that has none yet.
const running = "running"

// TraceFilter keeps some of a scope's traces.
type TraceFilter struct {
	Status   string `json:"status,omitempty" enum:"ok,failed,rejected,deferred,unknown,running"`
	Campaign string `json:"campaign,omitempty"`
	Contains string `json:"contains,omitempty" doc:"Part of the trace's name, compared exactly."`
}

// Check reports the first field that is not valid.
func (f TraceFilter) Check() error {
	return record.First(record.CheckOneOf("status", record.Status(f.Status), append(slices.Clip(record.Statuses), running)),
		record.CheckName("campaign", f.Campaign), record.CheckName("contains", f.Contains))
}

// List gives a scope's traces below a number, the last to begin first. An error comes last.
func List(tx *db.Tx, s *db.Scope, f TraceFilter, before int64) iter.Seq2[record.Trace, error] {
	// LIKE would have wildcards, and ignores case in only one of the two databases.
	query := selectTrace + "WHERE scope = $1 AND name <> '' AND ($3 = '' OR campaign = $3) AND ($4 = '' OR replace(name, $4, '') <> name) "
	args := db.Args{s.ID, before, f.Campaign, f.Contains}
	if f.Status == "" {
		query += "AND num < $2 ORDER BY num DESC"
	} else {
		// Asked for status = $5, SQLite walks the whole scope and leaves the index alone.
		query += "AND status >= $5 AND (status, num) < ($5, $2) ORDER BY status DESC, num DESC"
		args = append(args, strings.TrimPrefix(f.Status, running))
	}
	return func(yield func(record.Trace, error) bool) {
		var t Trace
		for err := range tx.Each(query, args, t.fields()...) {
			if !yield(t.Trace, err) {
				return
			}
		}
	}
}

// FactFilter keeps some of a trace's facts.
type FactFilter struct {
	Kind   record.Kind   `json:"kind,omitempty"`
	Status record.Status `json:"status,omitempty"`
	Step   string        `json:"step,omitempty"`
	Cycle  int           `json:"cycle,omitzero" minimum:"1"`
}

// Check reports the first field that is not valid.
func (f FactFilter) Check() error {
	return record.First(record.CheckOneOf("kind", f.Kind, record.Kinds), record.CheckOneOf("status", f.Status, record.Statuses),
		record.CheckName("step", f.Step), record.CheckCount("cycle", f.Cycle, record.MaxCycle))
}

// Arrivals gives the facts after a number that pass a filter, in order of arrival.
func (v *View) Arrivals(only FactFilter, after int64) []*Fact {
	facts := v.All(func(f *Fact) bool {
		return f.Ref.Num > after && only == FactFilter{keep(only.Kind, f.Kind), keep(only.Status, f.Status), keep(only.Step, f.Step), keep(only.Cycle, f.Cycle)}
	})
	slices.SortFunc(facts, func(a, b *Fact) int { return cmp.Compare(a.Ref.Num, b.Ref.Num) })
	return facts
}

// keep gives a value only where the filter asks about it.
func keep[T comparable](asked, value T) T {
	if asked == *new(T) {
		return asked
	}
	return value
}

// Listed is a fact, and what became of it.
type Listed struct {
	record.StoredFact
	Standing string `json:"standing,omitempty" enum:"recovered,replaced,expired,invalid" doc:"Absent while the fact stands."`
	Cut      bool   `json:"cut,omitzero" doc:"The text is an excerpt of the fact's text and data."`
}

// Listed gives the fact in about limit tokens, or whole with no limit.
func (f *Fact) Listed(limit int) Listed {
	l := Listed{StoredFact: f.StoredFact}
	switch {
	case f.Recovery != nil:
		l.Standing = "recovered"
	case f.Next != nil:
		l.Standing = "replaced"
	case f.Expired:
		l.Standing = "expired"
	case f.Invalid:
		l.Standing = "invalid"
	}
	if limit > 0 {
		if text, cut := f.Excerpt(limit, ""); cut {
			l.Text, l.Data, l.Cut = text, nil, true
		}
	}
	return l
}

// decisionTokens bounds each decision of an outline.
const decisionTokens = 1000

// Outline is a trace without its bulk.
type Outline struct {
	record.Trace
	Steps     []*StepOutline `json:"steps" doc:"In the order that they began."`
	Decisions []Listed       `json:"decisions" doc:"Its diagnoses and control decisions, in order."`
}

// StepOutline is a step in each cycle that ran it.
type StepOutline struct {
	Name     string    `json:"name"`
	Needs    []string  `json:"needs"`
	Attempts []Attempt `json:"attempts"`
}

// Attempt is a step in one cycle.
type Attempt struct {
	Cycle    int           `json:"cycle"`
	Status   record.Status `json:"status,omitempty" doc:"Absent until a fact says how it went."`
	Facts    int           `json:"facts"`
	Failures int           `json:"failures" doc:"Its failed facts, recovered ones included."`
	weight   int
}

// Outline gathers the view's facts by step and cycle.
func (v *View) Outline() *Outline {
	o := &Outline{Trace: v.Trace.Trace}
	steps := map[string]*StepOutline{}
	for i := range v.Facts {
		switch f := &v.Facts[i]; {
		case f.Kind == record.Diagnosis || f.Kind == record.Control:
			o.Decisions = append(o.Decisions, f.Listed(decisionTokens))
		case f.Step != "":
			if steps[f.Step] == nil {
				steps[f.Step] = &StepOutline{Name: f.Step}
				o.Steps = append(o.Steps, steps[f.Step])
			}
			steps[f.Step].add(f)
		}
	}
	return o
}

func (s *StepOutline) add(f *Fact) {
	if len(f.Needs) > 0 {
		s.Needs = f.Needs
	}
	if n := len(s.Attempts); n == 0 || s.Attempts[n-1].Cycle != f.Cycle {
		s.Attempts = append(s.Attempts, Attempt{Cycle: f.Cycle})
	}
	a := &s.Attempts[len(s.Attempts)-1]
	if a.Facts++; f.Status.Bad() {
		a.Failures++
	}
	if weight := f.weight(); weight > 0 && weight >= a.weight {
		a.Status, a.weight = f.Status, weight
	}
}

// weight says how much a fact tells of how its attempt went. The heaviest, and then the latest, decides.
func (f *Fact) weight() int {
	overtaken := func(by *Fact) bool { return by != nil && by.Cycle == f.Cycle }
	switch {
	case overtaken(f.Recovery) || overtaken(f.Next):
		return 0
	case f.Kind == record.Validation && f.Status.Bad():
		return 4
	case f.Kind == record.Outcome:
		return 3
	case f.Status != record.OK:
		return 2
	case f.Kind == record.Product || f.Kind == record.Validation || f.Kind == record.Call:
		return 1
	}
	return 0
}
