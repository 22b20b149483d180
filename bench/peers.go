package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/embed"
	"github.com/dossier/dossier/internal/dataset"
)

// peerFigures holds what peers.py may print.
type peerFigures struct{ P50, P95, Load, Seconds, Tokens float64 }

func (b *bench) peer(input []byte, args ...string) (figures peerFigures) {
	command := exec.Command(b.Python, append([]string{"bench/peers.py"}, args...)...)
	command.Stdin, command.Stderr = bytes.NewReader(input), os.Stderr
	check(json.Unmarshal(must(command.Output()), &figures, json.MatchCaseInsensitiveNames(true)))
	return figures
}

// peers times LanceDB and Chroma on a set, and gives our figures as ratios to theirs.
func (b *bench) peers(set, queries string, ours waits, loadRate float64) {
	if b.Python == "" {
		return
	}
	for _, name := range []string{"lancedb", "chroma"} {
		peer := b.peer(nil, name, b.set(set), b.set(queries), b.Keep, fmt.Sprint(passageCount))
		report("%s: p50 %.2f ms, p95 %.2f ms; ours are %.2f and %.2f of those", name, peer.P50, peer.P95, ours.ms(50)/peer.P50, ours.ms(95)/peer.P95)
		if loadRate > 0 {
			report("%s: loads %.0f units a second with vectors given; ours is %.1f times that", name, peer.Load, loadRate/peer.Load)
		}
	}
}

// speedOfEmbedder times the built-in model on short passages and on whole abstracts, beside ONNX Runtime.
func (b *bench) speedOfEmbedder() {
	model := must(embed.Open("builtin", embed.Options{}))
	defer model.Close()
	check(model.Wait(context.Background()))
	for _, sample := range []struct {
		set   string
		count int
	}{{"passages", 1500}, {"scifact", 250}} {
		var texts []string
		for _, u := range dataset.Spread(must(dataset.Read[dataset.Unit](b.set(sample.set), "corpus")), sample.count) {
			texts = append(texts, u.Text)
		}
		start := time.Now()
		must(model.Passages(context.Background(), texts))
		seconds := time.Since(start).Seconds()
		if report("%s: %.0f texts a second", sample.set, float64(len(texts))/seconds); b.Python != "" {
			onnx := b.peer(must(json.Marshal(texts)), "onnx")
			report("%s: %.0f tokens a second, %.2f times ONNX Runtime's %.0f", sample.set, onnx.Tokens/seconds, onnx.Seconds/seconds, onnx.Tokens/onnx.Seconds)
		}
	}
}
