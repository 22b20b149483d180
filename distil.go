package dossier

import (
	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/bucket/memory"
	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// distil writes what a trace teaches to its locked scope.
func (c *core) distil(tx *db.Tx, scope *db.Scope, t *ledger.Trace) error {
	view, err := ledger.Load(tx, t)
	teaches := scope.Scope != ledger.Unscoped
	if err == nil && teaches {
		err = memory.Distil(tx, scope, view)
	}
	if err == nil {
		err = t.Distilled(tx, view, c.now())
	}
	if err != nil || !t.Closed || !teaches {
		return err
	}
	if err := golden.CountOutcome(tx, scope, t.Trace); err != nil {
		return err
	}
	return c.learn(tx, scope, view)
}

// tend distils a trace again, or closes one that has been idle for too long.
func (c *core) tend(tx *db.Tx, t *ledger.Trace) error {
	scope, err := tx.LockByID(t.Ref.Scope)
	if err != nil {
		return err
	}
	if t.Stale {
		return c.distil(tx, scope, t)
	}
	view, err := ledger.Load(tx, t)
	if err != nil {
		return err
	}
	if len(view.Facts) == 0 || view.Waiting() {
		return t.Park(tx)
	}
	// It takes the time of the last fact, since that is when the run is known to have been alive.
	ending := record.Fact{Kind: record.Outcome, Status: record.Unknown, Text: "Nothing arrived for a day.", Time: t.Last}
	_, err = c.itself().store(tx, scope, ledger.Batch{Trace: t.Name, Facts: []record.Fact{ending}})
	return err
}
