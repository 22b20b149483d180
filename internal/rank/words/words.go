// Package words turns text into the terms that keyword search matches. Case,
// accents, widths and English inflection do not matter. An identifier gives its
// parts and its whole; a script with no spaces gives characters and their pairs.
package words

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Kind says how much a term can tell.
type Kind uint8

// The kinds of term.
const (
	Plain     Kind = iota
	Stop           // a word of grammar
	Character      // one character of a script with no spaces
	Whole          // a compound, beside its parts
	Code           // a compound or number that names one thing, such as ERR-7319
)

// Term is a word as it is indexed.
type Term struct {
	Text string
	// Position counts words. A compound shares that of its first part.
	Position int
	Kind     Kind
}

// Append appends the terms of text, whose positions follow those of the terms given.
func Append(terms []Term, text string) []Term {
	known := memos.Get().(memo)
	defer memos.Put(known)
	position := 0
	if len(terms) > 0 {
		position = terms[len(terms)-1].Position + 1
	}
	for text = norm.NFKC.String(text); text != ""; {
		c, size := utf8.DecodeRuneInString(text)
		switch classOf(c) {
		case unspaced:
			terms = appendCharacter(terms, text, size, position)
			position++
		case spaced:
			size = compoundLength(text)
			for _, t := range known.termsOf(text[:size]) {
				t.Position += position
				terms = append(terms, t)
			}
			position = terms[len(terms)-1].Position + 1
		}
		text = text[size:]
	}
	return terms
}

// memo remembers the words that were met lately, as stemming is slow.
type memo map[string][]Term

var memos = sync.Pool{New: func() any { return memo{} }}

func (m memo) termsOf(compound string) []Term {
	const mostWords, longestWord = 1 << 15, 64
	if terms, ok := m[compound]; ok {
		return terms
	}
	if len(compound) > longestWord {
		return compoundTerms(compound)
	}
	if len(m) == mostWords {
		clear(m)
	}
	compound = strings.Clone(compound) // else it keeps its whole text alive
	m[compound] = compoundTerms(compound)
	return m[compound]
}

func appendCharacter(terms []Term, text string, size, position int) []Term {
	terms = append(terms, Term{text[:size], position, Character})
	if next, more := utf8.DecodeRuneInString(text[size:]); classOf(next) == unspaced {
		terms = append(terms, Term{text[:size+more], position, Plain})
	}
	return terms
}

// compoundLength measures the word that starts text, with what is joined to it: foo_bar, don't, 1.2.3.
func compoundLength(text string) int {
	var previous rune
	for i, c := range text {
		if classOf(c) != spaced {
			next, _ := utf8.DecodeRuneInString(text[min(i+utf8.RuneLen(c), len(text)):])
			joins := c == '_' || c == '-' || c == '\'' || c == '’' || c == '.' && unicode.IsDigit(previous) && unicode.IsDigit(next)
			if !joins || classOf(next) != spaced {
				return i
			}
		}
		previous = c
	}
	return len(text)
}

type class uint8

const (
	separator class = iota
	spaced
	unspaced
)

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

func classOf(c rune) class {
	switch {
	case 'a' <= c|0x20 && c|0x20 <= 'z', '0' <= c && c <= '9':
		return spaced
	case c < utf8.RuneSelf, unicode.Is(unicode.Variation_Selector, c):
		return separator
	case c == 'ー', unicode.In(c, unspacedScripts...), c != utf8.RuneError && unicode.Is(unicode.So, c):
		return unspaced
	case unicode.IsLetter(c), unicode.IsNumber(c), unicode.IsMark(c):
		return spaced
	}
	return separator
}
