#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// CONSTANT broadcasts the next number of the table at R9.
#define CONSTANT(v) VLD1R.P 4(R9), [v]
#define ONE(v)      MOVW $0x3F800000, R10; VDUP R10, v

// AGAIN counts off one row of a panel.
#define AGAIN(label) SUBS $16, R7; BGT label

// HORNER sets four registers from d to c + y·x.
#define HORNER(d, y, x, c) FILL(d, c); PAIRED(MULADDF, d, y, x)

// FOLD combines four registers from d into d.
#define FOLD(op, d)  op(d, d, d+1); op(d+2, d+2, d+3); op(d, d, d+2)
#define ACROSS(op, d) op(d, d, d); op(d, d, d)

// func quantiseVector(dst []Block, src []float32, stride int)
TEXT ·quantiseVector(SB), NOSPLIT, $0-56
	MOVD  dst_base+0(FP), R0
	MOVD  dst_len+8(FP), R1
	MOVD  src_base+24(FP), R2
	MOVD  stride+48(FP), R3
	MOVD  $·scaleLimits(SB), R9
	CONSTANT(V24.S4); CONSTANT(V25.S4); CONSTANT(V26.S4)
	ONE(V27.S4)
	VMOVI $const_zeroPoint, V31.B16

block:
	CBZ  R1, done
	ZERO4(4); ZERO4(8)
	MOVD R2, R8
	MOVD $const_Depth, R7

measure:
	VLD1.P 64(R8), ROW0
	EACH2(ABSF, 0, 0)
	PAIRED(MULADDF, 4, 0, 0)
	PAIRED(MAXF, 8, 8, 0)
	AGAIN(measure)

	FOLD(ADDF, 4); FOLD(MAXF, 8)
	ADDPAIRS(4, 4, 4) // one sum of squares for each half
	SQRTF(4, 4)
	MULF(4, 4, 24); MULF(8, 8, 25)
	MAXF(4, 4, 8); MAXF(4, 4, 26)
	ACROSS(MAXPAIRS, 4)
	DIVF(5, 27, 4)
	MOVD R2, R8
	MOVD $const_Depth, R7

round:
	VLD1.P 64(R8), ROW0
	EACH(MULF, 0, 0, 5)
	EACH2(TOINT, 0, 0)
	VUZP1  V1.H8, V0.H8, V0.H8
	VUZP1  V3.H8, V2.H8, V2.H8
	VUZP1  V2.B16, V0.B16, V0.B16
	VEOR   V31.B16, V0.B16, V0.B16
	VST1.P [V0.B16], 16(R0)
	AGAIN(round)

	FMOVS.P F4, 4(R0)
	ADD     R3<<2, R2
	SUB     $1, R1
	B       block

done:
	RET

// func softmaxVector(x []float32)
TEXT ·softmaxVector(SB), NOSPLIT, $0-24
	MOVD $·exp2Table(SB), R9
	CONSTANT(V24.S4); CONSTANT(V25.S4); CONSTANT(V26.S4)
	CONSTANT(V27.S4); CONSTANT(V28.S4); CONSTANT(V29.S4)
	MOVD x_base+0(FP), R0
	MOVD x_len+8(FP), R7
	VLD1 (R0), ROW4

peak:
	VLD1.P 64(R0), ROW0
	PAIRED(MAXF, 4, 4, 0)
	AGAIN(peak)

	ZERO4(8)
	MOVD x_base+0(FP), R0
	MOVD x_len+8(FP), R7

