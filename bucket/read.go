package bucket

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/bucket/memory"
	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/probe"
	"github.com/dossier/dossier/record"
)

// reports is what the read stage gives. Whatever does not exist is nil.
type reports struct {
	Request
	reach       memory.Reach
	home, shelf *db.Scope
	// run is the trace, and standing the facts of the whole scope.
	run, standing *ledger.View
	// failures holds the run's unrecovered failures, in order.
	failures []*ledger.Fact
	eligible []*golden.Serving
	// explained holds the records whose fate the request asks for.
	explained []Omission
}

func (b Builder) read(tx *db.Tx, session *probe.Session, req Request, clock record.Time) (r *reports, err error) {
	session.Start(tx.Context(), req.Query)
	r = &reports{Request: req}
	if r.home, err = tx.Scope(req.Place); err != nil {
		return nil, err
	}
	var trace *ledger.Trace
	if r.home != nil && req.Trace != "" {
		if trace, err = ledger.Find(tx, r.home, req.Trace); err != nil {
			return nil, err
		}
	}
	if trace != nil && trace.Closed {
		r.AsOf = cmp.Or(r.AsOf, trace.Last)
	}
	if r.reach, err = r.Reach(tx, session, req.Place, clock); err != nil {
		return nil, err
	}
	r.reach.Trace = req.Trace
	if err := b.readFacts(tx, r, trace); err != nil {
		return nil, err
	}
	if err := r.readExplained(tx); err != nil {
		return nil, err
	}
	return r, b.readCards(tx, r)
}

func (b Builder) readFacts(tx *db.Tx, r *reports, trace *ledger.Trace) (err error) {
	if r.home == nil || r.home.LastFact == 0 && trace == nil {
		return nil
	}
	moment := ledger.Moment{AsOf: r.reach.AsOf, At: r.reach.At}
	standing, err := ledger.Find(tx, r.home, ledger.ScopeWide)
	if standing != nil {
		r.standing, err = b.Facts.View(tx, r.home, standing, moment)
	}
	if err != nil || trace == nil {
		return err
	}
	// A query, an earlier moment and an explanation each need to see every fact.
	if moment.Cycle = r.Cycle; r.focused() && r.Query == "" && r.Cycle == 0 && moment.AsOf.IsZero() && len(r.Explain) == 0 {
		moment.Steps = append([]string{r.Step}, r.Needs...)
	}
	if r.run, err = b.Facts.View(tx, r.home, trace, moment); err == nil {
		r.failures = r.run.All((*ledger.Fact).Unrecovered)
	}
	return err
}

// readExplained gives each record to explain the reason that holds if no stage meets it.
// It tells nothing of a record beyond the request's scopes, not even that there is one.
func (r *reports) readExplained(tx *db.Tx) error {
	for _, name := range r.Explain {
		before := len(r.explained)
		for _, s := range r.reach.Scopes {
			u, err := tx.UnitByID(s, name)
			if err != nil {
				return err
			}
			if u != nil {
				r.explained = append(r.explained, Omission{u.Ref, u.ID, Memory, "no_match"})
			}
		}
		if len(r.explained) == before {
			r.explained = append(r.explained, r.unmet(name))
		}
	}
	return nil
}

func (r *reports) unmet(name string) Omission {
	ref, isRef := record.ParseRef(name)
	switch {
	case !isRef:
		return Omission{ID: name, Reason: "not_found"}
	case ref.Kind == record.CardRef:
		return Omission{Ref: ref, Bucket: Golden, Reason: "not_approved"}
	case ref.Kind == record.FactRef && r.home != nil && ref.Scope == r.home.ID && ref.Num <= r.home.LastFact:
		return Omission{Ref: ref, Reason: "not_in_trace"}
	}
	return Omission{Ref: ref, Reason: "not_found"}
}

// steps gives the steps that the bundle is about: the one named, else those that are failing.
func (r *reports) steps() []string {
	if r.Step != "" {
		return []string{r.Step}
	}
	steps := make([]string, len(r.failures))
	for i, f := range r.failures {
		steps[i] = f.Step
	}
	slices.Sort(steps)
	return slices.Compact(steps)
}

// absentNeeds gives the needed steps of which the trace has nothing: they are misspelt, or have not run.
func (r *reports) absentNeeds() []string {
	if r.run == nil || len(r.Needs) == 0 {
		return nil
	}
	absent := set(r.Needs)
	delete(absent, r.Step)
	for i := 0; i < len(r.run.Facts) && len(absent) > 0; i++ {
		delete(absent, r.run.Facts[i].Step)
	}
	return slices.Sorted(maps.Keys(absent))
}

// focused reports whether the bundle is for one step that says what it needs. It is then told nothing of other steps' routine.
func (r *reports) focused() bool {
	return r.Consumer == record.ForProduction && r.Step != "" && len(r.Needs) > 0
}

func (r *reports) overlay() Overlay {
	switch {
	case r.Consumer == record.ForDiagnosis:
		return Diagnosis
	case r.run != nil && r.run.Cycle > 1:
		return Restart
	}
	return Production
}

func (r *reports) scopes() []*db.Scope {
	if r.shelf == nil {
		return r.reach.Scopes
	}
	return append(slices.Clip(r.reach.Scopes), r.shelf)
}
