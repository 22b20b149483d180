package rank

import (
	"sync"

	"github.com/dossier/dossier/contentstore"
	"github.com/dossier/dossier/record"
)

// batchChunks bounds the memory that indexing takes.
const batchChunks = 4096

// batch is units on their way into the keyword index.
type batch struct {
	analyser
	index    *contentstore.Index
	units    []contentstore.Unit
	chunks   int
	revision int64

	committing sync.WaitGroup
	err        error
}

func (b *batch) add(u *record.StoredUnit) {
	indexed := contentstore.Unit{Num: int32(u.Ref.Num)}
	if !u.Erased() {
		indexed.Chunks = b.analyse(&u.Unit)
	}
	b.units, b.chunks, b.revision = append(b.units, indexed), b.chunks+max(len(indexed.Chunks), 1), u.Revision
}

// commit starts to index the units so far. After a failure it drops them, as the cursor must not pass a gap.
func (b *batch) commit() {
	if units, revision := b.units, b.revision; b.wait() == nil && len(units) > 0 {
		b.committing.Go(func() { b.err = b.index.Commit(units, revision) })
	}
	b.units, b.chunks = nil, 0
}

func (b *batch) wait() error {
	b.committing.Wait()
	return b.err
}
