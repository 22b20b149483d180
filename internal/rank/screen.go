package rank

import (
	"maps"
	"slices"
)

// Fate says why a unit is not among the hits.
type Fate string

// The fates.
const (
	Filtered     Fate = "filtered"
	Later        Fate = "later"
	Expired      Fate = "expired"
	Superseded   Fate = "superseded"
	CurrentTrace Fate = "current_trace"
	NoMatch      Fate = "no_match"
	Outranked    Fate = "outranked"
)

// screen decides which live units a query may see.
type screen struct {
	*catalog
	q      *Query
	lapsed map[int32]Fate
	trace  int32
	passes []bool // for each set of tags; nil with no filter
}

func (c *catalog) screen(q *Query) screen {
	s := screen{catalog: c, q: q, lapsed: map[int32]Fate{}, trace: c.traces[q.ExceptTrace]}
	for num, ids := range c.supersedes {
		for _, id := range ids {
			if old := c.byID[id]; old != 0 && old != num && (q.At.IsZero() || c.units[num].time <= q.At.Micros()) {
				s.lapsed[old] = Superseded
			}
		}
	}
	for num, expires := range c.expires {
		if expires.Reached(q.At) {
			s.lapsed[num] = Expired
		}
	}
	if len(q.Filter) > 0 {
		s.passes = make([]bool, len(c.parsedTags))
		for set, tags := range c.parsedTags {
			s.passes[set] = q.Filter.Passes(tags)
		}
	}
	return s
}

// excluded gives the fate of a live unit that the query itself rules out.
func (s *screen) excluded(num int32) Fate {
	switch u := &s.units[num]; {
	case s.passes != nil && !s.passes[u.tags], s.q.Allow != nil && !s.q.Allow(int64(num)):
		return Filtered
	case s.isLater(u.time):
		return Later
	case s.trace != 0 && u.trace == s.trace:
		return CurrentTrace
	}
	return ""
}

func (s *screen) isLater(time int64) bool { return !s.q.AsOf.IsZero() && time > s.q.AsOf.Micros() }

// hidden lists the live units that the query may not see, in an order that depends on them alone.
func (s *screen) hidden() []int32 {
	hidden := slices.Sorted(maps.Keys(s.lapsed))
	if s.passes != nil || s.q.Allow != nil || s.trace != 0 || s.isLater(s.latest) {
		for num := range int32(len(s.units)) {
			if s.units[num].live && s.excluded(num) != "" {
				hidden = append(hidden, num)
			}
		}
	}
	return hidden
}
