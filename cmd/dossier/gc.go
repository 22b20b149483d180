package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	leastHeadroom = 96 << 20
	leastPercent  = 20
)

// paceCollector gives the heap a fixed headroom while it is small, and a fifth once it is large.
// Go's default, to double it, collects every few requests at first and wastes gigabytes later.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(leastPercent, int(100*leastHeadroom/max(live[0].Value.Uint64(), 8<<20))))
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceCollector() }, struct{}{}) // runs after the next collection
}
