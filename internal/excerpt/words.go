package excerpt

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// words yields the bounds of each run of letters, digits and underscores, and of each
// character of the scripts that are written without spaces.
func words(s string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for at := 0; at < len(s); {
			start, end := nextWord(s, at)
			if start == end || !yield(start, end) {
				return
			}
			at = end
		}
	}
}

func nextWord(s string, at int) (start, end int) {
	start = at
	for at < len(s) {
		if isWordByte(s[at]) {
			at++
			continue
		}
		r, size := rune(s[at]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(s[at:])
		}
		letter := r >= utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsMark(r))
		switch {
		case letter && !isUnspaced(r):
		case at > start:
			return start, at
		case letter:
			return at, at + size
		default:
			start += size
		}
		at += size
	}
	return start, at
}

// isUnspaced reports whether the letter r is Chinese, Japanese or Korean.
func isUnspaced(r rune) bool { return r >= 0x3000 }

func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isUpper(c byte) bool    { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool    { return 'a' <= c && c <= 'z' }
func isWordByte(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) || c == '_' }

func hasDigit(s string) bool {
	for i := range len(s) {
		if isDigit(s[i]) {
			return true
		}
	}
	return false
}

// appendLower appends s with its ASCII letters made small.
func appendLower(to []byte, s string) []byte {
	for i := range len(s) {
		c := s[i]
		if isUpper(c) {
			c += 'a' - 'A'
		}
		to = append(to, c)
	}
	return to
}

// isAny reports whether word is, in any case, among those that list separates by spaces.
func isAny(word, list string) bool {
	for candidate := range strings.SplitSeq(list, " ") {
		if len(word) == len(candidate) && strings.EqualFold(word, candidate) {
			return true
		}
	}
	return false
}
