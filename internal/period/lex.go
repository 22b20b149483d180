package period

import "strings"

// maxPhrase bounds memory on a table of numbers; no time expression comes near it.
const maxPhrase = 64

// lex yields each run of lexicon words and numbers in text that could name a time, with the
// word that ends it. It returns false if yield did.
func lex(text string, yield func([]word) bool) bool {
	known, phrase, promising := lexicon(), make([]word, 0, 8), false
	for text != "" {
		var w word
		if w, text = nextWord(known, text); w.kind > stop || promising {
			phrase = appendWord(phrase, w)
			promising = promising || w.kind >= numericDate || w.isYear()
		}
		if w.kind > stop && text != "" && len(phrase) < maxPhrase {
			continue
		}
		if promising && !yield(phrase) {
			return false
		}
		phrase, promising = phrase[:0], false
	}
	return true
}

// appendWord keeps a dash only where it may mean "to": "11-15 May", but not "13-Oct-2023".
func appendWord(phrase []word, w word) []word {
	if n := len(phrase); n >= 2 && phrase[n-1].text == "-" && phrase[n-2].kind != w.kind {
		phrase = phrase[:n-1]
	}
	return append(phrase, w)
}

// nextWord splits the first word off text. Punctuation between letters or digits stays inside
// a word, so that "CVE-2019-20444", "v2.10" and "logs/may/1" are not taken apart.
func nextWord(known map[string]word, text string) (w word, rest string) {
	text = strings.TrimLeft(text, " ,\t")
	end := wordLen(text)
	if end == 0 {
		return punctuation(text)
	}
	w = classify(known, text[:end])
	if w.kind == other {
		if dash := strings.IndexByte(w.text, '-'); dash > 0 && allKnown(known, w.text) {
			return classify(known, text[:dash]), text[dash:]
		}
	}
	if w.kind == monthName && len(w.text) <= len("sept") && w.lower != "may" && strings.HasPrefix(text[end:], ". ") && len(text) > end+2 && isDigit(text[end+2]) {
		end++ // "Oct. 13"
	}
	return w, text[end:]
}

func punctuation(text string) (w word, rest string) {
	switch {
	case text == "":
		return word{kind: stop}, ""
	case text[0] == '-':
		return word{kind: linking, text: "-", lower: "to"}, text[1:]
	case strings.HasPrefix(text, "–"):
		return word{kind: linking, text: "–", lower: "to"}, text[len("–"):]
	}
	end := 1
	for end < len(text) && text[end] >= 0x80 {
		end++
	}
	return word{kind: stop, text: text[:end]}, text[end:]
}

func wordLen(text string) (end int) {
	for end < len(text) {
		switch c := text[end]; {
		case isAlphanumeric(c):
		case end > 0 && end+1 < len(text) && isAlphanumeric(text[end+1]) && (c == '-' || c == '.' || c == '/' || c == ':' || c == '_'):
		default:
			return end
		}
		end++
	}
	return end
}

// allKnown reports whether text is two or three known words with hyphens, like "mid-August".
func allKnown(known map[string]word, text string) bool {
	if strings.Count(text, "-") > 2 {
		return false
	}
	for part := range strings.SplitSeq(text, "-") {
		if classify(known, part).kind == other {
			return false
		}
	}
	return true
}

func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }
