package ledger

import (
	"regexp"
	"strings"
)

// recalled matches an item of history or a reviewed case as a bundle renders it,
// with its quoted lines.
var recalled = regexp.MustCompile(`(?m)^\[[mg]\d+\] .*(\n> .*)*\n?`)

// WithoutRecalled drops what a bundle recalled from a text that quotes one, such
// as a recorded prompt. Else old memory would come back as new evidence.
func WithoutRecalled(text string) string {
	if !strings.Contains(text, "[m") && !strings.Contains(text, "[g") {
		return text
	}
	return recalled.ReplaceAllString(text, "")
}
