package ledger

import (
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// Get reads one fact and its trace. It gives nil for one that is absent or erased.
func Get(tx *db.Tx, ref record.Ref) (*record.StoredFact, *Trace, error) {
	f, trace := record.StoredFact{Ref: ref}, record.Ref{Scope: ref.Scope}
	found, err := tx.Get("SELECT trace, body FROM facts WHERE scope = $1 AND num = $2 AND body IS NOT NULL",
		db.Args{ref.Scope, ref.Num}, &trace.Num, db.JSON(&f))
	if !found {
		return nil, nil, err
	}
	t, err := FindByRef(tx, trace)
	return &f, t, err
}

// each visits a trace's facts after a number, in order of arrival.
func (t *Trace) each(tx *db.Tx, after int64, visit func(record.StoredFact)) error {
	var f record.StoredFact
	for err := range tx.Each("SELECT num, body FROM facts WHERE scope = $1 AND trace = $2 AND num > $3 AND body IS NOT NULL ORDER BY num",
		db.Args{t.Ref.Scope, t.Ref.Num, after}, &f.Ref.Num, db.JSON(&f)) {
		if err != nil {
			return err
		}
		f.Ref.Kind, f.Ref.Scope = record.FactRef, t.Ref.Scope
		visit(f)
		f = record.StoredFact{}
	}
	return nil
}

// EraseFact drops a fact's content and salt. Its digest keeps the chain whole.
func (t *Trace) EraseFact(tx *db.Tx, ref record.Ref) error {
	t.Facts--
	if err := tx.Exec("UPDATE facts SET id = NULL, salt = NULL, body = NULL WHERE scope = $1 AND num = $2", ref.Scope, ref.Num); err != nil {
		return err
	}
	return t.save(tx)
}

// Erase drops a trace with its whole chain, and gives the refs that are gone.
func (t *Trace) Erase(tx *db.Tx) ([]record.Ref, error) {
	refs, err := db.Collect(tx, "DELETE FROM facts WHERE scope = $1 AND trace = $2 RETURNING scope, num", db.Args{t.Ref.Scope, t.Ref.Num},
		func(ref *record.Ref) []any { return []any{&ref.Scope, &ref.Num} })
	if err != nil {
		return nil, err
	}
	for i := range refs {
		refs[i].Kind = record.FactRef
	}
	return append(refs, t.Ref), tx.Exec("DELETE FROM traces WHERE scope = $1 AND num = $2", t.Ref.Scope, t.Ref.Num)
}

// Count counts a scope's facts.
func Count(tx *db.Tx, s *db.Scope) (count int, err error) {
	_, err = tx.Get("SELECT coalesce(sum(facts), 0) FROM traces WHERE scope = $1", db.Args{s.ID}, &count)
	return count, err
}
