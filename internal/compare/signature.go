// Package compare owns failure signatures and the comparison of runs.
package compare

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/excerpt"
)

const (
	signatureBytes = 240
	signatureLines = 2 // an error, and its cause or consequence
	examinedBytes  = 4 * signatureBytes
)

// Signature returns the short, readable form of the failure that a message, log or traceback
// reports: its error lines, with all that varies between occurrences masked. The same failure
// in another run has the same signature; error codes, statuses and names tell failures apart.
func Signature(text string) string {
	lines := excerpt.ErrorLines(text, signatureLines)
	if len(lines) == 0 {
		lines = lastLines(text)
	}
	for i, line := range lines {
		lines[i] = withoutStamp(excerpt.Mask(line))
	}
	lines = slices.Compact(lines)
	if len(lines) > 1 { // the first leaves the others some room
		lines[0] = clipBytes(lines[0], max(signatureBytes*2/3, signatureBytes-len(lines[1])-len(" | ")))
	}
	return clipBytes(strings.Join(lines, " | "), signatureBytes)
}

// lastLines stands in where no line reads as an error, as in "sum(weights) = 0.37".
func lastLines(text string) (lines []string) {
	for text = strings.TrimSpace(text); text != "" && len(lines) <= signatureLines; {
		start := strings.LastIndexByte(text, '\n') + 1
		lines = slices.Insert(lines, 0, clipBytes(text[start:], examinedBytes))
		text = strings.TrimSpace(text[:start])
	}
	return lines
}

// withoutStamp drops the masked time or process id that a logger puts before its level or message.
func withoutStamp(line string) string {
	for {
		stamp, rest, _ := strings.Cut(line, " ")
		counts := stamp == "#" && rest != "" && 'a' <= rest[0] && rest[0] <= 'z' // "# rows are missing"
		if rest == "" || counts || !strings.Contains(stamp, "#") || strings.Trim(stamp, "#[]():,") != "" {
			return line
		}
		line = rest
	}
}

func clipBytes(s string, limit int) string {
	if len(s) <= limit {
		return strings.ToValidUTF8(s, "")
	}
	return strings.ToValidUTF8(s[:limit-len("…")], "") + "…"
}
