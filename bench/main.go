// Command bench measures a dossier binary through HTTP, as a client would, and
// prints the figures of docs/benchmarks.md.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/alecthomas/kong"
)

type bench struct {
	Data   string `arg:"" type:"existingdir" help:"The folder of labelled sets."`
	Binary string `default:"bin/dossier" type:"path" help:"The binary to measure."`
	Only   string `default:"." help:"Run the measures whose names match this pattern."`
	Keep   string `type:"path" help:"Keep loaded data folders and the peers' vectors here, to spare later runs the embedding."`
	Python string `help:"A Python that has bench/requirements.txt, to time the peers in the same run."`
}

type measure struct {
	name string
	run  func()
}

func main() {
	log.SetFlags(0)
	if os.Getenv(standInVariable) != "" {
		serveStandIn()
		return
	}
	var b bench
	kong.Parse(&b)
	only, err := regexp.Compile(b.Only)
	check(err)
	if b.Keep == "" {
		b.Keep = must(os.MkdirTemp("", "dossier-bench-"))
		defer os.RemoveAll(b.Keep)
	}
	for _, m := range b.measures() {
		if only.MatchString(m.name) {
			fmt.Println(m.name)
			m.run()
		}
	}
}

func (b *bench) measures() (all []measure) {
	for _, set := range []string{"locomo", "scifact", "gitbugs", "runbooks", "cmrc2018", "longmemeval"} {
		all = append(all, measure{"recall " + set, func() { b.recall(set, "builtin") }})
	}
	all = append(all, measure{"keywords locomo", func() { b.recall("locomo", "none") }})
	for _, embed := range []string{"builtin", "none"} {
		all = append(all, measure{"quiet " + embed, func() { b.quiet("locomo", "runbooks", embed); b.quiet("runbooks", "locomo", embed) }})
	}
	return append(all,
		measure{"digest whowhen", b.digest},
		measure{"scan passages", b.scan},
		measure{"speed locomo", b.speedOnConversations},
		measure{"speed passages", b.speedOnPassages},
		measure{"speed embedder", b.speedOfEmbedder},
		measure{"speed facts", b.speedOnFacts},
		measure{"scale units", b.scaleUnits},
		measure{"scale scopes", b.scaleScopes},
	)
}

func (b *bench) set(name string) string { return filepath.Join(b.Data, name) }

func report(format string, args ...any) { fmt.Printf("  "+format+"\n", args...) }

// A figure from a run with an error would mislead, so any error ends the run.
func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// mean is a running mean, which prints as a percentage.
type mean struct{ sum, count float64 }

func (m *mean) add(share float64) { m.sum, m.count = m.sum+share, m.count+1 }
func (m mean) String() string     { return fmt.Sprintf("%.1f", 100*m.sum/m.count) }

// waits is the times that requests took.
type waits []time.Duration

func (w waits) ms(percentile int) float64 {
	return float64(slices.Sorted(slices.Values(w))[len(w)*percentile/100].Microseconds()) / 1000
}

func (w waits) String() string { return fmt.Sprintf("p50 %.2f ms, p95 %.2f ms", w.ms(50), w.ms(95)) }
