package period

import "time"

// relative reads a time that is counted from now.
func (p *parser) relative() readings {
	if w, ok := p.take(dayName); ok {
		return readings{day.away(p.now, w.n)}
	}
	return p.try((*parser).weekday, (*parser).ago, (*parser).trailing, (*parser).adjacent)
}

// direction reads "last" as -1, "this" as 0 and "next" as 1.
func (p *parser) direction() (int, bool) {
	switch {
	case p.peek(0).lower == "this" && (p.peek(1).lower == "past" || p.peek(1).lower == "coming"):
		p.at++
		return p.direction()
	case p.accept("last", "past", "previous"):
		return -1, true
	case p.accept("next", "coming"):
		return 1, true
	}
	return 0, p.accept("this")
}

// amount reads an optional count and a unit. "A few" is anything from least to most.
func (p *parser) amount() (least, most int, u unit, ok bool) {
	least, most = 1, 1
	if w, ok := p.take(number); ok {
		least, most = w.n, w.n
	}
	if p.accept("few", "several") {
		least, most = 2, 5
	} else if p.accept("couple") {
		least, most = 2, 2
		p.accept("of")
	}
	w, ok := p.take(unitName)
	return least, most, unit(w.n), ok && least > 0
}

// ago reads "3 weeks ago" and "a few days back".
func (p *parser) ago() readings {
	start := p.at
	least, most, u, ok := p.amount()
	if counted := p.at > start+1; !ok || !counted || !p.accept("ago", "back") {
		return nil
	}
	return readings{cover(u.away(p.now, -most), u.away(p.now, -least))}
}

// trailing reads a stretch that ends or starts now: "past two months", "the last year".
func (p *parser) trailing() readings {
	rolling := p.peek(-1).lower == "the" || p.peek(0).lower == "past" || p.peek(1).kind != unitName || p.peek(1).n <= int(hour)
	direction, _ := p.direction()
	_, most, u, ok := p.amount()
	if !ok || !rolling || direction == 0 || u == weekend || p.peek(0).lower == "of" || p.isIdiom(direction) {
		return nil
	}
	far := u.add(p.now, direction*most)
	if u < day {
		return readings{cover(Period{far, far}, minute.around(p.now))}
	}
	return readings{cover(day.around(far), day.around(p.now))}
}

// isIdiom reports whether the words just read count from something other than now, as
// "the next day" does in a story, or are no time at all, like "last minute".
func (p *parser) isIdiom(direction int) bool {
	u := p.peek(-1)
	return u.lower == "minute" || p.peek(-3).lower == "the" && p.peek(-2).kind == linking && p.peek(-2).lower != "past" &&
		p.peek(-2).lower != "few" && (unit(u.n) == day || direction > 0 && p.peek(-4).kind != linking)
}

// adjacent reads "last", "this" or "next" with a unit, weekday, month or season.
func (p *parser) adjacent() readings {
	direction, ok := p.direction()
	w := p.peek(0)
	p.at++
	if !ok || w.kind == unitName && (p.peek(0).lower == "of" || p.isIdiom(direction)) {
		return nil
	}
	switch w.kind {
	case unitName:
		return readings{unit(w.n).around(unit(w.n).add(p.now, direction))}
	case weekdayName:
		if direction == 0 {
			return readings{inWeek(p.now, w)}
		}
		return readings{nearestWeekday(p.now, time.Weekday(w.n), direction)}
	case monthName, seasonName:
		if isVerb(w) && p.peek(0).kind != stop { // "this may fail"
			return nil
		}
		return readings{p.nearestNamed(w, direction)}
	}
	return nil
}

// nearestNamed returns the month or season that last ended, is this year's, or starts next.
func (p *parser) nearestNamed(name word, direction int) Period {
	y := p.now.Year()
	switch {
	case direction < 0:
		for p.named(name, y).To.After(p.now) {
			y--
		}
	case direction > 0 && !p.named(name, y).From.After(p.now):
		y++
	case direction == 0 && p.named(name, y-1).To.After(p.now): // this winter, in January
		y--
	}
	return p.named(name, y)
}

// weekday reads "on Tuesday", which is the latest one, and "Tuesday last week".
func (p *parser) weekday() readings {
	cued := p.follows("on", "since", "from", "until", "between", "to", "and")
	w, ok := p.take(weekdayName)
	if !ok {
		return nil
	}
	if r := p.try((*parser).absolute); r != nil { // "Monday, 24 July"
		return r
	}
	p.accept("of")
	if direction, ok := p.direction(); ok && p.accept("week") {
		return readings{inWeek(week.add(p.now, direction), w)}
	}
	if !cued {
		return nil
	}
	return readings{nearestWeekday(day.add(p.now, 1), time.Weekday(w.n), -1)}
}

func inWeek(t time.Time, weekday word) Period {
	return day.away(week.around(t).From, sinceMonday(time.Weekday(weekday.n)))
}
