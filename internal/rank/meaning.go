package rank

import (
	"sync"

	"github.com/viterin/vek/vek32"

	"github.com/dossier/dossier/vectorstore"
)

const (
	centreSample = 256
	// centreDoubt draws the centre of a few vectors towards zero. The mean of one would erase it.
	centreDoubt = 16
	// closeCosine, seen from the centre, is a good match, and gives a signal of 1.
	closeCosine = 0.5
	themeUnits  = 10
)

// centre is the mean of a view's vectors: what they all have in common, and so says nothing.
type centre struct {
	mu             sync.Mutex
	model, version int64
	vector         []float32
}

func (c *centre) of(sc *scope, v *view) []float32 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.model != sc.model || c.version != sc.vectorVersion {
		sum, count := sc.vectors.Sum(v.sample())
		vek32.MulNumber_Inplace(sum, 1/float32(count+centreDoubt))
		c.model, c.version, c.vector = sc.model, sc.vectorVersion, sum
	}
	return c.vector
}

// sample gives visible units from all through the scope. An odd stride takes both sides of a dialogue.
func (v *view) sample() (nums []int32) {
	stride, i := v.count/centreSample|1, 0
	for num := range v.all {
		if i++; i == stride {
			nums, i = append(nums, num), 0
		}
	}
	return nums
}

// aim readies the comparison with the query's vector, if there is one and anything to compare it with.
func (s *search) aim(vector []float32) {
	s.likenesses = append(s.likenesses[:0], vectorstore.Likeness{})
	s.compared.reset(len(s.view.visible))
	if vector != nil && s.q.Model == s.model {
		s.probe = s.vectors.Probe(vector, s.view.centre.of(s.scope, s.view))
	}
}

// likeness compares a unit with the query, once.
func (s *search) likeness(num int32) *vectorstore.Likeness {
	if s.probe != nil && num != 0 && s.compared.sums[num] == 0 {
		s.compared.add(num, float32(len(s.likenesses)))
		s.likenesses = append(s.likenesses, s.probe.Compare(num))
	}
	return &s.likenesses[int(s.compared.sums[num])]
}

// meaning is how near a unit is to the query. One that has no vector is taken to be as near as its words suggest.
func (s *search) meaning(num int32) float32 {
	if l := s.likeness(num); l.Known {
		return l.Best / closeCosine
	}
	return s.units.sums[num]
}

func (s *search) vectorSignals() {
	theme := s.theme()
	for i := range s.candidates {
		num, x := s.candidates[i].num, &s.candidates[i].Signals
		x[sMeanMeaning], x[sTheme] = s.meaning(num), s.meaning(num)
		if l := s.likeness(num); l.Known {
			x[sMeanMeaning], x[sTheme] = l.Mean/closeCosine, theme.Cosine(l)/closeCosine
		}
		x[sWindowMeaning], x[sBestInWindow] = s.windowMeaning(num)
		x[sAnswerMeaning] = s.meaning(s.question(num))
	}
}

func (s *search) windowMeaning(num int32) (mean, best float32) {
	var weights float32
	for neighbour, weight := range s.view.window(num) {
		meaning := s.meaning(neighbour)
		mean, best, weights = mean+weight*meaning, max(best, meaning), weights+weight
	}
	return mean / weights, best
}

// theme blends the likeliest units. It finds "I went camping" for "hobbies", by way of the hobbies that were found.
func (s *search) theme() vectorstore.Theme {
	likeliest := shortlist{size: themeUnits}
	for i := range s.candidates {
		c := &s.candidates[i]
		x := &c.Signals
		likeliest.offer(scored{c.num, s.meaning(c.num) + 0.7*(x[sChunk]+x[sWindow]+x[sAuthor]+x[sPeriod])})
	}
	var units []*vectorstore.Likeness
	for _, u := range likeliest.best() {
		units = append(units, s.likeness(u.num))
	}
	return s.probe.Theme(units)
}
