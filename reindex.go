package dossier

import (
	"context"
	"errors"

	"github.com/dossier/dossier/embed"
	"github.com/dossier/dossier/internal/audit"
	"github.com/dossier/dossier/internal/db"
)

// Progress is told how many units a long job has done, and how many it has in all.
type Progress func(done, total int64)

// Reindex rebuilds this process's index from the record, drops those that no process holds, and
// counts the rest. It queues the units that got no vector for another try, which Settle makes.
func (s *Service) Reindex(ctx context.Context, progress Progress) (inUse int, err error) {
	if err := s.caller.RequireUnbound(); err != nil {
		return 0, err
	}
	var scopes []db.Scope
	err = s.db.Write(ctx, func(tx *db.Tx) (err error) {
		if scopes, err = tx.Scopes(); err != nil {
			return err
		}
		return requeueUnread(tx, scopes)
	})
	if err == nil {
		err = s.ranker.Reset()
	}
	if err == nil {
		inUse, err = s.ranker.DropIdleFolders()
	}
	var done, total int64
	for _, scope := range scopes {
		total += scope.LiveUnits
	}
	for i := 0; err == nil && i < len(scopes); i++ {
		progress(done, total)
		err, done = s.catchUp(ctx, scopes[i].ID), done+scopes[i].LiveUnits
	}
	return inUse, err
}

// requeueUnread writes the units that have no vector again, which puts them in the backlog.
func requeueUnread(tx *db.Tx, scopes []db.Scope) error {
	for _, s := range scopes {
		nums, err := db.Column[int64](tx, "SELECT DISTINCT num FROM vectors WHERE scope = $1 AND coalesce(length(data), 0) = 0", s.ID)
		if err != nil {
			return err
		}
		for _, num := range nums {
			if err := rewriteUnit(tx, s.ID, num); err != nil {
				return err
			}
		}
	}
	return nil
}

func rewriteUnit(tx *db.Tx, id, num int64) error {
	scope, err := tx.LockByID(id)
	if err != nil {
		return err
	}
	u, err := tx.Unit(scope, num)
	if u == nil {
		return err
	}
	return tx.PutUnits(scope, u)
}

// ChangeModel embeds every unit with another model, given by its spec or as a model of
// your own, and then makes that the active one in one step. Until then every process
// answers with the old one. If it is cut short, the next call goes on from there.
func (s *Service) ChangeModel(ctx context.Context, spec string, own embed.Model, progress Progress) error {
	if err := s.caller.RequireUnbound(); err != nil {
		return err
	}
	if spec == noEmbedder && own == nil {
		return errors.New("none is not a model to change to; serve with --embed none, and the stored vectors are left alone")
	}
	model, spec, err := s.models.open(spec, own)
	if err == nil {
		err = model.Wait(ctx)
	}
	if err != nil {
		return err
	}
	var row db.Model
	if err := s.db.Write(ctx, func(tx *db.Tx) (err error) { row, err = tx.AddModel(model.Name(), spec); return err }); err != nil {
		return err
	}
	for done := int64(0); ; {
		pending, err := s.switchIfDone(ctx, row)
		if pending == 0 || err != nil {
			return err
		}
		progress(done, done+pending)
		units, _, err := s.embedRound(ctx, &row)
		if done += int64(units); err != nil {
			return err
		}
	}
}

// switchIfDone activates a model if no unit waits for it, and else counts those that do.
func (s *Service) switchIfDone(ctx context.Context, row db.Model) (pending int64, err error) {
	count := func(tx *db.Tx) error {
		pending, err = tx.PendingIn(row.ID, func(int64) bool { return true })
		return err
	}
	if err := s.db.Read(ctx, count); err != nil || pending > 0 {
		return pending, err
	}
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		if err := count(tx); err != nil || pending > 0 {
			return err
		}
		service, err := tx.LockByID(db.ServiceScope)
		if err == nil {
			err = tx.Activate(row.ID)
		}
		if err != nil {
			return err
		}
		return s.audit(tx, service, "model.changed", audit.Payload{"model": row.Name})
	})
	return pending, err
}
