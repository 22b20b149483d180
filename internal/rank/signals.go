package rank

import "math"

// The signals. Each is about 0 to 1.
const (
	sChunk = iota
	sUnit
	sPairs
	sTitle
	sTitleShare
	sCover
	sWindow
	sGroup
	sAnswer
	sPrevious
	sNext
	sAuthor
	sPeriod
	sWhen
	sTellsTime
	sSelf
	sAsks
	sEndsAsking
	sReplies
	sLength
	sOpens
	sGroupedUnit
	sMeaning
	sMeanMeaning
	sWindowMeaning
	sAnswerMeaning
	sPreviousMeaning
	sNextMeaning
	sGroupedMeaning
	sGroupMeaning
	signalCount
)

// Signals is all that a unit's place in the order depends on.
type Signals [signalCount]float32

// Weights holds a weight for each signal, for a search with vectors and for one without.
type Weights struct{ WithVectors, WordsAlone Signals }

// SignalNames names each signal.
var SignalNames = [signalCount]string{
	"chunk", "unit", "pairs", "title", "title share", "cover", "window", "group", "answer", "previous", "next", "author", "period", "when",
	"tells time", "self", "asks", "ends asking", "replies", "length", "opens", "grouped unit",
	"meaning", "mean meaning", "window meaning", "answer meaning", "previous meaning", "next meaning", "grouped meaning", "group meaning",
}

// Score is the weighted sum.
func (s *Signals) Score(weights *Signals) (score float32) {
	for i, x := range s {
		score += x * weights[i]
	}
	return score
}

func flag(set bool) float32 {
	if set {
		return 1
	}
	return 0
}

// bestRow gives the unit's chunk that the words match best.
func (s *search) bestRow(num int32) int32 {
	span := s.keywords.Span(num)
	best := span.From
	for row := span.From + 1; row < span.To; row++ {
		if s.codes.sums[row]+s.chunks.sums[row] > s.codes.sums[best]+s.chunks.sums[best] {
			best = row
		}
	}
	return best
}

func (s *search) lastTraits(num int32) uint8 {
	if num == 0 {
		return 0
	}
	return s.keywords.Rows[s.keywords.Span(num).To-1].Traits
}

func (s *search) wordSignals(c *Candidate) {
	num, x := c.num, &c.Signals
	c.row = s.bestRow(num)
	traits := s.keywords.Rows[c.row].Traits
	x[sChunk], x[sUnit], x[sPairs] = s.chunks.sums[c.row], s.units.sums[num], s.pairs.sums[num]
	x[sTitle] = s.titles.sums[num]
	x[sTitleShare] = min(s.titleWords.sums[num]/max(float32(s.keywords.Rows[s.keywords.Span(num).From].TitleWords), 1), 1)
	x[sCover] = s.covered.sums[c.row] / max(s.mass, 1e-6)
	x[sWindow], x[sGroup] = s.context(&s.windows).sums[num], s.context(&s.groups).sums[s.view.leader(num)]
	x[sAuthor], x[sPeriod] = s.byNamedAuthor(num), s.inPeriod(num)
	x[sWhen] = flag(s.asksWhen && traits&tellsTime != 0)
	if l := s.view.linkOf(num); l.first != 0 {
		replies := flag(s.lastTraits(l.previous)&asks != 0)
		x[sAnswer], x[sPrevious], x[sNext] = replies*s.units.sums[l.previous], s.units.sums[l.previous], s.units.sums[l.next]
		x[sTellsTime], x[sSelf], x[sAsks], x[sEndsAsking] = flag(traits&tellsTime != 0), flag(traits&speaksOfSelf != 0), flag(traits&asks != 0), flag(traits&endsAsking != 0)
		x[sReplies], x[sOpens] = replies, flag(l.previous == 0)
		x[sLength] = float32(math.Log(float64(1+min(s.view.units.lengths[num], 40))/16)) / 2
		x[sGroupedUnit] = x[sUnit]
	}
}

// meaning is a unit's cosine. One that has no vector is taken to be as near as its words suggest.
func (s *search) meaning(num int32) float32 {
	if l := s.likeness(num); l.Known {
		return l.Best / s.nearest
	}
	return s.units.sums[num]
}

var nearPower = knob("NEAR", 0.5)

func (s *search) vectorSignals(candidates []Candidate) {
	var nearest float32 = 0.25
	for i := range candidates {
		nearest = max(nearest, s.likeness(candidates[i].num).Best)
	}
	s.nearest = 0.5 * float32(math.Pow(float64(nearest)/0.5, float64(nearPower)))
	s.inGroup.reset(0)
	for i := range candidates {
		leader := s.view.leader(candidates[i].num)
		if more := s.meaning(candidates[i].num) - s.inGroup.sums[leader]; more > 0 {
			s.inGroup.add(leader, more)
		}
	}
	for i := range candidates {
		num, x := candidates[i].num, &candidates[i].Signals
		x[sMeaning], x[sMeanMeaning] = s.meaning(num), s.meaning(num)
		if l := s.likeness(num); l.Known {
			x[sMeanMeaning] = l.Mean / s.nearest
		}
		var weights float32
		for neighbour, weight := range s.view.window(num) {
			x[sWindowMeaning] += weight * s.meaning(neighbour)
			weights += weight
		}
		x[sWindowMeaning] /= weights
		x[sGroupMeaning] = s.inGroup.sums[s.view.leader(num)]
		if l := s.view.linkOf(num); l.first != 0 {
			x[sPreviousMeaning], x[sNextMeaning], x[sGroupedMeaning] = s.meaning(l.previous), s.meaning(l.next), x[sMeaning]
			x[sAnswerMeaning] = x[sReplies] * x[sPreviousMeaning]
		}
	}
}
