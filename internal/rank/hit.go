package rank

import "math"

// Hit is a unit that matches.
type Hit struct {
	Num int64
	// Revision is the one that was ranked, which may be later than the caller's snapshot.
	Revision int64
	// Score is on a scale of log odds, below 10, and roughly comparable between scopes and queries.
	Score float64
	// Start and End are the bytes of the best chunk in that revision's text.
	Start, End int
	// Relevant says that it passes the gate.
	Relevant bool
	// Why names its strongest signals, and holds none of the user's text.
	Why string
}

// Worth orders hits for packing, the highest first, given what each costs. Among short units the cost counts for little.
func Worth(h Hit, tokens int) float64 {
	return h.Score - 1.6*math.Log(float64(tokens)+100)
}

func (s *search) hit(c *Candidate) Hit {
	row := s.shownRow(c)
	h := Hit{Num: c.Num(), Revision: s.catalog.units[c.num].revision, End: int(s.keywords.Rows[row].End), Why: s.why(c)}
	if row > s.keywords.Span(c.num).From {
		h.Start = int(s.keywords.Rows[row-1].End)
	}
	return h
}

// shownRow gives the chunk nearest in meaning, unless the words clearly point to another.
func (s *search) shownRow(c *Candidate) int32 {
	l := s.likeness(c.num)
	if !l.Known || s.codes.sums[c.row] > 0 {
		return c.row
	}
	span := s.keywords.Span(c.num)
	if near := span.From + int32(chunkOf(l.Place, int(span.To-span.From))); s.chunks.sums[near] >= 0.6*s.chunks.sums[c.row] {
		return near
	}
	return c.row
}

var reasons = [...]string{"keywords", "meaning", "its neighbours", "author", "date", "title", "exact term"}

// whys holds each reason alone, on the diagonal, and each pair.
var whys = func() (whys [len(reasons)][len(reasons)]string) {
	for i, first := range reasons {
		for j, second := range reasons {
			whys[i][j] = first + ", " + second
		}
		whys[i][i] = first
	}
	return whys
}()

func (s *search) why(c *Candidate) string {
	const noticeable = 0.25
	x := &c.Signals
	strengths := [len(reasons)]float32{
		x[sChunk], s.likeness(c.num).Best / closeCosine, max(x[sWindow], x[sGroup]/2, x[sBestInWindow]/2) * flag(s.view.hasNeighbours(c.num)) * (1 - x[sChunk]),
		x[sAuthor] / 2, x[sPeriod], x[sTitleShare], 9 * s.codes.sums[c.row],
	}
	first := strongest(strengths[:])
	strengths[first] = noticeable
	return whys[first][strongest(strengths[:])]
}

func strongest(strengths []float32) (best int) {
	for i, strength := range strengths {
		if strength > strengths[best] {
			best = i
		}
	}
	return best
}
