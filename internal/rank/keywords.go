package rank

import (
	"slices"

	"github.com/dossier/dossier/contentstore"
	"github.com/dossier/dossier/internal/rank/words"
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

// postingsBudget bounds the units that a query's words may bring up. Codes are always heard in full.
const postingsBudget = 40_000

// matchWords takes the rarest words first. Past the budget, a word only adds to the chunks that rarer ones found.
func (s *search) matchWords() error {
	s.reset(len(s.view.visible), len(s.keywords.Rows))
	postings, err := s.visiblePostings()
	if err != nil {
		return err
	}
	order := make([]int, len(postings))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(postings[a]) - len(postings[b]) })
	spent := 0
	for _, i := range order {
		skipped := 0
		if spent += len(postings[i]); spent > postingsBudget && s.terms[i].Kind != words.Code && len(s.chunks.touched) > s.shortlistSize() {
			found := s.keep(postings[i], func(row int32) bool { return s.chunks.sums[row] > 0 })
			postings[i], skipped = found, len(postings[i])-len(found)
		}
		s.matchTerm(s.terms[i], postings[i], skipped)
	}
	for i, t := range s.terms {
		if t.before >= 0 {
			s.matchPair(postings[t.before], postings[i], t.gap)
		}
	}
	for _, t := range []*tally{&s.chunks, &s.units, &s.windows, &s.groups, &s.pairs, &s.titles} {
		t.normalise()
	}
	return nil
}

func (s *search) visiblePostings() (postings [][]contentstore.Posting, err error) {
	postings, s.postings = make([][]contentstore.Posting, len(s.terms)), s.postings[:0]
	for i := 0; err == nil && i < len(postings); i++ {
		if postings[i], err = s.keywords.Postings(s.terms[i].Text); s.view.rows != nil {
			postings[i] = s.keep(postings[i], func(row int32) bool { return s.view.rows[row] })
		}
	}
	return postings, err
}

func (s *search) keep(all []contentstore.Posting, wanted func(row int32) bool) []contentstore.Posting {
	kept := s.postings
	for _, p := range all {
		if wanted(p.Row) {
			kept = append(kept, p)
		}
	}
	kept, s.postings = kept[len(s.postings):], kept
	return kept
}

// matchTerm scores a word at every level. It was in skipped more chunks than postings has.
func (s *search) matchTerm(t term, postings []contentstore.Posting, skipped int) {
	v := s.view
	s.inUnit.reset(0)
	for _, p := range postings {
		s.inUnit.add(s.keywords.Rows[p.Row].Num, float32(p.Count))
	}
	// An author's name is as common as all that they wrote.
	holders := min(len(s.inUnit.touched)+skipped+s.authoredUnder(t.Text), v.count)
	idf := t.weight() * rarity(holders, v.count)
	s.matchChunks(t, postings, holders, idf)
	v.units.score(&s.units, &s.inUnit, idf)
	if v.links != nil {
		s.spread()
		v.windows.score(&s.windows, &s.inWindow, idf)
		v.groups.score(&s.groups, &s.inGroup, t.weight()*rarity(min(len(s.inGroup.touched)+skipped, v.groups.count), v.groups.count))
	}
}

func (s *search) matchChunks(t term, postings []contentstore.Posting, holders int, idf float32) {
	chunks, mass, isCode := s.view.chunks.scorer(idf), s.weigh(t, holders), s.isRareCode(t, holders)
	for _, p := range postings {
		row := &s.keywords.Rows[p.Row]
		s.chunks.add(p.Row, chunks.score(float32(p.Count), float32(row.Words)))
		s.covered.add(p.Row, mass)
		if isCode {
			s.codes.add(p.Row, 1)
		}
		if p.InTitle {
			s.titles.add(row.Num, idf/(1-lengthWeight+lengthWeight*float32(row.TitleWords)/usualTitle))
		}
		if p.InTitle && t.Kind == words.Plain {
			s.titleWords.add(row.Num, 1)
		}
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
