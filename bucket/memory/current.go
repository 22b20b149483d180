package memory

import (
	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/probe"
	"github.com/dossier/dossier/internal/rank"
	"github.com/dossier/dossier/record"
)

// searchWithToday is search, except for a query within a day of commands. That is many jobs and not one
// run: what was fixed in the morning is history by the afternoon, and what else is failing is beside the point.
func (r Reach) searchWithToday(tx *db.Tx, s *db.Scope, probes []probe.Probe, explain []record.Ref) (rank.Result, error) {
	if r.Trace == "" || s.Scope != r.Home || len(probes) == 0 || probes[0].About != "" {
		return r.search(tx, s, probes, explain)
	}
	lessons, err := earlyLessons(tx, s, r.Trace)
	if err != nil {
		return rank.Result{}, err
	}
	if len(lessons) == 0 {
		return r.search(tx, s, probes, explain)
	}
	standing := map[int64]bool{} // the trace's facts speak for these
	for _, u := range lessons {
		standing[u.Ref.Num] = !LessonOf(u).Fixed
	}
	q := r.query(s, explain)
	q.ExceptTrace, q.Allow = "", func(num int64) bool { return !standing[num] }
	return r.Session.Search(tx, s, q, probes[:1])
}

// earlyLessons lists the units of a trace that has never ended. Only a day of commands has any.
func earlyLessons(tx *db.Tx, s *db.Scope, trace string) ([]*record.StoredUnit, error) {
	t, err := ledger.Find(tx, s, trace)
	if t == nil || t.Cycle > 1 || t.Status != "" {
		return nil, err
	}
	return Distilled(tx, s, trace)
}
