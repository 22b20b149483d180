//go:build unix

package embed

import (
	"os"
	"runtime"
	"sync/atomic"
	"testing"
)

func TestPollWakesWaitingReaders(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	r, w, err := os.Pipe()
	must(t, err)
	defer poller{r, w}.close()
	var woken atomic.Bool
	go func() {
		_, _ = r.Read(make([]byte, 1))
		woken.Store(true)
	}()
	runtime.Gosched()
	_, err = w.WriteString("x")
	must(t, err)

	network := newPoller()
	defer network.close()
	for range 5 {
		network.poll()
		runtime.Gosched()
	}
	if !woken.Load() {
		t.Error("the reader still waits")
	}
	poller{}.poll()
}
