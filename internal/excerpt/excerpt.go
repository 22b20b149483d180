// Package excerpt shortens bulky text and JSON to their informative part, and knows which
// lines of a log report an error. A result never exceeds its token limit, the same input
// always gives the same result, and time grows in step with the input.
package excerpt

import (
	"regexp"
	"strings"
	"sync"

	"github.com/dossier/dossier/internal/tokens"
)

// gap stands where text was left out.
const gap = "…"

// Text returns text if it fits in limit tokens. Otherwise it returns the parts that matter,
// in order, with "…" for what is left out: errors and their surroundings, the passages that
// best match focus (which may be empty), and the start and end. A line that repeats, apart
// from its numbers, is shown once with its count, as "(×12)".
func Text(text string, limit int, focus string) (short string, cut bool) {
	if fits(text, limit) {
		return text, false
	}
	doc := newDocument(text)
	doc.match(focus)
	doc.collapse()
	if !doc.prioritise() {
		return startAndEnd(strings.TrimSpace(doc.text), limit), true
	}
	order := doc.byPriority()
	// Parts are counted apart, and joining them can add a little.
	for budget := limit; budget > 0; {
		short = doc.render(doc.choose(order, budget))
		over := tokens.Count(short) - limit
		if over <= 0 {
			return short, true
		}
		budget -= over
	}
	return "", true
}

func fits(text string, limit int) bool {
	_, ok := tokens.Within(text, limit)
	return ok
}

var colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]") })

// uncoloured removes a terminal's escape sequences, which would hide the words that they touch.
func uncoloured(text string) string {
	if strings.IndexByte(text, 0x1b) < 0 {
		return text
	}
	return colours().ReplaceAllLiteralString(text, "")
}
