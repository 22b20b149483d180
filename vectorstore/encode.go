package vectorstore

import (
	"encoding/binary"
	"math"

	"github.com/viterin/vek/vek32"
)

const headerBytes = 4

// Encode packs the vectors of one unit's passages for the record, a byte to a
// dimension. A nil vector is a passage that the model could not read.
func Encode(vectors [][]float32) []byte {
	dimensions := 0
	for _, v := range vectors {
		dimensions = max(dimensions, len(v))
	}
	if dimensions == 0 {
		return nil
	}
	data := make([]byte, headerBytes+len(vectors)*dimensions)
	binary.LittleEndian.PutUint32(data, uint32(dimensions))
	for i, v := range vectors {
		quantise(data[headerBytes+i*dimensions:], v)
	}
	return data
}

// quantise keeps only the direction. A vector that has none stays zero.
func quantise(into []byte, v []float32) {
	var largest float64
	for _, x := range v {
		largest = max(largest, math.Abs(float64(x)))
	}
	if largest > 0 && !math.IsInf(largest, 0) {
		for i, x := range v {
			into[i] = byte(int8(math.Round(float64(x) * 127 / largest)))
		}
	}
}

// decode gives a vector of length 1, or nil for zeros, of which chromem would make NaN.
func decode(data []byte) []float32 {
	v := make([]float32, len(data))
	for i, b := range data {
		v[i] = levels[b]
	}
	length := vek32.Norm(v)
	if length == 0 {
		return nil
	}
	vek32.MulNumber_Inplace(v, 1/length)
	return v
}

var levels = func() (levels [256]float32) {
	for b := range levels {
		levels[b] = float32(int8(b))
	}
	return levels
}()
