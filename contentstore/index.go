package contentstore

import (
	"crypto/sha256"
	"slices"
	"strings"
	"sync"
)

// Shape is what the index knows of a chunk, beside its words.
type Shape struct {
	End        int32  // where it ends in the unit's text
	Words      uint16 // its length, title included, up to MaxWords
	TitleWords uint8  // up to MaxTitleWords
	Traits     uint8  // six bits of the caller's
}

// Limits of a Shape and a Use.
const (
	MaxWords      = 1<<11 - 1
	MaxTitleWords = 1<<6 - 1
	MaxCount      = 1<<6 - 1
)

func (s Shape) value() uint32 {
	return uint32(s.Words)<<12 | uint32(s.TitleWords)<<6 | uint32(s.Traits)
}

func (s *Shape) setValue(v uint32) {
	s.Words, s.TitleWords, s.Traits = uint16(v>>12), uint8(v>>6)&63, uint8(v)&63
}

// Use is how a chunk uses a word.
type Use struct {
	Count       uint8 // from 1 to MaxCount
	First, Last uint8 // positions, modulo 256
	InTitle     bool
}

func (u Use) value() uint32 {
	v := uint32(u.Count)<<16 | uint32(u.First)<<8 | uint32(u.Last)
	if u.InTitle {
		v |= 1 << 22
	}
	return v
}

func useOf(v uint32) Use { return Use{uint8(v>>16) & MaxCount, uint8(v >> 8), uint8(v), v>>22 == 1} }

// Row is a chunk of a unit.
type Row struct {
	Num int32
	Shape
}

// Span is the rows of one unit, in the order of its text.
type Span struct{ From, To int32 }

// Posting says that a row holds a word.
type Posting struct {
	Row int32
	Use
}

// Index is one scope, loaded. Reads may run together, but not beside a Commit.
type Index struct {
	store *Store
	scope int64
	key   string

	// Cursor is the version of the last Commit.
	Cursor int64
	// Rows only grows. A row that its unit's Span has left is stale.
	Rows  []Row
	spans []Span
	stale int

	mu      sync.Mutex
	decoded map[string]*[]Posting
	bytes   int
}

// Load reads a scope's rows. If it was indexed under another key, it starts empty.
func (s *Store) Load(scope int64, key string) (*Index, error) {
	x := &Index{store: s, scope: scope, key: key, decoded: map[string]*[]Posting{}}
	if err := s.scan(x.term(cursorWord), func(e entry) { x.Cursor = int64(e) }); err != nil {
		return nil, err
	}
	var ends []entry
	if err := s.scan(ownTerm(scope, endTerm), func(e entry) { ends = append(ends, e) }); err != nil || len(ends) == 0 {
		return x, err
	}
	if x.Cursor == 0 {
		return x, s.Drop(scope)
	}
	slices.Sort(ends)
	x.Rows = make([]Row, 0, len(ends))
	for _, e := range ends {
		x.appendRow(e.num(), e.chunk(), Shape{End: int32(e.value())})
	}
	return x, s.scan(ownTerm(scope, shapeTerm), func(e entry) { x.Rows[x.row(e)].setValue(e.value()) })
}

// cursorWord is no word. Its hash is found only under the right key.
const cursorWord = " "

func (x *Index) term(word string) string {
	var buffer [64]byte
	hash := sha256.Sum256(append(append(buffer[:0], x.key...), word...))
	return string(append(prefix(x.scope), hash[:8]...))
}

func (x *Index) appendRow(num int32, chunk int, shape Shape) {
	if missing := int(num) + 1 - len(x.spans); missing > 0 {
		x.spans = append(x.spans, make([]Span, missing)...)
	}
	x.Rows = append(x.Rows, Row{num, shape})
	x.spans[num] = Span{int32(len(x.Rows) - 1 - chunk), int32(len(x.Rows))}
}

func (x *Index) row(e entry) int32 { return x.spans[e.num()].From + int32(e.chunk()) }

// Span gives a unit's rows. One that is not indexed has none.
func (x *Index) Span(num int32) Span {
	if int(num) >= len(x.spans) {
		return Span{}
	}
	return x.spans[num]
}

// Worn reports whether so many rows are stale that the scope should be loaded afresh.
func (x *Index) Worn() bool { return x.stale > len(x.Rows)/2+1024 }

// Postings lists the rows that hold a word, in order. Some may be stale. The caller must not change the list.
func (x *Index) Postings(word string) ([]Posting, error) {
	x.mu.Lock()
	decoded := x.decoded[word]
	x.mu.Unlock()
	if decoded != nil {
		return *decoded, nil
	}
	var packed []uint64 // numbers sort several times faster than structs
	err := x.store.scan(x.term(word), func(e entry) { packed = append(packed, uint64(x.row(e))<<32|uint64(e.value())) })
	if err != nil {
		return nil, err
	}
	slices.Sort(packed)
	postings := make([]Posting, len(packed))
	for i, p := range packed {
		postings[i] = Posting{int32(p >> 32), useOf(uint32(p))}
	}
	x.remember(word, postings)
	return postings, nil
}

const (
	postingBytes = 8
	rowBytes     = 20
	wordBytes    = 80
)

// remember keeps about as much as the commonest words need, and starts again when queries have brought more.
func (x *Index) remember(word string, postings []Posting) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.bytes > 256<<10+len(x.Rows)*32*postingBytes {
		x.decoded, x.bytes = map[string]*[]Posting{}, 0
	}
	x.decoded[strings.Clone(word)] = &postings // else it keeps its whole query alive
	x.bytes += wordBytes + len(word) + cap(postings)*postingBytes
}

// Bytes estimates the memory that the scope holds.
func (x *Index) Bytes() int {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.bytes + cap(x.Rows)*rowBytes
}
