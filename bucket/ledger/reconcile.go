package ledger

import (
	"bytes"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// Reconcile readies the facts of spans for the trace. Each span knows only itself, so this drops
// those that say nothing new, and rewords the outcomes in the light of what ended inside them.
func (t *Trace) Reconcile(tx *db.Tx, facts []record.Fact) ([]record.Fact, error) {
	facts, err := t.unseen(tx, facts)
	if err != nil || !slices.ContainsFunc(facts, t.needsContext) {
		return facts, err
	}
	known, err := t.Sent(tx)
	if err != nil {
		return nil, err
	}
	in, kept := &inside{errors: map[string]bool{}, latest: map[task]record.Fact{}}, facts[:0]
	for _, f := range known {
		in.note(f)
	}
	waited := in.waiting > 0
	for _, f := range facts {
		if !in.handsOn(f) {
			in.reword(&f)
			in.note(f)
			kept = append(kept, f)
		}
	}
	return append(kept, in.amend(waited)...), nil
}

// needsContext spares the usual span, a step that passes before the run's end, a reading of the whole trace.
func (t *Trace) needsContext(f record.Fact) bool {
	return f.Kind == record.Outcome && (f.Step == "" || f.Status.Bad() || t.Status != "")
}

// unseen gives the facts whose ids are new, in order of time.
func (t *Trace) unseen(tx *db.Tx, facts []record.Fact) (fresh []record.Fact, err error) {
	type key struct {
		cycle int
		id    string
	}
	met := map[key]bool{}
	for _, f := range facts {
		stored, err := tx.Get("SELECT num FROM facts WHERE scope = $1 AND trace = $2 AND cycle = $3 AND id = $4",
			db.Args{t.Ref.Scope, t.Ref.Num, f.Cycle, f.ID}, new(int64))
		if err != nil {
			return nil, err
		}
		if !stored && !met[key{f.Cycle, f.ID}] {
			fresh, met[key{f.Cycle, f.ID}] = append(fresh, f), f.ID != ""
		}
	}
	slices.SortStableFunc(fresh, func(a, b record.Fact) int { return a.Time.Std().Compare(b.Time.Std()) })
	return fresh, nil
}

// TaskMark comes in the id of a step's outcome, before what tells apart that step's parallel runs.
const TaskMark = "#"

// A task is one of a step's parallel runs. The zero task is the whole trace.
type task struct{ step, id string }

// inside holds the first lines of a trace's failures, each task's latest outcome, and the last step's product.
type inside struct {
	errors  map[string]bool
	latest  map[task]record.Fact
	waiting int // counts the steps' tasks whose latest outcome is deferred
	product record.Fact
}

// handsOn reports whether f is the run's product, and only says what the last step's did.
func (in *inside) handsOn(f record.Fact) bool {
	return f.Kind == record.Product && f.Step == "" && f.Text == in.product.Text && bytes.Equal(f.Data, in.product.Data)
}

func (in *inside) note(f record.Fact) {
	if f.Kind == record.Product && f.Step != "" {
		in.product = f
	}
	if f.Status.Bad() {
		in.errors[firstLine(f.Text)] = true
	}
	if f.Kind == record.Outcome {
		in.noteOutcome(f)
	}
}

func (in *inside) noteOutcome(f record.Fact) {
	key := task{step: f.Step}
	if f.Step != "" {
		_, key.id, _ = strings.Cut(f.ID, TaskMark)
	}
	old := in.latest[key]
	if old.Time.After(f.Time) {
		return
	}
	if in.latest[key] = f; f.Step == "" {
		return
	}
	if old.Status == record.Deferred {
		in.waiting--
	}
	if f.Status == record.Deferred {
		in.waiting++
	}
}

// amend restates the run's outcome where a span that came after it shows that the run waits, or no longer does.
func (in *inside) amend(waited bool) []record.Fact {
	end := in.latest[task{}]
	switch {
	case end.Status == record.OK && in.waiting > 0:
		end.Status = record.Deferred
	case end.Status == record.Deferred && in.waiting == 0 && waited:
		end.Status = record.OK
	default:
		return nil
	}
	end.ID += "+"
	return []record.Fact{end}
}

// reword leaves an exception's text to the span that raised it, not each that it passed through.
// And a graph that stops for a human returns as if it had succeeded, though its run is not over.
func (in *inside) reword(f *record.Fact) {
	switch {
	case f.Kind == record.Outcome && f.Status.Bad() && in.errors[firstLine(f.Text)]:
		f.Text = ""
	case f.Closes() && f.Status == record.OK && in.waiting > 0:
		f.Status = record.Deferred
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
