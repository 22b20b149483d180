package main

import (
	"math"

	"github.com/dossier/dossier/internal/rank"
)

const signals = len(rank.Signals{})

// example is one query's candidates, and which of them are its evidence.
type example struct {
	candidates []rank.Candidate
	relevant   []int
	weight     float64
}

// ridge keeps a weight small unless the data ask for it.
const ridge = 0.002

// learn minimises the listwise softmax loss by Newton's method. The loss is convex, so there is one answer.
func learn(examples []example, without map[int]bool) (weights rank.Signals) {
	for range 30 {
		var d derivatives
		for _, e := range examples {
			d.add(e, &weights)
		}
		for i := range weights {
			d.gradient[i] += ridge * float64(weights[i])
			if d.hessian[i][i] += ridge; without[i] {
				d.hessian[i][i] = 1e12
			}
		}
		step := d.solve()
		var longest float64
		for _, x := range step {
			longest = max(longest, math.Abs(x))
		}
		for i, x := range step {
			weights[i] -= float32(x / max(longest, 1)) // far from the answer, a full step overshoots
		}
		if longest < 0.01 {
			break
		}
	}
	for i, w := range weights {
		weights[i] = float32(math.Round(float64(w)*100)/100) + 0 // adding 0 makes 0 of -0
	}
	return weights
}

type derivatives struct {
	gradient [signals]float64
	hessian  [signals][signals]float64 // its lower half
}

func (d *derivatives) add(e example, weights *rank.Signals) {
	var mean [signals]float64
	for c, share := range softmax(e.candidates, weights) {
		if share < 1e-6 {
			continue
		}
		x := &e.candidates[c].Signals
		for i := range x {
			if weighted := share * float64(x[i]); weighted != 0 {
				mean[i] += weighted
				for j := range i + 1 {
					d.hessian[i][j] += e.weight * weighted * float64(x[j])
				}
			}
		}
	}
	for i := range mean {
		d.gradient[i] += e.weight * mean[i]
		for _, c := range e.relevant {
			d.gradient[i] -= e.weight * float64(e.candidates[c].Signals[i]) / float64(len(e.relevant))
		}
		for j := range i + 1 {
			d.hessian[i][j] -= e.weight * mean[i] * mean[j]
		}
	}
}

func softmax(candidates []rank.Candidate, weights *rank.Signals) []float64 {
	shares := make([]float64, len(candidates))
	var total float64
	for i := range candidates {
		shares[i] = math.Exp(float64(candidates[i].Signals.Score(weights)))
		total += shares[i]
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares
}

// solve gives Newton's step, by elimination, which needs no pivoting as the Hessian is positive definite.
func (d *derivatives) solve() [signals]float64 {
	h, step := &d.hessian, d.gradient
	for k := range signals {
		for i := k + 1; i < signals; i++ {
			factor := h[i][k] / h[k][k]
			step[i] -= factor * step[k]
			for j := k + 1; j <= i; j++ {
				h[i][j] -= factor * h[j][k]
			}
		}
	}
	for k := signals - 1; k >= 0; k-- {
		for i := k + 1; i < signals; i++ {
			step[k] -= h[i][k] * step[i]
		}
		step[k] /= h[k][k]
	}
	return step
}
