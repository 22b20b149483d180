package golden

import (
	"strings"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

const (
	// recurring is how many traces must meet a failure. The cycles of one trace are retries, and count once.
	recurring = 2
	// nearlySame is the likeness at which two signatures tell of one failure.
	nearlySame = 0.8
	// kinCompared bounds the earlier failures that a new one is compared with, so that history does not slow it.
	kinCompared = 200
)

// Occurrence is a failure that a closed trace met.
type Occurrence struct {
	Trace record.Ref
	// Lesson is its distilled unit, whose text starts with Headline, which ends with Signature.
	Lesson              *record.StoredUnit
	Headline, Signature string
	Step                string
	Fixed               bool
}

// family is failures that are nearly the same.
type family struct {
	num, traces int64
	// card is 0 until one covers it. It may have been erased since.
	card int64
}

// Note adds an occurrence to its family in a locked scope. If that calls for a
// draft, or for better words in one, it writes the card on the locked shelf and gives it.
func (o Occurrence) Note(tx *db.Tx, shelf, home *db.Scope, author string, now record.Time) (*Card, error) {
	f, err := o.join(tx, home)
	if err != nil || f.traces < recurring {
		return nil, err
	}
	d := drafter{tx, shelf, home, o.Step, author, now}
	if f.card == 0 {
		return d.draft(f)
	}
	if o.remedy() == changed {
		return d.improve(f)
	}
	return nil, nil
}

func (o Occurrence) join(tx *db.Tx, home *db.Scope) (f family, err error) {
	if f.num, err = o.family(tx, home); err != nil {
		return f, err
	}
	// The unary plus keeps SQLite to the key. By the family's index, it would read every occurrence.
	again, err := tx.Get("SELECT 1 FROM occurrences WHERE scope = $1 AND trace = $2 AND +family = $3", db.Args{home.ID, o.Trace.Num, f.num}, new(int64))
	if err == nil {
		err = tx.Exec(`INSERT INTO occurrences (scope, trace, failure, family, lesson, headline, remedy) VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (scope, trace, failure) DO UPDATE SET lesson = $5, remedy = $7`,
			home.ID, o.Trace.Num, hashOf(o.Headline), f.num, o.Lesson.Ref.Num, len(o.Headline), int64(o.remedy()))
	}
	if err != nil {
		return f, err
	}
	_, err = tx.Get(`INSERT INTO families (scope, num, traces) VALUES ($1, $2, 1)
		ON CONFLICT (scope, num) DO UPDATE SET traces = families.traces + $3 RETURNING traces, card`, db.Args{home.ID, f.num, oneIf(!again)}, &f.traces, &f.card)
	return f, err
}

// family finds that of the same failure, else that of the nearest, else starts one.
func (o Occurrence) family(tx *db.Tx, home *db.Scope) (num int64, err error) {
	known, err := tx.Get("SELECT family FROM failures WHERE scope = $1 AND failure = $2", db.Args{home.ID, hashOf(o.Headline)}, &num)
	if known || err != nil {
		return num, err
	}
	own, kin, best := sketchOf(termsOf(o.Signature)), o.kin(), 0.0
	num = o.Lesson.Ref.Num
	var family int64
	var other []byte
	for err := range tx.Each("SELECT family, sketch FROM failures WHERE scope = $1 AND kin = $2 ORDER BY family DESC LIMIT $3",
		db.Args{home.ID, kin, kinCompared}, &family, &other) {
		if err != nil {
			return 0, err
		}
		if likeness := own.likeness(other); likeness >= max(best, nearlySame) {
			num, best = family, likeness
		}
	}
	return num, tx.Exec("INSERT INTO failures (scope, failure, kin, family, sketch) VALUES ($1, $2, $3, $4, $5)",
		home.ID, hashOf(o.Headline), kin, num, []byte(own))
}

// kin is what must be equal for two failures to merge: what failed, and the codes. A 401 is not nearly a 503.
func (o Occurrence) kin() int64 {
	parts := []string{strings.TrimSuffix(o.Headline, o.Signature)}
	for _, t := range termsOf(o.Signature) {
		if strings.ContainsAny(t.Text, "0123456789") {
			parts = append(parts, t.Text)
		}
	}
	return hashOf(parts...)
}

// remedy says how much an occurrence tells of a fix.
type remedy int64

const (
	unfixed remedy = iota
	retried
	changed
)

// bareRetry is all that a lesson says of a failure that passed with nothing changed.
const bareRetry = "Passed on a retry."

func (o Occurrence) remedy() remedy {
	switch {
	case !o.Fixed:
		return unfixed
	case fixIn(o.Lesson.Text, len(o.Headline)) == bareRetry:
		return retried
	}
	return changed
}

func fixIn(lesson string, headline int) string { return strings.TrimLeft(lesson[headline:], ". ") }
