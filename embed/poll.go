package embed

import (
	"os"
	"runtime"
	"time"
)

const pollEvery = 500 * time.Microsecond

// A poller makes the scheduler look at the network. While goroutines fill every
// core it looks only each 10 ms, and a request waits that long to be seen. Gosched
// does not help, and the shortest sleep can last a millisecond; waiting on a pipe works.
type poller struct{ r, w *os.File }

// newPoller returns one that does nothing where pipes cannot be polled, or had.
func newPoller() poller {
	if runtime.GOOS == "windows" {
		return poller{}
	}
	r, w, _ := os.Pipe()
	return poller{r, w}
}

// poll parks the goroutine until the scheduler has seen a byte that it sends itself.
func (p poller) poll() {
	conn, err := p.r.SyscallConn()
	if err != nil {
		return
	}
	var b [1]byte
	sent := 0
	_ = conn.Read(func(uintptr) (done bool) {
		if sent > 0 {
			return true
		}
		sent, _ = p.w.Write(b[:])
		return sent == 0
	})
	_, _ = p.r.Read(b[:sent])
}

func (p poller) close() { _, _ = p.r.Close(), p.w.Close() }
