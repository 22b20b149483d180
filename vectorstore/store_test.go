package vectorstore

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/viterin/vek/vek32"
)

// near gives a vector of length 1 about a topic. All share an offset, as those of a real model do.
func near(topic, seed, dimensions int) []float32 {
	about, noise := rand.New(rand.NewPCG(uint64(topic), 1)), rand.New(rand.NewPCG(uint64(seed), 2))
	v := make([]float32, dimensions)
	for i := range v {
		v[i] = float32(1.5 + about.NormFloat64() + noise.NormFloat64())
	}
	return vek32.DivNumber(v, vek32.Norm(v))
}

func all(int32) bool { return true }

func (s *Store) plainProbe(query []float32) *Probe {
	return s.Probe(query, make([]float32, len(query)))
}

func TestEncodingKeepsDirections(t *testing.T) {
	s, v := New(), near(1, 1, 384)
	nan := slices.Repeat([]float32{float32(math.NaN())}, 384)
	s.Put(1, Encode([][]float32{nil, near(2, 2, 384), v}))
	s.Put(2, Encode([][]float32{nil}))
	s.Put(3, Encode([][]float32{make([]float32, 384), nan}))
	s.Settle()
	p := s.plainProbe(v)
	if l := p.Compare(1); l.Place != 2 || l.Plain < 0.9999 {
		t.Errorf("the same vector is passage %d, with cosine %v", l.Place, l.Plain)
	}
	for num := int32(2); num <= 4; num++ {
		if l := p.Compare(num); l.Known || l.Mean != 0 {
			t.Errorf("unit %d has no direction, and gives %+v", num, l)
		}
	}
	if s.plainProbe(nan) != nil || s.plainProbe(v[:9]) != nil {
		t.Error("a query that is no vector of this space was taken")
	}
}

func TestPutRefusesWhatDoesNotFit(t *testing.T) {
	s, data := New(), Encode([][]float32{near(1, 1, 8)})
	if !s.Put(1, data) || s.Put(2, data[:3]) || s.Put(2, data[:9]) || s.Put(2, Encode([][]float32{near(1, 1, 4)})) || s.Passages(2) != 0 {
		t.Error("Put took the wrong data")
	}
}

func TestDeleteTakesOneUnit(t *testing.T) {
	s, v := New(), near(1, 1, 8)
	s.Put(1, Encode([][]float32{v, v}))
	s.Put(2, Encode([][]float32{v}))
	s.Delete(1)
	s.Delete(7)
	s.Settle()
	if got := s.plainProbe(v).Nearest(9, all); !slices.Equal(got, []int32{2}) || s.collection.Count() != 1 {
		t.Errorf("units %v and %d vectors are left", got, s.collection.Count())
	}
}

func TestTheScanFindsTheNearest(t *testing.T) {
	const units, topics = 3000, 300
	for _, dimensions := range []int{100, 384, 1024} {
		s, visible := New(), func(num int32) bool { return num != 7 }
		for num := 1; num <= units; num++ {
			s.Put(int32(num), Encode([][]float32{near(num%topics, num, dimensions)}))
		}
		s.Settle()
		got := s.plainProbe(near(7, 0, dimensions)).Nearest(20, visible)
		for num := int32(7); num <= units; num += topics {
			if slices.Contains(got, num) != visible(num) {
				t.Errorf("%d dimensions: the nearest are %v, which is wrong about %d", dimensions, got, num)
			}
		}
	}
}

func TestCodesFollowFromThePresentVectors(t *testing.T) {
	const units = 2600
	r, s, present := rand.New(rand.NewPCG(1, 1)), New(), map[int32][]byte{}
	for step := 1; step <= units; step++ {
		for _, num := range []int32{int32(step), r.Int32N(int32(step)) + 1}[:1+r.IntN(9)/8] {
			if present[num] = Encode([][]float32{near(r.IntN(9), r.IntN(900), 64)}); r.IntN(9) == 0 {
				present[num] = nil
			}
			s.Put(num, present[num])
		}
		if s.Settle(); step%200 != 0 {
			continue
		}
		fresh := New()
		for num, data := range present {
			fresh.Put(num, data)
		}
		fresh.Settle()
		query := near(1, step, 64)
		if got, want := s.plainProbe(query).Nearest(30, all), fresh.plainProbe(query).Nearest(30, all); !slices.Equal(got, want) {
			t.Fatalf("after %d steps the nearest are %v, and in a fresh store %v", step, got, want)
		}
	}
}

func TestAScanInHalvesKeepsTheSameRows(t *testing.T) {
	r, c := rand.New(rand.NewPCG(2, 2)), codes{width: 1}
	for num := range int32(worthHalving + 1) {
		c.owners, c.bits = append(c.owners, passage{num: num}), append(c.bits, block{r.Uint64(), r.Uint64()})
	}
	odd, query := func(num int32) bool { return num%2 == 1 }, c.bits[:1]
	for _, count := range []int{1, 500, worthHalving} {
		if got, want := c.scan(query, count, odd), c.scanRows(0, len(c.owners), query, count, odd); !slices.Equal(got, want) {
			t.Errorf("for %d, the halves keep %d rows and the whole %d", count, len(got), len(want))
		}
	}
}
