package rank

import "math"

// The signals. Each is about 0 to 1. docs/ranking.md explains them.
const (
	sChunk = iota
	sPairs
	sCover
	sTitle
	sTitleShare
	sWindow
	sGroup
	sAnswer
	sFollowUp
	sAuthor
	sFirstAuthor
	sPeriod
	sWhen
	sTellsTime
	sSelf
	sAsks
	sSpecific
	sLength
	sOpens
	sMeanMeaning
	sWindowMeaning
	sBestInWindow
	sAnswerMeaning
	sTheme
	signalCount
)

// SignalNames names each signal.
var SignalNames = [signalCount]string{
	sChunk: "chunk", sPairs: "pairs", sCover: "cover", sTitle: "title", sTitleShare: "title-share",
	sWindow: "window", sGroup: "group", sAnswer: "answer", sFollowUp: "follow-up",
	sAuthor: "author", sFirstAuthor: "first-author", sPeriod: "period", sWhen: "when",
	sTellsTime: "tells-time", sSelf: "self", sAsks: "asks", sSpecific: "specific", sLength: "length", sOpens: "opens",
	sMeanMeaning: "mean-meaning", sWindowMeaning: "window-meaning", sBestInWindow: "best-in-window",
	sAnswerMeaning: "answer-meaning", sTheme: "theme",
}

// Signals is all that a unit's place in the order depends on.
type Signals [signalCount]float32

// Weights holds a weight for each signal, for a search with vectors and for one without.
type Weights struct{ WithVectors, WordsAlone Signals }

// Score is the weighted sum.
func (s *Signals) Score(weights *Signals) (score float32) {
	for i, x := range s {
		score += x * weights[i]
	}
	return score
}

// wordSignals fills in the signals that need no vector.
func (s *search) wordSignals(c *Candidate) {
	num, x := c.num, &c.Signals
	c.row = s.bestRow(num)
	traits := s.keywords.Rows[c.row].Traits
	titleWords := s.keywords.Rows[s.keywords.Span(num).From].TitleWords
	x[sChunk], x[sPairs] = s.chunks.sums[c.row], s.pairs.sums[num]
	x[sCover] = s.covered.sums[c.row] / max(s.mass, 1e-6)
	x[sTitle], x[sTitleShare] = s.titles.sums[num], min(s.titleWords.sums[num]/float32(max(titleWords, 1)), 1)
	x[sWindow], x[sGroup] = s.context(&s.windows).sums[num], s.context(&s.groups).sums[s.view.leader(num)]
	// Length alone must not bury a huge unit.
	x[sWindow], x[sGroup] = max(x[sWindow], 0.6*x[sChunk]), max(x[sGroup], 0.6*x[sChunk])
	x[sAuthor], x[sFirstAuthor] = s.byNamedAuthor(num), s.byFirstAuthor(num)
	x[sPeriod], x[sWhen] = s.inPeriod(num), flag(s.asksWhen && traits&tellsTime != 0)
	if s.view.hasNeighbours(num) {
		s.turnSignals(num, traits, x)
	}
}

// turnSignals tells the turns of a conversation that bring news from those that only keep it going.
func (s *search) turnSignals(num int32, traits uint8, x *Signals) {
	const usualWords, mostWords = 16, 40
	previous := s.view.linkOf(num).previous
	x[sAnswer] = s.units.sums[s.question(num)]
	x[sFollowUp] = s.units.sums[s.view.linkOf(previous).previous]
	x[sTellsTime], x[sSelf] = flag(traits&tellsTime != 0), flag(traits&speaksOfSelf != 0)
	x[sAsks], x[sSpecific] = flag(traits&asks != 0), flag(traits&isSpecific != 0)
	x[sLength] = float32(math.Log(float64(1+min(s.view.units.lengths[num], mostWords))/usualWords)) / 2
	x[sOpens] = flag(previous == 0)
}

// question gives the previous unit if that asks something, and else 0.
func (s *search) question(num int32) int32 {
	previous := s.view.linkOf(num).previous
	if previous != 0 && s.keywords.Rows[s.keywords.Span(previous).To-1].Traits&asks != 0 {
		return previous
	}
	return 0
}

// bestRow gives the unit's chunk that the words match best. A rare code decides it.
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

func flag(set bool) float32 {
	if set {
		return 1
	}
	return 0
}
