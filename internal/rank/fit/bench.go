package main

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"time"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/rank"
	"github.com/dossier/dossier/record"
	"github.com/dossier/dossier/vectorstore"
)

// bench is a real record and ranker, holding the sets.
type bench struct {
	db     *db.DB
	ranker *rank.Ranker
	model  int64
	units  map[record.Place][]*unit // by number, from 1
}

func openBench(ctx context.Context, dir string) (*bench, error) {
	d, err := db.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	b := &bench{db: d, units: map[record.Place][]*unit{}}
	if b.ranker, err = rank.Open(filepath.Join(dir, "index"), math.MaxInt64); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return b, d.Write(ctx, func(tx *db.Tx) error {
		model, err := tx.AddModel("cached", "cached")
		b.model = model.ID
		return err
	})
}

func (b *bench) close() error { return errors.Join(b.ranker.Close(), b.db.Close()) }

func (s *set) place(scope string) record.Place { return record.Place{App: s.name, Scope: scope} }

// embed fills the cache with a set's vectors, and gives each query its own.
func (s *set) embed(ctx context.Context, c *cache) error {
	var passages, queries []string
	for _, u := range s.units {
		passages = append(passages, rank.Passages(&u.Unit.Unit)...)
	}
	for _, q := range s.queries {
		queries = append(queries, q.Text)
	}
	err := errors.Join(c.fill(ctx, asQuery, queries), c.fill(ctx, asPassage, passages))
	for _, q := range s.queries {
		q.vector = c.get(asQuery, q.Text)
	}
	return err
}

func (b *bench) load(ctx context.Context, s *set, c *cache) error {
	return b.db.WriteUnsynced(ctx, func(tx *db.Tx) error {
		for _, u := range s.units {
			if err := b.put(tx, s.place(u.Scope), u, c); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *bench) put(tx *db.Tx, place record.Place, u *unit, c *cache) error {
	scope, err := tx.Lock(place)
	if err != nil {
		return err
	}
	stored := &record.StoredUnit{Unit: u.Unit.Unit}
	if err := tx.PutUnits(scope, stored); err != nil {
		return err
	}
	b.units[place] = append(b.units[place], u)
	var vectors [][]float32
	for _, passage := range rank.Passages(&u.Unit.Unit) {
		vectors = append(vectors, c.get(asPassage, passage))
	}
	return tx.PutVectors(scope, b.model, db.Vectors{Num: stored.Ref.Num, Revision: stored.Revision, Data: vectorstore.Encode(vectors)})
}

// ask runs one of the ranker's searches as a bundle would.
func ask[T any](ctx context.Context, b *bench, place record.Place, q *query, vectors bool, search func(*db.Tx, *db.Scope, rank.Query) (T, error)) (found T, err error) {
	asked := rank.Query{Text: q.Text, Now: q.Time, Limit: 150}
	if asked.Now.IsZero() {
		asked.Now = record.TimeOf(time.Now())
	}
	if vectors {
		asked.Model, asked.Vector = b.model, func() []float32 { return q.vector }
	}
	err = b.db.Read(ctx, func(tx *db.Tx) error {
		scope, err := tx.Scope(place)
		if err == nil {
			found, err = search(tx, scope, asked)
		}
		return err
	})
	return found, err
}
