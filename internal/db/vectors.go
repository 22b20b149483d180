package db

import (
	"database/sql"
	"iter"
)

// Vectors is what one model made of one revision of a unit.
type Vectors struct {
	Num, Revision int64
	// Version is the scope's version that stored them.
	Version int64
	// Data is empty where the model could not read the unit.
	Data []byte
}

// VectorChanges lists the vectors stored after a version, in that order. Each Data
// is valid until the next. A unit's vectors go, with no trace here, when it changes.
func (tx *Tx) VectorChanges(s *Scope, model, after int64) iter.Seq2[Vectors, error] {
	return func(yield func(Vectors, error) bool) {
		var v Vectors
		for err := range tx.Each("SELECT num, revision, version, data FROM vectors WHERE scope = $1 AND model = $2 AND version > $3 ORDER BY version",
			Args{s.ID, model, after}, &v.Num, &v.Revision, &v.Version, (*sql.RawBytes)(&v.Data)) {
			if !yield(v, err) {
				return
			}
		}
	}
}

// PutVectors stores vectors in a locked scope, if their revision of the unit and their model still exist.
func (tx *Tx) PutVectors(s *Scope, model int64, v Vectors) error {
	s.Version++
	return tx.Exec(`INSERT INTO vectors (scope, num, model, version, revision, data)
		SELECT u.scope, u.num, m.id, $4, u.revision, $6 FROM units u, models m
		WHERE u.scope = $1 AND u.num = $2 AND m.id = $3 AND u.revision = $5 ON CONFLICT DO NOTHING`,
		s.ID, v.Num, model, s.Version, v.Revision, v.Data)
}

// Backlog says that a scope's units after a revision wait for a model's vectors.
type Backlog struct {
	Scope, Model, After int64
}

// Backlogs lists the scopes that wait for a model's vectors.
func (tx *Tx) Backlogs(model int64) ([]Backlog, error) {
	return Collect(tx, "SELECT scope, model, after FROM backlog WHERE model = $1 ORDER BY scope", Args{model},
		func(b *Backlog) []any { return []any{&b.Scope, &b.Model, &b.After} })
}

// PendingIn counts the units that wait for a model's vectors, in the scopes that pass a test.
// A tombstone counts until the backlog passes it: to tell it apart would read every row.
func (tx *Tx) PendingIn(model int64, counted func(scope int64) bool) (total int64, err error) {
	var scope, count int64
	for err := range tx.Each(`SELECT b.scope, (SELECT count(*) FROM units u WHERE u.scope = b.scope AND u.revision > b.after)
		FROM backlog b WHERE b.model = $1`, Args{model}, &scope, &count) {
		if err != nil {
			return 0, err
		}
		if counted(scope) {
			total += count
		}
	}
	return total, nil
}

// Advance notes that a locked scope's units up to a revision have their vectors.
func (tx *Tx) Advance(s *Scope, model, revision int64) error {
	err := tx.Exec("UPDATE backlog SET after = $3 WHERE scope = $1 AND model = $2 AND after < $3", s.ID, model, revision)
	if err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM backlog WHERE scope = $1 AND model = $2
		AND NOT EXISTS (SELECT 1 FROM units WHERE scope = $1 AND revision > backlog.after)`, s.ID, model)
}
