// Package kernel is the arithmetic of a transformer: plain Go, which is the
// reference, and the same in AVX2 and NEON.
//
// Matrices are rows of float32, a stride apart. A row's result never depends on
// the rows around it, nor on how the work is cut into calls.
package kernel

//go:generate go run -C gen . -out ../avx2_amd64.s -pkg kernel

// Lanes is the width of a panel: the columns that are worked on together.
const Lanes = 16

// A Matrix is a view of rows that start Stride numbers apart.
type Matrix struct {
	Data   []float32
	Stride int
}

// From returns the part of m below and to the right of a cell, that cell included.
func (m Matrix) From(row, column int) Matrix {
	return Matrix{m.Data[row*m.Stride+column:], m.Stride}
}

// Row returns one whole row.
func (m Matrix) Row(row int) []float32 { return m.Data[row*m.Stride:][:m.Stride] }

// window checks bounds on behalf of the assembly, which does not.
func (m Matrix) window(rows, columns int) []float32 { return m.Data[:(rows-1)*m.Stride+columns] }

// A set is one implementation of the kernels.
type set struct {
	quantise  func(dst []Block, src []float32, stride int)
	mulAdd    func(dst []float32, stride int, rows []Block, tiles []Tile)
	mulPanel  func(dst []float32, dstStride int, a []float32, aStride, aStep int, b []float32, bStride, rows, depth int)
	softmax   func(x []float32)
	gelu      func(x []float32)
	layerNorm func(x, bias, gain, shift []float32, share, epsilon float32)
}

var active = fastest()

// Quantise rounds the first Depth columns of src, a row to each of dst.
func Quantise(dst []Block, src Matrix) {
	active.quantise(dst, src.window(len(dst), Depth), src.Stride)
}

// MulAdd adds rows × tiles to dst, the tiles standing side by side.
func MulAdd(dst Matrix, rows []Block, tiles []Tile) {
	active.mulAdd(dst.window(len(rows), len(tiles)*Lanes), dst.Stride, rows, tiles)
}

// MulPanel sets dst to a × b, where a is rows × depth and b is depth × Lanes.
func MulPanel(dst, a, b Matrix, rows, depth int) {
	active.mulPanel(dst.window(rows, Lanes), dst.Stride, a.window(rows, depth), a.Stride, 1, b.window(depth, Lanes), b.Stride, rows, depth)
}

// MulPanelTransposed is MulPanel with a given as depth × rows.
func MulPanelTransposed(dst, a, b Matrix, rows, depth int) {
	active.mulPanel(dst.window(rows, Lanes), dst.Stride, a.window(depth, rows), 1, a.Stride, b.window(depth, Lanes), b.Stride, rows, depth)
}

// Softmax works in base 2 down each column of a panel, which needs no mask and
// no sum across a register.
func Softmax(panel []float32, rows int) { active.softmax(panel[:rows*Lanes]) }

// GELU applies the activation to whole blocks of Depth numbers.
func GELU(x []float32, blocks int) { active.gelu(x[:blocks*Depth]) }

// LayerNorm sets x to the normalised x+bias, times gain, plus shift. The length
// of x is a multiple of Lanes, and all four are zero past the first width numbers.
func LayerNorm(x, bias, gain, shift []float32, width int, epsilon float32) {
	n := len(x) / Lanes * Lanes
	active.layerNorm(x[:n], bias[:n], gain[:n], shift[:n], 1/float32(width), epsilon)
}
