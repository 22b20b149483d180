package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// noise is normal, with the occasional outlier that real activations have.
func noise(rng *rand.Rand, n int, deviation float64) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(rng.NormFloat64() * deviation)
		if rng.IntN(200) == 0 {
			x[i] *= 10
		}
	}
	return x
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func near(t *testing.T, got, want []float32, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance*(1+math.Abs(float64(want[i])))) {
			t.Fatalf("number %d of %d is %v, want %v", i, len(want), got[i], want[i])
		}
	}
}

// agree runs a kernel from both sets, each on its own copy of x.
func agree(t *testing.T, x []float32, tolerance float64, run func(s set, x []float32)) {
	t.Helper()
	got, want := slices.Clone(x), slices.Clone(x)
	run(active, got)
	run(portable, want)
	near(t, got, want, tolerance)
}

func tilesOf(weights []float32) []Tile {
	tiles := make([]Tile, len(weights)/Depth/Lanes)
	for c := range len(tiles) * Lanes {
		tiles[c/Lanes].SetColumn(c%Lanes, (*[Depth]float32)(weights[c*Depth:]))
	}
	return tiles
}

func blocksOf(x []float32) []Block {
	blocks := make([]Block, len(x)/Depth)
	Quantise(blocks, Matrix{x, Depth})
	return blocks
}

func TestQuantiseAgreesWithGo(t *testing.T) {
	const rows, stride = 50, Depth + 5
	x := noise(seeded(), rows*stride, 3)
	clear(x[:Depth])
	got, want := make([]Block, rows), make([]Block, rows)
	Quantise(got, Matrix{x, stride})
	quantiseGo(want, x, stride)
	for r := range got {
		near(t, []float32{got[r].scale / want[r].scale}, []float32{1}, 1e-6)
		for i, v := range got[r].values {
			if miss := math.Abs(float64(v) - zeroPoint - float64(x[r*stride+i]/want[r].scale)); miss > 0.501 {
				t.Fatalf("row %d, number %d is %v steps off", r, i, miss)
			}
		}
	}
}

func TestMulAddAgreesWithGo(t *testing.T) {
	const stride = 3*Lanes + 7
	rng := seeded()
	for rows := 1; rows < 20; rows++ {
		blocks, tiles := blocksOf(noise(rng, rows*Depth, 1)), tilesOf(noise(rng, 3*Lanes*Depth, 0.1))
		agree(t, noise(rng, (rows+1)*stride, 1), 1e-5, func(s set, x []float32) { s.mulAdd(x, stride, blocks, tiles) })
	}
}

// The largest sums come from operands that point the same way, or opposite ways.
func TestMulAddCannotOverflow(t *testing.T) {
	rng := seeded()
	for filled := 1; filled <= Depth; filled++ {
		x := noise(rng, Lanes*Depth, 1)
		for i := range Depth {
			x[i] = 0
			if i < filled {
				x[i] = 1
			}
			x[Depth+i], x[3*Depth+i] = -x[i], -x[2*Depth+i]
		}
		blocks, tiles := blocksOf(x), tilesOf(x)
		agree(t, make([]float32, Lanes*Lanes), 1e-6, func(s set, x []float32) { s.mulAdd(x, Lanes, blocks, tiles) })
		product := make([]float32, Lanes*Lanes)
		MulAdd(Matrix{product, Lanes}, blocks, tiles)
		near(t, product[:2], []float32{float32(filled), -float32(filled)}, 0.05)
	}
}

func TestMulPanelAgreesWithGo(t *testing.T) {
	rng := seeded()
	for rows := 1; rows < 20; rows++ {
		depth := 1 + rng.IntN(40)
		a, b, dst := noise(rng, 41*41, 1), noise(rng, depth*19, 1), noise(rng, (rows+1)*21, 1)
		agree(t, dst, 1e-4, func(s set, x []float32) { s.mulPanel(x, 21, a, 41, 1, b, 19, rows, depth) })
		agree(t, dst, 1e-4, func(s set, x []float32) { s.mulPanel(x, 21, a, 1, 41, b, 19, rows, depth) })
	}
}

func TestRowKernelsAgreeWithGo(t *testing.T) {
	rng := seeded()
	for _, deviation := range []float64{0, 0.1, 2, 100} {
		for _, n := range []int{Lanes, 3 * Lanes, 200 * Lanes} {
			x, bias, gain, shift := noise(rng, n+1, deviation), noise(rng, n, deviation), noise(rng, n, 1), noise(rng, n, 1)
			agree(t, x, 1e-5, func(s set, x []float32) { s.softmax(x[:n]) })
			agree(t, x, 2e-4, func(s set, x []float32) { s.gelu(x[:n]) })
			agree(t, x, 1e-4, func(s set, x []float32) { s.layerNorm(x[:n], bias, gain, shift, 1/float32(n), 1e-12) })
		}
	}
}

func BenchmarkMulAdd(b *testing.B) {
	const rows, columns = 48, 384
	rng := seeded()
	blocks, tiles := blocksOf(noise(rng, rows*Depth, 1)), tilesOf(noise(rng, columns*Depth, 1))
	dst := Matrix{make([]float32, rows*columns), columns}
	for b.Loop() {
		MulAdd(dst, blocks, tiles)
	}
	b.ReportMetric(2*rows*columns*Depth*float64(b.N)/float64(b.Elapsed()), "GOP/s")
}
