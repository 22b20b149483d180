// Package wordpiece is BERT's tokenizer. It gives the ids that Hugging Face's
// does, except that "[SEP]" and its like in a text stay text. It stops reading
// once the window is full, and says whether the vocabulary could read the text.
package wordpiece

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A longer word is one unknown token.
const maxWord = 100

const continuation = "##"

// Rules say how text is prepared for a vocabulary.
type Rules struct {
	Lowercase    bool
	StripAccents bool
	SplitHan     bool
	// Scripts are those that the model can read: see ScriptsOf.
	Scripts           []string
	Start, End, Other int32 // the ids of [CLS], [SEP] and [UNK]
}

// A Tokenizer is safe for concurrent use.
type Tokenizer struct {
	rules        Rules
	scripts      []*unicode.RangeTable
	first, later map[string]int32
	longest      int
}

// New makes a tokenizer in which each token's id is its place in vocabulary.
func New(vocabulary []string, rules Rules) *Tokenizer {
	t := &Tokenizer{rules: rules, first: make(map[string]int32, len(vocabulary)), later: map[string]int32{}}
	for id, token := range vocabulary {
		if rest, ok := strings.CutPrefix(token, continuation); ok {
			t.later[rest] = int32(id)
		} else {
			t.first[token] = int32(id)
		}
		t.longest = max(t.longest, len(token))
	}
	// Letters such as ー belong to no one script.
	for _, name := range slices.Concat(rules.Scripts, []string{"Common"}) {
		t.scripts = append(t.scripts, unicode.Scripts[name])
	}
	return t
}

// An Encoding holds a text's tokens. Reusing one saves allocation.
type Encoding struct {
	IDs []int32

	word         []byte
	wordLength   int // in characters
	decomposed   []byte
	read, unread int // letters
	known        bool
}

// Readable reports whether the text has a known token, and at least half of
// its letters are in scripts that the model can read.
func (e *Encoding) Readable() bool { return e.known && e.read >= e.unread }

// Encode sets e to [CLS], prompt, text and [SEP], cutting the text to fit limit tokens.
func (t *Tokenizer) Encode(e *Encoding, prompt, text string, limit int) {
	e.IDs = append(e.IDs[:0], t.rules.Start)
	t.scan(e, prompt, limit-1)
	e.read, e.unread, e.known = 0, 0, false
	t.scan(e, text, limit-1)
	e.IDs = append(e.IDs[:min(len(e.IDs), limit-1)], t.rules.End)
}

func (t *Tokenizer) scan(e *Encoding, text string, limit int) {
	for i, r := range text {
		switch {
		case len(e.IDs) >= limit:
			return
		case isInvisible(r):
		case r < utf8.RuneSelf || !t.rules.StripAccents:
			t.add(e, r)
		default:
			t.addUnaccented(e, text[i:i+utf8.RuneLen(r)])
		}
	}
	t.endWord(e)
}

func (t *Tokenizer) addUnaccented(e *Encoding, character string) {
	e.decomposed = norm.NFD.AppendString(e.decomposed[:0], character)
	for _, r := range string(e.decomposed) {
		if !unicode.Is(unicode.Mn, r) {
			t.add(e, r)
		}
	}
}

func (t *Tokenizer) add(e *Encoding, r rune) {
	if unicode.IsSpace(r) {
		t.endWord(e)
		return
	}
	alone := isPunctuation(r) || t.rules.SplitHan && isIdeograph(r)
	if alone {
		t.endWord(e)
	}
	if e.wordLength++; e.wordLength <= maxWord {
		t.spell(e, r)
	}
	if alone {
		t.endWord(e)
	}
}

func (t *Tokenizer) spell(e *Encoding, r rune) {
	if t.rules.Lowercase {
		r = unicode.ToLower(r)
	}
	e.word = utf8.AppendRune(e.word, r)
	switch {
	case !unicode.IsLetter(r):
	case unicode.In(r, t.scripts...):
		e.read++
	default:
		e.unread++
	}
}

func (t *Tokenizer) endWord(e *Encoding) {
	if e.wordLength == 0 {
		return
	}
	if before := len(e.IDs); e.wordLength <= maxWord && t.split(e) {
		e.known = true
	} else {
		e.IDs = append(e.IDs[:before], t.rules.Other)
	}
	e.word, e.wordLength = e.word[:0], 0
}

// split appends the word's pieces, longest first, and reports whether they cover it.
func (t *Tokenizer) split(e *Encoding) bool {
	for rest, pieces := e.word, t.first; len(rest) > 0; pieces = t.later {
		n := min(len(rest), t.longest)
		for ; n > 0; n-- {
			if id, ok := pieces[string(rest[:n])]; ok {
				e.IDs = append(e.IDs, id)
				break
			}
		}
		if n == 0 {
			return false
		}
		rest = rest[n:]
	}
	return true
}
