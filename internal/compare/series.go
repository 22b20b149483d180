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
	x  float64
	at record.Time
}

func (t track) series(counted bool, measure func(*field) (float64, bool)) series {
	s := series{grain: math.SmallestNonzeroFloat64}
	if counted {
		s.grain = 2
	}
	for _, run := range t.past {
		if x, ok := measure(run.field); ok {
			s.past = append(s.past, point{x, run.at})
		}
	}
	s.now.x, _ = measure(t.now.field)
	s.now.at = t.now.at
	return s
}

func (s series) last() float64 { return s.past[len(s.past)-1].x }

func (s series) level(p point) float64 { return math.Log(p.x + s.grain) }

// A calendar sorts the days into classes within which an amount is alike.
type calendar func(time.Weekday) int

func everyDay(time.Weekday) int   { return 0 }
func weekends(d time.Weekday) int { return one(d == time.Saturday || d == time.Sunday) }
func eachDay(d time.Weekday) int  { return int(d) }

// norm is what a series leads one to expect now.
type norm struct {
	peers  []float64 // the levels on days like this one, oldest first
	noise  float64   // the standard deviation from one such day to the next
	margin float64   // how far chance can carry a level
}

// norm uses the simplest calendar, unless another explains much more.
func (s series) norm() norm {
	best := s.normBy(everyDay)
	for _, classOf := range []calendar{weekends, eachDay} {
		if n := s.normBy(classOf); len(n.peers) > 0 && n.noise < 0.4*best.noise && n.margin < best.margin {
			best = n
		}
	}
	return best
}

func (s series) normBy(classOf calendar) norm {
	var classes [7][]float64
	var steps []float64
	for _, p := range s.past {
		class := &classes[classOf(p.at.Std().Weekday())]
		if n := len(*class); n > 0 {
			steps = append(steps, math.Abs(s.level(p)-(*class)[n-1]))
		}
		*class = append(*class, s.level(p))
	}
	n := norm{peers: classes[classOf(s.now.at.Std().Weekday())], noise: noiseOf(steps)}
	// Few steps may be small by luck: the first term follows Student's t, and the second holds whatever they are.
	known := float64(len(steps))
	n.margin = max(n.noise*(4+28/max(known, 1)), math.Log(1.25)+3/math.Pow(known+1, 1.2))
	return n
}

// noiseOf is the deviation that the steps imply, with a rare leap, such as a change for good, cut down.
func noiseOf(steps []float64) float64 {
	if len(steps) == 0 {
		return 0
	}
	limit, sum := max(6*median(steps), 0.7), 0.0
	for _, step := range steps {
		sum += min(step, limit) * min(step, limit)
	}
	return math.Sqrt(sum / float64(2*len(steps)))
}

func median(xs []float64) float64 { return slices.Sorted(slices.Values(xs))[len(xs)/2] }

// departs reports whether the amount is both far from its recent level and clear of all that was seen on such days.
func (s series) departs() bool {
	n, level := s.norm(), s.level(s.now)
	distance := level - median(n.peers[max(0, len(n.peers)-3):])
	if distance < 0 {
		n.margin *= 1 + n.noise // a noisy amount may come near zero, which is far in logarithms
	}
	if !s.knowsDay() {
		n.margin = max(n.margin, math.Log(25))
	}
	beyond := max(level-slices.Max(n.peers), slices.Min(n.peers)-level)
	return math.Abs(distance) > n.margin && beyond > n.margin/3
}

// knowsDay reports whether the past has a weekend day if this is one, or a weekday if not.
func (s series) knowsDay() bool {
	return slices.ContainsFunc(s.past, func(p point) bool { return sameSortOfDay(p.at, s.now.at) })
}

func sameSortOfDay(a, b record.Time) bool {
	return weekends(a.Std().Weekday()) == weekends(b.Std().Weekday())
}

// weight grows with the move from the last run towards most, and is 0 for slight drift.
func (s series) weight(most float64) float64 {
	if len(s.past) == 0 {
		return 0
	}
	move := math.Abs(s.level(s.now) - s.level(s.past[len(s.past)-1]))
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
	usual := math.Exp(median(n.peers)) - s.grain
	steady := n.noise == 0 && len(s.past) >= 4
	return steady || usual > 1.9*s.grain && n.noise < 0.3 || s.grain >= 1 && usual > 10*s.grain
}
