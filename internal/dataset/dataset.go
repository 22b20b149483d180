// Package dataset reads the labelled sets that ranking is fitted and measured on.
// A set is a folder of gzipped JSON Lines, as docs/benchmarks.md describes.
package dataset

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/record"
)

// Unit is a row of a corpus.
type Unit struct {
	record.Unit
	Scope string `json:"scope"`
}

// Query is a question, and the ids of the units that answer it.
type Query struct {
	Scope    string      `json:"scope"`
	Text     string      `json:"text"`
	Time     record.Time `json:"time"`
	Relevant []string    `json:"relevant"`
}

// Read reads the rows of one of a set's files, such as "corpus" or "queries".
func Read[T any](folder, name string) ([]*T, error) {
	path := filepath.Join(folder, name+".jsonl.gz")
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	plain, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	var rows []*T
	for lines := jsontext.NewDecoder(plain); ; {
		row := new(T)
		if err := json.UnmarshalDecode(lines, row); errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, fmt.Errorf("read %s: %w", path, err)
		}
		rows = append(rows, row)
	}
}

// Spread picks up to count rows evenly, the same ones every time.
func Spread[T any](all []T, count int) []T {
	chosen := make([]T, min(count, len(all)))
	for i := range chosen {
		chosen[i] = all[i*len(all)/len(chosen)]
	}
	return chosen
}

// Scores says how good a ranking's first ten are, each from 0 to 1.
type Scores struct{ Recall, NDCG, Top1 float64 }

// Score judges a ranking of ids.
func (q *Query) Score(ranked []string) (s Scores) {
	wanted := slices.Compact(slices.Sorted(slices.Values(q.Relevant)))
	ideal := 0.0
	for i := range 10 {
		gain := 1 / math.Log2(float64(i+2))
		if i < len(wanted) {
			ideal += gain
		}
		if i < len(ranked) && slices.Contains(wanted, ranked[i]) {
			s.Recall, s.NDCG = s.Recall+1/float64(len(wanted)), s.NDCG+gain
			s.Top1 = max(s.Top1, math.Floor(gain))
		}
	}
	s.NDCG /= ideal
	return s
}
