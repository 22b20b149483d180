package contentstore

import (
	"context"
	"encoding/binary"
	"errors"

	index "github.com/blevesearch/bleve_index_api"
)

// entry is what bleve holds as a term's frequency: a unit, one of its chunks,
// and a value. Reading a term's postings then needs no look-up of ids.
type entry uint64

const (
	valueBits = 23
	chunkBits = 11
	numBits   = 28
)

// Limits of the index.
const (
	MaxChunks = 1 << chunkBits // in a unit
	MaxUnits  = 1 << numBits   // ever written to a scope
)

func entryOf(num int32, chunk int, value uint32) entry {
	return entry(num)<<(chunkBits+valueBits) | entry(chunk)<<valueBits | entry(value)
}

func (e entry) num() int32    { return int32(e >> (chunkBits + valueBits)) }
func (e entry) chunk() int    { return int(e>>valueBits) % MaxChunks }
func (e entry) value() uint32 { return uint32(e % (1 << valueBits)) }

// The terms that are not words. Every chunk has the first two.
const (
	endTerm   = 'e'
	shapeTerm = 's'
)

// prefix keeps scopes apart even where their hashes collide.
func prefix(scope int64) []byte {
	return binary.AppendUvarint(make([]byte, 0, 24), uint64(scope))
}

func ownTerm(scope int64, name byte) string { return string(append(prefix(scope), name)) }

func cursorID(scope int64) string { return string(prefix(scope)) }

func chunkID(scope int64, num int32, chunk int) string {
	return string(binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint32(prefix(scope), uint32(num)), uint16(chunk)))
}

const termField = "t"

// scan visits a term's entries, in no particular order.
func (s *Store) scan(term string, visit func(entry)) error {
	return s.read(func(r index.IndexReader) error {
		postings, err := r.TermFieldReader(context.Background(), []byte(term), termField, true, false, false)
		if err != nil {
			return err
		}
		for posting := new(index.TermFieldDoc); ; {
			if posting, err = postings.Next(posting.Reset()); posting == nil {
				return errors.Join(err, postings.Close())
			}
			visit(entry(posting.Freq))
		}
	})
}

// document is a bleve document whose terms are known already.
type document struct {
	id, terms field
	entries   []index.TokenFreq
}

func newDocument(id string, terms int) *document {
	d := &document{
		id:      field{"_id", []byte(id), index.IndexField | index.StoreField, index.TokenFrequencies{}},
		terms:   field{termField, nil, index.IndexField, make(index.TokenFrequencies, terms)},
		entries: make([]index.TokenFreq, 1, terms+1),
	}
	d.entries[0].SetFrequency(1)
	d.id.tokens[id] = &d.entries[0]
	return d
}

func (d *document) add(term string, e entry) {
	d.entries = append(d.entries, index.TokenFreq{})
	token := &d.entries[len(d.entries)-1]
	token.SetFrequency(int(e))
	d.terms.tokens[term] = token
}

func (d *document) ID() string                                 { return string(d.id.value) }
func (d *document) VisitFields(visit index.FieldVisitor)       { visit(&d.id); visit(&d.terms) }
func (d *document) Size() int                                  { return 0 }
func (d *document) VisitComposite(index.CompositeFieldVisitor) {}
func (d *document) HasComposite() bool                         { return false }
func (d *document) NumPlainTextBytes() uint64                  { return 0 }
func (d *document) AddIDField()                                {}
func (d *document) StoredFieldsBytes() uint64                  { return 0 }
func (d *document) Indexed() bool                              { return true }

type field struct {
	name    string
	value   []byte
	options index.FieldIndexingOptions
	tokens  index.TokenFrequencies
}

func (f *field) Name() string                                     { return f.name }
func (f *field) Value() []byte                                    { return f.value }
func (f *field) Options() index.FieldIndexingOptions              { return f.options }
func (f *field) AnalyzedTokenFrequencies() index.TokenFrequencies { return f.tokens }
func (f *field) AnalyzedLength() int                              { return 1 }
func (f *field) EncodedFieldType() byte                           { return 't' }
func (f *field) ArrayPositions() []uint64                         { return nil }
func (f *field) Analyze()                                         {}
func (f *field) NumPlainTextBytes() uint64                        { return 0 }
