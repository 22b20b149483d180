package tee

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/dossier/dossier/internal/excerpt"
	"github.com/dossier/dossier/internal/redact"
)

const (
	// What is kept of a long output.
	startBytes, endBytes = 8 << 10, 16 << 10
	errorLines           = 30
	// Text is redacted with this much around it, so that no cut leaves half a secret.
	margin = 32 << 10
	// blockBytes is how much is searched for errors at a time.
	blockBytes = 256 << 10
	// Searching is slower than a pipe. Past this, a flood only keeps its end.
	searchedBytes = 64 << 20
)

// keeper holds the start, the errors and the end of what is written to it.
type keeper struct {
	mu     sync.Mutex
	start  string
	errors []string
	// rest is what came last, not yet searched.
	rest  []byte
	total int64
}

func (k *keeper) Write(p []byte) (int, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.rest, k.total = append(k.rest, p...), k.total+int64(len(p))
	if len(k.rest) >= blockBytes {
		if k.total <= searchedBytes {
			k.search(plain(k.rest))
		}
		k.rest = append(k.rest[:0], k.rest[len(k.rest)-endBytes-margin:]...)
	}
	return len(p), nil
}

// search takes the start from the first text that it is given, and the errors from all but the end, which will come again.
func (k *keeper) search(text string) (end string) {
	if k.start == "" {
		k.start, text = cut(text, startBytes)
	} else {
		_, text = cut(text, min(margin/2, len(text)/4)) // searched before, and perhaps the rest of a secret
	}
	middle, end := cut(text, len(text)-endBytes)
	k.errors = excerpt.ErrorLines(strings.Join(k.errors, "\n")+"\n"+middle, errorLines)
	return end
}

func (k *keeper) String() string {
	text := plain(k.rest)
	if k.total == int64(len(k.rest)) && len(text) <= 2*(startBytes+endBytes) {
		return strings.TrimRight(text, "\n")
	}
	end := k.search(text)
	gap := fmt.Sprintf("… cut from %d bytes …\n", k.total)
	if len(k.errors) > 0 {
		gap += strings.Join(k.errors, "\n") + "\n…\n"
	}
	return strings.TrimRight(k.start, "\n") + "\n" + gap + strings.TrimRight(end, "\n")
}

// cut splits a text near a place: after a line if one ends close by, else between characters.
func cut(text string, at int) (before, after string) {
	const near = 1 << 10
	at = max(min(at, len(text)), 0)
	if i := strings.IndexByte(text[at:min(at+near, len(text))], '\n'); i >= 0 && at > 0 {
		at += i + 1
	}
	return strings.ToValidUTF8(text[:at], ""), strings.ToValidUTF8(text[at:], "")
}

// plain gives output as a person saw it, without colours, overwritten progress or secrets.
func plain(output []byte) string {
	text := string(bytes.ToValidUTF8(output, []byte("\uFFFD")))
	if strings.Contains(text, "\x1b") {
		text = ansi.Strip(text)
	}
	var seen strings.Builder
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		seen.WriteString(strings.Map(visible, line[strings.LastIndexByte(line, '\r')+1:]))
		seen.WriteByte('\n')
	}
	return redact.Text(seen.String())
}

func visible(r rune) rune {
	if r != '\t' && unicode.IsControl(r) {
		return -1
	}
	return r
}
