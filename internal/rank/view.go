package rank

import (
	"maps"
	"slices"
	"sync"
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

// views keeps the last few views, as most queries hide the same units.
type views struct {
	mu   sync.Mutex
	kept []*view
}

func (vs *views) clear() { vs.kept = nil }

func (vs *views) get(sc *scope, hidden []int32) *view {
	const most = 3
	vs.mu.Lock()
	defer vs.mu.Unlock()
	for _, v := range vs.kept {
		if slices.Equal(v.hidden, hidden) {
			return v
		}
	}
	v := newView(sc, hidden)
	vs.kept = append([]*view{v}, vs.kept[:min(len(vs.kept), most-1)]...)
	return v
}

// view is a scope as it would be if the hidden units had never been written. Its slices go by unit number.
type view struct {
	hidden   []int32
	visible  []bool
	count    int
	authored []int // by author

	// links is nil where no unit has a neighbour.
	links   []link
	grouped int

	chunks, units, windows, groups level

	centre centre
}

// link places a unit in its group. 0 is no unit.
type link struct{ previous, next, first int32 }

// level is one size of text that BM25 scores.
type level struct {
	lengths []float32
	count   int
	total   float64
}

func (l *level) grow(num int32, length float32) {
	l.lengths[num] += length
	l.total += float64(length)
}

func newView(sc *scope, hidden []int32) *view {
	units := sc.catalog.units
	v := &view{hidden: hidden, visible: make([]bool, len(units)), authored: make([]int, len(sc.catalog.authors)+1)}
	for num := range units {
		v.visible[num] = units[num].live
	}
	for _, num := range hidden {
		v.visible[num] = false
	}
	v.measureUnits(sc)
	for _, members := range sc.catalog.members {
		v.link(members)
	}
	if v.links != nil {
		v.measureGroups()
	}
	return v
}

func (v *view) measureUnits(sc *scope) {
	v.units.lengths = make([]float32, len(v.visible))
	for num := range v.all {
		span := sc.keywords.Span(num)
		for _, row := range sc.keywords.Rows[span.From:span.To] {
			v.units.grow(num, float32(row.Words))
			v.chunks.count++
		}
		v.authored[sc.catalog.units[num].author]++
		v.count++
	}
	v.units.count, v.chunks.total = v.count, v.units.total
}

// all yields the visible units in order of arrival.
func (v *view) all(yield func(int32) bool) {
	for num, visible := range v.visible {
		if visible && !yield(int32(num)) {
			return
		}
	}
}

func (v *view) link(members []int32) {
	var first, previous int32
	for _, num := range members {
		switch {
		case !v.visible[num]:
			continue
		case first == 0:
			first = num
		case v.links == nil:
			v.links = make([]link, len(v.visible))
			fallthrough
		default:
			v.links[previous].next, v.links[previous].first = num, first
			v.links[num] = link{previous: previous, first: first}
		}
		previous = num
	}
}

func (v *view) linkOf(num int32) link {
	if v.links == nil {
		return link{}
	}
	return v.links[num]
}

func (v *view) hasNeighbours(num int32) bool { return v.linkOf(num).first != 0 }

// leader stands for a unit's group. A unit with no neighbours is a group of its own.
func (v *view) leader(num int32) int32 {
	if first := v.linkOf(num).first; first != 0 {
		return first
	}
	return num
}

func (v *view) measureGroups() {
	v.windows = level{lengths: make([]float32, len(v.visible)), count: v.count}
	v.groups.lengths = make([]float32, len(v.visible))
	for num := range v.all {
		for neighbour, weight := range v.window(num) {
			v.windows.grow(neighbour, weight*v.units.lengths[num])
		}
		if v.groups.grow(v.leader(num), v.units.lengths[num]); v.leader(num) == num {
			v.groups.count++
		}
		if v.hasNeighbours(num) {
			v.grouped++
		}
	}
}

// window yields a unit and its neighbours, each with its weight.
func (v *view) window(num int32) func(func(int32, float32) bool) {
	return func(yield func(int32, float32) bool) {
		const reach, fade = 2, 0.7
		before, after, weight := num, num, float32(1)
		for step, more := 0, yield(num, weight); more && step < reach; step++ {
			before, after, weight = v.linkOf(before).previous, v.linkOf(after).next, weight*fade
			more = (before == 0 || yield(before, weight)) && (after == 0 || yield(after, weight))
		}
	}
}
