package main

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/dossier/dossier/embed"
)

// cache keeps vectors by their model and text, in a file that only grows.
type cache struct {
	model   embed.Model
	path    string
	vectors map[key][]float32
}

type key [16]byte

// header comes before each vector in the file.
type header struct {
	Key        key
	Dimensions uint32
}

func openCache(path string, model embed.Model) (*cache, error) {
	c := &cache{model, path, map[key][]float32{}}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	for err == nil && len(data) > 0 {
		var h header
		var n int
		if n, err = binary.Decode(data, binary.LittleEndian, &h); err == nil {
			c.vectors[h.Key] = make([]float32, min(int(h.Dimensions), len(data)))
			_, err = binary.Decode(data[n:], binary.LittleEndian, c.vectors[h.Key])
			data = data[min(n+4*int(h.Dimensions), len(data)):]
		}
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w; delete it to start again", path, err)
	}
	return c, nil
}

func (c *cache) key(role, text string) key {
	hash := sha256.Sum256([]byte(c.model.Name() + role + text))
	return key(hash[:len(key{})])
}

// The roles of a text. Some models embed the two differently.
const (
	asQuery   = "\x00q"
	asPassage = "\x00p"
)

// get gives nil for a text that the model cannot read.
func (c *cache) get(role, text string) []float32 {
	if v := c.vectors[c.key(role, text)]; len(v) > 0 {
		return v
	}
	return nil
}

// fill embeds the texts that the cache lacks.
func (c *cache) fill(ctx context.Context, role string, texts []string) error {
	missing := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return c.vectors[c.key(role, text)] != nil })
	if len(missing) == 0 {
		return nil
	}
	fmt.Fprintf(os.Stderr, "embedding %d texts into %s\n", len(missing), c.path)
	if err := c.model.Wait(ctx); err != nil {
		return err
	}
	for batch := range slices.Chunk(missing, 64) {
		vectors, err := c.embed(ctx, role, batch)
		if err == nil {
			err = c.save(role, batch, vectors)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *cache) embed(ctx context.Context, role string, texts []string) (vectors [][]float32, err error) {
	if role == asPassage {
		return c.model.Passages(ctx, texts)
	}
	vectors = make([][]float32, len(texts))
	for i := 0; err == nil && i < len(texts); i++ {
		vectors[i], err = c.model.Query(ctx, texts[i])
	}
	return vectors, err
}

func (c *cache) save(role string, texts []string, vectors [][]float32) error {
	var data []byte
	for i, v := range vectors {
		h := header{c.key(role, texts[i]), uint32(len(v))}
		c.vectors[h.Key] = append([]float32{}, v...)
		data, _ = binary.Append(data, binary.LittleEndian, h) // both have a fixed size
		data, _ = binary.Append(data, binary.LittleEndian, v)
	}
	file, err := os.OpenFile(c.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
