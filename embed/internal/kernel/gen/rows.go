package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var (
	one       = ConstData("one", F32(1))
	magnitude = ConstData("magnitude", U32(0x7fff_ffff))
	zeroPoint = ConstData("zeroPoint", U32(0x8080_8080))
	// Packing interleaves the two halves of a register; this order undoes it.
	packOrder = ConstData("packOrder", U64(0x07_03_06_02_05_01_04_00))
)

func quantise() {
	TEXT("quantiseVector", NOSPLIT, "func(dst []struct{}, src []float32, stride int)")
	src, srcStride, dst := base("src"), stride("stride"), base("dst")
	// Scales come first, in a loop of their own, so that their slow roots and divisions overlap.
	while(length("dst"), 1, func() {
		VMOVSS(scaleOf(src).AsX(), at(dst, depth))
		ADDQ(srcStride, src)
		ADDQ(U32(blockSize), dst)
	})
	src, dst = base("src"), base("dst")
	order, offset, unit := YMM(), broadcast(zeroPoint), broadcast(one)
	VPMOVZXBD(packOrder, order)
	while(length("dst"), 1, func() {
		factor := broadcast(at(dst, depth))
		VDIVPS(factor, unit, factor)
		for i := 0; i < depth; i += vector {
			bytes := roundToBytes(at(src, i*floatBytes), factor)
			VPERMD(bytes, order, bytes)
			VPXOR(offset, bytes, bytes)
			VMOVDQU(bytes, at(dst, i))
		}
		ADDQ(srcStride, src)
		ADDQ(U32(blockSize), dst)
	})
	finish()
}

func scaleOf(src reg.Register) reg.VecVirtual {
	squares, peak, mask := [2]reg.VecVirtual{zero(), zero()}, zero(), broadcast(magnitude)
	for i := range depth * floatBytes / vector {
		x := YMM()
		VANDPS(at(src, i*vector), mask, x)
		VFMADD231PS(x, x, squares[i%2])
		VMAXPS(x, peak, peak)
	}
	scale, limits := squares[0], constants("scaleLimits", 3)
	VADDPS(squares[1], scale, scale)
	foldHalves(VADDPS, scale)
	VSQRTPS(scale, scale)
	VMULPS(limits[0], scale, scale)
	VMULPS(limits[1], peak, peak)
	VMAXPS(peak, scale, scale)
	fold(VMAXPS, scale)
	VMAXPS(limits[2], scale, scale)
	return scale
}

func roundToBytes(src Mem, factor reg.VecVirtual) reg.VecVirtual {
	var y [4]reg.VecVirtual
	for i := range y {
		y[i] = YMM()
		VMULPS(src.Offset(i*vector), factor, y[i])
		VCVTPS2DQ(y[i], y[i])
	}
	VPACKSSDW(y[1], y[0], y[0])
	VPACKSSDW(y[3], y[2], y[2])
	VPACKSSWB(y[2], y[0], y[0])
	return y[0]
}

// eachVector runs body on both vectors of each panel row of x.
func eachVector(body func(cell Mem, side int)) {
	x := base("x")
	while(length("x"), panel/floatBytes, func() {
		body(at(x, 0), 0)
		body(at(x, vector), 1)
		ADDQ(U32(panel), x)
	})
}

func polynomial(x reg.VecVirtual, coefficients []reg.VecVirtual) reg.VecVirtual {
	y := YMM()
	VMOVAPS(coefficients[0], y)
	for _, c := range coefficients[1:] {
		VFMADD213PS(c, x, y)
	}
	return y
}

func softmax() {
	TEXT("softmaxVector", NOSPLIT, "func(x []float32)")
	first := base("x")
	peak := [2]reg.VecVirtual{load(at(first, 0)), load(at(first, vector))}
	eachVector(func(cell Mem, side int) { VMAXPS(cell, peak[side], peak[side]) })
	sum, table := [2]reg.VecVirtual{zero(), zero()}, constants("exp2Table", 6)
	eachVector(func(cell Mem, side int) {
		x, whole := load(cell), YMM()
		VSUBPS(peak[side], x, x)
		VMAXPS(table[5], x, x)
		VROUNDPS(Imm(8), x, whole)
		VSUBPS(whole, x, x)
		VCVTPS2DQ(whole, whole)
		VPSLLD(Imm(23), whole, whole)
		y := polynomial(x, table[:5])
		VPADDD(whole, y, y)
		VADDPS(y, sum[side], sum[side])
		VMOVUPS(y, cell)
	})
	for _, s := range sum {
		VDIVPS(s, broadcast(one), s)
	}
	eachVector(func(cell Mem, side int) {
		y := YMM()
		VMULPS(cell, sum[side], y)
		VMOVUPS(y, cell)
	})
	finish()
}

func gelu() {
	TEXT("geluVector", NOSPLIT, "func(x []float32)")
	table := constants("geluTable", 11)
	half, low, high := table[8], table[9], table[10]
	eachVector(func(cell Mem, _ int) {
		x, clamped, square := YMM(), YMM(), YMM()
		VMAXPS(cell, low, x)
		VMINPS(x, high, clamped)
		VMULPS(clamped, clamped, square)
		y := polynomial(square, table[:8])
		VFMADD213PS(half, clamped, y)
		VMULPS(x, y, y)
		VMOVUPS(y, cell)
	})
	finish()
}

func layerNorm() {
	TEXT("layerNormVector", NOSPLIT, "func(x, bias, gain, shift []float32, share, epsilon float32)")
	sum, squares, bias := [2]reg.VecVirtual{zero(), zero()}, [2]reg.VecVirtual{zero(), zero()}, base("bias")
	eachVector(func(cell Mem, side int) {
		x := load(cell)
		VADDPS(at(bias, 0), x, x)
		VMOVUPS(x, cell)
		VADDPS(x, sum[side], sum[side])
		VFMADD231PS(x, x, squares[side])
		ADDQ(U32(vector), bias)
	})
	mean, scale := average(sum), average(squares)
	VFNMADD231PS(mean, mean, scale)
	VMAXPS(scale, zero(), scale)
	VADDPS(floatParam("epsilon"), scale, scale)
	VSQRTPS(scale, scale)
	VDIVPS(scale, broadcast(one), scale)
	gain, shift := base("gain"), base("shift")
	eachVector(func(cell Mem, _ int) {
		x := load(cell)
		VSUBPS(mean, x, x)
		VMULPS(scale, x, x)
		VFMADD213PS(at(shift, 0), load(at(gain, 0)), x)
		VMOVUPS(x, cell)
		ADDQ(U32(vector), gain)
		ADDQ(U32(vector), shift)
	})
	finish()
}

func average(sum [2]reg.VecVirtual) reg.VecVirtual {
	VADDPS(sum[1], sum[0], sum[0])
	fold(VADDPS, sum[0])
	VMULPS(floatParam("share"), sum[0], sum[0])
	return sum[0]
}

func floatParam(name string) reg.VecVirtual {
	param, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return broadcast(param.Addr)
}
