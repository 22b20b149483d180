package period

import "time"

// third reads "early May", "mid-2023" and "the end of last summer".
func (p *parser) third() readings {
	for n, names := range [...][]string{{"early", "beginning", "start"}, {"mid", "middle"}, {"late", "end"}} {
		if p.accept(names...) {
			if isAdjective := p.peek(-1).lower == names[0]; !p.accept("of", "in") && !isAdjective {
				return nil // "did it start last year?"
			}
			p.accept("the")
			return p.try((*parser).absolute, (*parser).relative).each(func(whole Period) Period { return whole.share(n, 3) })
		}
	}
	return nil
}

// partOf reads "first week of May 2023", "second half of 2023" and "last two days of last month".
func (p *parser) partOf() readings {
	n := 0
	if w, ok := p.take(ordinal); ok && w.n > 0 {
		n = w.n
	} else if !p.accept("last", "final") {
		return nil
	}
	if p.accept("half") && p.accept("of") {
		return p.anchor().each(func(whole Period) Period { return whole.share((n+1)%2, 2) })
	}
	_, count, u, ok := p.amount()
	if !ok || !p.accept("of", "in") {
		return nil
	}
	return p.anchor().each(func(whole Period) Period { return whole.part(n, count, u) })
}

// offsetFrom reads "two weeks before 11 August", "the week after…" and "the Sunday before…".
func (p *parser) offsetFrom() readings {
	p.accept("last")
	start := p.at
	weekday, isWeekday := p.take(weekdayName)
	least, most, u, isAmount := p.amount()
	counted, direction := p.at > start+1, -1
	switch {
	case isWeekday == isAmount:
		return nil
	case p.accept("after"):
		direction = 1
	case !p.accept("before") && (!p.accept("prior") || !p.accept("to")):
		return nil
	}
	return p.anchor().each(func(anchor Period) Period {
		edge := anchor.From
		if direction > 0 {
			edge = day.add(anchor.To, -1)
		}
		switch {
		case isWeekday:
			return nearestWeekday(edge, time.Weekday(weekday.n), direction)
		case u == weekend:
			return weekend.around(week.add(edge, direction*most+nearWeekend(edge, direction)))
		case counted:
			return cover(u.away(edge, direction*least), u.away(edge, direction*most))
		}
		return cover(day.away(edge, direction), day.around(u.add(edge, direction)))
	})
}

// nearWeekend is -1 if the first weekend after t is in t's own week.
func nearWeekend(t time.Time, direction int) int {
	if direction > 0 && t.Before(weekend.around(t).From) {
		return -1
	}
	return 0
}
