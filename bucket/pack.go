package bucket

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dossier/dossier/record"
)

const (
	// Packing stops looking after this many items in a row did not fit.
	patience = 20
	// No line is shorter.
	shortestLine = 6
	// Only so many of the best units or cards are worth cutting to fit.
	worthCutting = 3
)

// placeRequired shows every required item in its shortest form, or names the budget that would do.
func (p *page) placeRequired(items []*item, budget int) error {
	for _, it := range items {
		if it.need != optional {
			p.show(it, it.shortest())
		}
	}
	if p.left >= 0 {
		return nil
	}
	needed := budget - p.left
	return &record.Problem{Code: record.CodeBudget, Field: "budget", Needed: needed, Detail: fmt.Sprintf(
		"is %d, and the task, obligations, unrecovered failures, directive and pinned facts need %d tokens; raise it to at least %d",
		budget, needed, needed)}
}

// growRequired lets required items grow before anything optional is let in. An
// instruction is made whole if it can be; bulk leaves room for the rest.
func (p *page) growRequired(items []*item) {
	for _, it := range bySize(items, func(it *item) bool { return it.need == instruction && it.shown.cut }) {
		if f, ok := it.within(it.shown.tokens + p.left); ok && !f.cut {
			p.show(it, f)
		}
	}
	p.grow(bySize(items, func(it *item) bool { return it.need != optional && it.shown.cut }), p.left*2/3)
}

func bySize(items []*item, keep func(*item) bool) []*item {
	var kept []*item
	for _, it := range items {
		if keep(it) {
			kept = append(kept, it)
		}
	}
	slices.SortStableFunc(kept, func(a, b *item) int { return cmp.Compare(a.bytes(), b.bytes()) })
	return kept
}

// grow shares the page down to floor evenly among cut items. They come smallest
// first, so what one does not need goes to the larger.
func (p *page) grow(items []*item, floor int) {
	for i, it := range items {
		extra := (p.left - floor) / (len(items) - i)
		if extra < shortestLine {
			continue
		}
		if f, ok := it.within(it.shown.tokens + extra); ok && (!f.cut || f.tokens > it.shown.tokens) {
			p.show(it, f)
		}
	}
}

// claim is a bucket's call on the budget.
type claim struct {
	items  []*item
	share  float64
	demand float64
	fill   func(p *page, items []*item, floor int)
}

// divide gives each bucket its share of what is left. Those that want least go
// first and pass on the rest; a second round offers everyone what remains.
func (p *page) divide(claims []claim) {
	shares := 0.0
	for i := range claims {
		c := &claims[i]
		for _, it := range c.items {
			c.demand += float64(max(it.estimate()-it.shown.tokens, 0))
		}
		shares += c.share
	}
	modest := slices.SortedStableFunc(slices.Values(claims), func(a, b claim) int { return cmp.Compare(a.demand*b.share, b.demand*a.share) })
	for i, c := range modest {
		floor := p.left - int(float64(p.left)*min(c.share/shares, 1))
		if shares -= c.share; i == len(modest)-1 {
			floor = 0
		}
		c.fill(p, c.items, floor)
	}
	for i := 0; len(claims) > 1 && i < len(claims); i++ {
		claims[i].fill(p, claims[i].items, 0)
	}
}

// admit offers each item that is still out the room above floor, in order.
func (p *page) admit(items []*item, floor int, fit func(place int, it *item, room int) (form, bool)) {
	misses := 0
	for place, it := range items {
		if misses == patience || p.left-floor < shortestLine {
			return
		}
		if it.placed() {
			continue
		}
		room := p.left - floor - p.overhead(it)
		if f, ok := fit(place, it, room); ok && f.tokens <= room {
			p.show(it, f)
			misses = 0
		} else {
			misses++
		}
	}
}

// spread fills with facts: many in brief first, since any may matter, and then each as fully as it can.
func (p *page) spread(items []*item, floor int) {
	brief := min((p.left-floor)/12, 160)
	p.admit(items, floor, func(_ int, it *item, room int) (form, bool) { return it.first(brief, room) })
	p.grow(bySize(items, func(it *item) bool { return it.shown.cut }), floor)
}

// stack fills with ranked units or cards: the best first, and whole unless that would crowd out the next.
func (p *page) stack(items []*item, floor int) {
	allowance := p.left - floor
	p.admit(items, floor, func(place int, it *item, room int) (form, bool) {
		worth := max(allowance/3, 4*shortestExcerpt)
		if place == 0 {
			worth *= 2
		}
		if place < worthCutting || room > worth {
			return it.within(min(room, worth))
		}
		return it.whole(room)
	})
	for _, it := range items {
		if it.shown.cut {
			p.grow([]*item{it}, floor)
		}
	}
}
