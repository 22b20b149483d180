package memory

import (
	"cmp"
	"slices"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/probe"
	"github.com/dossier/dossier/internal/rank"
	"github.com/dossier/dossier/record"
)

// Reach is where a request looks, and what it may see there.
type Reach struct {
	Session *probe.Session
	// Scopes holds the request's own scope and the others that it names, where they exist.
	Scopes []*db.Scope
	// Home and Trace name the current trace, whose own units are not recalled; but see searchWithToday.
	Home, Trace string
	Filter      record.Filter
	// Now says what "last week" means, AsOf hides what is later, and expiry is judged At.
	Now, AsOf, At record.Time
}

// Hit is a unit that was found.
type Hit struct {
	rank.Hit
	Unit  *record.StoredUnit
	Scope *db.Scope
	// Alike counts the repeats that it stands for.
	Alike int
}

func (r Reach) search(tx *db.Tx, s *db.Scope, probes []probe.Probe, explain []record.Ref) (rank.Result, error) {
	return r.Session.Search(tx, s, r.query(s, explain), probes)
}

func (r Reach) query(s *db.Scope, explain []record.Ref) rank.Query {
	q := rank.Query{Now: r.Now, AsOf: r.AsOf, At: r.At, Filter: r.Filter}
	if s.Scope == r.Home {
		q.ExceptTrace = r.Trace
	}
	for _, ref := range explain {
		if ref.Kind == record.UnitRef && ref.Scope == s.ID {
			q.Explain = append(q.Explain, ref.Num)
		}
	}
	return q
}

// Search gives the best matches of a query, however weak.
func (r Reach) Search(tx *db.Tx, query string, limit int) ([]Hit, error) {
	var hits []Hit
	for _, s := range r.Scopes {
		result, err := r.search(tx, s, []probe.Probe{{Text: query, Limit: limit}}, nil)
		if err != nil {
			return nil, err
		}
		for _, h := range result.Hits {
			hits = append(hits, Hit{Hit: h, Scope: s})
		}
	}
	return r.load(tx, best(hits, limit))
}

// best keeps the order within each scope, and of the scopes themselves, where scores tie.
func best(hits []Hit, limit int) []Hit {
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits[:min(limit, len(hits))]
}

// load reads the hits' units, and drops those that the snapshot does not show.
func (r Reach) load(tx *db.Tx, hits []Hit) ([]Hit, error) {
	for _, s := range r.Scopes {
		wanted := make([]rank.Hit, 0, len(hits))
		for _, h := range hits {
			if h.Scope == s {
				wanted = append(wanted, h.Hit)
			}
		}
		units, err := r.Session.Cache.Units(tx, s, wanted)
		if err != nil {
			return nil, err
		}
		for i, h := range hits {
			if h.Scope == s {
				hits[i].Unit = units[h.Num]
			}
		}
	}
	return slices.DeleteFunc(hits, func(h Hit) bool { return h.Unit == nil || h.Unit.Time.After(r.AsOf) }), nil
}
