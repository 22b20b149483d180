package embed

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Requests come in runs, and a reply still has to be written and read after its
// release, so cores stay free for this long after the last one.
const linger = 100 * time.Millisecond

// A gate shares the cores between requests and background workers. Workers get
// all of them while no request is about, and else half, but never none.
type gate struct {
	holds    atomic.Int64
	released atomic.Int64 // nanoseconds since epoch, plus linger

	mu      sync.Mutex
	workers int // those at work, not those that wait
	vacancy chan struct{}
}

var epoch = time.Now()

func (g *gate) Hold() (release func()) {
	g.hold()
	return sync.OnceFunc(g.release)
}

func (g *gate) hold() { g.holds.Add(1) }

func (g *gate) release() {
	g.released.Store(int64(time.Since(epoch) + linger))
	g.holds.Add(-1)
}

func (g *gate) busy() bool {
	return g.holds.Load() > 0 || int64(time.Since(epoch)) < g.released.Load()
}

func (g *gate) places() int {
	if g.busy() {
		return max(1, runtime.GOMAXPROCS(0)/2)
	}
	return runtime.GOMAXPROCS(0)
}

// enter waits for a place among the workers.
func (g *gate) enter() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.awaitPlace()
}

func (g *gate) awaitPlace() {
	for g.workers >= g.places() {
		if g.vacancy == nil {
			g.vacancy = make(chan struct{})
		}
		vacancy := g.vacancy
		g.mu.Unlock()
		select {
		case <-vacancy:
		case <-time.After(linger):
		}
		g.mu.Lock()
	}
	g.workers++
}

func (g *gate) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.workers--
	if g.vacancy != nil {
		close(g.vacancy)
		g.vacancy = nil
	}
}

// giveWay lets other goroutines run, and waits if this worker is one too many.
func (g *gate) giveWay() {
	runtime.Gosched()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.workers--
	g.awaitPlace()
}
