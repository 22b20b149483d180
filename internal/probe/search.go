package probe

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/rank"
	"github.com/dossier/dossier/record"
)

// Probe is one short question.
type Probe struct {
	Text string
	// About says, in a hit's Why, what the text is.
	About string
	// Bonus is added to its hits' scores, to set it above or below other probes.
	Bonus float64
	Limit int
	// Filter narrows it further than its request does.
	Filter record.Filter
}

// Search asks each probe of one scope, under the conditions of base. A unit that
// several of them find keeps its best hit. With no probe, it still finds pinned units.
func (s *Session) Search(tx *db.Tx, scope *db.Scope, base rank.Query, probes []Probe) (rank.Result, error) {
	if len(probes) == 0 {
		probes = []Probe{{Limit: 1}}
	}
	for _, p := range probes {
		s.Start(tx.Context(), p.Text)
	}
	merged := rank.Result{Fates: map[int64]rank.Fate{}}
	for _, p := range probes {
		result, err := s.ask(tx, scope, base, p)
		if err != nil {
			return result, err
		}
		merged.Hits = append(merged.Hits, result.Hits...)
		if p.Filter == nil {
			merged.Pinned = result.Pinned
			maps.Copy(merged.Fates, result.Fates)
		}
	}
	if len(probes) > 1 {
		merged.Hits = bestOfEach(merged.Hits)
	}
	return merged, nil
}

func (s *Session) ask(tx *db.Tx, scope *db.Scope, q rank.Query, p Probe) (rank.Result, error) {
	q.Text, q.Limit, q.Filter = p.Text, p.Limit, slices.Concat(q.Filter, p.Filter)
	if s.Model != nil {
		q.Model, q.Baseline, q.Vector = s.ModelID, s.Baseline, s.vector(p.Text)
	}
	result, err := s.Ranker.Search(tx, scope, q)
	if q.Vector != nil && result.Pending > 0 {
		if s.pending == nil {
			s.pending = map[int64]int{}
		}
		s.pending[scope.ID] = result.Pending
	}
	for i := range result.Hits {
		hit := &result.Hits[i]
		if hit.Score += p.Bonus; p.About != "" {
			hit.Why = p.About + ": " + hit.Why
		}
	}
	return result, err
}

func bestOfEach(hits []rank.Hit) []rank.Hit {
	slices.SortStableFunc(hits, Better)
	seen := make(map[int64]bool, len(hits))
	return slices.DeleteFunc(hits, func(h rank.Hit) bool {
		again := seen[h.Num]
		seen[h.Num] = true
		return again
	})
}

// Better orders hits: those that pass the gate, then by score, then the later arrival.
func Better(a, b rank.Hit) int {
	if a.Relevant != b.Relevant {
		if a.Relevant {
			return -1
		}
		return 1
	}
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Num, a.Num))
}
