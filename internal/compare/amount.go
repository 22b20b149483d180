package compare

import (
	"math"
	"slices"
)

// amounts keeps the runs in which the field holds numbers. Ids and times are not amounts.
func (t track) amounts() (track, bool) {
	t, ok := t.where(func(f *field) bool { return f.numbers.count > 0 && f.numbers.count*2 > f.filled() })
	return t, ok && !idName.MatchString(t.now.name) && (t.now.latest.IsZero() || t.last().latest.IsZero())
}

// magnitudes follows the mean size of the numbers, whatever their sign.
func (t track) magnitudes() series {
	counted := !slices.ContainsFunc(t.past, func(s sighting) bool { return s.numbers.fractions > 0 })
	s := t.series(counted, func(f *field) (float64, bool) {
		return f.numbers.magnitude / float64(f.numbers.count), counted || f.numbers.magnitude > 0
	})
	// Numbers on both sides of zero are often near it.
	if signs := t.shift(negatives); len(s.past) > 0 && signs.pooled.hits > 0 && !signs.pooled.whole() {
		var sizes []float64
		for _, p := range s.past {
			sizes = append(sizes, p.x)
		}
		s.grain = max(s.grain, median(sizes))
	}
	return s
}

func negatives(f *field) share { return share{f.numbers.negatives, f.numbers.count - f.numbers.zeros} }

// move shows the numbers before and now: a lone one as it was written, and several by their mean.
func move(before, now sighting) string {
	if before.count > 1 || now.count > 1 {
		return "mean " + showAmount(before.numbers.mean(), 4) + " to " + showAmount(now.numbers.mean(), 4)
	}
	return before.sample + " to " + now.sample
}

func went(before, now sighting, kind Kind, weight float64) Change {
	if before.count > 1 || now.count > 1 {
		return now.say(kind, weight, "%s changed (%s)", move(before, now))
	}
	return now.say(kind, weight, "%s went from %s", move(before, now))
}

func (t track) zeros() Change {
	t, ok := t.amounts()
	if !ok {
		return Change{}
	}
	s := t.shift(func(f *field) share { return share{f.numbers.zeros, f.numbers.count} })
	switch {
	case t.now.count > 1:
		return s.flaw(t.now.field, ZerosChanged, 0.8, "zero")
	case s.flipped():
		return went(t.last(), t.now, ZerosChanged, weigh(0.85, t.magnitudes().clearOfZero()))
	case s.inverse().flipped():
		return went(t.last(), t.now, ZerosChanged, weigh(0.8, s.runs >= 3 && t.now.numbers.magnitude >= 5))
	}
	return Change{}
}

func (t track) sign() Change {
	t, ok := t.amounts()
	if !ok {
		return Change{}
	}
	s := t.shift(negatives)
	switch back := s.inverse(); {
	case t.now.count == 1 && (s.flipped() || back.flipped()):
		return went(t.last(), t.now, SignChanged, weigh(0.85, s.runs >= 3 && t.magnitudes().clearOfZero()))
	case s.novel() || back.novel():
		// Values that move together, as a day's returns do, may all share a sign for a few runs.
		return s.say(t.now.field, SignChanged, weigh(0.85, s.runs >= 3 && (s.rose() || back.rose()) || s.unheardOf()), "negative")
	}
	return Change{}
}

func (t track) scale() Change {
	t, ok := t.amounts()
	if !ok || t.now.numbers.magnitude == 0 {
		return Change{}
	}
	s := t.magnitudes()
	weight := s.weight(0.9)
	if weight == 0 {
		return Change{}
	}
	before := s.reference().sighting
	from, to := before.numbers.mean(), t.now.numbers.mean()
	if from <= 0 || to <= 0 || within(to, from, 0.01) {
		return went(before, t.now, ScaleChanged, weight)
	}
	return t.now.say(ScaleChanged, weight, "%s %s (%s)", showMove(from, to), move(before, t.now))
}

// constant judges a number, or a list's total, that has always been the same.
func (t track) constant() Change {
	t, ok := t.amounts()
	if !ok {
		return Change{}
	}
	before, now := t.last().numbers, t.now.numbers
	always := func(holds func(numbers) bool) bool {
		return !slices.ContainsFunc(t.past, func(s sighting) bool { return !holds(s.numbers) })
	}
	switch {
	case always(func(n numbers) bool { return n.constant() && n.last == before.last }):
		if now.last == before.last && now.constant() || before.last == 0 || len(t.past) == 1 && before.count == 1 {
			return Change{}
		}
		// A count that ticks up by one is a week, a month or one more member.
		tick := before.fractions == 0 && math.Abs(now.mean()-before.last) <= 1
		return went(t.last(), t.now, ValueChanged, weigh(0.7, len(t.past) >= 5 && !tick))
	case before.count > 1 && before.sum != 0 && len(t.past) >= 3 && always(func(n numbers) bool { return within(n.sum, before.sum, 0.002) }):
		if !within(now.sum, before.sum, 0.05) {
			return t.now.say(ValueChanged, 0.8, "%s sums to %s (was %s)", showAmount(now.sum, 4), showAmount(before.sum, 4))
		}
	}
	return Change{}
}

func within(x, of, part float64) bool { return math.Abs(x-of) <= part*math.Abs(of) }

func (t track) order() Change {
	for _, against := range []func(numbers) int{func(n numbers) int { return n.falls }, func(n numbers) int { return n.rises }} {
		s := t.shift(func(f *field) share { return share{against(f.numbers), f.numbers.rises + f.numbers.falls} })
		if s.novel() && s.rose() {
			return t.now.say(OrderChanged, 0.6, "%s is no longer in the same order")
		}
	}
	return Change{}
}

func (t track) rounding() Change {
	s := t.shift(func(f *field) share {
		return share{f.numbers.count - f.numbers.zeros - f.numbers.fractions, f.numbers.count - f.numbers.zeros}
	})
	if s.now.whole() && s.rose() {
		return t.now.say(FormChanged, 0.6, "%s has only whole numbers now")
	}
	return Change{}
}
