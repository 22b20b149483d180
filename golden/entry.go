package golden

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// Set is an app's cards, away from the service.
type Set struct {
	// Place names the app, and the scope of the entries that name none.
	record.Place
	// Origin marks the service that the cards' sources are refs of. Elsewhere the same refs name other records.
	Origin string
	// Export marks the export that a folder last had, and Untouched holds the places of the entries that are as it left them.
	Export    string
	Untouched map[int]bool
	Entries   []Entry
}

// OriginOf gives the mark of a shelf's service.
func OriginOf(shelf *db.Scope) string { return fmt.Sprintf("%016x", hashOf("origin", shelf.Key)) }

// Entry is a card as a folder has it: the wording that serves, one that waits for review, or both.
type Entry struct {
	// Key names it within its scope.
	Key, Scope          string
	AppWide             bool
	Approved, Candidate *record.Card
}

// Check reports the first field that is not valid.
func (e Entry) Check() error {
	if e.Approved == nil && e.Candidate == nil {
		return record.Invalid("", "has no wording; give it an approved one or a candidate")
	}
	return record.First(record.Require("key", e.Key), record.CheckName("key", e.Key), record.CheckName("scope", e.Scope),
		cmp.Or(e.Approved, e.Candidate).Check(), cmp.Or(e.Candidate, e.Approved).Check())
}

// Entry gives the card for a folder. One that neither serves nor waits has none.
func (c *Card) Entry() (e Entry, ok bool) {
	e = Entry{Key: c.Key, Scope: c.Scope, AppWide: c.AppWide}
	if c.Serving != nil {
		e.Approved = &c.Serving.Card
	}
	if c.State == record.Candidate {
		e.Candidate = &c.Card
	}
	return e, e.Approved != nil || e.Candidate != nil
}

// Digest stands for content that is not worth keeping whole.
func Digest(content any) string {
	encoded, _ := json.Marshal(content) // checked text always encodes
	return fmt.Sprintf("%016x", hashOf(string(encoded)))
}

// imported remembers an entry, so that the same again does not undo what reviewers did since.
type imported struct {
	Digest   string `json:"digest"`
	Approved bool   `json:"approved,omitzero"`
	Export   string `json:"export,omitempty"`
}

// Outran reports whether a set's entry only echoes this service's own export of the card, and so has
// no news for it. Once an edit of that export was imported, a return to its wording is news.
func (c *Card) Outran(shelf *db.Scope, set Set, entry int) bool {
	return set.Untouched[entry] && c.Version > 0 && c.Imported.Export != set.Export && set.Origin == OriginOf(shelf)
}

// ByKey gives the card of a key on a locked shelf, or a blank one that Import will fill.
// A card of the whole app whose scope was erased is found from any scope in which orphans are in sight.
func ByKey(tx *db.Tx, shelf, home *db.Scope, key string, sees Sight, now record.Time) (*Card, error) {
	cards, err := collect(tx, shelf, "AND c.key = $3", key)
	var found *Card
	for _, c := range cards {
		if c.home == home.ID || found == nil && c.Scope == "" && sees("") {
			found = c
		}
	}
	if found == nil && err == nil {
		found = blank(shelf, home, now)
		found.Key = key
	}
	return found, err
}

// Importer brings entries to cards.
type Importer struct {
	Author string
	Time   record.Time
	// Export is that of the entries' set.
	Export string
	// Approve approves a card's latest version. If it is nil, every entry gives only a candidate.
	Approve func(c *Card, appWide bool) error
}

// Import brings a card up to an entry whose digest is given. A wording that was rejected or retired stays so.
func (im Importer) Import(tx *db.Tx, c *Card, e Entry, digest string) error {
	approves := im.Approve != nil && e.Approved != nil
	if c.Imported.Digest == digest && (c.Imported.Approved || !approves) {
		return nil
	}
	if approves {
		if err := im.approve(tx, c, e); err != nil {
			return err
		}
	}
	if latest := cmp.Or(e.Candidate, e.Approved); !c.says(latest) && !c.serves(latest) {
		if err := c.Edit(tx, *latest, im.Author, im.Time); err != nil {
			return err
		}
	}
	c.Imported = imported{digest, approves, im.Export}
	return c.save(tx)
}

func (im Importer) approve(tx *db.Tx, c *Card, e Entry) error {
	judged := c.State == record.CardRejected || c.State == record.Retired
	if c.serves(e.Approved) && c.AppWide == e.AppWide || judged && c.says(e.Approved) {
		return nil
	}
	if err := c.Edit(tx, *e.Approved, im.Author, im.Time); err != nil {
		return err
	}
	return im.Approve(c, e.AppWide)
}

func (c *Card) says(content *record.Card) bool { return record.SameContent(*content, c.Card) }

func (c *Card) serves(content *record.Card) bool {
	return c.Serving != nil && record.SameContent(*content, c.Serving.Card)
}
