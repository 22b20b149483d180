package main

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dossier/dossier/internal/rank"
)

func TestLearnFindsTheWeightsThatMadeTheLabels(t *testing.T) {
	const queries = 3000
	r, truth := rand.New(rand.NewPCG(1, 1)), rank.Signals{1.5, -1, 0.5}
	examples := make([]example, queries)
	for i := range examples {
		e := example{candidates: make([]rank.Candidate, 8), weight: 1.0 / queries}
		for c := range e.candidates {
			shared := r.NormFloat64()
			for signal := range 4 {
				e.candidates[c].Signals[signal] = float32(shared + r.NormFloat64())
			}
		}
		chosen := 0
		for shares, left := softmax(e.candidates, &truth), r.Float64(); chosen < 7 && left > shares[chosen]; chosen++ {
			left -= shares[chosen]
		}
		e.relevant = []int{chosen}
		examples[i] = e
	}
	for i, weight := range learn(examples, nil) {
		if math.Abs(float64(weight-truth[i])) > 0.1 {
			t.Errorf("weight %d is %v, want about %v", i, weight, truth[i])
		}
	}
	if weights := learn(examples, map[int]bool{1: true}); weights[1] != 0 {
		t.Errorf("a signal that was left out weighs %v", weights[1])
	}
}
