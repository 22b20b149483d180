package rank

import (
	"slices"

	"github.com/dossier/dossier/vectorstore"
)

const (
	// leastCandidates come from keywords, and as many from vectors, so that a small limit does not change the order.
	leastCandidates = 150
	// The neighbours of this many of each are candidates too.
	leadingCandidates = 30
)

func (s *search) shortlistSize() int { return max(s.q.Limit, leastCandidates) }

// small reports whether every visible unit can be scored in full.
func (s *search) small() bool { return s.view.chunks.count <= vectorstore.ExactLimit }

// gatherByWords shortlists units on the signals that cost least.
func (s *search) gatherByWords() {
	s.gathered.reset(len(s.view.visible))
	if s.small() {
		for num := range s.view.all {
			s.gathered.add(num, 1)
		}
		return
	}
	best := shortlist{size: s.shortlistSize()}
	matched := slices.Values(s.context(&s.windows).touched)
	if len(s.periods) > 0 || len(s.authors.named.touched) > 0 && len(s.units.touched) < best.size {
		matched = s.view.all
	}
	for num := range matched {
		if score := s.roughScore(num); score > 0 {
			best.offer(scored{num, score})
		}
	}
	for i, u := range best.best() {
		s.gather(u.num, i)
	}
	// A long unit can hold a code and still score low.
	best = shortlist{size: best.size}
	for _, row := range s.codes.touched {
		best.offer(scored{s.keywords.Rows[row].Num, s.chunks.sums[row]})
	}
	for _, u := range best.best() {
		s.gathered.add(u.num, 1)
	}
}

func (s *search) roughScore(num int32) float32 {
	score := s.units.sums[num] + s.pairs.sums[num]/4
	if s.view.links != nil {
		score = (score + s.windows.sums[num] + s.groups.sums[s.view.leader(num)]/2) / 2
	}
	if len(s.authors.named.touched) > 0 {
		score += s.byNamedAuthor(num) / 4
	}
	if len(s.periods) > 0 {
		score += s.inPeriod(num) / 2
	}
	return score
}

// context gives the tally of windows or groups. With no neighbours anywhere, each is just its unit.
func (s *search) context(t *tally) *tally {
	if s.view.links == nil {
		return &s.units
	}
	return t
}

func (s *search) gatherByVector() {
	if s.small() {
		return
	}
	s.gatherNearest(func(num int32) bool { return s.view.visible[num] })
	// Among many people's words, the nearest are mostly the wrong person's.
	if named := s.namedUnits(); named > 0 && named < s.view.count/3 {
		s.gatherNearest(func(num int32) bool { return s.view.visible[num] && s.byNamedAuthor(num) > 0 })
	}
}

func (s *search) gatherNearest(among func(num int32) bool) {
	for i, num := range s.probe.Nearest(s.shortlistSize(), among) {
		s.gather(num, i)
	}
}

func (s *search) gather(num int32, place int) {
	s.gathered.add(num, 1)
	if place < leadingCandidates {
		for neighbour := range s.view.window(num) {
			s.gathered.add(neighbour, 1)
		}
	}
}
