package excerpt

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/dossier/dossier/internal/tokens"
)

// longWord is how far a cut moves to avoid splitting a word.
const longWord = 20

// startAndEnd gives two thirds of limit to text's start and the rest to its end.
func startAndEnd(text string, limit int) string {
	if fits(text, limit) {
		return text
	}
	start := head(text, limit*2/3)
	end := tail(text[len(start):], limit-tokens.Count(start)-2)
	return tokens.Prefix(strings.TrimSpace(start+" "+gap+" "+end), limit)
}

// head returns a start of text within limit, in whole words if they are of ordinary length.
func head(text string, limit int) string {
	start := tokens.Prefix(text, limit)
	if len(start) < len(text) && isWordByte(text[len(start)]) {
		if space := strings.LastIndexAny(start, " \n"); space > 0 && len(start)-space <= longWord {
			start = start[:space]
		}
	}
	return strings.TrimRight(start, " \t\r\n")
}

// tail returns an end of text within limit, in whole words if they are of ordinary length.
func tail(text string, limit int) string {
	const bytesPerToken = 8 // more than in any ordinary text
	least := max(len(text)-bytesPerToken*max(limit, 0), 0)
	from := least + sort.Search(len(text)-least, func(i int) bool { return fits(text[least+i:], limit) })
	return strings.TrimSpace(text[wordStart(text, from):])
}

// wordStart moves at forward to the start of a word if one is near, else of a character.
func wordStart(text string, at int) int {
	if at == 0 {
		return 0
	}
	if space := strings.IndexAny(text[at-1:min(at+longWord, len(text))], " \n"); space >= 0 {
		return at + space
	}
	return runeStart(text, at)
}

func runeStart(text string, at int) int {
	for n := 1; n < utf8.UTFMax && at < len(text) && !utf8.RuneStart(text[at]); n++ {
		at++
	}
	return at
}

// around returns the bounds of at most limit tokens of text, with anchor near their start.
func around(text string, anchor, limit int) (start, end int) {
	after := tokens.Count(text[anchor:])
	lead := strings.TrimRight(text[:anchor], " \t")
	if room := max(limit-after, limit/8-1); room > 0 {
		kept := tail(lead, room)
		if cut := len(lead) - len(kept); cut > 0 && isWordByte(lead[cut-1]) {
			_, kept, _ = strings.Cut(kept, " ")
		}
		if kept != "" {
			anchor = len(lead) - len(kept)
		}
	}
	anchor = runeStart(text, anchor)
	return anchor, anchor + len(head(text[anchor:], limit))
}
