package main

import (
	"context"
	"math"
	"slices"
)

// examples gives the candidates of the queries that are not held out. A set
// weighs as the root of its size, so that the largest does not decide alone.
func (b *bench) examples(ctx context.Context, sets []*set, vectors bool) ([]example, error) {
	var all []example
	var total float64
	for _, s := range sets {
		weight := 1 / math.Sqrt(float64(len(s.queries)))
		for _, q := range s.queries {
			if q.heldOut || vectors && q.vector == nil {
				continue
			}
			e, err := b.example(ctx, s, q, vectors)
			if err != nil {
				return nil, err
			}
			if len(e.relevant) > 0 {
				e.weight, total = weight, total+weight
				all = append(all, e)
			}
		}
	}
	for i := range all {
		all[i].weight /= total
	}
	return all, nil
}

func (b *bench) example(ctx context.Context, s *set, q *query, vectors bool) (e example, err error) {
	place := s.place(q.Scope)
	e.candidates, err = ask(ctx, b, place, q, vectors, b.ranker.Candidates)
	for i := range e.candidates {
		if slices.Contains(q.Relevant, b.units[place][e.candidates[i].Num()-1].ID) {
			e.relevant = append(e.relevant, i)
		}
	}
	return e, err
}
