package golden

import (
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/lru"
	"github.com/dossier/dossier/record"
)

// Serving is the approved version of a card. Many readers share one.
type Serving struct {
	ID record.Ref
	record.Card
	// Unit is its number on the shelf, by which the ranker knows it.
	Unit int64
	// Scope is the scope that it serves, or empty for the whole app.
	Scope    string
	Approved record.Time
}

// Cache keeps each app's approved cards until its shelf changes.
type Cache struct {
	shelves *lru.Cache[string, shelved]
}

type shelved struct {
	version int64
	cards   []*Serving
}

// NewCache makes a cache of about that many bytes.
func NewCache(bytes int) *Cache { return &Cache{lru.New[string, shelved](bytes)} }

// Clear drops every card.
func (c *Cache) Clear() { c.shelves.Clear() }

// Serving lists a shelf's approved cards, oldest first.
func (c *Cache) Serving(tx *db.Tx, shelf *db.Scope) ([]*Serving, error) {
	if known, ok := c.shelves.Get(shelf.Key); ok && known.version == shelf.Version {
		return known.cards, nil
	}
	var cards []*Serving
	bytes := 100
	err := List(tx, shelf, record.Approved, 0, func(card *Card) bool {
		s := &Serving{card.ID, card.Serving.Card, card.unit, card.Scope, card.approvedAt()}
		if card.AppWide {
			s.Scope = ""
		}
		cards, bytes = append(cards, s), bytes+len(s.Title)+len(s.When)+len(s.Text)+400
		return true
	})
	if err == nil {
		c.shelves.Put(shelf.Key, shelved{shelf.Version, cards}, bytes)
	}
	return cards, err
}
