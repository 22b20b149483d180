package rank

import (
	"cmp"
	"maps"
	"slices"
)

// Result is what a search found.
type Result struct {
	// Hits has the best first, and of equals the later arrival.
	Hits []Hit
	// Pinned lists the visible pinned units in order of arrival, whatever the query.
	Pinned []int64
	// Pending counts the live units that wait for vectors.
	Pending int
	// Fates covers the units in Explain that are not among Hits.
	Fates map[int64]Fate
}

func (s *search) result() Result {
	ranked := make([]*Candidate, 0, len(s.candidates))
	for i := range s.candidates {
		if c := &s.candidates[i]; s.isHit(c) {
			ranked = append(ranked, c)
		}
	}
	slices.SortFunc(ranked, func(a, b *Candidate) int { return a.compare(b.scored) })
	result := Result{Hits: make([]Hit, min(len(ranked), s.q.Limit))}
	for i := range result.Hits {
		result.Hits[i] = s.hit(ranked[i])
	}
	s.gate().judge(ranked[:min(len(ranked), s.shortlistSize())], result.Hits)
	result.Fates = s.fates()
	for _, num := range slices.Sorted(maps.Keys(s.catalog.pinned)) {
		if s.view.visible[num] {
			result.Pinned = append(result.Pinned, int64(num))
		}
	}
	if s.q.Model != 0 {
		result.Pending = s.catalog.live - s.catalog.embedded
	}
	return result
}

func (s *search) fates() map[int64]Fate {
	fates := map[int64]Fate{}
	for _, num := range s.q.Explain {
		if num > 0 && num < int64(len(s.view.visible)) && s.catalog.units[num].live {
			fates[num] = s.fate(int32(num))
		}
	}
	return fates
}

// explainRest leaves a fate for each unit that is no hit, whether or not the index knows it.
func (r *Result) explainRest(nums []int64) {
	if len(nums) == 0 {
		return
	}
	known := r.Fates
	r.Fates = make(map[int64]Fate, len(nums))
	for _, num := range nums {
		r.Fates[num] = cmp.Or(known[num], NoMatch)
	}
	for _, h := range r.Hits {
		delete(r.Fates, h.Num)
	}
}

func (s *search) fate(num int32) Fate {
	if !s.view.visible[num] {
		return cmp.Or(s.screen.excluded(num), s.screen.lapsed[num])
	}
	c := Candidate{scored: scored{num: num}}
	if s.wordSignals(&c); s.isHit(&c) {
		return Outranked
	}
	return NoMatch
}
