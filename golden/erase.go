package golden

import (
	"slices"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// FlagSourceErased marks an approved card that cites erased evidence.
const FlagSourceErased = "source_erased"

// Erase drops a card of a locked shelf.
func (c *Card) Erase(tx *db.Tx, shelf *db.Scope) error {
	c.Serving = nil
	if err := c.shelve(tx, shelf, record.Time{}); err != nil {
		return err
	}
	return tx.Exec("DELETE FROM cards WHERE scope = $1 AND num = $2", shelf.ID, c.ID.Num)
}

// Disown deals with the cards of a locked shelf that stand on a scope's erased
// records. What was never approved goes with its evidence; what serves is flagged
// for a reviewer. It gives the cards that it erased.
func Disown(tx *db.Tx, shelf *db.Scope, scope int64, erased func(record.Ref) bool) ([]record.Ref, error) {
	cards, err := collect(tx, shelf, "AND c.num IN (SELECT card FROM card_sources WHERE scope = $2) ORDER BY c.num", scope)
	if err != nil {
		return nil, err
	}
	return sweep(tx, shelf, cards, func(v *record.CardVersion) bool { return slices.ContainsFunc(v.Sources, erased) }, false)
}

// Evict erases the cards of a locked shelf that came from an erased scope, except
// those that a reviewer gave to the whole app, which are flagged.
func Evict(tx *db.Tx, shelf *db.Scope, home int64) ([]record.Ref, error) {
	cards, err := collect(tx, shelf, "AND c.home = $2 ORDER BY c.num", home)
	if err != nil {
		return nil, err
	}
	return sweep(tx, shelf, cards, func(*record.CardVersion) bool { return true }, true)
}

func sweep(tx *db.Tx, shelf *db.Scope, cards []*Card, tainted func(*record.CardVersion) bool, homeless bool) (gone []record.Ref, err error) {
	for _, c := range cards {
		if c.Serving == nil && tainted(&c.CardVersion) || homeless && !c.AppWide {
			gone, err = append(gone, c.ID), c.Erase(tx, shelf)
		} else if c.Serving != nil {
			if tainted(&c.CardVersion) {
				c.CardVersion, c.State = *c.Serving, record.Approved
			}
			if tainted(c.Serving) && !slices.Contains(c.Flags, FlagSourceErased) {
				c.Flags = append(c.Flags, FlagSourceErased)
			}
			err = c.save(tx)
		}
		if err != nil {
			return nil, err
		}
	}
	return gone, nil
}
