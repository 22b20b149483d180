package dossier

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

const (
	leaseTerm = 30 * time.Second
	// A renewal is also how the holder learns that it is asked to stop.
	renewInterval = 500 * time.Millisecond
)

// Why a lease's context ends.
var (
	ErrCancelled = errors.New("the run was cancelled")
	ErrLeaseLost = errors.New("the run was erased, or another process took it over")
)

// Lease is one process's hold on a run. Each write through it checks that it still holds.
type Lease struct {
	TraceRequest
	service *Service
	trace   record.Ref
	holder  string
	gateway bool
	// life is locked while the holder lives, so that a process on the same
	// machine need not wait for the lease of a dead one to lapse.
	life    *flock.Flock
	ctx     context.Context
	stop    context.CancelCauseFunc
	stopped chan struct{}
}

func (c *core) lifeOf(holder string) *flock.Flock {
	return flock.New(filepath.Join(c.options.Data, "leases", holder))
}

// lease takes the run that find gives, in one transaction with whatever find writes.
func (s *Service) lease(ctx context.Context, req TraceRequest, gateway bool, find func(*db.Tx, *db.Scope) (record.Ref, error)) (*Lease, error) {
	l := &Lease{TraceRequest: req, service: s, holder: rand.Text(), gateway: gateway, stopped: make(chan struct{})}
	l.life = s.lifeOf(l.holder)
	if err := record.First(os.MkdirAll(filepath.Dir(l.life.Path()), 0o700), l.life.Lock()); err != nil {
		return nil, err
	}
	err := s.inScope(ctx, req.Place, func(tx *db.Tx, scope *db.Scope) (err error) {
		if l.trace, err = find(tx, scope); err != nil {
			return err
		}
		return l.extend(tx, false)
	})
	if err != nil {
		return nil, errors.Join(err, l.die())
	}
	l.ctx, l.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	go l.renew()
	return l, nil
}

// Context ends, with ErrCancelled or ErrLeaseLost as its cause, when the holder must stop.
func (l *Lease) Context() context.Context { return l.ctx }

// Path names a file of the holder's own, which the run's next holder finds if it has the same data folder.
func (l *Lease) Path(name string) string { return l.service.lifeOf(name).Path() }

// Commit adds facts to the run, whole or not at all, and waits for the disk.
func (l *Lease) Commit(ctx context.Context, facts ...record.Fact) error {
	return l.add(ctx, l.service.db.Write, facts)
}

// Note is Commit for facts that a power cut may take.
func (l *Lease) Note(ctx context.Context, facts ...record.Fact) error {
	return l.add(ctx, l.service.db.WriteUnsynced, facts)
}

// Conclude is Service.Conclude for the run.
func (l *Lease) Conclude(ctx context.Context, c Conclusion) error {
	return l.write(ctx, l.service.db.Write, func(tx *db.Tx, scope *db.Scope) error { return l.service.conclude(tx, scope, c) })
}

type writer func(context.Context, func(*db.Tx) error) error

func (l *Lease) add(ctx context.Context, write writer, facts []record.Fact) error {
	return l.write(ctx, write, func(tx *db.Tx, scope *db.Scope) error {
		_, err := l.service.appendOwn(tx, scope, l.Trace, facts)
		return err
	})
}

// write goes through even if the run is stopping: work that is finished must not be lost.
func (l *Lease) write(ctx context.Context, write writer, f func(*db.Tx, *db.Scope) error) error {
	defer l.service.models.hold()()
	return write(context.WithoutCancel(ctx), func(tx *db.Tx) error {
		scope, err := tx.LockByID(l.trace.Scope)
		if err != nil {
			return err
		}
		row, err := findRun(tx, l.trace)
		switch {
		case err != nil:
			return err
		case row == nil || row.holder != l.holder:
			l.stop(ErrLeaseLost)
			return ErrLeaseLost
		case row.cancelled:
			l.stop(ErrCancelled)
		}
		return f(tx, scope)
	})
}

func (l *Lease) extend(tx *db.Tx, cancelled bool) error {
	now, err := databaseTime(tx)
	if err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO runs (scope, trace, holder, lapses, cancelled, gateway) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (scope, trace) DO UPDATE SET holder = $3, lapses = $4, cancelled = $5`,
		l.trace.Scope, l.trace.Num, l.holder, record.TimeOf(now.Add(leaseTerm)), cancelled, l.gateway)
}

func (l *Lease) renew() {
	defer close(l.stopped)
	for {
		select {
		case <-l.ctx.Done():
			return
		case <-time.After(renewInterval):
		}
		// One that fails is tried again, and the next commit reports a fault that lasts.
		_ = l.write(l.ctx, l.service.db.WriteUnsynced, func(tx *db.Tx, _ *db.Scope) error { return l.extend(tx, errors.Is(context.Cause(l.ctx), ErrCancelled)) })
	}
}

// Release lets go of the run.
func (l *Lease) Release() error {
	l.stop(nil)
	<-l.stopped
	l.service.chores.wake()
	err := l.service.db.WriteUnsynced(context.WithoutCancel(l.ctx), func(tx *db.Tx) error {
		return tx.Exec("UPDATE runs SET holder = '' WHERE scope = $1 AND trace = $2 AND holder = $3", l.trace.Scope, l.trace.Num, l.holder)
	})
	return errors.Join(err, l.die())
}

func (l *Lease) die() error { return errors.Join(l.life.Close(), os.Remove(l.life.Path())) }

// databaseTime is the one clock that the processes of all machines share.
func databaseTime(tx *db.Tx) (time.Time, error) {
	var now any
	if _, err := tx.Get("SELECT CURRENT_TIMESTAMP", nil, &now); err != nil {
		return time.Time{}, err
	}
	if t, typed := now.(time.Time); typed {
		return t, nil
	}
	text, _ := now.(string)
	return time.Parse(time.DateTime, text)
}
