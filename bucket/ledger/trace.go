// Package ledger keeps facts. It appends them to their trace's hash chain, and
// reads a trace as it stood: what is current, what failed, and what recovered.
package ledger

import (
	"time"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// ScopeWide is the name of the trace that holds a scope's truths and obligations.
const ScopeWide = ""

// IdleLimit is how long a trace stays open while nothing arrives.
const IdleLimit = 24 * time.Hour

// Trace is a trace's row.
type Trace struct {
	record.Trace
	// Stale says that facts came after the trace was distilled.
	Stale    bool
	lastFact int64
	due      record.Time
	head     []byte
}

const selectTrace = `SELECT scope, num, name, campaign, cycle, status, closed, facts,
	last_fact, first_time, last_time, stale, due, head FROM traces `

func (t *Trace) fields() []any {
	t.Ref.Kind = record.TraceRef
	return []any{&t.Ref.Scope, &t.Ref.Num, &t.Name, &t.Campaign, &t.Cycle, &t.Status, &t.Closed, &t.Facts,
		&t.lastFact, &t.First, &t.Last, &t.Stale, &t.due, &t.head}
}

func getTrace(tx *db.Tx, where string, args ...any) (*Trace, error) {
	var t Trace
	if found, err := tx.Get(selectTrace+where, args, t.fields()...); !found {
		return nil, err
	}
	return &t, nil
}

// Find gives the trace of that name, or nil.
func Find(tx *db.Tx, s *db.Scope, name string) (*Trace, error) {
	return getTrace(tx, "WHERE scope = $1 AND name = $2", s.ID, name)
}

// FindByRef gives the trace of that ref, or nil.
func FindByRef(tx *db.Tx, ref record.Ref) (*Trace, error) {
	return getTrace(tx, "WHERE scope = $1 AND num = $2", ref.Scope, ref.Num)
}

// LastClosed gives the trace that ended last, by a time if one is given, or nil.
func LastClosed(tx *db.Tx, s *db.Scope, by record.Time) (*Trace, error) {
	if by.IsZero() {
		by = record.Micros(1 << 62)
	}
	return getTrace(tx, "WHERE scope = $1 AND last_time <= $2 AND closed ORDER BY last_time DESC, num DESC LIMIT 1", s.ID, by)
}

// GoodRunsBefore lists up to limit traces that closed ok before t, the latest first.
// A time, if given, stands in for t's own end.
func GoodRunsBefore(tx *db.Tx, t *Trace, by record.Time, limit int) ([]Trace, error) {
	end := t.Last
	if end.After(by) {
		end = by
	}
	return db.Collect(tx, selectTrace+`WHERE scope = $1 AND last_time <= $2 AND (last_time < $2 OR num < $3) AND num <> $3
		AND closed AND status = $4 AND (SELECT name FROM scopes WHERE id = $1) <> $6 ORDER BY last_time DESC, num DESC LIMIT $5`,
		db.Args{t.Ref.Scope, end, t.Ref.Num, string(record.OK), limit, Unscoped}, (*Trace).fields)
}

// NextDue gives a trace of any scope that is stale or has been idle too long, or nil.
func NextDue(tx *db.Tx, now record.Time) (*Trace, error) {
	return getTrace(tx, "WHERE due <= $1 ORDER BY due LIMIT 1", now)
}

// open finds a trace in a locked scope, or starts it.
func open(tx *db.Tx, s *db.Scope, name string) (*Trace, error) {
	t, err := Find(tx, s, name)
	if t != nil || err != nil {
		return t, err
	}
	s.LastTrace++
	return &Trace{Trace: record.Trace{Ref: s.Ref(record.TraceRef, s.LastTrace), Name: name, Cycle: 1}}, nil
}

// NextCycle opens a trace's next attempt, and reopens the trace if it had closed.
// A trace that is new starts its first.
func NextCycle(tx *db.Tx, s *db.Scope, name string, now record.Time) (*Trace, error) {
	known := s.LastTrace
	t, err := open(tx, s, name)
	if err != nil {
		return nil, err
	}
	if t.Ref.Num <= known {
		t.enter(t.Cycle + 1)
	}
	t.schedule(now)
	return t, t.save(tx)
}

// Distilled notes that memory is up to date with the trace, as the view has it.
func (t *Trace) Distilled(tx *db.Tx, v *View, now record.Time) error {
	if outcome := v.Outcome(); t.Closed && outcome != nil {
		t.Status = outcome.Status
	}
	t.Stale = false
	t.schedule(now)
	return t.save(tx)
}

// Park leaves a trace open, and unvisited until a fact arrives.
func (t *Trace) Park(tx *db.Tx) error {
	t.due = record.Time{}
	return t.save(tx)
}

func (t *Trace) enter(cycle int) {
	t.Cycle, t.Closed, t.Status = cycle, false, ""
}

func (t *Trace) schedule(now record.Time) {
	switch {
	case t.Stale:
		t.due = now
	case t.Closed || t.Name == ScopeWide:
		t.due = record.Time{}
	default:
		t.due = record.TimeOf(now.Std().Add(IdleLimit))
	}
}

func (t *Trace) save(tx *db.Tx) error {
	return tx.Exec(`INSERT INTO traces (scope, num, name, campaign, cycle, status, closed, facts, last_fact, first_time, last_time, stale, due, head)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
		ON CONFLICT (scope, num) DO UPDATE SET campaign = $4, cycle = $5, status = $6, closed = $7, facts = $8,
			last_fact = $9, first_time = $10, last_time = $11, stale = $12, due = $13, head = $14`,
		t.Ref.Scope, t.Ref.Num, t.Name, t.Campaign, t.Cycle, string(t.Status), t.Closed, t.Facts,
		t.lastFact, t.First, t.Last, t.Stale, t.due, t.head)
}
