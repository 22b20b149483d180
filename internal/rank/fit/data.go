package main

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/record"
)

// set is one folder of labelled data.
type set struct {
	name    string
	units   []*unit
	queries []*query
}

type unit struct {
	record.Unit
	Scope string `json:"scope"`

	tokens int
}

type query struct {
	Scope    string      `json:"scope"`
	Text     string      `json:"text"`
	Time     record.Time `json:"time"`
	Relevant []string    `json:"relevant"`

	heldOut bool
	vector  []float32
}

// readSet keeps the first scopes that have queries, and queries spread evenly over those.
func readSet(folder string, mostScopes, mostQueries int) (*set, error) {
	units, err := readLines[unit](filepath.Join(folder, "corpus.jsonl.gz"))
	if err != nil {
		return nil, err
	}
	queries, err := readLines[query](filepath.Join(folder, "queries.jsonl.gz"))
	if err != nil {
		return nil, err
	}
	scopes := map[string]int{}
	for _, q := range queries {
		if scopes[q.Scope] == 0 && len(scopes) < mostScopes {
			scopes[q.Scope] = len(scopes) + 1
		}
	}
	s := &set{name: filepath.Base(folder)}
	s.units = slices.DeleteFunc(units, func(u *unit) bool { return scopes[u.Scope] == 0 })
	s.queries = spread(slices.DeleteFunc(queries, func(q *query) bool { return scopes[q.Scope] == 0 }), mostQueries)
	for i, q := range s.queries {
		// Whole scopes are held out where there are enough of them.
		if q.heldOut = i%2 == 1; len(scopes) >= 4 {
			q.heldOut = scopes[q.Scope]%2 == 0
		}
	}
	return s, nil
}

func spread[T any](all []T, count int) []T {
	chosen := make([]T, min(count, len(all)))
	for i := range chosen {
		chosen[i] = all[i*len(all)/len(chosen)]
	}
	return chosen
}

func readLines[T any](path string) ([]*T, error) {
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
