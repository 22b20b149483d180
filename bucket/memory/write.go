// Package memory keeps units. It writes them, distils them from traces that have
// closed, and recalls those that bear on a request, leaving out the weak and the repeated.
package memory

import (
	"cmp"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// Write stores checked, redacted units in a locked scope, and gives their refs.
func Write(tx *db.Tx, s *db.Scope, units []record.Unit, now record.Time) ([]record.Ref, error) {
	refs := make([]record.Ref, len(units))
	for i, u := range units {
		ref, err := put(tx, s, &record.StoredUnit{Unit: u}, now)
		if err != nil {
			return nil, record.At("units", i, err)
		}
		refs[i] = ref
	}
	return refs, nil
}

// put adds a unit or replaces the one of its id. The same content again changes
// nothing, so a retry keeps its time and its vectors.
func put(tx *db.Tx, s *db.Scope, u *record.StoredUnit, now record.Time) (record.Ref, error) {
	u.Source = cmp.Or(u.Source, record.Observed)
	if u.ID != "" {
		old, err := tx.UnitByID(s, u.ID)
		if err != nil {
			return record.Ref{}, err
		}
		if old != nil {
			again := u.Unit
			if again.Time = cmp.Or(u.Time, old.Time); old.Trace == u.Trace && record.SameContent(again, old.Unit) {
				return old.Ref, nil
			}
			u.Ref = old.Ref
		} else if ref, ok := record.ParseRef(u.ID); ok && ref.Kind == record.UnitRef && ref.Scope == s.ID && ref.Num > s.LastUnit+1 {
			return ref, record.Invalid("id", "is the ref of a unit yet to come, which will take it as its id; choose another")
		}
	}
	u.Time = cmp.Or(u.Time, now)
	err := tx.PutUnits(s, u)
	return u.Ref, err
}
