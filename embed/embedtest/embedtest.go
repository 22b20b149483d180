// Package embedtest is a fast, deterministic stand-in for an embedding model.
// Texts that share words get close vectors.
package embedtest

import (
	"context"
	"math"
	"sync"
	"unicode"
)

// Dimensions is the length of every vector.
const Dimensions = 384

// Model implements embed.Model. Its switches are safe to flip while it is in use.
type Model struct {
	name string

	mu       sync.Mutex
	failure  error
	resumed  chan struct{}
	embedded int
}

// New returns a working model. Models of different names have unrelated vectors.
func New(name string) *Model { return &Model{name: name} }

// Fail makes Ready, Wait, Query and Passages return err, until Fail(nil).
func (m *Model) Fail(err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.failure = err
}

// Hang makes Query and Passages block until resume is called or their context ends.
func (m *Model) Hang() (resume func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	resumed := make(chan struct{})
	m.resumed = resumed
	return sync.OnceFunc(func() { close(resumed) })
}

// Embedded counts the texts that Query and Passages have embedded.
func (m *Model) Embedded() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.embedded
}

// Name returns the name given to New.
func (m *Model) Name() string { return m.name }

// Ready returns the error given to Fail.
func (m *Model) Ready() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.failure
}

// Wait is Ready: there is nothing to load.
func (m *Model) Wait(context.Context) error { return m.Ready() }

// Query embeds text as Passages does.
func (m *Model) Query(ctx context.Context, text string) ([]float32, error) {
	vectors, err := m.Passages(ctx, []string{text})
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// Passages returns each text's Vector.
func (m *Model) Passages(ctx context.Context, texts []string) ([][]float32, error) {
	if err := m.admit(ctx); err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = m.Vector(text)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.embedded += len(texts)
	return vectors, nil
}

func (m *Model) admit(ctx context.Context) error {
	m.mu.Lock()
	resumed := m.resumed
	m.mu.Unlock()
	if resumed != nil {
		select {
		case <-resumed:
		case <-ctx.Done():
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return m.Ready()
}

// Hold does nothing.
func (m *Model) Hold() (release func()) { return func() {} }

// Close does nothing.
func (m *Model) Close() error { return nil }

// Vector sums a dense pseudo-random vector for each word of text, whatever its
// case. As in an English model, only Latin letters and digits make words, and a
// text with none gets nil.
func (m *Model) Vector(text string) []float32 {
	seed := uint64(1)
	for _, r := range m.name {
		seed = mix(seed + uint64(r))
	}
	var sum [Dimensions]int32
	word := seed
	for _, r := range text + " " {
		if unicode.IsDigit(r) || unicode.Is(unicode.Latin, r) {
			word = mix(word + uint64(unicode.ToLower(r)))
		} else if word != seed {
			addWord(&sum, word)
			word = seed
		}
	}
	return normalised(&sum)
}

func addWord(sum *[Dimensions]int32, word uint64) {
	for i := 0; i < Dimensions; i += 8 {
		word = mix(word)
		for j := range 8 {
			sum[i+j] += 2*int32(int8(word>>(8*j))) + 1
		}
	}
}

func normalised(sum *[Dimensions]int32) []float32 {
	var squares float64
	for _, x := range sum {
		squares += float64(x) * float64(x)
	}
	if squares == 0 {
		return nil
	}
	scale := float32(1 / math.Sqrt(squares))
	vector := make([]float32, Dimensions)
	for i, x := range sum {
		vector[i] = float32(x) * scale
	}
	return vector
}

// mix is the SplitMix64 step.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
