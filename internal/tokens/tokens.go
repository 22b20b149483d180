// Package tokens counts o200k_base tokens exactly as tiktoken's encode_ordinary does,
// in time linear in the text. It is safe for concurrent use and keeps no cache.
//
// Counts of parts do not add up in general, but
//
//	Count(a+b) == Count(a) + Count(b)
//
// holds at two kinds of seam, which no token crosses:
//   - a ends in "\n", and b starts with anything but white space or '/';
//   - a ends in anything but white space, and b starts with a space.
package tokens

import "unicode/utf8"

// Load reads the vocabulary, which the first count would otherwise wait for.
func Load() { o200k() }

// Count returns the number of tokens in text.
func Count(text string) int {
	count, _ := o200k().walk(text, len(text))
	return count
}

// Within reports whether text has at most limit tokens, and if so how many.
// If not, count is limit+1. The cost follows limit, however long the text is.
func Within(text string, limit int) (count int, ok bool) {
	if len(text)/longestToken > limit || limit < 0 {
		return limit + 1, false
	}
	count, end := o200k().walk(text, limit)
	if end < len(text) {
		return limit + 1, false
	}
	return count, true
}

// Prefix returns text if it has at most limit tokens, and otherwise a start of it that
// ends with the last token to fit, or with the character before if that token splits one.
func Prefix(text string, limit int) string {
	if limit <= 0 {
		return ""
	}
	end := len(text)
	if end/longestToken > limit {
		end = limit * longestToken
	}
	// A cut can change how the text before it divides, so each cut is counted again.
	for {
		for end > 0 && end < len(text) && !utf8.RuneStart(text[end]) {
			end--
		}
		_, fits := o200k().walk(text[:end], limit)
		if fits == end {
			return text[:end]
		}
		end = fits
	}
}

// walk counts text's tokens, up to limit, and returns where the last one counted ends.
func (v *vocabulary) walk(text string, limit int) (count, end int) {
	var scratch [window]int
	for end < len(text) && count < limit {
		piece := text[end : end+v.classes.pieceLen(text[end:])]
		if v.rank(piece) != noToken {
			count, end = count+1, end+len(piece)
			continue
		}
		ends := v.encode(scratch[:0], piece, limit-count)
		taken := min(len(ends), limit-count)
		count, end = count+taken, end+ends[taken-1]
	}
	return count, end
}
