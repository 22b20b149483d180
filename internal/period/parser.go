package period

import (
	"slices"
	"time"
)

// yearsBack is how many years a date with no year is looked for in.
const yearsBack = 10

// readings are the periods that one expression may mean; none if it is not there.
type readings []Period

func (r readings) each(f func(Period) Period) readings {
	for i := range r {
		r[i] = f(r[i])
	}
	return r
}

// parser reads one phrase. Its rules return nil where they do not match, and try then
// puts the position back.
type parser struct {
	words []word
	at    int
	now   time.Time
}

func parse(words []word, now time.Time) (found []Period) {
	p := parser{words: words, now: now}
	for p.at < len(words) {
		since := p.peek(-1).lower == "since"
		r := p.try((*parser).span)
		if r == nil {
			p.at++
			continue
		}
		if len(r) > 2 { // no year was given, so it is not in the future
			r = slices.DeleteFunc(r, func(p Period) bool { return p.From.After(now) })
			r = r[:min(len(r), yearsBack)]
		}
		if since && len(r) > 0 {
			r = readings{cover(r[0], day.around(now))}
		}
		found = append(found, r...)
	}
	return found
}

func (p *parser) peek(offset int) word {
	if i := p.at + offset; i >= 0 && i < len(p.words) {
		return p.words[i]
	}
	return word{kind: stop}
}

// accept consumes the next word if it is one of these.
func (p *parser) accept(words ...string) bool {
	ok := slices.Contains(words, p.peek(0).lower)
	if ok {
		p.at++
	}
	return ok
}

// take consumes the next word if it is of this kind.
func (p *parser) take(k kind) (word, bool) {
	w := p.peek(0)
	if w.kind == k {
		p.at++
	}
	return w, w.kind == k
}

// follows reports whether one of these words comes just before, apart from "the".
func (p *parser) follows(words ...string) bool {
	before := p.peek(-1)
	if before.lower == "the" {
		before = p.peek(-2)
	}
	return slices.Contains(words, before.lower)
}

// try returns what the first rule to match gives.
func (p *parser) try(rules ...func(*parser) readings) readings {
	start := p.at
	for _, rule := range rules {
		if r := rule(p); len(r) > 0 {
			return r
		}
		p.at = start
	}
	return nil
}

// span reads a point, or "X to Y" and "between X and Y".
func (p *parser) span() readings {
	between := p.follows("between")
	from := p.point()
	if from == nil {
		return nil
	}
	whole := p.try(func(p *parser) readings {
		if p.accept("to", "until", "till", "through") || between && p.accept("and") {
			return join(from, p.point())
		}
		return nil
	})
	if whole != nil {
		return whole
	}
	return from
}

// join pairs each reading of the more definite end with the nearest reading of the other.
func join(from, to readings) (spans readings) {
	ends := to
	if len(from) < len(to) {
		ends = from
	}
	for _, end := range ends {
		var nearest Period
		for _, a := range from {
			for _, b := range to {
				if (a == end || b == end) && a.From.Before(b.To) && (nearest == Period{} || b.To.Sub(a.From) < nearest.To.Sub(nearest.From)) {
					nearest = Period{a.From, b.To}
				}
			}
		}
		if nearest != (Period{}) {
			spans = append(spans, nearest)
		}
	}
	return spans
}

func (p *parser) point() readings {
	p.accept("the")
	if p.peek(0).kind <= stop {
		return nil
	}
	return p.try((*parser).partOf, (*parser).offsetFrom, (*parser).anchor)
}

// anchor reads a point that others can be counted from.
func (p *parser) anchor() readings {
	p.accept("the")
	return p.try((*parser).third, (*parser).absolute, (*parser).relative)
}
