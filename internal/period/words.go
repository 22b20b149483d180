package period

import (
	"strconv"
	"strings"
	"sync"
	"time"
)

type kind uint8

const (
	other       kind = iota // a word that says nothing of time
	stop                    // punctuation, or either end of a phrase
	linking                 // "in", "last", "of" and the like
	number                  // "3", "three"
	ordinal                 // "3rd", "third"
	numericDate             // "2023-05-08", "5/8/2023"
	monthName
	weekdayName
	seasonName  // n is its first month
	quarterName // n is its first month
	unitName
	dayName // "yesterday"; n counts days from today
	vague   // "recently"
)

// word is a word of the text and its meaning.
type word struct {
	kind      kind
	n         int
	ambiguous bool   // it has a common meaning that is not a time
	text      string // as written
	lower     string // for the words in the lexicon
}

func (w word) suggestsTime() bool { return w.kind == vague || w.kind == weekdayName && !w.ambiguous }

// isYear reports whether w is four digits that could be a year.
func (w word) isYear() bool { return w.kind == number && len(w.text) == 4 && w.n >= 1000 && w.n < 2200 }

// isCounted reports whether a number before w is a quantity, as in "2048 bytes" or "2000 ms".
func (w word) isCounted() bool {
	switch lower := strings.ToLower(w.text); lower {
	case "was", "is", "has", "as", "his", "its", "this", "does":
		return false
	case "%", "kb", "mb", "gb", "kib", "mib", "px", "bit", "byte", "people", "sec":
		return true
	default:
		return w.kind == unitName || w.kind == other && w.text == lower && strings.HasSuffix(lower, "s")
	}
}

const longestWord = len("yesterday")

var lexicon = sync.OnceValue(func() map[string]word {
	words := map[string]word{}
	// Each field of list is the next value from n on; "/" joins synonyms and "?" marks the ambiguous.
	add := func(k kind, n, step int, list string) {
		for i, synonyms := range strings.Fields(list) {
			for name := range strings.SplitSeq(synonyms, "/") {
				name, ambiguous := strings.CutSuffix(name, "?")
				words[name] = word{kind: k, n: n + i*step, ambiguous: ambiguous, lower: name}
			}
		}
	}
	add(linking, 0, 0, `in on of the during since from to until till through throughout between and by over as
		last past previous this next coming final before after prior back early mid middle late beginning start end
		few several couple half`)
	add(number, 1, 1, "one/a/an two three four five six seven eight nine ten eleven twelve")
	add(ordinal, 1, 1, "first second third fourth fifth")
	add(monthName, 1, 1, `january/jan? february/feb march?/mar? april?/apr? may? june?/jun? july/jul? august?/aug?
		september/sep?/sept october/oct? november/nov december/dec?`)
	add(weekdayName, int(time.Sunday), 1, "sunday monday tuesday/tue?/tues wednesday/wed? thursday/thu?/thurs friday/fri? saturday")
	add(seasonName, 3, 3, "spring? summer autumn/fall? winter")
	add(quarterName, 1, 3, "q1? q2? q3? q4?")
	add(unitName, int(minute), 1, `minute/minutes hour/hours day/days/night/nights/morning/afternoon/evening week/weeks
		weekend/weekends month/months quarter/quarters year/years`)
	add(dayName, -1, 1, "yesterday today/tonight tomorrow")
	add(vague, 0, 0, "ago recently lately")
	return words
})

// classify gives text, a word of ASCII letters, digits and inner punctuation, its meaning.
func classify(lexicon map[string]word, text string) word {
	if isDigit(text[0]) {
		return classifyDigits(text)
	}
	var w word
	if len(text) <= longestWord {
		var lower [longestWord]byte
		for i := range len(text) {
			lower[i] = text[i] | 0x20
		}
		w = lexicon[string(lower[:len(text)])]
	}
	w.text = text
	return w
}

func classifyDigits(text string) word {
	suffix := strings.TrimLeft(text, "0123456789")
	digits := text[:len(text)-len(suffix)]
	if len(digits) > 4 {
		return word{text: text}
	}
	w := word{n: atoi(digits), text: text}
	switch suffix {
	case "":
		w.kind = number
	case "st", "nd", "rd", "th":
		w.kind = ordinal
	default:
		if len(readNumericDate(text, time.UTC)) > 0 {
			w.kind = numericDate
		}
	}
	return w
}

// readNumericDate reads 2023-05-08 (with any time of day), 2023-05, and 8/5/2023 in both orders.
func readNumericDate(text string, zone *time.Location) []Period {
	text, _, _ = strings.Cut(text, "T")
	at := strings.IndexAny(text, "-/.")
	if at < 0 || len(text) > len("2006-01-02") {
		return nil
	}
	first, separator := text[:at], text[at:at+1]
	second, third, _ := strings.Cut(text[at+1:], separator)
	a, b, c := atoi(first), atoi(second), atoi(third)
	isYear := func(n int) bool { return n >= 1900 && n < 2200 }
	switch {
	case separator == "." && len(text) < len("2006.01.02"): // a version
		return nil
	case isYear(a) && separator == "-" && len(text) == len("2006-01") && b >= 1 && b <= 12:
		return []Period{months(a, b, 1, zone)}
	case isYear(a):
		return date(a, b, c, zone)
	case isYear(c) && (separator == "." || a == b):
		return date(c, b, a, zone)
	case isYear(c):
		return append(date(c, a, b, zone), date(c, b, a, zone)...)
	}
	return nil
}

// atoi returns 0, which is in no date, for anything but a number.
func atoi(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
