package db

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/dossier/dossier/record"
)

// Shelf is the name of the scope that holds an app's cards. No caller can name it.
const Shelf = ""

// ServiceScope is the id of the scope that holds the service's own audit events.
const ServiceScope = 0

// Scope is a scope's row. Changes to a locked one are saved with its transaction.
type Scope struct {
	ID int64
	record.Place
	// Key is random and goes with the scope. It is empty once the scope is erased.
	Key string
	// Version rises with each change to the scope's units and vectors.
	Version int64
	// Erasures counts the erasures in the scope. What was read before one may be gone.
	Erasures  int64
	LiveUnits int64
	// The numbers last given out.
	LastUnit, LastFact, LastTrace, LastCard, LastAudit int64
	AuditHead                                          []byte
}

const selectScope = `SELECT id, app, name, key, version, erasures, live_units,
	last_unit, last_fact, last_trace, last_card, last_audit, audit_head FROM scopes `

func (s *Scope) fields() []any {
	return []any{&s.ID, &s.App, &s.Scope, &s.Key, &s.Version, &s.Erasures, &s.LiveUnits,
		&s.LastUnit, &s.LastFact, &s.LastTrace, &s.LastCard, &s.LastAudit, &s.AuditHead}
}

// Ref names one of the scope's records.
func (s *Scope) Ref(kind record.RefKind, num int64) record.Ref {
	return record.Ref{Kind: kind, Scope: s.ID, Num: num}
}

// Erased reports whether only the scope's id is left.
func (s *Scope) Erased() bool { return s.Key == "" }

// Scope finds a scope. It gives nil for one that nothing was written to.
func (tx *Tx) Scope(place record.Place) (*Scope, error) {
	return tx.scope(selectScope+"WHERE app = $1 AND name = $2", place.App, place.Scope)
}

// ScopeByID finds a scope, erased or not. It gives nil for an id that was never given.
func (tx *Tx) ScopeByID(id int64) (*Scope, error) {
	return tx.scope(selectScope+"WHERE id = $1", id)
}

// Scopes lists every scope that is not erased, shelves included.
func (tx *Tx) Scopes() ([]Scope, error) {
	return Collect(tx, selectScope+"WHERE key IS NOT NULL ORDER BY app, name", nil, (*Scope).fields)
}

func (tx *Tx) scope(query string, args ...any) (*Scope, error) {
	var s Scope
	if found, err := tx.Get(query, args, s.fields()...); !found {
		return nil, err
	}
	return &s, nil
}

// Lock takes a scope for writing, and makes it if it is new.
func (tx *Tx) Lock(place record.Place) (*Scope, error) {
	s, err := tx.Scope(place)
	if err == nil && s == nil {
		s, err = tx.createScope(place)
	}
	if err != nil {
		return nil, err
	}
	return tx.hold(s), nil
}

// LockByID takes a known scope for writing.
func (tx *Tx) LockByID(id int64) (*Scope, error) {
	s, err := tx.ScopeByID(id)
	if err != nil {
		return nil, err
	}
	if s == nil {
		return nil, fmt.Errorf("the record names scope %d, which it does not have", id)
	}
	return tx.hold(s), nil
}

// hold gives the transaction's one copy of a locked scope.
func (tx *Tx) hold(s *Scope) *Scope {
	for _, held := range tx.locked {
		if held.ID == s.ID {
			return held
		}
	}
	tx.locked = append(tx.locked, s)
	return s
}

// createScope takes the id from the name, so that refs do not depend on the
// order in which scopes were first written to.
func (tx *Tx) createScope(place record.Place) (*Scope, error) {
	key := make([]byte, 16)
	_, _ = rand.Read(key) // never fails
	hash := sha256.Sum256(fmt.Appendf(nil, "%q%q", place.App, place.Scope))
	for ; ; hash = sha256.Sum256(hash[:]) {
		s := &Scope{ID: int64(binary.BigEndian.Uint64(hash[:]) % record.ScopeIDs), Place: place, Key: string(key)}
		taken, err := tx.ScopeByID(s.ID)
		if err != nil {
			return nil, err
		}
		if taken == nil {
			return s, tx.Exec("INSERT INTO scopes (id, app, name, key) VALUES ($1, $2, $3, $4)", s.ID, s.App, s.Scope, key)
		}
	}
}

func (tx *Tx) saveScopes() error {
	for _, s := range tx.locked {
		err := tx.Exec(`UPDATE scopes SET version = $2, erasures = $3, live_units = $4, last_unit = $5, last_fact = $6,
			last_trace = $7, last_card = $8, last_audit = $9, audit_head = $10 WHERE id = $1`,
			s.ID, s.Version, s.Erasures, s.LiveUnits, s.LastUnit, s.LastFact, s.LastTrace, s.LastCard, s.LastAudit, s.AuditHead)
		if err != nil {
			return err
		}
	}
	return nil
}

// EraseScope drops a locked scope's name, key and rows. Its audit events keep their digests.
func (tx *Tx) EraseScope(s *Scope) error {
	s.Erasures++
	s.LiveUnits = 0
	for _, table := range []string{
		"traces", "facts", "quotes", "runs", "entries", "units", "withheld", "vectors", "backlog", "card_sources", "bundles", "bundle_uses",
	} {
		if err := tx.Exec("DELETE FROM "+table+" WHERE scope = $1", s.ID); err != nil {
			return err
		}
	}
	if err := tx.Exec("DELETE FROM bundle_uses WHERE bundle_scope = $1", s.ID); err != nil {
		return err
	}
	if err := tx.Exec("UPDATE audit SET salt = NULL, body = NULL WHERE scope = $1", s.ID); err != nil {
		return err
	}
	return tx.Exec("UPDATE scopes SET name = NULL, key = NULL WHERE id = $1", s.ID)
}
