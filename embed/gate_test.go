package embed

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestGateSharesCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	synctest.Test(t, func(t *testing.T) {
		const step = 100 * time.Microsecond
		var g gate
		var steps atomic.Int64
		var done atomic.Bool
		var workers sync.WaitGroup
		defer workers.Wait()
		defer done.Store(true)
		for range 2 {
			workers.Go(func() {
				g.enter()
				defer g.leave()
				for ; !done.Load(); steps.Add(1) {
					g.giveWay()
					time.Sleep(step)
				}
			})
		}
		wantCores := func(when string, period time.Duration, least, most float64) {
			before := steps.Load()
			time.Sleep(period)
			if cores := float64(steps.Load()-before) * float64(step) / float64(period); cores < least || cores > most {
				t.Errorf("%s, workers had %.2f cores", when, cores)
			}
		}
		wantCores("with no requests", linger, 1.9, 2.05)
		release := g.Hold()
		wantCores("in a short request", patience/2, 0, 0.05)
		wantCores("under constant requests", 2*linger, 0.1, 0.25)
		release()
		release()
		wantCores("just after a request", linger, 0.9, 1.05)
		wantCores("long after", linger, 1.8, 2.05)
	})
}
