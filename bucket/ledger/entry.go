package ledger

import (
	"cmp"
	"strings"
	"sync"

	"github.com/dossier/dossier/internal/compare"
	"github.com/dossier/dossier/internal/excerpt"
	"github.com/dossier/dossier/internal/tokens"
	"github.com/dossier/dossier/record"
)

// Entry is a stored fact, with what is costly to work out about it. Many
// readers share one, so none may change it.
type Entry struct {
	record.StoredFact
	// Slot numbers its kind, step and name within its trace.
	Slot int
	// Twin numbers its slot and content within its trace: repeats share one.
	Twin int

	mu        sync.Mutex
	signature *string
	shape     *compare.Shape
	terms     []uint32
	excerpts  []cutting
}

type cutting struct {
	limit int
	focus string
	text  string
	cut   bool
}

const keptExcerpts = 6

// Bytes gives the size of its text and data.
func (e *Entry) Bytes() int { return len(e.Text) + len(e.shownData()) }

// shownData leaves out the data of the service's own facts, whose text says the same.
func (e *Entry) shownData() record.JSON {
	if e.Validated && e.Text != "" && (e.Kind == record.Diagnosis || e.Kind == record.Control) {
		return nil
	}
	return e.Data
}

// Signature gives a failure's stable form.
func (e *Entry) Signature() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.signature == nil {
		text := WithoutRecalled(e.Text)
		if strings.TrimSpace(text) == "" && len(e.Data) > 0 {
			text, _ = excerpt.JSON(e.Data, 80)
		}
		e.signature = new(compare.Signature(text))
	}
	return *e.signature
}

// Shape gives what the comparison of runs needs of a product.
func (e *Entry) Shape() *compare.Shape {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.shape == nil {
		e.shape = compare.ShapeOf(WithoutRecalled(e.Text), e.Data, e.Time)
	}
	return e.shape
}

// Terms gives the hashes of its first words, names included.
func (e *Entry) Terms() []uint32 {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.terms == nil {
		const head = 4 << 10
		e.terms = excerpt.Terms(strings.Join([]string{string(e.Kind), e.Step, e.Name, e.Text[:min(len(e.Text), head)], string(e.Data[:min(len(e.Data), head)])}, " "))
	}
	return e.terms
}

// Whole gives its text and then its data.
func (e *Entry) Whole() string { return joinParts(e.Text, string(e.shownData())) }

// Excerpt is Whole, cut to about limit tokens.
func (e *Entry) Excerpt(limit int, focus string) (text string, cut bool) {
	if e.Bytes() < limit {
		return e.Whole(), false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, c := range e.excerpts {
		if c.limit == limit && c.focus == focus {
			return c.text, c.cut
		}
	}
	text, cut = e.cut(limit, focus)
	e.excerpts = append(e.excerpts[max(0, len(e.excerpts)+1-keptExcerpts):], cutting{limit, focus, text, cut})
	return text, cut
}

// cut gives the data half of the limit, and whatever the text does not need.
func (e *Entry) cut(limit int, focus string) (string, bool) {
	if len(e.shownData()) == 0 {
		return excerpt.Text(e.Text, limit, focus)
	}
	forText, short := tokens.Within(e.Text, limit/2)
	if !short {
		forText = limit / 2
	}
	data, dataCut := excerpt.JSON(e.Data, limit-forText)
	text, textCut := excerpt.Text(e.Text, limit-tokens.Count(data), focus)
	return joinParts(text, data), textCut || dataCut
}

func joinParts(text, data string) string {
	if text == "" || data == "" {
		return text + data
	}
	return text + " " + data
}

// order ranks by cycle, then time, then arrival.
func (e *Entry) order(other *Entry) int {
	if e.Cycle != other.Cycle {
		return cmp.Compare(e.Cycle, other.Cycle)
	}
	return cmp.Or(cmp.Compare(e.Time.Micros(), other.Time.Micros()), cmp.Compare(e.Ref.Num, other.Ref.Num))
}

// replaces reports whether the fact takes the place of the earlier ones of its slot.
func (e *Entry) replaces() bool {
	switch e.Kind {
	case record.Call, record.Audit:
		return false
	case record.Outcome:
		return true
	case record.Product:
		return e.Name != "" || e.Step != ""
	}
	return e.Name != ""
}
