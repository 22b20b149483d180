package golden

import (
	"slices"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// Erase drops a card of a locked shelf. A failure that it covered is not drafted again.
func (c *Card) Erase(tx *db.Tx, shelf *db.Scope) error {
	c.Serving = nil
	if err := c.shelve(tx, shelf, record.Time{}); err != nil {
		return err
	}
	return execAll(tx, db.Args{shelf.ID, c.ID.Num},
		"DELETE FROM cards WHERE scope = $1 AND num = $2",
		"DELETE FROM card_sources WHERE shelf = $1 AND card = $2",
		"DELETE FROM card_usage WHERE scope = $1 AND card = $2")
}

// Disown deals with the cards of a locked shelf that stand on a scope's erased
// records. What was never approved goes with its evidence; what serves is flagged
// for a reviewer. It forgets the failures and traces that went, and gives the cards that it erased.
func Disown(tx *db.Tx, shelf *db.Scope, scope int64, erased func(record.Ref) bool) ([]record.Ref, error) {
	cards, err := collect(tx, shelf, "AND c.num IN (SELECT card FROM card_sources WHERE scope = $3) ORDER BY c.num", scope)
	if err == nil {
		err = forgetErased(tx, scope)
	}
	if err != nil {
		return nil, err
	}
	return sweep(tx, shelf, cards, func(c *Card, v *record.CardVersion) bool {
		return slices.ContainsFunc(v.Sources, erased) || slices.ContainsFunc(c.Quotes, erased)
	}, false)
}

func forgetErased(tx *db.Tx, scope int64) error {
	type lost struct{ family, failure int64 }
	gone, err := db.Collect(tx, "DELETE FROM occurrences WHERE scope = $1 AND lesson IN (SELECT num FROM units WHERE scope = $1 AND id IS NULL) RETURNING family, failure",
		db.Args{scope}, func(l *lost) []any { return []any{&l.family, &l.failure} })
	for _, l := range gone {
		err = record.First(err,
			tx.Exec(`DELETE FROM failures WHERE scope = $1 AND failure = $3
				AND NOT EXISTS (SELECT 1 FROM occurrences WHERE scope = $1 AND family = $2 AND failure = $3)`, scope, l.family, l.failure),
			execAll(tx, db.Args{scope, l.family},
				"UPDATE families SET traces = (SELECT count(DISTINCT trace) FROM occurrences WHERE scope = $1 AND family = $2) WHERE scope = $1 AND num = $2",
				"DELETE FROM families WHERE scope = $1 AND num = $2 AND traces = 0"))
	}
	return record.First(err, tx.Exec("DELETE FROM card_traces WHERE scope = $1 AND trace NOT IN (SELECT name FROM traces WHERE scope = $1)", scope))
}

// Evict erases the cards of a locked shelf that came from an erased scope, except
// those that a reviewer gave to the whole app, which are flagged.
func Evict(tx *db.Tx, shelf *db.Scope, home int64) ([]record.Ref, error) {
	cards, err := collect(tx, shelf, "AND c.home = $3 ORDER BY c.num", home)
	for _, table := range []string{"card_traces", "occurrences", "failures", "families"} {
		if err == nil {
			err = tx.Exec("DELETE FROM "+table+" WHERE scope = $1", home)
		}
	}
	if err != nil {
		return nil, err
	}
	return sweep(tx, shelf, cards, func(*Card, *record.CardVersion) bool { return true }, true)
}

func sweep(tx *db.Tx, shelf *db.Scope, cards []*Card, tainted func(*Card, *record.CardVersion) bool, homeless bool) (gone []record.Ref, err error) {
	for _, c := range cards {
		latest, serving := tainted(c, &c.CardVersion), c.Serving != nil && tainted(c, c.Serving)
		if c.Serving == nil && latest || homeless && !c.AppWide {
			gone, err = append(gone, c.ID), record.First(c.release(tx), c.Erase(tx, shelf))
		} else if latest || serving {
			if latest {
				c.CardVersion, c.State, c.Imported = *c.Serving, record.Approved, imported{}
			}
			c.sourceErased = c.sourceErased || serving
			err = c.save(tx)
		}
		if err != nil {
			return nil, err
		}
	}
	return gone, nil
}

// release lets the evidence that remains draft a card again, if nobody had judged this one.
func (c *Card) release(tx *db.Tx) error {
	if len(c.Reviews) > 0 {
		return nil
	}
	return tx.Exec("UPDATE families SET shelf = NULL, card = NULL WHERE shelf = $1 AND card = $2", c.ID.Scope, c.ID.Num)
}

func execAll(tx *db.Tx, args db.Args, statements ...string) error {
	for _, statement := range statements {
		if err := tx.Exec(statement, args...); err != nil {
			return err
		}
	}
	return nil
}
