package excerpt

import (
	"bytes"
	"hash/crc32"
	"iter"
	"math"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// maxTerms is how many of the focus's distinct terms count: a bit each in a uint64.
const maxTerms = 64

// match rates each part by the terms of focus that it has, the rare ones most. Terms that
// only a neighbour has count half, since a passage is more than one sentence.
func (d *document) match(focus string) {
	wanted := map[string]uint64{}
	for _, term := range terms(focus) {
		if len(wanted) == maxTerms {
			break
		}
		if wanted[string(term)] == 0 {
			wanted[string(term)] = 1 << len(wanted)
		}
	}
	if len(wanted) == 0 {
		return
	}
	has, weights := d.findTerms(wanted)
	best, bestAt := 0.0, 0
	for i := range d.parts {
		if has[i] != 0 {
			near := has[max(i-1, 0)] | has[min(i+1, len(has)-1)]
			d.parts[i].relevance = weights.sum(has[i]) + weights.sum(near&^has[i])/2
		}
		if d.parts[i].relevance > best {
			best, bestAt = d.parts[i].relevance, i
		}
	}
	if best == 0 {
		return
	}
	for i := range d.parts {
		d.parts[i].relevance /= best
	}
	d.anchorAtRarest(&d.parts[bestAt], wanted, weights)
}

type termWeights [maxTerms]float64

func (w *termWeights) sum(set uint64) (sum float64) {
	for ; set != 0; set &= set - 1 {
		sum += w[bits.TrailingZeros64(set)]
	}
	return sum
}

// findTerms returns the set of wanted terms in each part, and how rare each term is.
func (d *document) findTerms(wanted map[string]uint64) (has []uint64, weights *termWeights) {
	has, weights = make([]uint64, len(d.parts)), new(termWeights)
	var frequency [maxTerms]int
	for i, p := range d.parts {
		for _, term := range terms(d.of(p)) {
			if bit := wanted[string(term)] &^ has[i]; bit != 0 {
				has[i] |= bit
				frequency[bits.TrailingZeros64(bit)]++
			}
		}
	}
	for i, n := range frequency {
		// Rounded, so that processors whose logarithms differ in the last bit agree.
		weights[i] = math.Round(64 * math.Log(float64(len(d.parts)+1)/(float64(n)+0.5)))
	}
	return has, weights
}

func (d *document) anchorAtRarest(p *part, wanted map[string]uint64, weights *termWeights) {
	rarest := 0.0
	for at, term := range terms(d.of(*p)) {
		if weight := weights.sum(wanted[string(term)]); weight > rarest && p.severity <= hinted {
			rarest, p.anchor = weight, p.start+at
		}
	}
}

// terms yields where each term of s starts, and the term, which is valid until the next:
// a word's stem or, in unspaced scripts, each character and each pair.
func terms(s string) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		term, pairStart, pairEnd := make([]byte, 0, 32), 0, -1
		for start, end := range words(s) {
			if r, _ := utf8.DecodeRuneInString(s[start:end]); isUnspaced(r) {
				if pairEnd == start && !yield(pairStart, append(term[:0], s[pairStart:end]...)) {
					return
				}
				pairStart, pairEnd = start, end
			}
			if term = appendLower(term[:0], s[start:end]); !isStopWord(term) && !yield(start, stem(term)) {
				return
			}
		}
	}
}

// stem is crude, but the same for focus and text: "retries" and "retrying" are both "retr".
func stem(word []byte) []byte {
	if len(word) < 4 || !isLower(word[0]) || !isLower(word[len(word)-1]) {
		return word
	}
	word = bytes.TrimSuffix(word, []byte("s"))
	for _, suffix := range [...]string{"ing", "ied", "ie", "ed", "e"} {
		if n := len(word) - len(suffix); n >= 3 && string(word[n:]) == suffix {
			word = word[:n]
			break
		}
	}
	word = bytes.TrimSuffix(word, []byte("y"))
	return word[:min(len(word), 7)]
}

func isStopWord(word []byte) bool {
	switch string(word) {
	case "a", "an", "the", "of", "in", "on", "at", "to", "for", "and", "or", "is", "are", "was", "were", "be", "it", "its", "this", "that",
		"with", "by", "as", "from", "do", "does", "did", "have", "has", "had", "what", "which", "who", "when", "where", "why", "how",
		"i", "me", "my", "you", "we", "can", "s", "的", "了", "是", "在", "什", "么", "哪", "吗":
		return true
	}
	return false
}

// Terms gives the hashes of the first distinct terms of a text, sorted. Texts that
// share a word, in any of its forms, share a hash.
func Terms(text string) (hashes []uint32) {
	const most = 256
	for _, term := range terms(text) {
		hash := crc32.ChecksumIEEE(term)
		if at, known := slices.BinarySearch(hashes, hash); !known {
			if hashes = slices.Insert(hashes, at, hash); len(hashes) == most {
				break
			}
		}
	}
	return hashes
}
