package rank

import (
	"slices"
	"sync"

	"github.com/dossier/dossier/contentstore"
)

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
	rows     []bool // by row; nil where every row is visible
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
	if v.chunks.count < len(sc.keywords.Rows) {
		v.findRows(sc.keywords)
	}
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

func (v *view) findRows(index *contentstore.Index) {
	v.rows = make([]bool, len(index.Rows))
	for num := range v.all {
		for span := index.Span(num); span.From < span.To; span.From++ {
			v.rows[span.From] = true
		}
	}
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
		before, after := num, num
		// Sums of quarters are exact, so their order does not matter.
		for weight, more := float32(0.75), yield(num, 1); more && weight >= 0.5; weight -= 0.25 {
			before, after = v.linkOf(before).previous, v.linkOf(after).next
			more = (before == 0 || yield(before, weight)) && (after == 0 || yield(after, weight))
		}
	}
}
