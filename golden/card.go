// Package golden keeps an app's cards and their review. Approval binds to one
// version's hash, and only an approved version is ever put where bundles look:
// on the app's shelf, as a unit that the one ranker indexes.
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
	home int64
	// unit is the number of the serving version's unit on the shelf.
	unit int64
}

// stored is a card's column. It leaves out the scope's name, which goes with the scope.
type stored struct {
	Latest  record.CardVersion  `json:"latest"`
	Serving *record.CardVersion `json:"serving,omitempty"`
	AppWide bool                `json:"app_wide,omitzero"`
	Reviews []record.Review     `json:"reviews"`
	Flags   []string            `json:"flags"`
	Unit    int64               `json:"unit,omitzero"`
}

const selectCard = "SELECT c.num, c.home, h.name, c.state, c.body FROM cards c JOIN scopes h ON h.id = c.home WHERE c.scope = $1 "

// ShelfOf gives the place of an app's shelf.
func ShelfOf(app string) record.Place { return record.Place{App: app, Scope: db.Shelf} }

// scan visits the cards that a condition selects, until visit returns false.
func scan(tx *db.Tx, shelf *db.Scope, where string, args db.Args, visit func(*Card) bool) error {
	var body stored
	row := Card{StoredCard: record.StoredCard{ID: shelf.Ref(record.CardRef, 0), Place: shelf.Place}}
	for err := range tx.Each(selectCard+where, append(db.Args{shelf.ID}, args...), &row.ID.Num, &row.home, &row.Scope, &row.State, db.JSON(&body)) {
		if err != nil {
			return err
		}
		c := row
		c.CardVersion, c.Serving, c.AppWide, c.Reviews, c.Flags, c.unit = body.Latest, body.Serving, body.AppWide, body.Reviews, body.Flags, body.Unit
		if body = (stored{}); !visit(&c) {
			break
		}
	}
	return nil
}

func collect(tx *db.Tx, shelf *db.Scope, where string, args ...any) (cards []*Card, err error) {
	err = scan(tx, shelf, where, args, func(c *Card) bool { cards = append(cards, c); return true })
	return cards, err
}

// Get reads a card of a shelf. It gives nil for one that is absent.
func Get(tx *db.Tx, shelf *db.Scope, num int64) (card *Card, err error) {
	err = scan(tx, shelf, "AND c.num = $2", db.Args{num}, func(c *Card) bool { card = c; return false })
	return card, err
}

// List visits the cards after a number, in a state if one is given, until visit returns false.
// A card counts as approved while any version of it serves.
func List(tx *db.Tx, shelf *db.Scope, state record.State, after int64, visit func(*Card) bool) error {
	switch state {
	case "":
		return scan(tx, shelf, "AND c.num > $2 ORDER BY c.num", db.Args{after}, visit)
	case record.Approved:
		return scan(tx, shelf, "AND c.num > $2 AND c.serving ORDER BY c.num", db.Args{after}, visit)
	}
	return scan(tx, shelf, "AND c.state = $3 AND c.num > $2 ORDER BY c.num", db.Args{after, string(state)}, visit)
}

// Propose stores a checked, redacted card from a scope as a candidate on a locked shelf.
func Propose(tx *db.Tx, shelf, home *db.Scope, content record.Card, author string, now record.Time) (*Card, error) {
	shelf.LastCard++
	c := &Card{home: home.ID, StoredCard: record.StoredCard{ID: shelf.Ref(record.CardRef, shelf.LastCard), Place: home.Place}}
	return c, c.Edit(tx, content, author, now)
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
	body, err := json.Marshal(stored{c.CardVersion, c.Serving, c.AppWide, c.Reviews, c.Flags, c.unit})
	if err != nil {
		return err
	}
	err = tx.Exec(`INSERT INTO cards (scope, num, home, state, serving, body) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (scope, num) DO UPDATE SET state = $4, serving = $5, body = $6`,
		c.ID.Scope, c.ID.Num, c.home, string(c.State), c.Serving != nil, string(body))
	for i := 0; err == nil && i < len(c.Sources); i++ {
		err = tx.Exec("INSERT INTO card_sources (scope, source, shelf, card) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
			c.Sources[i].Scope, c.Sources[i].String(), c.ID.Scope, c.ID.Num)
	}
	return err
}

// shelve puts the serving version on the shelf, or takes the card off it.
func (c *Card) shelve(tx *db.Tx, shelf *db.Scope, now record.Time) error {
	if c.Serving == nil {
		if c.unit == 0 {
			return nil
		}
		num := c.unit
		c.unit = 0
		return tx.EraseUnit(shelf, num)
	}
	u := &record.StoredUnit{Ref: shelf.Ref(record.UnitRef, c.unit), Unit: record.Unit{
		ID: c.ID.String(), Title: c.Serving.Title, Text: strings.TrimSpace(c.Serving.When + "\n" + c.Serving.Text), Time: now,
	}}
	err := tx.PutUnits(shelf, u)
	c.unit = u.Ref.Num
	return err
}