exponent:
	VLD1 (R0), ROW0
	PAIRED(SUBF, 0, 0, 4)
	EACH(MAXF, 0, 0, 29)
	EACH2(TOINT, 20, 0)
	EACH2(TOFLOAT, 12, 20)
	PAIRED(SUBF, 0, 0, 12)
	FILL(16, 25); EACH(MULADDF, 16, 0, 24)
	HORNER(12, 16, 0, 26); HORNER(16, 12, 0, 27); HORNER(12, 16, 0, 28)
	EACH2(TOEXPONENT, 20, 20)
	PAIRED(ADDI, 12, 12, 20)
	PAIRED(ADDF, 8, 8, 12)
	VST1.P ROW12, 64(R0)
	AGAIN(exponent)

	ONE(V30.S4)
	FILL(4, 30); PAIRED(DIVF, 8, 4, 8)
	MOVD x_base+0(FP), R0
	MOVD x_len+8(FP), R7

divide:
	VLD1   (R0), ROW0
	PAIRED(MULF, 0, 0, 8)
	VST1.P ROW0, 64(R0)
	AGAIN(divide)
	RET

// func geluVector(x []float32)
TEXT ·geluVector(SB), NOSPLIT, $0-24
	MOVD $·geluTable(SB), R9
	CONSTANT(V20.S4); CONSTANT(V21.S4); CONSTANT(V22.S4); CONSTANT(V23.S4)
	CONSTANT(V24.S4); CONSTANT(V25.S4); CONSTANT(V26.S4); CONSTANT(V27.S4)
	CONSTANT(V28.S4); CONSTANT(V29.S4); CONSTANT(V30.S4)
	MOVD x_base+0(FP), R0
	MOVD x_len+8(FP), R7

row:
	VLD1 (R0), ROW0
	EACH(MAXF, 0, 0, 29)
	EACH(MINF, 4, 0, 30)
	PAIRED(MULF, 8, 4, 4)
	FILL(12, 21); EACH(MULADDF, 12, 8, 20)
	HORNER(16, 12, 8, 22); HORNER(12, 16, 8, 23); HORNER(16, 12, 8, 24)
	HORNER(12, 16, 8, 25); HORNER(16, 12, 8, 26); HORNER(12, 16, 8, 27)
	HORNER(16, 12, 4, 28)
	PAIRED(MULF, 0, 0, 16)
	VST1.P ROW0, 64(R0)
	AGAIN(row)
	RET

// func layerNormVector(x, bias, gain, shift []float32, share, epsilon float32)
TEXT ·layerNormVector(SB), NOSPLIT, $0-104
	MOVD x_base+0(FP), R0
	MOVD x_len+8(FP), R7
	MOVD bias_base+24(FP), R1
	ZERO4(4); ZERO4(8)

measure:
	VLD1   (R0), ROW0
	VLD1.P 64(R1), ROW12
	PAIRED(ADDF, 0, 0, 12)
	PAIRED(ADDF, 4, 4, 0)
	PAIRED(MULADDF, 8, 0, 0)
	VST1.P ROW0, 64(R0)
	AGAIN(measure)

	FMOVS share+96(FP), F24
	FMOVS epsilon+100(FP), F25
	VDUP  V24.S[0], V24.S4
	VDUP  V25.S[0], V25.S4
	ONE(V26.S4)
	ZERO(27)
	FOLD(ADDF, 4); ACROSS(ADDPAIRS, 4); MULF(4, 4, 24)
	FOLD(ADDF, 8); ACROSS(ADDPAIRS, 8); MULF(8, 8, 24)
	MULSUBF(8, 4, 4); MAXF(8, 8, 27); ADDF(8, 8, 25)
	SQRTF(8, 8); DIVF(8, 26, 8)
	MOVD  x_base+0(FP), R0
	MOVD  x_len+8(FP), R7
	MOVD  gain_base+48(FP), R1
	MOVD  shift_base+72(FP), R2

scale:
	VLD1   (R0), ROW0
	VLD1.P 64(R1), ROW12
	VLD1.P 64(R2), ROW16
	EACH(SUBF, 0, 0, 4)
	EACH(MULF, 0, 0, 8)
	PAIRED(MULADDF, 16, 0, 12)
	VST1.P ROW16, 64(R0)
	AGAIN(scale)
	RET
