package probe

import (
	"crypto/sha256"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/lru"
	"github.com/dossier/dossier/internal/rank"
	"github.com/dossier/dossier/record"
)

const entryOverhead = 300

// Cache keeps the vectors of recent probes, and the units that they found: a
// pipeline asks much the same things every night.
type Cache struct {
	vectors *lru.Cache[vectorKey, []float32]
	units   *lru.Cache[unitKey, *record.StoredUnit]
}

type vectorKey struct {
	model int64
	text  [sha256.Size]byte
}

// A revision of a unit never changes, so nothing here goes stale.
type unitKey struct {
	scope    string
	revision int64
}

// NewCache makes a cache of about that many bytes.
func NewCache(bytes int) *Cache {
	return &Cache{lru.New[vectorKey, []float32](bytes / 4), lru.New[unitKey, *record.StoredUnit](bytes * 3 / 4)}
}

// Clear drops every unit.
func (c *Cache) Clear() { c.units.Clear() }

// Units reads the units of a scope's hits, as the snapshot has them. The index may be
// ahead of it, so some may be absent. Many readers share one unit, so none may change it.
func (c *Cache) Units(tx *db.Tx, s *db.Scope, hits []rank.Hit) (map[int64]*record.StoredUnit, error) {
	units := make(map[int64]*record.StoredUnit, len(hits))
	var missing []int64
	for _, h := range hits {
		if u, ok := c.units.Get(unitKey{s.Key, h.Revision}); ok && h.Revision <= s.Version {
			units[h.Num] = u
		} else {
			missing = append(missing, h.Num)
		}
	}
	for u, err := range tx.UnitsByNum(s, missing) {
		if err != nil {
			return nil, err
		}
		units[u.Ref.Num] = u
		c.units.Put(unitKey{s.Key, u.Revision}, u, len(u.Text)+len(u.Title)+len(u.Tags)+entryOverhead)
	}
	return units, nil
}
