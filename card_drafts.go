package dossier

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/bucket/memory"
	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// failuresLearned bounds the work, and the drafts, that one trace can cause.
const failuresLearned = 20

// learn notes the failures of a trace that was just distilled, and drafts a card for each that has recurred.
func (c *core) learn(tx *db.Tx, scope *db.Scope, view *ledger.View) error {
	failures := memory.Telling(view.All(func(f *ledger.Fact) bool { return f.Status.Bad() }))
	if len(failures) == 0 {
		return nil
	}
	lessons, err := memory.Distilled(tx, scope, view.Trace.Name)
	if err != nil {
		return err
	}
	shelf, err := tx.Lock(golden.ShelfOf(scope.App))
	if err != nil {
		return err
	}
	author := c.itself()
	for _, o := range occurrences(view.Trace.Ref, failures, lessons) {
		draft, err := o.Note(tx, shelf, scope, author.caller.Name, c.now())
		if draft != nil && err == nil {
			err = author.auditCard(tx, shelf, "card.drafted", draft)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// occurrences pairs a trace's first lessons with the failures whose headlines they start with.
func occurrences(trace record.Ref, failures []*ledger.Fact, lessons []*record.StoredUnit) (found []golden.Occurrence) {
	headlines := make([]string, len(failures))
	for i, f := range failures {
		headlines[i] = memory.Headline(f)
	}
	slices.SortFunc(lessons, func(a, b *record.StoredUnit) int { return cmp.Compare(a.Ref.Num, b.Ref.Num) })
	for _, u := range lessons {
		lesson := memory.LessonOf(u)
		if lesson.Failure == "" || !u.Expires.IsZero() {
			continue
		}
		o := golden.Occurrence{Trace: trace, Lesson: u, Step: lesson.Step, Fixed: lesson.Fixed}
		for i, headline := range headlines {
			if len(headline) > len(o.Headline) && strings.HasPrefix(u.Text, headline) {
				o.Headline, o.Signature = headline, failures[i].Signature()
			}
		}
		if found = append(found, o); len(found) == failuresLearned {
			break
		}
	}
	return found
}
