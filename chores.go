package dossier

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

const (
	// Other processes write too, and cannot wake this one.
	pollInterval = time.Second
	maxBackoff   = 30 * time.Second
	// Fewer changes than this are left for the next search to index.
	worthIndexing = 100
)

// chores is the background work: embedding, tending traces, and keeping indexes close to the record.
type chores struct {
	embedding, tending, indexing chan struct{}
	cancel                       context.CancelFunc
	running                      sync.WaitGroup
	// turn is held by whoever embeds, so that no unit is embedded twice.
	turn chan struct{}

	mu      sync.Mutex
	behind  map[int64]bool
	suspect record.Ref
	strikes int
	// failure is the embedder's last error, until it succeeds.
	failure error
}

func newChores() *chores {
	signal := func() chan struct{} { return make(chan struct{}, 1) }
	return &chores{embedding: signal(), tending: signal(), indexing: signal(), turn: signal(), cancel: func() {}, behind: map[int64]bool{}}
}

func (c *core) startChores() {
	var ctx context.Context
	ctx, c.chores.cancel = context.WithCancel(context.Background())
	c.chores.running.Go(func() { repeat(ctx, "embed units", c.chores.embedding, func() error { return c.embedAll(ctx, nil) }) })
	c.chores.running.Go(func() { repeat(ctx, "tend traces", c.chores.tending, func() error { return c.tendAll(ctx) }) })
	c.chores.running.Go(func() { repeat(ctx, "index units", c.chores.indexing, func() error { return c.indexAll(ctx) }) })
}

func (ch *chores) stop() {
	ch.cancel()
	ch.running.Wait()
}

// repeat runs a chore when woken and now and then. After a failure it waits ever longer.
func repeat(ctx context.Context, name string, wake <-chan struct{}, chore func() error) {
	for backoff := time.Duration(0); ; {
		err := chore()
		if ctx.Err() != nil {
			return
		}
		wait, woken := pollInterval, wake
		if err == nil {
			backoff = 0
		} else {
			if backoff == 0 {
				slog.Warn("cannot "+name+" for now; will keep trying", "error", err)
			}
			backoff = min(max(2*backoff, pollInterval/4), maxBackoff)
			wait, woken = backoff, nil
		}
		select {
		case <-ctx.Done():
			return
		case <-woken:
		case <-time.After(wait):
		}
	}
}

func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

func (ch *chores) wake() {
	signal(ch.embedding)
	signal(ch.tending)
}

// follow notes changes to a scope, so that no search has much to catch up with.
func (ch *chores) follow(scope int64, changes int) {
	if changes >= worthIndexing {
		ch.mu.Lock()
		defer ch.mu.Unlock()
		ch.behind[scope] = true
		signal(ch.indexing)
	}
}

// strike counts the failures in a row of one unit.
func (ch *chores) strike(unit record.Ref) int {
	ch.mu.Lock()
	defer ch.mu.Unlock()
	if ch.suspect != unit {
		ch.suspect, ch.strikes = unit, 0
	}
	ch.strikes++
	return ch.strikes
}

func (c *core) indexAll(ctx context.Context) error {
	c.chores.mu.Lock()
	behind := c.chores.behind
	c.chores.behind = map[int64]bool{}
	c.chores.mu.Unlock()
	for scope := range behind {
		if err := c.catchUp(ctx, scope); err != nil {
			return err
		}
	}
	return nil
}

func (c *core) catchUp(ctx context.Context, id int64) error {
	defer c.models.hold()()
	return c.db.Read(ctx, func(tx *db.Tx) error {
		scope, err := tx.ScopeByID(id)
		if err != nil || scope.Erased() {
			return err
		}
		model, err := c.models.active(tx)
		if err != nil {
			return err
		}
		return c.ranker.CatchUp(tx, scope, model.ID)
	})
}

// tendAll looks before it takes the write lock, since there is mostly nothing to do.
func (c *core) tendAll(ctx context.Context) error {
	for {
		var due *ledger.Trace
		err := c.db.Read(ctx, func(tx *db.Tx) (err error) { due, err = ledger.NextDue(tx, c.now()); return err })
		if due == nil {
			return err
		}
		err = c.db.Write(ctx, func(tx *db.Tx) (err error) {
			if due, err = ledger.NextDue(tx, c.now()); due == nil {
				return err
			}
			return c.tend(tx, due)
		})
		if err != nil {
			return err
		}
		signal(c.chores.embedding)
	}
}

// embedAll works until no unit waits for the active model. It tells progress, if given, of each few that it has done.
func (c *core) embedAll(ctx context.Context, progress func(units int)) (err error) {
	select {
	case c.chores.turn <- struct{}{}:
		defer func() { <-c.chores.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for more := true; more && err == nil; {
		var row db.Model
		if err := c.db.Read(ctx, func(tx *db.Tx) (err error) { row, err = c.models.active(tx); return err }); err != nil || row.ID == 0 {
			return err
		}
		var done int
		if done, more, err = c.embedRound(ctx, &row); progress != nil {
			progress(done)
		}
		c.chores.mu.Lock()
		c.chores.failure = err
		c.chores.mu.Unlock()
	}
	return err
}

// Settle does the background work that is due, now: it distils and closes traces, and embeds
// the units that wait. It tells progress, if given, of each few units that it has done.
func (s *Service) Settle(ctx context.Context, progress func(units int)) error {
	if err := s.caller.RequireUnbound(); err != nil {
		return err
	}
	if err := s.tendAll(ctx); err != nil {
		return err
	}
	return s.embedAll(ctx, progress)
}
