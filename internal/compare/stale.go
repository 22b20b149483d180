package compare

import (
	"slices"
	"time"

	"github.com/dossier/dossier/record"
)

const day = 24 * time.Hour

func between(from, to record.Time) time.Duration { return to.Std().Sub(from.Std()) }

// pace is the usual time from one run to the next. One run is taken to be a daily one.
func (t track) pace() time.Duration {
	var gaps []float64
	for i, run := range t.past[1:] {
		gaps = append(gaps, float64(between(t.past[i].at, run.at)))
	}
	if len(gaps) == 0 {
		return day
	}
	return time.Duration(median(gaps))
}

// due reports whether news is to be expected: this is not the last run done again, nor the first on a weekend.
func (t track) due() bool {
	pace := t.pace()
	if pace < time.Minute { // the runs were loaded together, and their times say nothing
		return true
	}
	return between(t.last().at, t.now.at) >= pace*3/4 &&
		slices.ContainsFunc(t.past, func(s sighting) bool { return speaksFor(s.at, t.now.at) })
}

// date judges the latest date in a field by its age at the time of the run.
func (t track) date() Change {
	t, ok := t.where(func(f *field) bool { return !f.latest.IsZero() })
	if !ok {
		return Change{}
	}
	var ages []time.Duration
	advances, retreats := 0, 0
	for i, run := range t.past {
		ages = append(ages, between(run.latest, run.at))
		advances += one(i > 0 && run.latest.After(t.past[i-1].latest))
		retreats += one(i > 0 && t.past[i-1].latest.After(run.latest))
	}
	steps, was, now := len(t.past)-1, t.last().latest, t.now.latest
	oldest, youngest := slices.Max(ages), slices.Min(ages)
	// A date that follows the runs, unlike a birthday or the start of a quarter.
	follows := retreats == 0 && 2*advances >= steps && (steps >= 4 || oldest.Abs() < 4*day)
	older := between(now, t.now.at) - oldest
	late := older > max(t.pace()*3/4, (oldest-youngest)/2)
	moved, elapsed := between(was, now), between(t.last().at, t.now.at)
	switch {
	case moved == 0 && follows && t.due() && (late || steps >= 6 && advances == steps):
		return t.now.say(Stale, weigh(0.88, steps > 0 && !t.restsOverWeekend()), "%s did not advance from %s", now)
	case moved < 0:
		return t.now.say(DateMoved, weigh(0.88, follows && (late || steps >= 4) || steps >= 4 && retreats == 0), "%s went back from %s to %s", was, now)
	case moved > 0 && follows && late && older > day*3/2:
		return t.now.say(Stale, weigh(0.8, steps >= 4 && !t.restsOverWeekend()), "%s is only %s, older than usual", now)
	case moved-elapsed > day*3/4:
		return t.now.say(DateMoved, weigh(0.8, follows && moved-elapsed > 31*day), "%s went from %s to %s", was, now)
	}
	return Change{}
}

// restsOverWeekend reports whether the date may be the last working day's, with no run a week ago to say otherwise.
func (t track) restsOverWeekend() bool {
	return t.now.latest.Std().Weekday() == time.Friday && between(t.now.latest, t.now.at) < 4*day &&
		!slices.ContainsFunc(t.past, func(s sighting) bool { return s.at.Std().Weekday() == t.now.at.Std().Weekday() })
}

// repeat judges values that are the same as in an earlier run, though no two runs have agreed before.
// Dates are judged by their age instead.
func (t track) repeat() Change {
	enough := 24
	if len(t.now.children) == 0 { // else much of the detail may be constant
		enough = 6
	}
	if t.repeated || t.now.detail < enough || len(t.past) < 3 || !t.due() {
		return Change{}
	}
	seen := map[uint64]bool{}
	for _, run := range t.past {
		seen[run.digest] = true
	}
	if len(seen) < len(t.past) || !seen[t.now.digest] || !t.now.latest.IsZero() {
		return Change{}
	}
	if t.now.digest != t.last().digest {
		return t.now.say(Stale, weigh(0.8, t.now.detail >= 48), "%s is the same as in an earlier run, though it usually varies")
	}
	return t.now.say(Stale, 0.8, "%s is the same as in the last run, though it usually varies")
}
