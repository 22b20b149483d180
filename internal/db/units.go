package db

import (
	"iter"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/record"
)

const (
	unitPlacement = "SELECT num, revision, id, time, author, grp, seq, trace, extra"
	selectUnit    = unitPlacement + ", title, text FROM units WHERE scope = $1 "
)

// unitExtra shares a column, as each column costs every unit time when an index loads.
type unitExtra struct {
	Tags       record.JSON   `json:"tags,omitzero"`
	Source     record.Source `json:"source,omitempty"`
	Pinned     bool          `json:"pinned,omitzero"`
	Supersedes []string      `json:"supersedes,omitempty"`
	Expires    record.Time   `json:"expires,omitzero"`
}

// Unit reads a unit by its number. It gives nil for one that is absent or erased.
func (tx *Tx) Unit(s *Scope, num int64) (*record.StoredUnit, error) {
	return first(tx.units(s, selectUnit+"AND num = $2 AND id IS NOT NULL", true, num))
}

// UnitByID reads a unit by its id. It gives nil for one that is absent.
func (tx *Tx) UnitByID(s *Scope, id string) (*record.StoredUnit, error) {
	return first(tx.units(s, selectUnit+"AND id = $2", true, id))
}

// A statement costs as much as several rows. With a condition on id, SQLite would walk that index.
const (
	batchWidth  = 16
	selectBatch = selectUnit + "AND num IN ($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17) AND text IS NOT NULL"
)

// UnitsByNum reads those of the units that are live, in any order.
func (tx *Tx) UnitsByNum(s *Scope, nums []int64) iter.Seq2[*record.StoredUnit, error] {
	return func(yield func(*record.StoredUnit, error) bool) {
		for some := range slices.Chunk(nums, batchWidth) {
			args := make(Args, batchWidth)
			for i := range args {
				args[i] = some[min(i, len(some)-1)]
			}
			for u, err := range tx.units(s, selectBatch, true, args...) {
				if !yield(u, err) {
					return
				}
			}
		}
	}
}

// Units lists units in order of arrival, after a number.
func (tx *Tx) Units(s *Scope, after int64) iter.Seq2[*record.StoredUnit, error] {
	return tx.units(s, selectUnit+"AND num > $2 AND id IS NOT NULL ORDER BY num", true, after)
}

// UnitsOfTrace lists the units that were distilled from a trace.
func (tx *Tx) UnitsOfTrace(s *Scope, trace string) iter.Seq2[*record.StoredUnit, error] {
	return tx.units(s, selectUnit+"AND trace = $2", true, trace)
}

// UnitChanges lists the units written or erased after a version, in that order.
// Without text, it leaves out each one's title and text.
func (tx *Tx) UnitChanges(s *Scope, after int64, withText bool) iter.Seq2[*record.StoredUnit, error] {
	const changes = "AND revision > $2 ORDER BY revision"
	if withText {
		return tx.units(s, selectUnit+changes, true, after)
	}
	return tx.units(s, unitPlacement+" FROM units WHERE scope = $1 "+changes, false, after)
}

func (tx *Tx) units(s *Scope, query string, withText bool, args ...any) iter.Seq2[*record.StoredUnit, error] {
	return func(yield func(*record.StoredUnit, error) bool) {
		var extra unitExtra
		row := record.StoredUnit{Ref: s.Ref(record.UnitRef, 0)}
		fields := []any{&row.Ref.Num, &row.Revision, &row.ID, &row.Time, &row.Author, &row.Group, &row.Seq, &row.Trace, JSON(&extra)}
		if withText {
			fields = append(fields, &row.Title, &row.Text)
		}
		for err := range tx.Each(query, append(Args{s.ID}, args...), fields...) {
			u := row
			u.Tags, u.Source, u.Pinned, u.Supersedes, u.Expires = extra.Tags, extra.Source, extra.Pinned, extra.Supersedes, extra.Expires
			if extra = (unitExtra{}); u.Source == "" {
				u.Source = record.Observed
			}
			if !yield(&u, err) {
				return
			}
		}
	}
}

func first[T any](rows iter.Seq2[*T, error]) (*T, error) {
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		return row, nil
	}
	return nil, nil
}

// PutUnits writes units to a locked scope and fills in their refs and
// revisions. One that has a ref replaces that unit; one with no id takes its ref as id.
func (tx *Tx) PutUnits(s *Scope, units ...*record.StoredUnit) error {
	if len(units) == 0 {
		return nil
	}
	err := tx.Exec("INSERT INTO backlog (scope, model, after) SELECT $1, id, $2 FROM models WHERE true ON CONFLICT DO NOTHING", s.ID, s.Version)
	for i := 0; err == nil && i < len(units); i++ {
		err = tx.putUnit(s, units[i])
	}
	return err
}

func (tx *Tx) putUnit(s *Scope, u *record.StoredUnit) error {
	if u.Ref.Num == 0 {
		s.LastUnit++
		u.Ref = s.Ref(record.UnitRef, s.LastUnit)
	} else if err := tx.removeUnit(s, u.Ref.Num); err != nil {
		return err
	}
	if u.ID == "" {
		u.ID = u.Ref.String()
	}
	extra, err := encodeExtra(&u.Unit)
	if err != nil {
		return err
	}
	s.Version++
	s.LiveUnits++
	u.Revision = s.Version
	return tx.Exec(`INSERT INTO units (scope, num, revision, id, time, author, grp, seq, trace, extra, title, text)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
		s.ID, u.Ref.Num, u.Revision, u.ID, u.Time, Null(u.Author), Null(u.Group), u.Seq, Null(u.Trace), Null(extra), Null(u.Title), u.Text)
}

func encodeExtra(u *record.Unit) (string, error) {
	extra := unitExtra{u.Tags, u.Source, u.Pinned, u.Supersedes, u.Expires}
	if extra.Source == record.Observed {
		extra.Source = ""
	}
	if reflect.ValueOf(extra).IsZero() {
		return "", nil
	}
	encoded, err := json.Marshal(extra)
	return string(encoded), err
}

// EraseUnit leaves a tombstone in place of a live unit of a locked scope.
func (tx *Tx) EraseUnit(s *Scope, num int64) error {
	if err := tx.removeUnit(s, num); err != nil {
		return err
	}
	s.Version++
	return tx.Exec("INSERT INTO units (scope, num, revision) VALUES ($1, $2, $3)", s.ID, num, s.Version)
}

func (tx *Tx) removeUnit(s *Scope, num int64) error {
	s.LiveUnits--
	if err := tx.Exec("DELETE FROM vectors WHERE scope = $1 AND num = $2", s.ID, num); err != nil {
		return err
	}
	return tx.Exec("DELETE FROM units WHERE scope = $1 AND num = $2", s.ID, num)
}
