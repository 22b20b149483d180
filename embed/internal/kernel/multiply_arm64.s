#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// Both kernels take four rows at a time, summing in V0 to V15, then single rows.

#define DOT(sums, a, i) SDOT(sums, 16, a, i); SDOT(sums+1, 17, a, i); SDOT(sums+2, 18, a, i); SDOT(sums+3, 19, a, i)
#define DOT1(i) VLD1.P 64(R8), ROW16; DOT(0, 20, i)
#define DOT4(i) DOT1(i); DOT(4, 21, i); DOT(8, 22, i); DOT(12, 23, i)

// SIGNED loads 16 activations without their zero point.
#define SIGNED(from, v) VLD1.P 16(from), [v]; VEOR V31.B16, v, v

// FLUSH scales a row of sums and adds it to the row at R5, and moves on to the next row.
#define FLUSH(sums, scale) \
	VLD1R (scale), [V20.S4];       \
	VLD1  (R5), ROW16;             \
	EACH2(TOFLOAT, sums, sums);    \
	PAIRED(MULF, sums, sums, 24);  \
	EACH(MULADDF, 16, sums, 20);   \
	VST1  ROW16, (R5);             \
	ADD   R1, R5

// func mulAddVector(dst []float32, stride int, rows []Block, tiles []Tile)
TEXT ·mulAddVector(SB), NOSPLIT, $0-80
	MOVD  dst_base+0(FP), R0
	MOVD  stride+24(FP), R1
	LSL   $2, R1
	MOVD  tiles_base+56(FP), R2
	MOVD  tiles_len+64(FP), R3
	VMOVI $const_zeroPoint, V31.B16

tile:
	CBZ  R3, done
	MOVD R0, R5
	MOVD rows_base+32(FP), R10
	MOVD rows_len+40(FP), R6
	ADD  $Tile_scale, R2, R8
	VLD1 (R8), ROW24

four:
	CMP  $4, R6
	BLT  one
	ADD  $Block__size, R10, R11
	ADD  $Block__size, R11, R12
	ADD  $Block__size, R12, R13
	ZERO4(0); ZERO4(4); ZERO4(8); ZERO4(12)
	MOVD R2, R8
	MOVD $(const_Depth/16), R7

dotFour:
	SIGNED(R10, V20.B16); SIGNED(R11, V21.B16); SIGNED(R12, V22.B16); SIGNED(R13, V23.B16)
	DOT4(0); DOT4(1); DOT4(2); DOT4(3)
	SUBS $1, R7
	BNE  dotFour

	// Each pointer has now reached its block's scale.
	FLUSH(0, R10); FLUSH(4, R11); FLUSH(8, R12); FLUSH(12, R13)
	ADD $4, R13, R10
	SUB $4, R6
	B   four

one:
	CBZ  R6, next
	ZERO4(0)
	MOVD R2, R8
	MOVD $(const_Depth/16), R7

dotOne:
	SIGNED(R10, V20.B16)
	DOT1(0); DOT1(1); DOT1(2); DOT1(3)
	SUBS $1, R7
	BNE  dotOne
	FLUSH(0, R10)
	ADD  $4, R10
	SUB  $1, R6
	B    one

next:
	ADD $64, R0
	ADD $Tile__size, R2
	SUB $1, R3
	B   tile

done:
	RET

// TERM adds the row of b in V16 to V19, times a number of a.
#define TERM(sums, from) VLD1R.P (from)(R4), [V20.S4]; EACH(MULADDF, sums, 16, 20)

// func mulPanelVector(dst []float32, dstStride int, a []float32, aStride, aStep int, b []float32, bStride, rows, depth int)
TEXT ·mulPanelVector(SB), NOSPLIT, $0-120
	MOVD dst_base+0(FP), R0
	MOVD dstStride+24(FP), R1
	MOVD a_base+32(FP), R2
	MOVD aStride+56(FP), R3
	MOVD aStep+64(FP), R4
	MOVD bStride+96(FP), R5
	MOVD rows+104(FP), R6
	LSL  $2, R1
	LSL  $2, R3
	LSL  $2, R4
	LSL  $2, R5

rows:
	CBZ  R6, done
	MOVD b_base+72(FP), R8
	MOVD depth+112(FP), R7
	MOVD R2, R10
	ZERO4(0)
	CMP  $4, R6
	BLT  one
	ADD  R3, R10, R11
	ADD  R3, R11, R12
	ADD  R3, R12, R13
	ADD  R3, R13, R2
	ZERO4(4); ZERO4(8); ZERO4(12)

four:
	VLD1.P (R8)(R5), ROW16
	TERM(0, R10); TERM(4, R11); TERM(8, R12); TERM(12, R13)
	SUBS   $1, R7
	BNE    four
	VST1.P ROW0, (R0)(R1)
	VST1.P ROW4, (R0)(R1)
	VST1.P ROW8, (R0)(R1)
	VST1.P ROW12, (R0)(R1)
	SUB    $4, R6
	B      rows

one:
	VLD1.P (R8)(R5), ROW16
	TERM(0, R10)
	SUBS   $1, R7
	BNE    one
	VST1.P ROW0, (R0)(R1)
	ADD    R3, R2
	SUB    $1, R6
	B      rows

done:
	RET
