package compare

import (
	"fmt"
	"math"
)

// share is how many of a field's values have some trait.
type share struct{ hits, of int }

func (s share) part() float64 { return float64(s.hits) / float64(s.of) }

func (s share) whole() bool { return s.hits == s.of }

func (s share) String() string { return fmt.Sprintf("%d of %d", s.hits, s.of) }

// shift compares a trait's share now with its shares in the past.
type shift struct {
	now, last, pooled share
	low, high         float64
	runs              int
}

func (t track) shift(trait func(*field) share) shift {
	s := shift{now: trait(t.now.field), low: 1}
	for _, run := range t.past {
		if past := trait(run.field); past.of > 0 {
			s.last, s.pooled = past, share{s.pooled.hits + past.hits, s.pooled.of + past.of}
			s.low, s.high = min(s.low, past.part()), max(s.high, past.part())
			s.runs++
		}
	}
	return s
}

// inverse is the shift in the values that lack the trait.
func (s shift) inverse() shift {
	rest := func(s share) share { return share{s.of - s.hits, s.of} }
	return shift{rest(s.now), rest(s.last), rest(s.pooled), 1 - s.high, 1 - s.low, s.runs}
}

// novel reports whether the trait is there now and never was.
func (s shift) novel() bool { return s.runs > 0 && s.pooled.hits == 0 && s.now.hits > 0 }

// unheardOf reports whether the trait is novel after so many runs that even one value with it is telling.
func (s shift) unheardOf() bool { return s.novel() && s.runs >= 8 }

// gone reports whether the trait was there in every run and is not now.
func (s shift) gone() bool { return s.runs > 0 && s.low > 0 && s.now.of > 0 && s.now.hits == 0 }

// flipped reports whether the trait went from no value to every value.
func (s shift) flipped() bool { return s.novel() && s.now.whole() }

// rose reports whether the share is well above any in the past, on enough values to rule out chance.
func (s shift) rose() bool {
	if s.runs == 0 || s.now.of == 0 {
		return false
	}
	part, margin := s.now.part(), 2*(s.high-s.low)+0.2/float64(s.runs)
	if part < s.high+min(0.35, max(margin, 2*s.high)) && (!s.now.whole() || s.high > 0.8) {
		return false
	}
	both := share{s.now.hits + s.pooled.hits, s.now.of + s.pooled.of}
	return both.entropy()-s.now.entropy()-s.pooled.entropy() > 9 // a likelihood ratio that chance gives once in 50,000
}

func (s share) entropy() float64 {
	if s.hits == 0 || s.whole() {
		return 0
	}
	return -float64(s.hits)*math.Log(s.part()) - float64(s.of-s.hits)*math.Log(1-s.part())
}

// flaw judges a trait that is bad news: more of it can be a departure, and less is only a change.
func (s shift) flaw(f *field, kind Kind, weight float64, trait string) Change {
	worse := s.flipped() || s.rose()
	if !worse && s.unheardOf() && kind != ZerosChanged { // a zero is often just the low end of a range
		return s.say(f, kind, 0.55, trait)
	}
	if back := s.inverse(); !worse && !s.novel() && !s.gone() && !back.rose() {
		return Change{}
	}
	return s.say(f, kind, weigh(weight, worse), trait)
}

func (s shift) say(f *field, kind Kind, weight float64, trait string) Change {
	switch {
	case s.now.of > 1 || s.last.of > 1:
		return f.say(kind, weight, "%s is %s in %s (was %s)", trait, s.now, s.last)
	case s.now.hits > 0:
		return f.say(kind, weight, "%s is %s", trait)
	}
	return f.say(kind, weight, "%s is no longer %s", trait)
}
