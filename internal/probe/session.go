// Package probe puts a request's questions to the ranker. It embeds each text
// once, beside the keyword work and under a deadline, merges the answers, and
// keeps account of whatever weakened them.
package probe

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/dossier/dossier/embed"
	"github.com/dossier/dossier/internal/rank"
)

// Deadline is how long a request waits for its vectors before keywords answer alone.
const Deadline = 3 * time.Second

// Session serves one request, on one goroutine.
type Session struct {
	Ranker *rank.Ranker
	Cache  *Cache
	// Model is nil where keywords are to answer alone.
	Model    embed.Model
	ModelID  int64
	Baseline float32
	// Failure is why the embedder gave no vector, if it did not.
	Failure error

	deadline time.Time
	vectors  map[string]*future
	pending  map[int64]int
}

type future struct {
	done   chan struct{}
	vector []float32
	err    error
}

// Start begins to embed a text that a search will need.
func (s *Session) Start(ctx context.Context, text string) {
	if s.Model == nil || text == "" || s.vectors[text] != nil {
		return
	}
	if s.vectors == nil {
		s.vectors, s.deadline = map[string]*future{}, time.Now().Add(Deadline)
	}
	f, key := &future{done: make(chan struct{})}, vectorKey{s.ModelID, sha256.Sum256([]byte(text))}
	s.vectors[text] = f
	if vector, ok := s.Cache.vectors.Get(key); ok {
		f.vector = vector
		close(f.done)
		return
	}
	ctx, cancel := context.WithDeadline(ctx, s.deadline)
	go func() {
		defer close(f.done)
		defer cancel()
		if f.vector, f.err = s.Model.Query(ctx, text); f.err == nil {
			s.Cache.vectors.Put(key, f.vector, 4*len(f.vector)+entryOverhead)
		}
	}()
}

// vector gives the means to wait for the vector of a text that was started.
func (s *Session) vector(text string) func() []float32 {
	f := s.vectors[text]
	if f == nil {
		return nil
	}
	return func() []float32 {
		if <-f.done; f.err != nil {
			s.Failure = f.err
		}
		return f.vector
	}
}

// Degraded says what weakened the session's searches.
func (s *Session) Degraded() []string {
	degraded := []string{}
	if errors.Is(s.Failure, context.DeadlineExceeded) {
		degraded = append(degraded, Unavailable(fmt.Errorf("no answer within %s", Deadline)))
	} else if s.Failure != nil {
		degraded = append(degraded, Unavailable(s.Failure))
	}
	pending := 0
	for _, units := range s.pending {
		pending += units
	}
	if pending > 0 {
		degraded = append(degraded, fmt.Sprintf("vectors_pending: %d units are found by keyword only until they are embedded", pending))
	}
	return degraded
}

// Unavailable words an embedder's failure for a reply's list of what is degraded.
func Unavailable(cause error) string {
	return "embedder_unavailable: recall is by keyword only: " + cause.Error()
}
