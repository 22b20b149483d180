package bucket

import (
	"errors"
	"math/rand/v2"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// ErrOutdated says that something was erased or withdrawn while a bundle was built. It may hold that, so it must be built again.
var ErrOutdated = errors.New("a record was erased or withdrawn while the bundle was built")

// Store keeps a draft, and gives it its id.
func (d *Draft) Store(tx *db.Tx) (err error) {
	var home *db.Scope
	for _, then := range d.read {
		now, err := tx.ScopeByID(then.ID)
		if err == nil {
			err = d.stillHolds(tx, then, now)
		}
		if err != nil {
			return err
		}
		if now.Place == d.Request.Place {
			home = now
		}
	}
	if home == nil {
		if home, err = tx.Lock(d.Request.Place); err != nil {
			return err
		}
	}
	// Ids sort by time, and need no counter that readers would have to lock.
	d.ID = home.Ref(record.BundleRef, d.Time.Micros()<<10+rand.Int64N(1<<10))
	for taken := true; taken && err == nil; {
		d.ID.Num++
		taken, err = tx.Get("SELECT 1 FROM bundles WHERE scope = $1 AND num = $2", db.Args{home.ID, d.ID.Num}, new(int64))
	}
	if err == nil {
		d.stored, err = json.Marshal(d.Envelope, json.Deterministic(true))
	}
	if err == nil {
		err = tx.Exec("INSERT INTO bundles (scope, num, body) VALUES ($1, $2, $3)", home.ID, d.ID.Num, string(d.stored))
	}
	if err == nil {
		err = d.countCards(tx, home)
	}
	if err != nil {
		return err
	}
	return d.storeUses(tx)
}

func (d *Draft) stillHolds(tx *db.Tx, then, now *db.Scope) error {
	if now.Erasures != then.Erasures {
		return ErrOutdated
	}
	if now.Scope != db.Shelf || now.Version == then.Version {
		return nil
	}
	for _, c := range d.cards {
		if stands, err := c.Stands(tx, now); !stands {
			return record.First(err, ErrOutdated)
		}
	}
	return nil
}

func (d *Draft) countCards(tx *db.Tx, home *db.Scope) (err error) {
	trace := d.Request.Trace
	if trace != "" && len(d.cards) > 0 {
		var t *ledger.Trace
		if t, err = ledger.Find(tx, home, trace); t != nil && t.Closed {
			trace = "" // a card had no part in what had ended already
		}
	}
	for i := 0; err == nil && i < len(d.cards); i++ {
		err = golden.CountUse(tx, d.cards[i].ID, home, trace, d.Time)
	}
	return err
}

func (d *Draft) storeUses(tx *db.Tx) error {
	for _, s := range d.read {
		refs := []byte(" ")
		for _, ref := range d.uses {
			if ref.Scope == s.ID {
				refs, _ = ref.AppendText(refs)
				refs = append(refs, ' ')
			}
		}
		if len(refs) > 1 {
			err := tx.Exec("INSERT INTO bundle_uses (scope, bundle_scope, bundle, refs) VALUES ($1, $2, $3, $4)", s.ID, d.ID.Scope, d.ID.Num, string(refs))
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// Stored gives the bundle's JSON, byte for byte as the record has it.
func (e *Envelope) Stored() []byte { return e.stored }

// Load reads a bundle back. It gives nil for one that never was.
func Load(tx *db.Tx, id record.Ref) (*Envelope, error) {
	var e Envelope
	if found, err := tx.Get("SELECT body FROM bundles WHERE scope = $1 AND num = $2", db.Args{id.Scope, id.Num}, &e.stored); !found {
		return nil, err
	}
	if e.stored == nil {
		return nil, Gone()
	}
	return &e, json.Unmarshal(e.stored, &e)
}

// Gone is the answer for a bundle that went with an erasure.
func Gone() error {
	return record.Refuse(record.CodeGone, "id", "names a bundle that was erased, or used a record that was; ask for a new bundle")
}

// Using lists the bundles, oldest first within their scopes, that used a record of a scope that passes a test.
func Using(tx *db.Tx, scope int64, test func(ref string) bool) ([]record.Ref, error) {
	bundles := []record.Ref{}
	id, refs := record.Ref{Kind: record.BundleRef}, ""
	for err := range tx.Each(`SELECT bundle_scope, bundle, refs FROM bundle_uses WHERE scope = $1 ORDER BY bundle_scope, bundle`,
		db.Args{scope}, &id.Scope, &id.Num, &refs) {
		if err != nil {
			return nil, err
		}
		for ref := range strings.FieldsSeq(refs) {
			if test(ref) {
				bundles = append(bundles, id)
				break
			}
		}
	}
	return bundles, nil
}

// Erase drops a bundle's content. Its id stays, to answer that it is gone.
func Erase(tx *db.Tx, id record.Ref) error {
	if err := tx.Exec("UPDATE bundles SET body = NULL WHERE scope = $1 AND num = $2", id.Scope, id.Num); err != nil {
		return err
	}
	return tx.Exec("DELETE FROM bundle_uses WHERE bundle_scope = $1 AND bundle = $2", id.Scope, id.Num)
}
