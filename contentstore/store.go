// Package contentstore keeps the keyword index: for each scope, which chunks of
// which units hold a word. It lives in bleve, with each scope's cursor in the
// same batch as its changes, so whatever survives a crash is a true past state.
// Words are hashed with the scope's key and no text is stored.
package contentstore

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/blevesearch/bleve/v2/index/scorch"
	index "github.com/blevesearch/bleve_index_api"
)

// flushPatience bounds the wait for a disk that is full; what is not flushed is indexed again.
const flushPatience = 10 * time.Second

// Store is the index of every scope. One process at a time may open its folder.
type Store struct {
	bleve index.Index
	queue *index.AnalysisQueue
}

// Open opens the index in a folder. What is damaged is dropped, to be indexed again.
func Open(dir string) (*Store, error) {
	s := &Store{queue: index.NewAnalysisQueue(1)}
	if checkRoot(dir) != nil || dropDamagedSegments(dir) != nil || s.open(dir) != nil || s.closeIfEmpty() {
		err := os.RemoveAll(dir)
		if err == nil {
			err = s.open(dir)
		}
		if err != nil {
			s.queue.Close()
			return nil, fmt.Errorf("open the keyword index in %s: %w", dir, err)
		}
	}
	return s, nil
}

func (s *Store) open(dir string) (err error) {
	s.bleve, err = scorch.NewScorch(scorch.Name, map[string]any{
		"path":         dir,
		"unsafe_batch": true, // the record can give again whatever a crash takes
		"bolt_timeout": "1s", // else a second Open blocks for good
		"scorchPersisterOptions": map[string]any{
			"PersisterNapTimeMSec":      100, // small writes reach the disk together
			"PersisterNapUnderNumFiles": 200,
		},
	}, s.queue)
	if err != nil {
		return err
	}
	return s.bleve.Open()
}

// closeIfEmpty catches an index none of whose states would load: bleve would reuse their names.
func (s *Store) closeIfEmpty() bool {
	var count uint64
	err := s.read(func(r index.IndexReader) (err error) {
		count, err = r.DocCount()
		return err
	})
	if err == nil && count > 0 {
		return false
	}
	_ = s.bleve.Close() // its files are about to go
	return true
}

// Close writes out the latest batches, which bleve alone would drop, and closes the index.
func (s *Store) Close() error {
	defer s.queue.Close()
	flushed := make(chan error, 1)
	last := index.NewBatch()
	last.SetPersistedCallback(func(err error) { flushed <- err })
	err := s.bleve.Batch(last)
	if err == nil {
		select {
		case err = <-flushed:
		case <-time.After(flushPatience):
		}
	}
	return errors.Join(err, s.bleve.Close())
}

// Drop removes a scope, under whatever key it was indexed.
func (s *Store) Drop(scope int64) error {
	batch := index.NewBatch()
	batch.Delete(cursorID(scope))
	err := s.scan(ownTerm(scope, endTerm), func(e entry) { batch.Delete(chunkID(scope, e.num(), e.chunk())) })
	if err != nil {
		return err
	}
	return s.bleve.Batch(batch)
}

func (s *Store) read(f func(index.IndexReader) error) error {
	reader, err := s.bleve.Reader()
	if err != nil {
		return err
	}
	return errors.Join(f(reader), reader.Close())
}
