package contentstore

import (
	index "github.com/blevesearch/bleve_index_api"
)

// Unit replaces whatever was indexed under its number, which is from 1 to
// MaxUnits-1. With no chunks, it erases that.
type Unit struct {
	Num    int32
	Chunks []Chunk
}

// Chunk is a part of a unit's text.
type Chunk struct {
	Shape
	Uses []WordUse // each word once
}

// WordUse is a word, and how a chunk uses it.
type WordUse struct {
	Word string
	Use
}

// Commit indexes units, each at most once, and moves the cursor. If it fails, the scope must be loaded again.
func (x *Index) Commit(units []Unit, cursor int64) error {
	c := commit{x, index.NewBatch(), map[string]hashedWord{}, ownTerm(x.scope, endTerm), ownTerm(x.scope, shapeTerm)}
	for _, u := range units {
		c.erase(u.Num)
		for i, chunk := range u.Chunks {
			c.add(u.Num, i, chunk)
		}
	}
	d := newDocument(cursorID(x.scope), 1)
	d.add(x.term(cursorWord), entry(cursor))
	c.batch.Update(d)
	x.Cursor = cursor
	return x.store.bleve.Batch(c.batch)
}

type commit struct {
	*Index
	batch      *index.Batch
	hashed     map[string]hashedWord
	end, shape string
}

type hashedWord struct {
	term    string
	decoded *[]Posting // nil unless it is in memory
}

func (c *commit) erase(num int32) {
	span := c.Span(num)
	for chunk := range int(span.To - span.From) {
		c.batch.Delete(chunkID(c.scope, num, chunk))
		c.spans[num] = Span{}
		c.stale++
	}
}

func (c *commit) add(num int32, place int, chunk Chunk) {
	c.appendRow(num, place, chunk.Shape)
	d := newDocument(chunkID(c.scope, num, place), len(chunk.Uses)+2)
	d.add(c.end, entryOf(num, place, uint32(chunk.End)))
	d.add(c.shape, entryOf(num, place, chunk.value()))
	for _, use := range chunk.Uses {
		word := c.hash(use.Word)
		d.add(word.term, entryOf(num, place, use.value()))
		if word.decoded != nil {
			*word.decoded = append(*word.decoded, Posting{int32(len(c.Rows) - 1), use.Use})
			c.bytes += postingBytes
		}
	}
	c.batch.Update(d)
}

func (c *commit) hash(word string) hashedWord {
	hashed, ok := c.hashed[word]
	if !ok {
		hashed = hashedWord{c.term(word), c.decoded[word]}
		c.hashed[word] = hashed
	}
	return hashed
}
