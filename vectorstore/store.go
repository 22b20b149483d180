// Package vectorstore keeps one scope's vectors, in chromem and in memory only,
// and finds those near a query. Its answers depend on the vectors that it holds
// now, never on the order in which they came and went.
package vectorstore

import (
	"context"
	"encoding/binary"
	"errors"
	"math"

	"github.com/philippgille/chromem-go"
	"github.com/viterin/vek/vek32"
)

// Store holds the vectors of units' passages. Reads may run together, but not beside a write.
type Store struct {
	collection *chromem.Collection
	dimensions int
	passages   []uint16 // for each unit's number
	// first shares the memory of each unit's first vector with the collection, whose reads copy.
	first [][]float32
	units int
	codes codes
}

// New gives an empty store.
func New() *Store {
	// With no function here, chromem would send text to OpenAI.
	refuse := func(context.Context, string) ([]float32, error) { return nil, errors.ErrUnsupported }
	collection, _ := chromem.NewDB().CreateCollection("passages", nil, refuse) // fails only for no name
	return &Store{collection: collection}
}

// passage names one vector.
type passage struct{ num, place int32 }

func (p passage) id() string {
	var id [6]byte
	binary.LittleEndian.PutUint32(id[:], uint32(p.num))
	binary.LittleEndian.PutUint16(id[4:], uint16(p.place))
	return string(id[:])
}

// Put gives a unit the vectors that Encode packed. It refuses data that is damaged,
// or of other dimensions than the rest. Settle must follow before the next read.
func (s *Store) Put(num int32, data []byte) (ok bool) {
	s.Delete(num)
	if len(data) == 0 {
		return true
	}
	count := s.admit(data)
	if count == 0 {
		return false
	}
	if missing := int(num) + 1 - len(s.passages); missing > 0 {
		s.passages = append(s.passages, make([]uint16, missing)...)
		s.first = append(s.first, make([][]float32, missing)...)
	}
	s.passages[num] = uint16(count)
	s.units++
	s.codes.touch(num, s.codes.added)
	for place := range count {
		if v := decode(data[headerBytes+place*s.dimensions:][:s.dimensions]); v != nil {
			// chromem fails only for no id or no vector.
			_ = s.collection.AddDocument(context.Background(), chromem.Document{ID: passage{num, int32(place)}.id(), Embedding: v})
			if place == 0 {
				s.first[num] = v
			}
		}
	}
	return true
}

// admit counts the passages in data, or gives 0 to refuse it: chromem does not check dimensions.
func (s *Store) admit(data []byte) (count int) {
	if len(data) <= headerBytes {
		return 0
	}
	dimensions, size := int(binary.LittleEndian.Uint32(data)), len(data)-headerBytes
	if dimensions == 0 || size%dimensions != 0 || size/dimensions > math.MaxUint16 || s.units > 0 && dimensions != s.dimensions {
		return 0
	}
	if dimensions != s.dimensions {
		s.dimensions, s.codes = dimensions, codes{}
	}
	return size / dimensions
}

// Delete drops a unit's vectors, if it has any. Settle must follow before the next read.
func (s *Store) Delete(num int32) {
	if s.Passages(num) == 0 {
		return
	}
	for place := range s.Passages(num) {
		// The filters must be nil: an empty one deletes everything. It fails only for no id.
		_ = s.collection.Delete(context.Background(), nil, nil, passage{num, int32(place)}.id())
	}
	s.passages[num], s.first[num] = 0, nil
	s.units--
	s.codes.touch(num, s.codes.dropped)
}

// Passages counts a unit's passages, those that the model could not read included.
func (s *Store) Passages(num int32) int {
	if int(num) >= len(s.passages) {
		return 0
	}
	return int(s.passages[num])
}

// vector gives nil for a passage that has none.
// The caller must not change it.
func (s *Store) vector(p passage) []float32 {
	if p.place == 0 {
		return s.first[p.num]
	}
	document, _ := s.collection.GetByID(context.Background(), p.id())
	return document.Embedding
}

// Sum adds up the first vector of each unit, in the order given, and counts them.
func (s *Store) Sum(nums []int32) (sum []float32, count int) {
	sum = make([]float32, s.dimensions)
	for _, num := range nums {
		if s.Passages(num) == 0 {
			continue
		}
		if v := s.vector(passage{num, 0}); v != nil {
			vek32.Add_Inplace(sum, v)
			count++
		}
	}
	return sum, count
}

// Bytes estimates the memory that the store holds.
func (s *Store) Bytes() int {
	const chromemOverhead = 175
	return s.collection.Count()*(4*s.dimensions+chromemOverhead) + cap(s.codes.bits)*blockBits/8 + cap(s.codes.owners)*8
}
