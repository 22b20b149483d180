package bucket

import (
	"fmt"
	"strings"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/bucket/memory"
	"github.com/dossier/dossier/internal/excerpt"
	"github.com/dossier/dossier/internal/tokens"
	"github.com/dossier/dossier/record"
)

const titleTokens = 40

// unitLine words a recalled unit, as in "Dana, Rollback notes: ...".
type unitLine struct {
	memory.Hit
	focus string
}

func (l *unitLine) bytes() int         { return len(l.Unit.Text) }
func (l *unitLine) text() string       { return l.Unit.Text }
func (l *unitLine) uses() []record.Ref { return nil }

func (l *unitLine) label() string {
	u := l.Unit
	who := u.Author
	if u.Title != "" && !strings.HasPrefix(strings.TrimLeft(u.Text, "# "), u.Title) {
		if who = shortTitle(u.Title); u.Author != "" {
			who = u.Author + ", " + who
		}
	}
	var notes []string
	// A distilled unit's source is only that of its least trusted part.
	if u.Source == record.Model && u.Trace != "" {
		notes = append(notes, "rests on a model's claim")
	} else if u.Source == record.Model || u.Trace == "" && u.Author == "" {
		notes = append(notes, origin(u.Source))
	}
	if l.Alike > 0 {
		notes = append(notes, fmt.Sprintf("and %d more like it", l.Alike))
	}
	return label([]string{who}, notes)
}

func shortTitle(title string) string {
	short := tokens.Prefix(title, titleTokens)
	if len(short) < len(title) {
		short += "…"
	}
	return short
}

// body gives the unit whole, else the passage that matched best.
func (l *unitLine) body(limit int) (string, bool) {
	text := l.Unit.Text
	if _, whole := tokens.Within(text, limit); whole {
		return text, false
	}
	// The span is the index's, which may have seen a later revision.
	if l.Revision != l.Unit.Revision || l.Start >= l.End || l.End > len(text) || l.End-l.Start == len(text) {
		return excerpt.Text(text, limit, l.focus)
	}
	passage, _ := excerpt.Text(strings.ToValidUTF8(text[l.Start:l.End], ""), limit, l.focus)
	if passage = strings.TrimSpace(passage); l.Start > 0 && !strings.HasPrefix(passage, "…") {
		passage = "…" + passage
	}
	return passage, true
}

// differenceLine words how a product differs from that of the last good run.
type differenceLine struct {
	now    *ledger.Fact
	change string
}

func (l *differenceLine) bytes() int                    { return len(l.change) }
func (l *differenceLine) text() string                  { return l.change }
func (l *differenceLine) uses() []record.Ref            { return []record.Ref{l.now.Ref} }
func (l *differenceLine) body(limit int) (string, bool) { return excerpt.Text(l.change, limit, "") }

func (l *differenceLine) label() string {
	return label([]string{"Since this last good run, in", l.now.Step, "product", l.now.Name}, nil)
}
