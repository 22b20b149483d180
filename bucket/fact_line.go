package bucket

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/record"
)

// namesListed bounds a list of steps within one line.
const namesListed = 12

// factLine words a fact, as in "weights validation totals failed (cycle 1): sum = 0.37".
type factLine struct {
	*ledger.Fact
	view        *ledger.View
	focus, date string
	lineage     bool
	// count is how many repeats it stands for, itself included.
	count int
	// alsoOK holds the earlier steps that only went well, latest first.
	alsoOK []*ledger.Fact
}

func (l *factLine) item(r *role, position int) *item {
	it := &item{role: r, ref: l.Ref, id: l.ID, bucket: bucketOf(l.Kind), time: l.Time, content: l, position: position}
	if r == asCall || r == asUpstream || r == asSuspect {
		it.content = &callLine{factLine: l}
	}
	if it.section = r.section; it.section == 0 {
		it.section = sectionOf[it.bucket]
	}
	return it
}

func (l *factLine) bytes() int                    { return l.Bytes() }
func (l *factLine) text() string                  { return l.Whole() }
func (l *factLine) body(limit int) (string, bool) { return l.Excerpt(limit, l.focus) }

func (l *factLine) uses() (refs []record.Ref) {
	for _, f := range l.alsoOK[:min(len(l.alsoOK), namesListed)] {
		refs = append(refs, f.Ref)
	}
	return refs
}

func (l *factLine) label() string {
	if len(l.alsoOK) > 0 {
		steps := []string{l.Step}
		for _, f := range l.alsoOK[:min(len(l.alsoOK), namesListed)] {
			steps = append(steps, f.Step)
		}
		slices.Reverse(steps)
		return "steps that went ok: " + listed(steps, len(l.alsoOK)+1)
	}
	kind := string(l.Kind)
	if l.Kind == record.Obligation && l.Status == record.OK && l.Bytes() > 0 {
		kind = "" // its heading says so
	}
	return label([]string{l.Step, kind, l.Name, l.verdict()}, l.notes())
}

func (l *factLine) verdict() string {
	switch {
	case l.Recovery != nil && l.Recovery.Source == record.Model:
		return string(l.Status) + ", since recovered by a model's claim"
	case l.Recovery != nil:
		return string(l.Status) + ", since recovered"
	case l.Status != record.OK || l.Kind == record.Outcome:
		return string(l.Status)
	case l.Kind == record.Validation:
		return "passed"
	case l.Invalid:
		return "that failed its checks"
	}
	return ""
}

func (l *factLine) notes() []string {
	notes := []string{origin(l.Source)}
	if l.Validated && l.Kind == record.Diagnosis {
		notes = append(notes, "validated")
	} else if l.Kind == record.Diagnosis {
		notes = append(notes, "not validated")
	}
	if l.Kind == record.Product && l.Next != nil && l.Status == record.OK {
		notes = append(notes, "the last valid one, as a later one failed")
	}
	if l.count > 1 {
		notes = append(notes, fmt.Sprintf("%d times", l.count))
	}
	if l.Cycle != l.view.Cycle && l.Kind != record.Task && l.Kind != record.Obligation {
		notes = append(notes, fmt.Sprintf("cycle %d", l.Cycle))
	}
	if date := l.Time.Date(); date != l.date {
		notes = append(notes, date)
	}
	if l.lineage && l.Kind == record.Product && len(l.Needs) > 0 {
		notes = append(notes, "made from "+listed(l.Needs[:min(len(l.Needs), namesListed)], len(l.Needs)))
	}
	return notes
}

func listed(names []string, total int) string {
	if total > len(names) {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), total-len(names))
	}
	return strings.Join(names, ", ")
}

// origin words a source. What was observed needs no word.
func origin(source record.Source) string {
	switch source {
	case record.Model:
		return "a model's claim"
	case record.User, record.Contract:
		return "from the " + string(source)
	}
	return ""
}

// label joins the words and the notes that are not empty, as "words (note, note)".
func label(words, notes []string) string {
	empty := func(s string) bool { return s == "" }
	words = slices.DeleteFunc(words, empty)
	if notes = slices.DeleteFunc(notes, empty); len(notes) > 0 {
		words = append(words, "("+strings.Join(notes, ", ")+")")
	}
	return strings.Join(words, " ")
}
