package rank

import "math"

// BM25's constants.
const (
	saturation   = 1.2
	lengthWeight = 0.75
	usualTitle   = 6 // words
)

// level is one size of text that BM25 scores.
type level struct {
	lengths []float32
	count   int
	total   float64
}

func (l *level) grow(num int32, length float32) {
	l.lengths[num] += length
	l.total += float64(length)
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
