package golden

import (
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/lru"
	"github.com/dossier/dossier/record"
)

// Serving is the approved version of a card. Many readers share one.
type Serving struct {
	ID   record.Ref
	Hash string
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
	err := scan(tx, shelf, record.Time{}, "AND c.serving ORDER BY c.num", nil, everywhere, func(card *Card) bool {
		s := card.serving()
		cards, bytes = append(cards, s), bytes+len(s.Title)+len(s.When)+len(s.Text)+400
		return true
	})
	if err == nil {
		c.shelves.Put(shelf.Key, shelved{shelf.Version, cards}, bytes)
	}
	return cards, err
}

func (c *Card) serving() *Serving {
	s := &Serving{c.ID, c.Serving.Hash, c.Serving.Card, c.Unit, c.Scope, c.approvedAt()}
	if c.AppWide {
		s.Scope = ""
	}
	return s
}

// Stands reports whether a card that was read earlier still serves as it did.
func (s *Serving) Stands(tx *db.Tx, shelf *db.Scope) (bool, error) {
	c, err := Get(tx, shelf, s.ID.Num)
	return c != nil && c.Serving != nil && c.Serving.Hash == s.Hash && c.serving().Scope == s.Scope, err
}
