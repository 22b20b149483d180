package main

import (
	"path/filepath"
	"slices"

	"github.com/dossier/dossier/internal/dataset"
)

// set is one folder of labelled data.
type set struct {
	name    string
	units   []*unit
	queries []*query
}

type unit struct {
	dataset.Unit
	tokens int
}

type query struct {
	dataset.Query
	heldOut bool
	vector  []float32
}

// readSet keeps the first scopes that have queries, and queries spread evenly over those.
func readSet(folder string, mostScopes, mostQueries int) (*set, error) {
	units, err := dataset.Read[unit](folder, "corpus")
	if err != nil {
		return nil, err
	}
	queries, err := dataset.Read[query](folder, "queries")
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
	s.queries = dataset.Spread(slices.DeleteFunc(queries, func(q *query) bool { return scopes[q.Scope] == 0 }), mostQueries)
	for i, q := range s.queries {
		// Whole scopes are held out where there are enough of them.
		if q.heldOut = i%2 == 1; len(scopes) >= 4 {
			q.heldOut = scopes[q.Scope]%2 == 0
		}
	}
	return s, nil
}
