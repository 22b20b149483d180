// Package heap sets the pace of the garbage collector for a process that serves.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	leastHeadroom = 96 << 20
	leastPercent  = 10
)

// Pace gives the heap a fixed headroom while it is small, and a tenth once it is large.
// Go's default, to double it, collects every few requests at first and wastes gigabytes later.
func Pace() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(leastPercent, int(100*leastHeadroom/max(live[0].Value.Uint64(), 8<<20))))
	runtime.AddCleanup(new([32]byte), func(struct{}) { Pace() }, struct{}{}) // runs after the next collection
}
