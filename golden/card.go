// Package golden keeps an app's cards and their review. Approval binds to one
// version's hash, and only an approved version is ever put where bundles look:
// on the app's shelf, as a unit that the one ranker indexes. It also drafts
// candidates from failures that recur, and counts what became of each card.
package golden

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// Card is a stored card. Its Scope is empty if the scope that it came from was erased.
type Card struct {
	record.StoredCard
	inner
	home         int64
	sourceErased bool
}

// inner is what a card keeps for this package alone.
type inner struct {
	// Unit is the number of the serving version's unit on the shelf.
	Unit int64 `json:"unit,omitzero"`
	// Quotes holds the lessons that a draft's words came from, which an edit may cease to cite.
	Quotes []record.Ref `json:"quotes,omitempty"`
	// Imported is the entry that a folder last brought.
	Imported imported `json:"imported,omitzero"`
}

// stored is a card's column. It leaves out the scope's name, which goes with the scope.
type stored struct {
	Latest  record.CardVersion  `json:"latest"`
	Serving *record.CardVersion `json:"serving,omitempty"`
	Reviews []record.Review     `json:"reviews"`
	inner
}

// wholeApp is the reach of a card that serves every scope.
const wholeApp = 0

// ShelfOf gives the place of an app's shelf.
func ShelfOf(app string) record.Place { return record.Place{App: app, Scope: db.Shelf} }

// Propose stores a checked, redacted card from a scope as a candidate on a locked shelf.
func Propose(tx *db.Tx, shelf, home *db.Scope, content record.Card, author string, now record.Time) (*Card, error) {
	c := blank(shelf, home, now)
	return c, c.Edit(tx, content, author, now)
}

// blank gives a card with no version yet. Another service may give the same id, but hardly at the same time, so the key takes both.
func blank(shelf, home *db.Scope, now record.Time) *Card {
	shelf.LastCard++
	id := shelf.Ref(record.CardRef, shelf.LastCard)
	key := fmt.Sprintf("%012x", hashOf(id.String(), now.String())>>15)
	return &Card{home: home.ID, StoredCard: record.StoredCard{ID: id, Key: key, Place: home.Place}}
}

// Edit makes a new candidate of the card. The approved version serves until that is approved.
func (c *Card) Edit(tx *db.Tx, content record.Card, author string, now record.Time) error {
	if (c.State == record.Candidate || c.State == record.Approved) && record.SameContent(content, c.Card) {
		return nil
	}
	version := c.Version + 1
	if n := len(c.Reviews); n > 0 {
		version = max(version, c.Reviews[n-1].Version+1) // an erased edit's number is not given again
	}
	encoded, err := json.Marshal([]any{c.ID, version, content})
	if err != nil {
		return err
	}
	hash := sha256.Sum256(encoded)
	c.State = record.Candidate
	c.CardVersion = record.CardVersion{Version: version, Hash: fmt.Sprintf("%x", hash[:16]), Card: content, Author: author, Time: now}
	return c.save(tx)
}

func (c *Card) save(tx *db.Tx) error {
	body, err := json.Marshal(stored{c.CardVersion, c.Serving, c.Reviews, c.inner})
	if err != nil {
		return err
	}
	reach, expires, served := c.home, record.Time{}, sketch(nil)
	if c.Serving != nil {
		expires = c.Serving.Expires
	}
	if c.AppWide {
		reach, served = wholeApp, sketchOfCard(c.Serving.Card)
	}
	err = tx.Exec(`INSERT INTO cards (scope, num, home, key, state, serving, body, reach, expires, source_erased, situation, sketch, served_sketch)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
		ON CONFLICT (scope, num) DO UPDATE SET state = $5, serving = $6, body = $7, reach = $8, expires = $9,
			source_erased = $10, situation = $11, sketch = $12, served_sketch = $13`,
		c.ID.Scope, c.ID.Num, c.home, c.Key, string(c.State), c.Serving != nil, string(body),
		reach, expires, c.sourceErased, hashOf(c.When), []byte(sketchOfCard(c.Card)), []byte(served))
	for i := 0; err == nil && i < len(c.Sources); i++ {
		err = tx.Exec("INSERT INTO card_sources (scope, source, shelf, card) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
			c.Sources[i].Scope, c.Sources[i].String(), c.ID.Scope, c.ID.Num)
	}
	return err
}

// shelve puts the serving version on the shelf, or takes the card off it.
func (c *Card) shelve(tx *db.Tx, shelf *db.Scope, now record.Time) error {
	if c.Serving == nil {
		if c.Unit == 0 {
			return nil
		}
		num := c.Unit
		c.Unit = 0
		return tx.EraseUnit(shelf, num)
	}
	u := &record.StoredUnit{Ref: shelf.Ref(record.UnitRef, c.Unit), Unit: record.Unit{
		ID: c.ID.String(), Title: c.Serving.Title, Text: strings.TrimSpace(c.Serving.When + "\n" + c.Serving.Text), Time: now,
	}}
	err := tx.PutUnits(shelf, u)
	c.Unit = u.Ref.Num
	return err
}
