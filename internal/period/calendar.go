package period

import "time"

// unit is a length of time that the calendar is divided into.
type unit int

const (
	minute unit = iota
	hour
	day
	week
	weekend
	month
	quarter
	year
)

// add moves t by n units. A month after 31 January is the end of February.
func (u unit) add(t time.Time, n int) time.Time {
	months := n
	switch u {
	case minute:
		return t.Add(time.Duration(n) * time.Minute)
	case hour:
		return t.Add(time.Duration(n) * time.Hour)
	case day:
		return t.AddDate(0, 0, n)
	case week, weekend:
		return t.AddDate(0, 0, 7*n)
	case quarter:
		months = 3 * n
	case year:
		months = 12 * n
	}
	moved := t.AddDate(0, months, 0)
	if moved.Day() != t.Day() {
		return moved.AddDate(0, 0, -moved.Day())
	}
	return moved
}

// around returns the calendar's unit that holds t; for weekend, that of t's week.
func (u unit) around(t time.Time) Period {
	y, m, d := t.Date()
	h, mins, monday := 0, 0, d-sinceMonday(t.Weekday())
	switch u {
	case minute:
		h, mins = t.Hour(), t.Minute()
	case hour:
		h = t.Hour()
	case week:
		d = monday
	case weekend:
		return Period{time.Date(y, m, monday+5, 0, 0, 0, 0, t.Location()), time.Date(y, m, monday+7, 0, 0, 0, 0, t.Location())}
	case month:
		d = 1
	case quarter:
		m, d = m-(m-1)%3, 1
	case year:
		m, d = time.January, 1
	}
	from := time.Date(y, m, d, h, mins, 0, 0, t.Location())
	return Period{from, u.add(from, 1)}
}

// away returns the time that "n units from t" means, give or take what a speaker rounds off.
func (u unit) away(t time.Time, n int) Period {
	t = u.add(t, n)
	switch u {
	case minute, hour:
		return Period{u.add(t, -1), u.add(t, 1)}
	case week:
		return day.around(t).widened(3)
	case month:
		return day.around(t).widened(15)
	}
	return u.around(t)
}

func sinceMonday(d time.Weekday) int { return (int(d) + 6) % 7 }

// nearestWeekday returns the first such day after t's (direction 1) or before it (-1).
func nearestWeekday(t time.Time, weekday time.Weekday, direction int) Period {
	days := (direction*int(weekday-t.Weekday())+13)%7 + 1
	return day.around(day.add(t, direction*days))
}

// months returns n months from the start of month m in year y.
func months(y, m, n int, zone *time.Location) Period {
	from := time.Date(y, time.Month(m), 1, 0, 0, 0, 0, zone)
	return Period{from, from.AddDate(0, n, 0)}
}

// date returns that day, or nothing if the calendar lacks it.
func date(y, m, d int, zone *time.Location) []Period {
	t := time.Date(y, time.Month(m), d, 0, 0, 0, 0, zone)
	if t.Day() != d || int(t.Month()) != m {
		return nil
	}
	return []Period{day.around(t)}
}

func (p Period) widened(days int) Period { return Period{day.add(p.From, -days), day.add(p.To, days)} }

// share divides p into equal parts of whole days, and returns the nth, from 0.
func (p Period) share(n, parts int) Period {
	days := int(p.To.Sub(p.From).Round(24*time.Hour).Hours()) / 24
	if days < parts {
		return p
	}
	return Period{day.add(p.From, days*n/parts), day.add(p.From, days*(n+1)/parts)}
}

// part returns count units of p: the nth such stretch from its start, or the last if n is 0.
func (p Period) part(n, count int, u unit) Period {
	switch {
	case u == weekend && n == 0:
		return weekend.around(nearestWeekday(p.To, time.Saturday, -1).From)
	case u == weekend:
		return weekend.around(week.add(nearestWeekday(day.add(p.From, -1), time.Saturday, 1).From, n-1))
	case n == 0:
		return Period{u.add(p.To, -count), p.To}
	}
	return Period{u.add(p.From, (n-1)*count), u.add(p.From, n*count)}
}

// cover returns the shortest period that holds both a and b.
func cover(a, b Period) Period {
	if b.From.Before(a.From) {
		a.From = b.From
	}
	if b.To.After(a.To) {
		a.To = b.To
	}
	return a
}
