package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dossier/dossier/internal/dataset"
	"github.com/dossier/dossier/internal/rank"
	"github.com/dossier/dossier/internal/tokens"
)

// About what a bundle spends, in tokens.
const (
	budget       = 2000
	headingsCost = 20
	dayCost      = 9
	citationCost = 3
)

// figures sums the measures of some queries.
type figures struct {
	queries, inBudget, recall, ndcg, top, shown float64
}

func (f *figures) add(q *query, hits []rank.Hit, units []*unit) {
	ranked := make([]string, len(hits))
	for i, h := range hits {
		ranked[i] = units[h.Num-1].ID
	}
	scores := q.Score(ranked)
	f.queries, f.recall, f.ndcg, f.top = f.queries+1, f.recall+scores.Recall, f.ndcg+scores.NDCG, f.top+scores.Top1
	for _, u := range pack(hits, units) {
		if f.shown++; slices.Contains(q.Relevant, u.ID) {
			f.inBudget += 1 / float64(len(q.Relevant))
		}
	}
}

func (f *figures) String() string {
	percent := 100 / max(f.queries, 1)
	return fmt.Sprintf("%5.0f %9.1f %9.1f %7.1f %5.1f %5.1f", f.queries, f.inBudget*percent, f.recall*percent, f.ndcg*percent, f.top*percent, f.shown*percent/100)
}

const figureNames = "count in_budget recall@10 ndcg@10  top1 shown"

// pack gives the units that a bundle would show whole.
func pack(hits []rank.Hit, units []*unit) (shown []*unit) {
	hits = slices.DeleteFunc(slices.Clone(hits), func(h rank.Hit) bool { return !h.Relevant })
	slices.SortStableFunc(hits, func(a, b rank.Hit) int {
		return cmp.Compare(rank.Worth(b, units[b.Num-1].cost()), rank.Worth(a, units[a.Num-1].cost()))
	})
	left, days := budget-headingsCost, map[string]bool{}
	for _, h := range hits {
		u := units[h.Num-1]
		cost := u.cost()
		if !days[u.Time.Date()] {
			cost += dayCost
		}
		if cost <= left {
			left, days[u.Time.Date()], shown = left-cost, true, append(shown, u)
		}
	}
	return shown
}

func (u *unit) cost() int {
	if u.tokens == 0 {
		u.tokens = citationCost + tokens.Count(" "+u.Title+u.Author+": "+u.Text+"\n")
	}
	return u.tokens
}

// measure gives the figures of the fitted queries, the held-out ones, and all.
func (b *bench) measure(ctx context.Context, s *set, vectors bool) (fitted, heldOut, all figures, err error) {
	for _, q := range s.queries {
		place, part := s.place(q.Scope), &fitted
		if q.heldOut {
			part = &heldOut
		}
		found, err := ask(ctx, b, place, q, vectors, b.ranker.Search)
		if err != nil {
			return fitted, heldOut, all, err
		}
		part.add(q, found.Hits, b.units[place])
		all.add(q, found.Hits, b.units[place])
	}
	return fitted, heldOut, all, nil
}

// quiet gives the percentage of another set's queries to which a set's first scope has nothing to say.
func (b *bench) quiet(ctx context.Context, s, other *set, vectors bool) (float64, error) {
	queries := dataset.Spread(other.queries, 200)
	var empty float64
	for _, q := range queries {
		found, err := ask(ctx, b, s.place(s.units[0].Scope), q, vectors, b.ranker.Search)
		if err != nil {
			return 0, err
		}
		if !slices.ContainsFunc(found.Hits, func(h rank.Hit) bool { return h.Relevant }) {
			empty++
		}
	}
	return 100 * empty / float64(len(queries)), nil
}
