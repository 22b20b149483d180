package tokens

import "slices"

// window is how many new bytes are merged at a time.
const window = 64

// encode appends to the empty ends the offset at which each token of piece ends.
// It may stop once it is well past limit tokens.
//
// Merging is quadratic, so a long piece is merged a window at a time. That is exact:
// tokens are their text's encoding if and only if each adjacent pair is the encoding of
// its own text. So each window starts some tokens back, and is accepted if it begins with
// the token that already stood there; if not, it starts further back.
func (v *vocabulary) encode(ends []int, piece string, limit int) []int {
	var scratch [window]int
	merged, mergedText := scratch[:0], ""
	for done, back := 0, 2; done < len(piece) && len(ends)-longestToken <= limit; {
		keep, from := max(len(ends)-back, 0), 0
		if keep > 0 {
			from = ends[keep-1]
		}
		to := min(done+max(window, done-from), len(piece))
		if text := piece[from:to]; text != mergedText { // a run of one character repeats its window
			merged, mergedText = v.merge(merged[:0], text), text
		}
		if keep > 0 && from+merged[0] != ends[keep] {
			back *= 2
			continue
		}
		ends = ends[:keep]
		for _, end := range merged {
			ends = append(ends, from+end)
		}
		done, back = to, 2
	}
	return ends
}

// merge is byte-pair encoding: it joins the neighbours that make the lowest-ranked token,
// leftmost first, until none make one. It appends the tokens' ends to the empty ends.
func (v *vocabulary) merge(ends []int, text string) []int {
	var scratch [2 * window]int32
	joins := scratch[:0] // joins[i] is the rank of parts i and i+1 together
	for i := 1; i < len(text); i++ {
		ends, joins = append(ends, i), append(joins, v.rank(text[i-1:i+1]))
	}
	ends = append(ends, len(text))
	for len(joins) > 0 {
		lowest := slices.Min(joins)
		if lowest == noToken {
			break
		}
		at := slices.Index(joins, lowest)
		ends, joins = slices.Delete(ends, at, at+1), slices.Delete(joins, at, at+1)
		for i := max(at-1, 0); i <= at && i < len(joins); i++ {
			start := 0
			if i > 0 {
				start = ends[i-1]
			}
			joins[i] = v.rank(text[start:ends[i+1]])
		}
	}
	return ends
}
