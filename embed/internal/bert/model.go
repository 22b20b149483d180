// Package bert runs sentence-transformers BERT models on int8 weights.
//
// Convert turns a model's folder into one packed file, which Open maps into
// memory as it stands. Each text is computed alone, by one goroutine, so its
// vector never depends on a batch or on the number of threads.
package bert

import (
	"math"
	"slices"
	"sync"

	"github.com/blevesearch/mmap-go"

	"github.com/dossier/dossier/embed/internal/kernel"
	"github.com/dossier/dossier/embed/internal/wordpiece"
)

// A Role picks the prompt that the model expects before a text.
type Role int

// The two roles of a text in a search.
const (
	Query Role = iota
	Passage
)

// A Model is safe for concurrent use, until Close.
type Model struct {
	config
	weights
	tokenizer *wordpiece.Tokenizer
	mapped    mmap.MMap
	passes    sync.Pool
}

// Close unmaps the weights. No call may be running.
func (m *Model) Close() error { return m.mapped.Unmap() }

// Embed returns the unnormalised vector of as much of text as fits the window,
// or nil if the model cannot read it. It calls step between short pieces of
// work, and stops if step fails.
func (m *Model) Embed(text string, role Role, step func() error) ([]float32, error) {
	p, ok := m.passes.Get().(*pass)
	if !ok {
		p = &pass{Model: m}
	}
	defer m.passes.Put(p)
	m.tokenizer.Encode(&p.tokens, m.Prompts[role], text, m.Window)
	if !p.tokens.Readable() {
		return nil, nil
	}
	if err := p.run(step); err != nil {
		return nil, err
	}
	return m.pool(p.state, len(p.tokens.IDs)), nil
}

// Tokens returns the ids that Embed computes for a passage.
func (m *Model) Tokens(text string) []int32 {
	var e wordpiece.Encoding
	m.tokenizer.Encode(&e, m.Prompts[Passage], text, m.Window)
	return e.IDs
}

func (m *Model) pool(state kernel.Matrix, tokens int) []float32 {
	vector := slices.Clone(state.Row(0)[:m.Width])
	for t := 1; t < tokens && m.Pooling != poolFirst; t++ {
		for i, v := range state.Row(t)[:m.Width] {
			if m.Pooling == poolMax {
				vector[i] = max(vector[i], v)
			} else {
				vector[i] += v
			}
		}
	}
	return vector
}

// queryScale folds attention's scaling, and Softmax's base 2, into the query weights.
func (c *config) queryScale() float32 {
	return float32(math.Log2E / math.Sqrt(float64(c.Width/c.Heads)))
}
