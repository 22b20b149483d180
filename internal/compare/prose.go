package compare

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// figure is a number or date in a sentence, known by the words around it.
type figure struct{ context, text string }

var (
	proseToken  = regexp.MustCompile(`[-+]?(?:\w[\w.,:/+-]*)?\d(?:[\w.,:/+-]*\w)?|\pL+`)
	unitPattern = regexp.MustCompile(`^([-+]?[\d.,]+)([a-zA-Z]{1,3})$`)
)

// wordsOf splits the start of a sentence that holds digits, and gives a copy in which words with digits are "#".
func wordsOf(text string) (words, masked []string) {
	text = text[:min(len(text), maxProse)]
	if !strings.ContainsAny(text, digits) || !strings.ContainsFunc(text, separatesWords) {
		return nil, nil
	}
	words = proseToken.FindAllString(text, -1)
	masked = slices.Clone(words)
	for i, word := range words {
		if strings.ContainsAny(word, digits) {
			masked[i] = "#"
		}
	}
	return words, masked
}

// wordingOf gives what stays of a sentence when its figures change. A single word is its own wording.
func wordingOf(text string) string {
	if _, masked := wordsOf(text); masked != nil {
		return strings.Join(masked, " ")
	}
	return text
}

func figuresOf(text string) (figures []figure) {
	words, masked := wordsOf(text)
	for i, word := range words {
		if masked[i] != "#" || len(figures) == maxFigures {
			continue
		}
		around := slices.Clone(masked[max(i-1, 0):min(i+2, len(words))])
		if parts := unitPattern.FindStringSubmatch(word); parts != nil {
			word = parts[1]
			around[min(i, 1)] += parts[2]
		}
		figures = append(figures, figure{abridge(strings.Join(around, " ")), word})
	}
	return figures
}

func separatesWords(r rune) bool {
	return unicode.IsSpace(r) || r > 0x2FF && unicode.Is(unicode.Han, r)
}
