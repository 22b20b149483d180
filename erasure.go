package dossier

import (
	"context"

	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/bucket/memory"
	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/audit"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// erasure takes records from one locked scope, and then whatever was made from them.
type erasure struct {
	*Service
	tx    *db.Tx
	scope *db.Scope
	// gone holds the erased refs, unless the whole scope goes.
	gone  map[string]bool
	whole bool
	count Erased
}

func (e *erasure) took(ref string) bool { return e.whole || e.gone[ref] }

func (e *erasure) unit(ref record.Ref) error {
	e.count.Units++
	e.gone[ref.String()] = true
	return e.tx.EraseUnit(e.scope, ref.Num)
}

// named erases a unit that the caller named, for good.
func (e *erasure) named(u *record.StoredUnit) error {
	return record.First(memory.Withhold(e.tx, e.scope, u), e.unit(u.Ref))
}

// fact erases everything that its trace taught, and then distils what is left of it.
func (e *erasure) fact(ref record.Ref) error {
	_, t, err := ledger.Get(e.tx, ref)
	if err != nil {
		return err
	}
	e.count.Facts++
	e.gone[ref.String()] = true
	if err := t.EraseFact(e.tx, ref); err != nil {
		return err
	}
	before := e.count.Units
	if err := e.lessons(t); err != nil || e.count.Units == before {
		return err
	}
	return e.distil(e.tx, e.scope, t)
}

func (e *erasure) trace(t *ledger.Trace) error {
	refs, err := t.Erase(e.tx)
	if err != nil {
		return err
	}
	for _, ref := range refs {
		e.gone[ref.String()] = true
	}
	e.count.Facts += t.Facts
	err = record.First(
		e.tx.Exec("DELETE FROM entries WHERE scope = $1 AND trace = $2", e.scope.ID, t.Ref.Num),
		e.tx.Exec("DELETE FROM runs WHERE scope = $1 AND trace = $2", e.scope.ID, t.Ref.Num))
	if err != nil {
		return err
	}
	if err := e.tx.Exec("DELETE FROM withheld WHERE scope = $1 AND trace = $2", e.scope.ID, t.Name); err != nil {
		return err
	}
	return e.lessons(t)
}

func (e *erasure) lessons(t *ledger.Trace) error {
	units, err := memory.Distilled(e.tx, e.scope, t.Name)
	for i := 0; err == nil && i < len(units); i++ {
		err = e.unit(units[i].Ref)
	}
	return err
}

func (e *erasure) everything() (err error) {
	e.whole, e.count.Units = true, int(e.scope.LiveUnits)
	e.count.Facts, err = ledger.Count(e.tx, e.scope)
	return err
}

// diagnoses erases the facts that quote an erased record, and then those that quote them or their lessons.
func (e *erasure) diagnoses() error {
	for followed := map[string]bool{}; len(followed) < len(e.gone); {
		for source := range e.gone {
			if !followed[source] {
				followed[source] = true
				if err := e.quoting(source); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (e *erasure) quoting(source string) error {
	nums, err := db.Column[int64](e.tx, "DELETE FROM quotes WHERE scope = $1 AND source = $2 RETURNING fact", e.scope.ID, source)
	for i := 0; err == nil && i < len(nums); i++ {
		var f *record.StoredFact
		if f, _, err = ledger.Get(e.tx, e.scope.Ref(record.FactRef, nums[i])); f != nil && err == nil {
			err = e.fact(f.Ref)
		}
	}
	return err
}

// finish follows the erased records into diagnoses, cards and bundles.
func (e *erasure) finish(event string) (err error) {
	e.scope.Erasures++
	if err := e.diagnoses(); err != nil {
		return err
	}
	if err := e.cards(); err != nil {
		return err
	}
	if err := e.bundles(e.scope.ID, e.took); err != nil {
		return err
	}
	payload, log := audit.Payload{"erased": e.count}, e.scope
	if e.whole {
		// The scope's own events go with it, so this one is the service's.
		payload["scope"] = e.scope.ID
		if log, err = e.tx.LockByID(db.ServiceScope); err == nil {
			err = e.tx.EraseScope(e.scope)
		}
	}
	if err != nil {
		return err
	}
	return e.audit(e.tx, log, event, payload)
}

func (e *erasure) cards() error {
	shelf, err := e.tx.Scope(golden.ShelfOf(e.scope.App))
	if shelf == nil {
		return err
	}
	if shelf, err = e.tx.LockByID(shelf.ID); err != nil {
		return err
	}
	erased, err := golden.Disown(e.tx, shelf, e.scope.ID, func(ref record.Ref) bool { return ref.Scope == e.scope.ID && e.took(ref.String()) })
	if err == nil && e.whole {
		var evicted []record.Ref
		evicted, err = golden.Evict(e.tx, shelf, e.scope.ID)
		erased = append(erased, evicted...)
	}
	if err != nil || len(erased) == 0 {
		return err
	}
	shelf.Erasures++
	for _, ref := range erased {
		e.count.Cards++
		e.gone[ref.String()] = true
	}
	return e.bundles(shelf.ID, func(ref string) bool { return e.gone[ref] })
}

func (e *erasure) bundles(scope int64, used func(ref string) bool) error {
	ids, err := bucket.Using(e.tx, scope, used)
	for i := 0; err == nil && i < len(ids); i++ {
		e.count.Bundles++
		err = bucket.Erase(e.tx, ids[i])
	}
	return err
}

// unindex brings this process's index up to the committed erasure.
func (e *erasure) unindex(ctx context.Context) error {
	if e.whole {
		return e.ranker.Forget(e.scope)
	}
	return e.catchUp(ctx, e.scope.ID)
}
