package period

import "slices"

// absolute reads a time that the calendar names.
func (p *parser) absolute() readings {
	switch w := p.peek(0); w.kind {
	case numericDate:
		p.at++
		return readNumericDate(w.text, p.now.Location())
	case monthName:
		return p.try((*parser).monthThenDays, (*parser).wholeMonths)
	case seasonName, quarterName:
		return p.wholeMonths()
	case number, ordinal:
		return p.try((*parser).daysThenMonth, (*parser).bareYear)
	}
	return nil
}

// monthThenDays reads "October 13" and "October 11-15, 2023".
func (p *parser) monthThenDays() readings {
	cued, between := p.cued(), p.follows("between")
	name, _ := p.take(monthName)
	p.accept("the")
	first, last := p.days(between)
	quantity := p.peek(-1).kind == number && p.peek(0).isCounted()
	y, hasYear := p.year()
	if first == 0 || !hasYear && !cued && (quantity || isVerb(name)) {
		return nil
	}
	return p.dates(y, hasYear, name.n, first, last)
}

// daysThenMonth reads "13 October, 2023" and "11th to 15th of October".
func (p *parser) daysThenMonth() readings {
	cued := p.follows("on")
	first, last := p.days(p.follows("between"))
	p.accept("of")
	name, ok := p.take(monthName)
	y, hasYear := p.year()
	if first == 0 || !ok || !hasYear && !cued && isVerb(name) && p.peek(0).kind != stop {
		return nil
	}
	return p.dates(y, hasYear, name.n, first, last)
}

// days reads a day of the month or a range of them; zeros if there is none.
func (p *parser) days(between bool) (first, last int) {
	isDay := func(w word) bool {
		return (w.kind == ordinal || w.kind == number && isDigit(w.text[0])) && w.n >= 1 && w.n <= 31
	}
	if !isDay(p.peek(0)) {
		return 0, 0
	}
	first = p.peek(0).n
	link, end := p.peek(1).lower, p.peek(2)
	if (link == "to" || link == "through" || link == "and" && between) && isDay(end) && end.n > first {
		p.at += 3
		return first, end.n
	}
	p.at++
	return first, first
}

func (p *parser) dates(y int, hasYear bool, m, first, last int) readings {
	return p.inYear(y, hasYear, func(y int) readings {
		return join(date(y, m, first, p.now.Location()), date(y, m, last, p.now.Location()))
	})
}

// wholeMonths reads a month, a season or a quarter, with or without its year.
func (p *parser) wholeMonths() readings {
	name, cued, plainlyCued := p.peek(0), p.cued(), p.follows("in", "during", "since")
	p.at++
	y, hasYear := p.year()
	if !hasYear && !p.standsAlone(name, cued, plainlyCued) {
		return nil
	}
	r := p.inYear(y, hasYear, func(y int) readings { return readings{p.named(name, y)} })
	if hasYear && name.lower == "winter" { // a year has one at each end
		r = append(r, p.named(name, y-1))
	}
	return r
}

// standsAlone reports whether name, just read, is a time although it has no year.
func (p *parser) standsAlone(name word, cued, plainlyCued bool) bool {
	next := p.peek(0)
	switch {
	case name.lower == "may" && isVerb(name), name.kind == seasonName && name.ambiguous:
		return cued && next.kind != other // "logging in may fail", "in Spring Boot"
	case isVerb(name):
		return plainlyCued
	case name.ambiguous, name.kind == seasonName:
		return cued || next.lower == "to" && p.peek(1).kind == name.kind
	}
	return true
}

// named returns the month, season or quarter of that name that starts in year y.
func (p *parser) named(name word, y int) Period {
	if name.kind == monthName {
		return months(y, name.n, 1, p.now.Location())
	}
	return months(y, name.n, 3, p.now.Location())
}

// bareYear reads "2023" in "in 2023", but not in "port 2023" or "in 2023 bytes".
func (p *parser) bareYear() readings {
	w := p.peek(0)
	cued := p.follows("in", "during", "since", "throughout", "from", "between", "until", "before", "after", "year", "early", "mid", "late") ||
		p.follows("of") && p.peek(-2).kind > stop || p.follows("to", "and", "through") && p.peek(-2).isYear()
	p.at++
	if !w.isYear() || !cued || w.n < 1900 || w.n > p.now.Year()+10 || p.peek(0).isCounted() {
		return nil
	}
	return readings{months(w.n, 1, 12, p.now.Location())}
}

// year reads the year that ends a date: "2023", "of 2023" or "last year".
func (p *parser) year() (y int, ok bool) {
	start := p.at
	p.accept("of", "in")
	if w := p.peek(0); w.isYear() && (p.at == start && !isVerb(p.peek(-1)) || !p.peek(1).isCounted()) {
		p.at++
		return w.n, true
	}
	if direction, ok := p.direction(); ok && p.accept("year") {
		return p.now.Year() + direction, true
	}
	p.at = start
	return 0, false
}

// inYear returns the readings in year y or, with no year, in each that may be meant, newest
// first. Those count back from a year in the same phrase, for "from May to July 2005".
func (p *parser) inYear(y int, hasYear bool, in func(y int) readings) (r readings) {
	if hasYear {
		return in(y)
	}
	latest := p.now.Year()
	if i := slices.IndexFunc(p.words, word.isYear); i >= 0 {
		latest = p.words[i].n
	}
	for y := latest + 1; y >= latest-yearsBack; y-- {
		r = append(r, in(y)...)
	}
	return r
}

// cued reports whether the word before makes a time likely here.
func (p *parser) cued() bool {
	return p.follows("in", "during", "since", "throughout", "until", "till", "through", "between", "before", "after", "over", "early", "mid", "late") ||
		p.follows("on") && p.peek(1).kind != other && p.peek(1).kind != stop ||
		p.follows("from") && p.peek(1).kind == linking ||
		p.follows("of", "to", "and") && p.peek(-2).kind > stop
}

func isVerb(w word) bool { return w.text == "may" || w.text == "march" }
