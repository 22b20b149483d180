package rank

import (
	"math"

	"github.com/dossier/dossier/contentstore"
	"github.com/dossier/dossier/internal/rank/words"
)

// BM25's constants.
const (
	saturation   = 1.2
	lengthWeight = 0.75
	usualTitle   = 6 // words
)

// matches is what the query's words say of each unit.
type matches struct {
	// BM25 at each level. Chunks go by row, and groups by their leader.
	chunks, units, windows, groups tally
	pairs, titles, titleWords      tally
	// covered is, by row, the weight of the query's words that a chunk holds, out of mass.
	covered        tally
	mass, dateMass float32
	codes          tally // by row: the rare codes that it holds

	// One word's counts at each level.
	inUnit, inWindow, inGroup tally
}

func (m *matches) reset(units, rows int) {
	for _, t := range []*tally{&m.chunks, &m.covered, &m.codes} {
		t.reset(rows)
	}
	for _, t := range []*tally{&m.units, &m.windows, &m.groups, &m.pairs, &m.titles, &m.titleWords, &m.inUnit, &m.inWindow, &m.inGroup} {
		t.reset(units)
	}
	m.mass, m.dateMass = 0, 0
}

func (s *search) matchWords() error {
	s.matches.reset(len(s.view.visible), len(s.keywords.Rows))
	postings := make([][]contentstore.Posting, len(s.terms))
	s.postings = s.postings[:0]
	for i, t := range s.terms {
		all, err := s.keywords.Postings(t.Text)
		if err != nil {
			return err
		}
		postings[i] = s.visibleOf(all)
		s.matchTerm(t, postings[i])
		if t.before >= 0 {
			s.matchPair(postings[t.before], postings[i], t.gap)
		}
	}
	for _, t := range []*tally{&s.chunks, &s.units, &s.windows, &s.groups, &s.pairs, &s.titles} {
		t.normalise()
	}
	return nil
}

func (s *search) visibleOf(all []contentstore.Posting) []contentstore.Posting {
	if len(s.view.hidden) == 0 && s.view.chunks.count == len(s.keywords.Rows) {
		return all
	}
	start := len(s.postings)
	for _, p := range all {
		num := s.keywords.Rows[p.Row].Num
		if span := s.keywords.Span(num); s.view.visible[num] && span.From <= p.Row && p.Row < span.To {
			s.postings = append(s.postings, p)
		}
	}
	return s.postings[start:]
}

func (s *search) matchTerm(t term, postings []contentstore.Posting) {
	rows, v := s.keywords.Rows, s.view
	s.inUnit.reset(0)
	for _, p := range postings {
		s.inUnit.add(rows[p.Row].Num, float32(p.Count))
	}
	// An author's name is as common as all that they wrote.
	holders := min(len(s.inUnit.touched)+s.authoredUnder(t.Text), v.count)
	weight := t.weight()
	idf := weight * rarity(holders, v.count)
	mass := s.weigh(t, holders)
	isCode := s.isRareCode(t, holders)
	chunks := v.chunks.scorer(idf)
	for _, p := range postings {
		row := &rows[p.Row]
		s.chunks.add(p.Row, chunks.score(float32(p.Count), float32(row.Words)))
		s.covered.add(p.Row, mass)
		if p.InTitle {
			s.titles.add(row.Num, idf/(1-lengthWeight+lengthWeight*float32(row.TitleWords)/usualTitle))
			if t.Kind == words.Plain {
				s.titleWords.add(row.Num, 1)
			}
		}
		if isCode {
			s.codes.add(p.Row, 1)
		}
	}
	v.units.score(&s.units, &s.inUnit, idf)
	if v.links != nil {
		s.spread()
		v.windows.score(&s.windows, &s.inWindow, idf)
		v.groups.score(&s.groups, &s.inGroup, weight*rarity(len(s.inGroup.touched), v.groups.count))
	}
}

// spread lends one word's counts to windows and groups.
func (s *search) spread() {
	s.inWindow.reset(0)
	s.inGroup.reset(0)
	for _, num := range s.inUnit.touched {
		count := s.inUnit.sums[num]
		s.inGroup.add(s.view.leader(num), count)
		for neighbour, weight := range s.view.window(num) {
			s.inWindow.add(neighbour, weight*count)
		}
	}
}

// matchPair scores the chunks in which one word follows another at least as closely as in the query.
func (s *search) matchPair(first, second []contentstore.Posting, gap uint8) {
	s.inUnit.reset(0)
	follows := func(a, b uint8) bool { return b-a-1 < gap }
	for i, j := 0, 0; i < len(first) && j < len(second); {
		switch a, b := &first[i], &second[j]; {
		case a.Row < b.Row:
			i++
		case a.Row > b.Row:
			j++
		default:
			if follows(a.First, b.First) || follows(a.Last, b.Last) || follows(a.First, b.Last) || follows(a.Last, b.First) {
				s.inUnit.add(s.keywords.Rows[a.Row].Num, 1)
			}
			i, j = i+1, j+1
		}
	}
	s.view.units.score(&s.pairs, &s.inUnit, rarity(len(s.inUnit.touched), s.view.count))
}

// rarity is the inverse document frequency. It is always positive.
func rarity(holders, all int) float32 {
	return float32(math.Log(1 + (float64(all-holders)+0.5)/(float64(holders)+0.5)))
}

// scorer is BM25 for one word at one level.
type scorer struct{ idf, base, perWord float32 }

func (l *level) scorer(idf float32) scorer {
	mean := float32(max(l.total, 1) / float64(max(l.count, 1)))
	return scorer{idf, saturation * (1 - lengthWeight), saturation * lengthWeight / mean}
}

func (s scorer) score(count, length float32) float32 {
	return s.idf * count / (count + s.base + s.perWord*length)
}

func (l *level) score(into, counts *tally, idf float32) {
	scorer := l.scorer(idf)
	for _, num := range counts.touched {
		into.add(num, scorer.score(counts.sums[num], l.lengths[num]))
	}
}
