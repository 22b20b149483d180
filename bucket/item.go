package bucket

import (
	"fmt"
	"strings"

	"github.com/dossier/dossier/internal/tokens"
	"github.com/dossier/dossier/record"
)

// need says how firmly an item holds its place.
type need int

const (
	optional need = iota
	// required items are always shown, if only in their shortest form.
	required
	// instruction items are required, and are made whole before anything optional is let in.
	instruction
)

// The fewest tokens of its body that an excerpt keeps.
const (
	shortestExcerpt     = 24
	shortestInstruction = 48
)

// content is what an item has to say. Its strings are stored text, not yet quoted.
type content interface {
	label() string
	text() string
	// body gives the whole text, or its informative part in about limit tokens.
	body(limit int) (text string, cut bool)
	bytes() int
	// uses lists the other records that it draws on.
	uses() []record.Ref
}

// item is a candidate for one cited line.
type item struct {
	*role
	content
	ref     record.Ref
	id      string
	bucket  Name
	section section
	// dateline is a heading that it shares with its neighbours in history.
	dateline string
	time     record.Time
	// position orders the lines of its section.
	position int
	// turn orders the items of one rank, where they take turns.
	turn int

	quotedLabel *string
	frameTokens int
	// shown is its form in the text. It is empty while the item is out.
	shown form
}

// form is an item's line, from after its citation to its line break.
type form struct {
	line   string
	tokens int
	cut    bool
}

// before orders facts by importance: by rank, then the earliest of a turn, else the latest.
func (it *item) before(other *item) int {
	switch {
	case it.rank != other.rank:
		return it.rank - other.rank
	case it.turn != other.turn:
		return it.turn - other.turn
	case it.turn > 0:
		return it.position - other.position
	}
	return other.position - it.position
}

func (it *item) placed() bool { return it.shown.line != "" }

func (it *item) line(body string, cut bool) string {
	if it.quotedLabel == nil {
		it.quotedLabel = new(inline(it.label()))
	}
	line := *it.quotedLabel
	if body = quote(body); strings.HasPrefix(line, "(") && strings.HasSuffix(line, ")") {
		line += " " // it has only notes
	} else if line != "" && body != "" {
		line += ": "
	}
	if line += body; cut {
		line += fmt.Sprintf(" (cut from %s, ref %s)", size(it.bytes()), it.ref)
	}
	return " " + line + "\n"
}

// at gives the form whose body is within limit.
func (it *item) at(limit int) form {
	body, cut := it.body(min(limit, it.most))
	line := it.line(body, cut)
	return form{line, tokens.Count(line), cut}
}

// whole gives the uncut form, if it takes at most room tokens.
func (it *item) whole(room int) (form, bool) {
	if it.bytes() > 16*room { // no real text has so many bytes to a token
		return form{}, false
	}
	line := it.line(it.text(), false)
	count, ok := tokens.Within(line, room)
	return form{line, count, false}, ok
}

// frame gives what a cut form costs beside its body.
func (it *item) frame() int {
	if it.frameTokens == 0 {
		it.frameTokens = tokens.Count(it.line("…", true))
	}
	return it.frameTokens
}

// cheapest is at, except that it gives the whole item where cutting would save nothing.
func (it *item) cheapest(limit int) form {
	if limit = min(limit, it.most); it.bytes() > limit {
		if whole, ok := it.whole(limit + it.frame()); ok {
			return whole
		}
	}
	return it.at(limit)
}

func (it *item) shortest() form {
	if it.need == instruction {
		return it.cheapest(shortestInstruction)
	}
	return it.cheapest(shortestExcerpt)
}

// within gives the fullest form that takes at most room tokens, if there is a useful one.
func (it *item) within(room int) (form, bool) {
	if f, ok := it.whole(min(room, it.most)); ok {
		return f, true
	}
	for limit := min(room-it.frame(), it.most); limit >= shortestExcerpt; {
		f := it.cheapest(limit)
		if f.tokens <= room {
			return f, true
		}
		limit -= max(f.tokens-room, limit/16)
	}
	return form{}, false
}

// first gives the form in which an item comes onto the page: brief, and within room.
func (it *item) first(brief, room int) (form, bool) {
	if brief = max(brief, shortestExcerpt); brief < room {
		if f := it.cheapest(brief); f.tokens <= room {
			return f, true
		}
	}
	return it.within(room)
}

// estimate guesses its tokens from its size, to share out a budget without counting everything.
func (it *item) estimate() int { return min(it.bytes()/4, it.most) + 12 }

func size(bytes int) string {
	switch {
	case bytes >= 1e6:
		return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
	case bytes >= 1e3:
		return fmt.Sprintf("%d kB", (bytes+500)/1e3)
	}
	return fmt.Sprintf("%d bytes", bytes)
}
