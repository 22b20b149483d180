package tokens

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// class is a set of the roles that a character plays in o200k_base's splitting pattern.
type class uint8

const (
	upper  class = 1 << iota // may stand in the first half of a word
	lower                    // may stand in its second half
	digit                    // stands in numbers
	space                    // is white space
	symbol                   // is no letter, digit or white space
	leader                   // may precede a word in its piece

	caseless = upper | lower
	mark     = caseless | symbol | leader
)

// classTable gives the class of every code point.
type classTable []class

func newClassTable() classTable {
	t := make(classTable, unicode.MaxRune+1)
	t.fill(0, unicode.MaxRune, 1, symbol|leader)
	t.set(upper, unicode.Lu, unicode.Lt)
	t.set(lower, unicode.Ll)
	t.set(caseless, unicode.Lm, unicode.Lo)
	t.set(mark, unicode.M)
	t.set(digit, unicode.N)
	t.set(space|leader, unicode.White_Space)
	t['\r'], t['\n'] = space, space
	for _, added := range unicode16 {
		for _, r := range added.ranges {
			t.fill(r[0], r[1], 1, added.class)
		}
	}
	return t
}

func (t classTable) set(c class, tables ...*unicode.RangeTable) {
	for _, table := range tables {
		for _, r := range table.R16 {
			t.fill(int(r.Lo), int(r.Hi), int(r.Stride), c)
		}
		for _, r := range table.R32 {
			t.fill(int(r.Lo), int(r.Hi), int(r.Stride), c)
		}
	}
}

func (t classTable) fill(lo, hi, stride int, c class) {
	for r := lo; r <= hi; r += stride {
		t[r] = c
	}
}

// first returns the class and size of the character that starts s; zeros if s is empty.
func (t classTable) first(s string) (class, int) {
	if s == "" {
		return 0, 0
	}
	r, size := utf8.DecodeRuneInString(s)
	return t[r], size
}

// skip returns the end of the run of class c that starts at s[from].
func (t classTable) skip(s string, from int, c class) int {
	for i, r := range s[from:] {
		if t[r]&c == 0 {
			return from + i
		}
	}
	return len(s)
}

// pieceLen returns the length of the piece that starts s. Tokens never cross pieces.
// It gives what the encoding's regular expression matches, trying its branches in order.
func (t classTable) pieceLen(s string) int {
	if end := plainWordLen(s); end > 0 {
		return end
	}
	c, size := t.first(s)
	if c&digit != 0 {
		return t.numberLen(s)
	}
	if end := t.wordLen(s, c, size); end > 0 {
		return end + contractionLen(s[end:])
	}
	from := 0
	if s[0] == ' ' {
		from = 1
	}
	if end := t.skip(s, from, symbol); end > from {
		for end < len(s) && (s[end] == '\r' || s[end] == '\n' || s[end] == '/') {
			end++
		}
		return end
	}
	return t.spaceLen(s)
}

// plainWordLen is the short cut for most of English: a space, then small ASCII letters.
func plainWordLen(s string) int {
	end := 1
	for end < len(s) && s[end]-'a' <= 'z'-'a' {
		end++
	}
	if s[0] != ' ' || end == 1 || end < len(s) && (s[end] >= utf8.RuneSelf || s[end] == '\'') {
		return 0
	}
	return end
}

func (t classTable) numberLen(s string) (end int) {
	for range 3 {
		c, size := t.first(s[end:])
		if c&digit == 0 {
			break
		}
		end += size
	}
	return end
}

// wordLen matches an optional leader, then capitals, then small letters; 0 if there is no
// letter. Caseless letters and marks count as both. The first character has class c.
func (t classTable) wordLen(s string, c class, size int) int {
	from, lastLower := 0, 0
	if c&leader != 0 {
		from = size
	}
	if c&lower != 0 {
		lastLower = size
	}
	capitals := t.skip(s, from, upper)
	if end := t.skip(s, capitals, lower); end > capitals {
		return end
	}
	// With no small letter, the word ends at its last caseless one, if it has one.
	for i, r := range s[from:capitals] {
		if t[r]&lower != 0 {
			lastLower = from + i + utf8.RuneLen(r)
		}
	}
	if lastLower == 0 && capitals > from {
		return capitals
	}
	return lastLower
}

func contractionLen(s string) int {
	if s == "" || s[0] != '\'' {
		return 0
	}
	for _, suffix := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d", "'ſ"} {
		if len(s) >= len(suffix) && strings.EqualFold(s[:len(suffix)], suffix) {
			return len(suffix)
		}
	}
	return 0
}

// spaceLen matches white space up to its last line break, or else all but the character
// that will lead the next piece.
func (t classTable) spaceLen(s string) int {
	end := t.skip(s, 0, space)
	if i := strings.LastIndexAny(s[:end], "\r\n"); i >= 0 {
		return i + 1
	}
	if _, last := utf8.DecodeLastRuneInString(s[:end]); end < len(s) && end > last {
		return end - last
	}
	return end
}
