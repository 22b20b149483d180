package kernel

import "math"

// AVX2 multiplies bytes twice as fast if the sums can stay in 16 bits. It keeps
// two sums for each dot product: one takes the first pair of every four numbers
// and one the second. Both operands are scaled so that each such half has a
// length of at most 181. By Cauchy-Schwarz a half's sum is then within
// 181² < 2¹⁵, so the result is exact whatever the input.
const (
	// Depth is how many numbers share a scale.
	Depth = 128

	maxLength = 177 // rounding 64 numbers adds at most 4
	maxByte   = 127
	zeroPoint = 128
	minScale  = 1e-15 // keeps zeros from dividing, and products of scales from being subnormal
)

// A Block is Depth activations of one token. The assembly knows its layout.
type Block struct {
	values [Depth]uint8 // offset by zeroPoint: AVX2 wants one operand unsigned
	scale  float32
}

// A Tile is Depth × Lanes weights. The assembly knows its layout.
type Tile struct {
	values [Depth / 4][Lanes][4]int8
	start  [Lanes][2]int16 // cancels zeroPoint in each half's sum, modulo 2¹⁶
	scale  [Lanes]float32
}

func half(i int) int { return i / 2 % 2 }

// scaleOf returns the finest step at which x keeps within maxLength and maxByte.
func scaleOf(x []float32) float32 {
	var squares [2]float32
	var peak float32
	for i, v := range x {
		squares[half(i)] += v * v
		peak = max(peak, v, -v)
	}
	length := float32(math.Sqrt(float64(max(squares[0], squares[1]))))
	return max(length/maxLength, peak/maxByte, minScale)
}

func round(x float32) int { return int(math.RoundToEven(float64(x))) }

// SetColumn rounds weights into one column of a tile.
func (t *Tile) SetColumn(column int, weights *[Depth]float32) {
	scale := scaleOf(weights[:])
	for i := 0; i < Depth; i += 2 {
		// VPMADDUBSW saturates unless 255 times a pair's sum fits 16 bits.
		pair := weights[i] + weights[i+1]
		scale = max(scale, pair/maxByte, -pair/maxByte)
	}
	t.scale[column], t.start[column] = scale, [2]int16{}
	for i, w := range weights {
		value := int8(round(w / scale))
		t.values[i/4][column][i%4] = value
		t.start[column][half(i)] -= zeroPoint * int16(value)
	}
}

func quantiseGo(dst []Block, src []float32, stride int) {
	for r := range dst {
		row := src[r*stride:][:Depth]
		dst[r].scale = scaleOf(row)
		for i, v := range row {
			dst[r].values[i] = uint8(round(v/dst[r].scale) + zeroPoint)
		}
	}
}

func mulAddGo(dst []float32, stride int, rows []Block, tiles []Tile) {
	for t := range tiles {
		for r := range rows {
			out := dst[r*stride+t*Lanes:]
			for c, sum := range tiles[t].dot(&rows[r]) {
				out[c] += float32(sum) * tiles[t].scale[c] * rows[r].scale
			}
		}
	}
}

func (t *Tile) dot(b *Block) (sums [Lanes]int32) {
	for i := range t.values {
		a := b.values[4*i:][:4]
		a0, a1, a2, a3 := int32(a[0])-zeroPoint, int32(a[1])-zeroPoint, int32(a[2])-zeroPoint, int32(a[3])-zeroPoint
		for c := range sums {
			w := &t.values[i][c]
			sums[c] += a0*int32(w[0]) + a1*int32(w[1]) + a2*int32(w[2]) + a3*int32(w[3])
		}
	}
	return sums
}
