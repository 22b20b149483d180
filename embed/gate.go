package embed

import (
	"runtime"
	"sync"
	"time"
)

const (
	// Requests come in runs, and a reply must still be written and read after
	// its release, so cores stay free for this long after the last one.
	linger = 100 * time.Millisecond
	// When no worker could run for patience, one gets a turn.
	patience, turn = 10 * time.Millisecond, 2 * time.Millisecond
)

// A gate shares the cores between requests and background workers. Workers get
// all of them while no request is about; else half, less one for each request.
type gate struct {
	mu        sync.Mutex
	holds     int
	workers   int // those at work, not those that wait
	busyUntil time.Time
	turnUntil time.Time
	vacancy   chan struct{} // closed when a place may have come free
}

func (g *gate) Hold() (release func()) {
	g.hold()
	return sync.OnceFunc(g.release)
}

func (g *gate) hold() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.holds++
}

func (g *gate) release() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.holds--
	g.busyUntil = time.Now().Add(linger)
	g.wake()
}

func (g *gate) busy() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.holds > 0 || time.Now().Before(g.busyUntil)
}

// full reports whether workers have every core.
func (g *gate) full() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.workers >= runtime.GOMAXPROCS(0)
}

func (g *gate) places() int {
	cores, now := runtime.GOMAXPROCS(0), time.Now()
	switch {
	case g.holds == 0 && !now.Before(g.busyUntil):
		return cores
	case g.holds == 0 || now.Before(g.turnUntil):
		return max(1, cores/2-g.holds)
	}
	return cores/2 - g.holds
}

func (g *gate) wake() {
	if g.vacancy != nil && g.workers < g.places() {
		close(g.vacancy)
		g.vacancy = nil
	}
}

// enter waits for a place among the workers.
func (g *gate) enter() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.awaitPlace()
}

func (g *gate) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.workers--
	g.wake()
}

// giveWay lets other goroutines run, and waits if this worker is one too many.
func (g *gate) giveWay() {
	runtime.Gosched()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.workers--
	g.awaitPlace()
}

func (g *gate) awaitPlace() {
	for g.workers >= g.places() {
		if !g.awaitVacancy() && g.workers == 0 && time.Since(g.turnUntil) >= patience {
			g.turnUntil = time.Now().Add(turn)
		}
	}
	g.workers++
}

// awaitVacancy is false if patience ran out first.
func (g *gate) awaitVacancy() bool {
	if g.vacancy == nil {
		g.vacancy = make(chan struct{})
	}
	vacancy := g.vacancy
	g.mu.Unlock()
	defer g.mu.Lock()
	select {
	case <-vacancy:
		return true
	case <-time.After(patience):
		return false
	}
}
