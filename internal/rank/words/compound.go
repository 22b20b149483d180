package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const (
	// A run that changes case or kind more often than this is a hash, whose parts mean nothing.
	mostParts   = 12
	mostNumbers = 3
	longestStem = 40
)

// compoundTerms gives at least one term, with positions from 0.
func compoundTerms(compound string) []Term {
	compound = withoutClitic(compound)
	var parts []string
	for run := range strings.FieldsFuncSeq(compound, isJoiner) {
		parts = append(parts, split(run)...)
	}
	terms := make([]Term, 0, len(parts)+1)
	if len(parts) > 1 {
		terms = append(terms, Term{stem(fold(strings.Join(parts, ""))), 0, Whole})
	}
	for i, part := range parts {
		terms = appendWord(terms, part, i)
	}
	if isCode(compound) {
		terms[0].Kind = Code
	}
	return terms
}

func isJoiner(c rune) bool { return classOf(c) != spaced && c != '.' }

func appendWord(terms []Term, word string, position int) []Term {
	folded := fold(word)
	if !stopWords[folded] {
		return append(terms, Term{stem(folded), position, Plain})
	}
	if len(word) > 1 && len(word) < 4 && word == strings.ToUpper(word) {
		terms = append(terms, Term{word, position, Plain}) // IT, US and WHO are names
	}
	return append(terms, Term{folded, position, Stop})
}

// withoutClitic makes Ann of Ann's, and not of won't.
func withoutClitic(compound string) string {
	i := strings.LastIndexAny(compound, "'’")
	if i < 0 {
		return compound
	}
	switch strings.ToLower(strings.TrimLeft(compound[i:], "'’")) {
	case "t":
		return "not"
	case "s", "d", "m", "re", "ve", "ll":
		return compound[:i]
	}
	return compound
}

// split cuts where letters meet digits, and at the humps of fetchPrices and HTTPServer.
func split(run string) []string {
	var parts []string
	var previous rune
	start, numbers := 0, 0
	for i, c := range run {
		changesKind := isNumeric(c) != isNumeric(previous)
		if i > 0 && (changesKind || startsHump(previous, run[i:])) {
			parts, start = append(parts, run[start:i]), i
		}
		if changesKind && isNumeric(c) {
			numbers++
		}
		if len(parts) >= mostParts || numbers > mostNumbers {
			return []string{run}
		}
		previous = c
	}
	return append(parts, run[start:])
}

func isNumeric(c rune) bool { return c == '.' || unicode.IsDigit(c) }

func startsHump(previous rune, rest string) bool {
	c, size := utf8.DecodeRuneInString(rest)
	next, _ := utf8.DecodeRuneInString(rest[size:])
	plural := rest[size:] == "s"
	return unicode.IsUpper(c) && (unicode.IsLower(previous) || unicode.IsUpper(previous) && unicode.IsLower(next) && !plural)
}

// Spaced writes the identifiers in a text as words, which is how a model reads them best.
func Spaced(text string) string {
	var b strings.Builder
	var previous rune
	for i, c := range text {
		if startsHump(previous, text[i:]) && unicode.IsLetter(previous) {
			b.WriteByte(' ')
		}
		b.WriteRune(c)
		previous = c
	}
	return b.String()
}

// isCode accepts ERR-7319, fetch_prices, fetchPrices and 90771, but not 2nd, 24h, well-known or 2027.
func isCode(compound string) bool {
	var previous rune
	digits, marked := 0, false
	for _, c := range compound {
		if unicode.IsDigit(c) {
			digits++
		}
		marked = marked || c == '_' || unicode.IsLower(previous) && unicode.IsUpper(c)
		previous = c
	}
	first, _ := utf8.DecodeRuneInString(compound)
	return marked && len(compound) > 6 || digits > 4 || digits > 1 && len(compound) > 3 && unicode.IsLetter(first)
}

func fold(word string) string {
	if len(word) == utf8.RuneCountInString(word) {
		return strings.ToLower(word)
	}
	return strings.Map(func(c rune) rune {
		if 0x300 <= c && c <= 0x36f { // accents; the marks of other scripts are letters there
			return -1
		}
		if base, ok := strokes[c]; ok {
			return base
		}
		return c
	}, norm.NFD.String(cases.Fold().String(word)))
}

// strokes are the accented letters that Unicode does not take apart.
var strokes = map[rune]rune{'ø': 'o', 'ł': 'l', 'đ': 'd', 'ı': 'i', 'ħ': 'h'}

func stem(word string) string {
	if len(word) > longestStem {
		return word
	}
	if regular, ok := irregular[word]; ok {
		word = regular
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	if word = env.Current(); len(word) > 5 {
		return strings.TrimSuffix(word, "i") // the stemmer parts allergy from allergic, and injury from injured
	}
	return word
}
