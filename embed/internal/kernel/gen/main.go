// Command gen writes the AVX2 kernels. The plain Go in package kernel says what each one computes.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Sizes in bytes, as in package kernel.
const (
	depth      = 128
	vector     = 32
	panel      = 2 * vector
	blockSize  = depth + 4
	tileStart  = depth / 4 * panel
	tileScale  = tileStart + panel
	tileSize   = tileScale + panel
	floatBytes = 4
)

func main() {
	quantise()
	mulAdd()
	mulPanel()
	softmax()
	gelu()
	layerNorm()
	Generate()
}

func base(name string) reg.Register   { return Load(Param(name).Base(), GP64()) }
func length(name string) reg.Register { return Load(Param(name).Len(), GP64()) }

// stride loads a count of floats as a count of bytes.
func stride(name string) reg.Register {
	r := Load(Param(name), GP64())
	SHLQ(Imm(2), r)
	return r
}

func clone(r Op) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func at(r reg.Register, offset int) Mem { return Mem{Base: r, Disp: offset} }

func load(m Mem) reg.VecVirtual {
	y := YMM()
	VMOVUPS(m, y)
	return y
}

func broadcast(from Op) reg.VecVirtual {
	y := YMM()
	VBROADCASTSS(from, y)
	return y
}

// constant broadcasts an element of a Go array of float32.
func constant(table string, i int) reg.VecVirtual {
	return broadcast(NewDataAddr(Symbol{Name: "·" + table}, i*floatBytes))
}

func constants(table string, n int) (ys []reg.VecVirtual) {
	for i := range n {
		ys = append(ys, constant(table, i))
	}
	return ys
}

func zero() reg.VecVirtual {
	y := YMM()
	VXORPS(y, y, y)
	return y
}

var labels int

func newLabel(kind string) string {
	labels++
	return fmt.Sprint(kind, labels)
}

// while runs body as long as step can be taken from count.
func while(count reg.Register, step int, body func()) {
	loop, done := newLabel("loop"), newLabel("done")
	CMPQ(count, U32(step))
	JLT(LabelRef(done))
	Label(loop)
	body()
	SUBQ(U32(step), count)
	CMPQ(count, U32(step))
	JGE(LabelRef(loop))
	Label(done)
}

// fold combines all eight floats of y and leaves the result in each.
func fold(op func(...Op), y reg.VecVirtual) {
	foldHalves(op, y)
	t := YMM()
	VPERMILPS(Imm(0b01_00_11_10), y, t)
	op(t, y, y)
}

// foldHalves combines floats 0, 1, 4 and 5 of y, and apart from them 2, 3, 6 and 7.
func foldHalves(op func(...Op), y reg.VecVirtual) {
	t := YMM()
	VPERM2F128(Imm(1), y, y, t)
	op(t, y, y)
	VPERMILPS(Imm(0b10_11_00_01), y, t)
	op(t, y, y)
}

func finish() {
	VZEROUPPER()
	RET()
}
