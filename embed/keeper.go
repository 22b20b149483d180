package embed

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dossier/dossier/embed/internal/bert"
)

// The pause after a failed attempt starts at this and doubles.
var shortestPause = time.Second

var errClosed = errors.New("the embedder is closed")

// A keeper knows what keeps a model from working, and tries in the background to end it.
type keeper struct {
	problem   atomic.Pointer[error]
	attempted chan struct{}
	broken    chan struct{}
	life      context.Context
	end       context.CancelCauseFunc
	running   sync.WaitGroup
}

func newKeeper(problem error) *keeper {
	k := &keeper{attempted: make(chan struct{}), broken: make(chan struct{}, 1)}
	k.life, k.end = context.WithCancelCause(context.Background())
	k.report(problem)
	return k
}

func (k *keeper) report(problem error) { k.problem.Store(&problem) }

func (k *keeper) Ready() error {
	if err := context.Cause(k.life); err != nil {
		return err
	}
	return *k.problem.Load()
}

func (k *keeper) Wait(ctx context.Context) error {
	select {
	case <-k.attempted:
		return k.Ready()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// start runs attempt until it succeeds, and again after each call of recheck.
func (k *keeper) start(attempt func(context.Context) error, longestPause time.Duration) {
	k.running.Go(func() {
		err := attempt(k.life)
		k.report(err)
		close(k.attempted)
		for pause := shortestPause; k.await(err, pause); pause = min(2*pause, longestPause) {
			if err = attempt(k.life); err == nil {
				pause = shortestPause / 2
			}
			k.report(err)
		}
	})
}

// await blocks until another attempt is due, and is false if none ever will be.
func (k *keeper) await(last error, pause time.Duration) bool {
	if last == nil {
		select {
		case <-k.broken:
		case <-k.life.Done():
		}
	}
	select {
	case <-time.After(pause):
		return !errors.Is(last, bert.ErrUnsupported)
	case <-k.life.Done():
		return false
	}
}

// recheck reports a problem with a model that has worked.
func (k *keeper) recheck(problem error) {
	k.report(problem)
	select {
	case k.broken <- struct{}{}:
	default:
	}
}

func (k *keeper) stop() {
	k.end(errClosed)
	k.running.Wait()
}
