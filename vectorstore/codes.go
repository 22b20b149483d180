package vectorstore

import (
	"math"
	"math/bits"
	"slices"

	"github.com/viterin/vek/vek32"
)

const (
	// ExactLimit is the number of vectors up to which comparing them all is as quick as a scan.
	ExactLimit = 1024
	// The centre is the mean of at least about this many vectors.
	sampleSize = 128
)

// block is as long as the commonest vectors, or divides them, so that the scan's loop is unrolled.
type block [6]uint64

const blockBits = 6 * 64

// codes holds a bit for each dimension of each vector: which side of the centre it lies on.
type codes struct {
	sample sample
	centre []float32 // nil while the codes are not in use, or are all out of date
	width  int       // blocks to a code
	bits   []block
	owners []passage
	// The units that have changed since the codes were made.
	added, dropped map[int32]bool
}

// sample is every stride-th unit below a limit. It follows from the present
// units alone, yet new units move it only each time that the store has grown by a good part.
type sample struct{ stride, limit int32 }

func (s *Store) sample() sample {
	last := len(s.passages) - 1
	for s.passages[last] == 0 {
		last--
	}
	step := 1 << (bits.Len(uint(s.units)) - 1)
	// An odd stride takes both sides of a dialogue.
	return sample{stride: int32(step/2/sampleSize | 1), limit: int32(last - last%max(step/2, 1))}
}

func (s sample) nums() (nums []int32) {
	for num := s.stride; num <= s.limit; num += s.stride {
		nums = append(nums, num)
	}
	return nums
}

// touch notes a unit's change in one of the two sets.
func (c *codes) touch(num int32, changes map[int32]bool) {
	switch {
	case c.centre == nil:
	case num <= c.sample.limit && num%c.sample.stride == 0:
		*c = codes{}
	default:
		changes[num] = true
	}
}

// Settle brings the codes up to date with the writes before it.
func (s *Store) Settle() {
	switch {
	case s.collection.Count() <= ExactLimit:
		s.codes = codes{}
	case s.codes.centre == nil || s.codes.sample != s.sample():
		s.recode()
	default:
		s.codes.removeDropped()
		for num := range s.codes.added {
			s.encode(num)
		}
		s.codes.added, s.codes.dropped = map[int32]bool{}, map[int32]bool{}
	}
}

func (s *Store) recode() {
	c := codes{sample: s.sample(), width: (s.dimensions + blockBits - 1) / blockBits, added: map[int32]bool{}, dropped: map[int32]bool{}}
	sum, count := s.Sum(c.sample.nums())
	c.centre = vek32.MulNumber(sum, 1/float32(max(count, 1)))
	c.owners = make([]passage, 0, s.collection.Count())
	c.bits = make([]block, 0, cap(c.owners)*c.width)
	s.codes = c
	for num := range s.passages {
		s.encode(int32(num))
	}
}

func (s *Store) encode(num int32) {
	centred := make([]float32, s.dimensions)
	for place := range s.Passages(num) {
		p := passage{num, int32(place)}
		if v := s.vector(p); v != nil {
			vek32.Sub_Into(centred, v, s.codes.centre)
			s.codes.owners, s.codes.bits = append(s.codes.owners, p), appendSigns(s.codes.bits, centred)
		}
	}
}

// appendSigns sets a bit for each negative dimension.
func appendSigns(code []block, v []float32) []block {
	for dimensions := range slices.Chunk(v, blockBits) {
		var b block
		for i := 0; 64*i < len(dimensions); i++ {
			b[i] = signs(dimensions[64*i : min(64*i+64, len(dimensions))])
		}
		code = append(code, b)
	}
	return code
}

func signs(v []float32) (word uint64) {
	for _, x := range slices.Backward(v) {
		word = word<<1 | uint64(math.Float32bits(x)>>31)
	}
	return word
}

func (c *codes) code(row int) []block { return c.bits[row*c.width:][:c.width] }

func (c *codes) removeDropped() {
	if len(c.dropped) == 0 {
		return
	}
	var suspect [1 << 12]bool // spares most rows the map
	for num := range c.dropped {
		suspect[int(num)%len(suspect)] = true
	}
	last := len(c.owners)
	for row := last - 1; row >= 0; row-- {
		if num := c.owners[row].num; suspect[int(num)%len(suspect)] && c.dropped[num] {
			last--
			c.owners[row] = c.owners[last]
			copy(c.code(row), c.code(last))
		}
	}
	c.owners, c.bits = c.owners[:last], c.bits[:last*c.width]
}
