package kernel

import "math"

var portable = set{quantiseGo, mulAddGo, mulPanelGo, softmaxGo, geluGo, layerNormGo}

func mulPanelGo(dst []float32, dstStride int, a []float32, aStride, aStep int, b []float32, bStride, rows, depth int) {
	for r := range rows {
		var sums [Lanes]float32
		for k := range depth {
			factor := a[r*aStride+k*aStep]
			for c, v := range b[k*bStride:][:Lanes] {
				sums[c] += factor * v
			}
		}
		copy(dst[r*dstStride:], sums[:])
	}
}

func softmaxGo(x []float32) {
	for c := range Lanes {
		peak, sum := x[c], float32(0)
		for i := c; i < len(x); i += Lanes {
			peak = max(peak, x[i])
		}
		for i := c; i < len(x); i += Lanes {
			x[i] = float32(math.Exp2(float64(x[i] - peak)))
			sum += x[i]
		}
		for i := c; i < len(x); i += Lanes {
			x[i] /= sum
		}
	}
}

func geluGo(x []float32) {
	for i, v := range x {
		x[i] = v / 2 * float32(1+math.Erf(float64(v)/math.Sqrt2))
	}
}

func layerNormGo(x, bias, gain, shift []float32, share, epsilon float32) {
	var sum, squares float32
	for i := range x {
		x[i] += bias[i]
		sum += x[i]
		squares += x[i] * x[i]
	}
	mean := sum * share
	scale := float32(1 / math.Sqrt(float64(max(squares*share-mean*mean, 0)+epsilon)))
	for i := range x {
		x[i] = (x[i]-mean)*scale*gain[i] + shift[i]
	}
}
