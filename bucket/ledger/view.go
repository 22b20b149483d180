package ledger

import (
	"slices"

	"github.com/dossier/dossier/record"
)

// Moment is a point in a trace. The zero Moment is its end.
type Moment struct {
	// AsOf and Cycle hide the facts that are later.
	AsOf  record.Time
	Cycle int
	// At is when expiry is judged.
	At record.Time
	// Steps, if given, lets the view skip the private facts of other steps, so that the last step of a long run costs what the first did.
	Steps []string
}

// Fact is an entry as it stands in a view.
type Fact struct {
	*Entry
	// Index is its place in the view's Facts.
	Index int
	// Next is the fact that replaced it.
	Next *Fact
	// Recovery is the success that followed a failure.
	Recovery *Fact
	// Expired marks a fact that has lapsed. What it replaced stays replaced.
	Expired bool
	// Invalid marks a product that is not ok, or whose step failed its checks.
	Invalid bool
	// failedAgain marks a failure that a later one replaced. Not knowing, or waiting, ends none.
	failedAgain bool
}

// Unrecovered reports whether the fact is a failure that still stands.
func (f *Fact) Unrecovered() bool {
	return f.Status.Bad() && f.Recovery == nil && !f.failedAgain && !f.Expired
}

// View is a trace at a moment.
type View struct {
	Trace *Trace
	Cycle int
	// Facts are in order of cycle, then time, then arrival.
	Facts []Fact
	// Later holds the facts that the moment hides.
	Later []*Entry
	// Skipped counts the private facts of other steps.
	Skipped int
	// Slots and Twins bound the entries' numbers.
	Slots, Twins int
}

func newView(t *Trace, entries []*Entry, at Moment) *View {
	v := &View{Trace: t, Cycle: 1, Facts: make([]Fact, 0, len(entries))}
	for _, e := range entries {
		if e.Time.After(at.AsOf) || at.Cycle > 0 && e.Cycle > at.Cycle {
			v.Later = append(v.Later, e)
			continue
		}
		v.Facts = append(v.Facts, Fact{Entry: e, Expired: e.Expires.Reached(at.At)})
		v.Cycle, v.Slots, v.Twins = max(v.Cycle, e.Cycle), max(v.Slots, e.Slot+1), max(v.Twins, e.Twin+1)
	}
	if at.Cycle > 0 {
		v.Cycle = at.Cycle
	} else if len(v.Later) == 0 {
		v.Cycle = t.Cycle
	}
	slices.SortFunc(v.Facts, func(a, b Fact) int { return a.order(b.Entry) })
	v.link()
	v.judgeProducts()
	return v
}

// link walks backwards, so that each fact meets the nearest later ones of its slot.
func (v *View) link() {
	type later struct{ any, bad, ok, okInLaterCycle *Fact }
	slots := make([]later, v.Slots)
	for i := len(v.Facts) - 1; i >= 0; i-- {
		f := &v.Facts[i]
		l := &slots[f.Slot]
		if l.ok != nil && l.ok.Cycle > f.Cycle {
			l.okInLaterCycle = l.ok
		}
		if f.Index = i; f.replaces() {
			f.Next, f.failedAgain = l.any, l.bad != nil
		}
		switch {
		case f.Status == record.OK:
			l.ok = f
		case !f.Status.Bad():
		case f.Name != "" || f.replaces():
			f.Recovery = l.ok
		default:
			f.Recovery = l.okInLaterCycle
		}
		if l.any = f; f.Status.Bad() {
			l.bad = f
		}
	}
}

// judgeProducts lays each failed check on the products that its step had made in
// that cycle or, where the check was recorded first, on the one that came next.
func (v *View) judgeProducts() {
	type attempt struct {
		step  string
		cycle int
	}
	failed := map[attempt][]*Fact{}
	for i := range v.Facts {
		if f := &v.Facts[i]; f.Status.Bad() && f.Step != "" && (f.Kind == record.Validation || f.Kind == record.Outcome) {
			failed[attempt{f.Step, f.Cycle}] = append(failed[attempt{f.Step, f.Cycle}], f)
		}
	}
	lastCycle := make([]int, v.Slots)
	for i := range v.Facts {
		p := &v.Facts[i]
		if p.Kind != record.Product {
			continue
		}
		first := lastCycle[p.Slot] != p.Cycle
		lastCycle[p.Slot] = p.Cycle
		p.Invalid = p.Status != record.OK || slices.ContainsFunc(failed[attempt{p.Step, p.Cycle}], func(check *Fact) bool {
			applies := (first || check.Index > p.Index) && p.standsAt(check)
			return applies && (check.Recovery == nil || !p.standsAt(check.Recovery))
		})
	}
}

// standsAt reports whether nothing had replaced f when the other fact came.
func (f *Fact) standsAt(other *Fact) bool { return f.Next == nil || f.Next.Index > other.Index }

// Last gives the latest fact that passes a test, or nil.
func (v *View) Last(test func(*Fact) bool) *Fact {
	for i := len(v.Facts) - 1; i >= 0; i-- {
		if test(&v.Facts[i]) {
			return &v.Facts[i]
		}
	}
	return nil
}

// All gives the facts that pass a test, in order.
func (v *View) All(test func(*Fact) bool) []*Fact {
	var facts []*Fact
	for i := range v.Facts {
		if test(&v.Facts[i]) {
			facts = append(facts, &v.Facts[i])
		}
	}
	return facts
}

// Outcome gives the latest outcome of the whole trace, or nil.
func (v *View) Outcome() *Fact {
	return v.Last(func(f *Fact) bool { return f.Kind == record.Outcome && f.Step == "" })
}

// Products gives each step's latest products, valid or not.
func (v *View) Products() []*Fact {
	return v.All(func(f *Fact) bool { return f.Kind == record.Product && f.Next == nil })
}

// Waiting reports whether the trace waits for a human.
func (v *View) Waiting() bool {
	settled := make([]bool, v.Slots)
	return v.Last(func(f *Fact) bool {
		latest := !settled[f.Slot]
		settled[f.Slot] = true
		return latest && f.Status == record.Deferred
	}) != nil
}
