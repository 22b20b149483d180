package bert

import (
	"unsafe"

	"github.com/dossier/dossier/embed/internal/kernel"
)

// weights are views of a packed file. Sizes are padded with zeros to suit the kernels.
type weights struct {
	words      []int16
	wordScales []float32
	positions  kernel.Matrix // with the token type added
	embedded   norm
	layers     []layer
}

type layer struct {
	heads      []affine // query, key and value, side by side
	merge      linear
	mergeBias  []float32
	merged     norm
	slices     []slice
	outputBias []float32
	output     norm
}

// A slice is kernel.Depth neurons of the feed-forward layer.
type slice struct {
	up   affine
	down linear
}

// A linear map has a row of tiles for each block of its input.
type linear [][]kernel.Tile

// An affine map reads the hidden state. Its exact part is a row of biases, then
// a row of weights for each outlier.
type affine struct {
	exact kernel.Matrix
	linear
}

type norm struct{ gain, shift []float32 }

func roundUp(n, step int) int { return (n + step - 1) / step * step }

func (c *config) paddedWidth() int   { return roundUp(c.Width, kernel.Depth) }
func (c *config) headWidth() int     { return roundUp(c.Width/c.Heads, kernel.Lanes) }
func (c *config) attendedWidth() int { return roundUp(c.Heads*c.headWidth(), kernel.Depth) }

// layOut is the file format, for reading and writing alike. Weights lie in the
// order of use, so that they stream from memory.
func (c *config) layOut(a *arena) weights {
	width := c.paddedWidth()
	w := weights{
		words:      take[int16](a, c.Words*width),
		wordScales: take[float32](a, c.Words),
		positions:  a.matrix(c.Window, width),
		embedded:   a.norm(width),
	}
	for range c.Layers {
		w.layers = append(w.layers, c.layOutLayer(a, width))
	}
	return w
}

func (c *config) layOutLayer(a *arena, width int) (l layer) {
	for range c.Heads {
		l.heads = append(l.heads, c.affine(a, 3*c.headWidth()))
	}
	l.merge, l.mergeBias, l.merged = a.linear(c.attendedWidth(), width), take[float32](a, width), a.norm(width)
	for i := 0; i < c.Inner; i += kernel.Depth {
		l.slices = append(l.slices, slice{c.affine(a, kernel.Depth), a.linear(kernel.Depth, width)})
	}
	l.outputBias, l.output = take[float32](a, width), a.norm(width)
	return l
}

// An arena hands out consecutive parts of data. Past its end it only counts.
type arena struct {
	data []byte
	used int
}

const cacheLine = 64

func take[T any](a *arena, n int) []T {
	start := roundUp(a.used, cacheLine)
	a.used = start + n*int(unsafe.Sizeof(*new(T)))
	if a.used > len(a.data) {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&a.data[start])), n)
}

func (a *arena) norm(width int) norm { return norm{take[float32](a, width), take[float32](a, width)} }

func (a *arena) matrix(rows, columns int) kernel.Matrix {
	return kernel.Matrix{Data: take[float32](a, rows*columns), Stride: columns}
}

func (c *config) affine(a *arena, out int) affine {
	return affine{a.matrix(1+len(c.Outliers), out), a.linear(c.paddedWidth(), out)}
}

func (a *arena) linear(in, out int) (l linear) {
	for range in / kernel.Depth {
		l = append(l, take[kernel.Tile](a, out/kernel.Lanes))
	}
	return l
}
