package bucket

import (
	"hash/maphash"
	"strings"
	"unicode"

	"github.com/dossier/dossier/internal/excerpt"
)

const (
	// A run of this many words that the page already has is an echo.
	echoWords = 8
	// Longer texts are logs or documents, of which only an excerpt will show.
	echoBytes = 32 << 10
	// Causes come early more often than late, so a call's distance from the end counts this many times over.
	lateTurns = 4
	// Dropping fewer bytes would not pay for the note that says so.
	worthDropping = 100
	longQuery     = 60
)

// takeTurns numbers the calls that may have led to a failure, which come latest first.
// Each tool's first call has turn 1, and so on inwards from both ends, so that a
// tool that is called all the time does not crowd out the others.
func takeTurns(items []*item) {
	total, later := map[int]int{}, map[int]int{}
	for _, it := range items {
		if it.role == asSuspect {
			total[it.content.(*callLine).Slot]++
		}
	}
	for _, it := range items {
		if it.role == asSuspect {
			slot := it.content.(*callLine).Slot
			it.turn = min(total[slot]-later[slot], lateTurns*(later[slot]+1))
			later[slot]++
		}
	}
}

// callLine words a call that went well. Calls are an index, so each takes one line.
// Agents quote each other at length, so it can also drop what the page already says.
type callLine struct {
	*factLine
	// fresh is its text without the echoes, once those are dropped.
	fresh string
}

func (l *callLine) text() string { return oneLine(l.Whole()) }

func (l *callLine) body(limit int) (string, bool) {
	if l.fresh != "" {
		text, _ := excerpt.Text(l.fresh, limit, l.focus)
		return oneLine(text), true
	}
	text, cut := l.factLine.body(limit)
	return oneLine(text), cut
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// echoes holds the runs of words that the page has.
type echoes map[uint64]bool

var echoSeed = maphash.MakeSeed()

// runs gives a text's words, each with the space after it, and a hash of the run that each starts.
func runs(text string) (words []string, hashes []uint64) {
	var window [echoWords]uint64
	for text = strings.TrimSpace(text); text != ""; {
		end := strings.IndexFunc(text, unicode.IsSpace)
		if end < 0 {
			end = len(text)
		}
		copy(window[:], window[1:])
		window[echoWords-1] = maphash.String(echoSeed, text[:end])
		rest := strings.TrimLeftFunc(text[end:], unicode.IsSpace)
		if words, text = append(words, text[:len(text)-len(rest)]), rest; len(words) >= echoWords {
			hashes = append(hashes, maphash.Comparable(echoSeed, window))
		}
	}
	return words, hashes
}

func (e echoes) add(text string) {
	_, hashes := runs(text)
	for _, hash := range hashes {
		e[hash] = true
	}
}

// without puts "…" in place of each echo, between its first and last word.
func (e echoes) without(text string) string {
	words, hashes := runs(text)
	inside := make([]bool, len(words))
	for start, hash := range hashes {
		for i := start + 1; e[hash] && i < start+echoWords-1; i++ {
			inside[i] = true
		}
	}
	var fresh strings.Builder
	for i, word := range words {
		if !inside[i] {
			fresh.WriteString(plain(word))
		} else if !inside[i-1] {
			fresh.WriteString("… ")
		}
	}
	return fresh.String()
}

// cut gives a call without its echoes, if that saves enough and fits in room.
func (e echoes) cut(it *item, brief, room int) (form, bool) {
	call, ok := it.content.(*callLine)
	if !ok || call.Bytes() >= echoBytes || len(call.Data) > 0 {
		return form{}, false
	}
	fresh := e.without(call.Text)
	if len(fresh) >= call.Bytes()-worthDropping {
		return form{}, false
	}
	call.fresh = fresh
	f := it.at(brief)
	return f, f.tokens <= room
}

// plain drops what costs many tokens and tells a reader little: indentation, and a link's long query.
func plain(spaced string) string {
	word, space := strings.TrimRightFunc(spaced, unicode.IsSpace), " "
	if strings.Contains(spaced, "\n") {
		space = "\n"
	}
	if address, query, _ := strings.Cut(word, "?"); len(query) > longQuery && strings.Contains(address, "://") {
		word = address + "?…"
	}
	return word + space
}

// index fills with calls. Where they cannot all be whole, the earlier turns get more, and echoes go.
func (p *page) index(items []*item, floor int) {
	allowance, said := p.left-floor, echoes{}
	for _, shown := range p.items {
		for _, it := range shown {
			said.add(it.shown.line)
		}
	}
	p.admit(items, floor, func(_ int, it *item, room int) (form, bool) {
		brief := max(allowance/(3*max(it.turn, 1)), allowance/12, shortestExcerpt)
		f, ok := said.cut(it, brief, room)
		if !ok {
			f, ok = it.first(brief, room)
		}
		if ok {
			said.add(f.line)
		}
		return f, ok
	})
	p.grow(bySize(items, func(it *item) bool { return it.shown.cut }), floor)
}
