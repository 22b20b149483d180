package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Six rows of sums fill the registers; the lower heights take what is left over.
var heights = []int{6, 4, 2, 1}

func mulAdd() {
	TEXT("mulAddVector", NOSPLIT, "func(dst []float32, stride int, rows, tiles []struct{})")
	dst, dstStride, tile := base("dst"), stride("stride"), base("tiles")
	while(length("tiles"), 1, func() {
		out, block, rows := clone(dst), base("rows"), length("rows")
		for _, height := range heights {
			while(rows, height, func() {
				sums := dotBytes(height, block, tile)
				addScaled(sums, block, tile, out, dstStride)
				ADDQ(U32(height*blockSize), block)
			})
		}
		ADDQ(U32(panel), dst)
		ADDQ(U32(tileSize), tile)
	})
	finish()
}

func dotBytes(height int, block, tile reg.Register) [][2]reg.VecVirtual {
	const unroll = 2
	sums := make([][2]reg.VecVirtual, height)
	for r := range sums {
		sums[r] = [2]reg.VecVirtual{load(at(tile, tileStart)), load(at(tile, tileStart+vector))}
	}
	w, i, loop := clone(tile), clone(I32(-depth)), newLabel("dot")
	Label(loop)
	for step := range unroll {
		PREFETCHT0(at(w, step*panel+2*tileSize))
		weights := [2]reg.VecVirtual{load(at(w, step*panel)), load(at(w, step*panel+vector))}
		for r, sum := range sums {
			a, product := YMM(), YMM()
			VPBROADCASTD(at(block, r*blockSize+depth+4*step).Idx(i, 1), a)
			VPMADDUBSW(weights[0], a, product)
			VPMADDUBSW(weights[1], a, a)
			VPADDW(product, sum[0], sum[0])
			VPADDW(a, sum[1], sum[1])
		}
	}
	ADDQ(U32(unroll*panel), w)
	ADDQ(Imm(unroll*4), i)
	JNZ(LabelRef(loop))
	return sums
}

func addScaled(sums [][2]reg.VecVirtual, block, tile, out, outStride reg.Register) {
	ones := YMM()
	VPBROADCASTD(wordOnes, ones)
	for r, pair := range sums {
		scale := broadcast(at(block, r*blockSize+depth))
		for c, sum := range pair {
			VPMADDWD(ones, sum, sum)
			VCVTDQ2PS(sum, sum)
			VMULPS(at(tile, tileScale+c*vector), sum, sum)
			VFMADD213PS(at(out, c*vector), scale, sum)
			VMOVUPS(sum, at(out, c*vector))
		}
		ADDQ(outStride, out)
	}
}

var wordOnes = ConstData("wordOnes", U32(0x0001_0001))

func mulPanel() {
	TEXT("mulPanelVector", NOSPLIT, "func(dst []float32, dstStride int, a []float32, aStride, aStep int, b []float32, bStride, rows, depth int)")
	dst, dstStride, a, aStride := base("dst"), stride("dstStride"), base("a"), stride("aStride")
	aStep, bStride, rows := stride("aStep"), stride("bStride"), Load(Param("rows"), GP64())
	for _, height := range heights {
		while(rows, height, func() {
			for _, pair := range dotFloats(height, a, aStride, aStep, bStride) {
				VMOVUPS(pair[0], at(dst, 0))
				VMOVUPS(pair[1], at(dst, vector))
				ADDQ(dstStride, dst)
				ADDQ(aStride, a)
			}
		})
	}
	finish()
}

func dotFloats(height int, a, aStride, aStep, bStride reg.Register) [][2]reg.VecVirtual {
	sums := make([][2]reg.VecVirtual, height)
	for r := range sums {
		sums[r] = [2]reg.VecVirtual{zero(), zero()}
	}
	// An address reaches three rows from one pointer.
	pointers := []reg.Register{clone(a)}
	if height > 3 {
		lower := GP64()
		LEAQ(at(a, 0).Idx(aStride, 2), lower)
		ADDQ(aStride, lower)
		pointers = append(pointers, lower)
	}
	b := base("b")
	while(Load(Param("depth"), GP64()), 1, func() {
		left, right := load(at(b, 0)), load(at(b, vector))
		for r, sum := range sums {
			cell := at(pointers[r/3], 0)
			if r%3 > 0 {
				cell = cell.Idx(aStride, uint8(r%3))
			}
			factor := broadcast(cell)
			VFMADD231PS(factor, left, sum[0])
			VFMADD231PS(factor, right, sum[1])
		}
		for _, p := range pointers {
			ADDQ(aStep, p)
		}
		ADDQ(bStride, b)
	})
	return sums
}
