package compare

import (
	"math"
	"slices"
	"time"

	"github.com/dossier/dossier/record"
)

// series is one amount, never negative, through the runs. It is judged on a scale of logarithms,
// where growth is a steady step and a heavy tail is ordinary noise.
type series struct {
	past  []point
	now   point
	grain float64 // amounts this small are all alike: 1 and 3 errors, but not 100 and 300
}

type point struct {
	sighting
	x float64
}

func (t track) series(counted bool, measure func(*field) (float64, bool)) series {
	s := series{grain: math.SmallestNonzeroFloat64}
	if counted {
		s.grain = 2
	}
	for _, run := range t.past {
		if x, ok := measure(run.field); ok {
			s.past = append(s.past, point{run, x})
		}
	}
	s.now.x, _ = measure(t.now.field)
	s.now.sighting = t.now
	return s
}

// reference is the last run on a day like this one.
func (s series) reference() point {
	peers := s.norm().peers
	return peers[len(peers)-1]
}

func (s series) level(p point) float64 { return math.Log(p.x + s.grain) }

// A calendar sorts the days into classes within which an amount is alike.
type calendar func(time.Weekday) int

func everyDay(time.Weekday) int   { return 0 }
func weekends(d time.Weekday) int { return one(d == time.Saturday || d == time.Sunday) }
func eachDay(d time.Weekday) int  { return int(d) }

// norm is what a series leads one to expect now.
type norm struct {
	peers []point   // the runs on days like this one, oldest first
	steps []float64 // how far the level moved from each day to the next like it
	trend float64   // the mean move in a day
}

// norm uses the simplest calendar, unless another explains much more.
func (s series) norm() norm {
	best := s.normBy(everyDay)
	for _, classOf := range []calendar{weekends, eachDay} {
		if n := s.normBy(classOf); len(n.peers) > 0 && len(n.steps) >= max(4, len(s.past)/2) && n.doubt() < best.doubt()/2 {
			best = n
		}
	}
	return best
}

func (s series) normBy(classOf calendar) norm {
	var classes [7][]point
	var n norm
	days := 0.0
	for _, p := range s.past {
		class := &classes[classOf(p.at.Std().Weekday())]
		if len(*class) > 0 {
			before := (*class)[len(*class)-1]
			step := s.level(p) - s.level(before)
			n.steps, n.trend, days = append(n.steps, math.Abs(step)), n.trend+step, days+daysBetween(before, p)
		}
		*class = append(*class, p)
	}
	n.peers, n.trend = classes[classOf(s.now.at.Std().Weekday())], n.trend/max(days, 1)
	return n
}

func daysBetween(from, to point) float64 { return float64(between(from.at, to.at)) / float64(day) }

// deviation is the standard deviation that the steps imply, if none counts for more than limit.
func (n norm) deviation(limit float64) float64 {
	sum := 0.0
	for _, step := range n.steps {
		sum += min(step, limit) * min(step, limit)
	}
	return math.Sqrt(sum / float64(2*max(len(n.steps), 1)))
}

// noise is the deviation with any rare leap, such as a change for good, cut down.
func (n norm) noise() float64 {
	if len(n.steps) == 0 {
		return 0
	}
	return n.deviation(max(6*median(n.steps), 0.7))
}

// reach is how many deviations chance can cover. Few steps may be small by luck, so it grows as Student's t does.
func (n norm) reach() float64 { return 4 + 28/float64(max(len(n.steps), 1)) }

func (n norm) doubt() float64 { return n.reach() * n.deviation(math.Inf(1)) }

// margin is how far chance can carry a level: at least 25-fold after one run, twofold after five, and 30% after thirty.
func (n norm) margin() float64 {
	return max(n.reach()*n.noise(), math.Log(1.25)+3/math.Pow(float64(len(n.steps)+1), 1.2))
}

func median(xs []float64) float64 { return slices.Sorted(slices.Values(xs))[len(xs)/2] }

// departs reports whether the amount is far from its recent level, and from where the trend leads,
// and clear of all that was seen on such days.
func (s series) departs() bool {
	n, level := s.norm(), s.level(s.now)
	var levels, ahead []float64
	for _, p := range n.peers {
		levels, ahead = append(levels, s.level(p)), append(ahead, s.level(p)+n.trend*daysBetween(p, s.now))
	}
	recent := max(0, len(levels)-3)
	usual, expected := median(levels[recent:]), median(ahead[recent:])
	margin := max(n.margin(), 2.5*s.grain/math.Exp(usual))
	if level < usual {
		margin *= 1 + n.noise() // a noisy amount may come near zero, which is far in logarithms
	}
	if !slices.ContainsFunc(s.past, func(p point) bool { return speaksFor(p.at, s.now.at) }) {
		margin = max(margin, math.Log(25))
	}
	return outside(level, usual, expected) > margin && outside(level, levels...) > margin/3
}

// outside is how far x lies beyond the range of xs.
func outside(x float64, xs ...float64) float64 { return max(x-slices.Max(xs), slices.Min(xs)-x) }

// speaksFor reports whether a past run shows what to expect now. Any weekday stands for another; a Sunday only for a Sunday.
func speaksFor(past, now record.Time) bool {
	a, b := past.Std().Weekday(), now.Std().Weekday()
	return a == b || weekends(a)+weekends(b) == 0
}

// weight grows with the move from the reference towards most, and is 0 for slight drift.
func (s series) weight(most float64) float64 {
	if len(s.past) == 0 {
		return 0
	}
	move := math.Abs(s.level(s.now) - s.level(s.reference()))
	size := move / (move + 1)
	switch {
	case s.departs():
		return telling + (most-telling)*size
	case move < 0.05:
		return 0
	}
	return weigh(size, false)
}

// clearOfZero reports whether the amount has kept too far from zero to reach or cross it by chance.
func (s series) clearOfZero() bool {
	if len(s.past) == 0 {
		return false
	}
	n := s.norm()
	var amounts []float64
	for _, p := range n.peers {
		amounts = append(amounts, p.x)
	}
	usual, steady := median(amounts), n.noise() == 0 && len(s.past) >= 4
	return steady || usual >= 2*s.grain && n.noise() < 0.35 || s.grain >= 1 && usual > 10*s.grain
}
