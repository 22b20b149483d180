package rank_test

import (
	"context"
	"testing"

	"github.com/viterin/vek/vek32"

	"github.com/dossier/dossier/embed/embedtest"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/rank"
	"github.com/dossier/dossier/vectorstore"
)

// narrow is a model to which all texts are much alike.
type narrow struct{ *embedtest.Model }

func (m narrow) Vector(text string) []float32 {
	v := vek32.Add(m.Model.Vector(text), vek32.MulNumber(m.Model.Vector("offset"), 1.6))
	return vek32.DivNumber(v, vek32.Norm(v))
}

func (m narrow) Query(_ context.Context, text string) ([]float32, error) { return m.Vector(text), nil }

func (m narrow) Passages(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		vectors = append(vectors, m.Vector(text))
	}
	return vectors, nil
}

func TestTheGateAllowsForAModelsBaseline(t *testing.T) {
	w, model := newWorld(t), narrow{standIn}
	w.note(notes[0])
	w.write(func(tx *db.Tx, s *db.Scope) error {
		added, err := tx.AddModel("narrow", "")
		w.must(err)
		w.model = added.ID
		return tx.PutVectors(s, w.model, db.Vectors{Num: 1, Revision: 1, Data: vectorstore.Encode([][]float32{model.Vector(notes[0])})})
	})
	baseline, err := rank.Baseline(t.Context(), model)
	w.must(err)
	for text, want := range map[string][]int64{"soldering iron": nil, "is Alice allergic to shellfish": {1}} {
		got := w.search(rank.Query{Text: text, Baseline: baseline, Vector: func() []float32 { return model.Vector(text) }})
		w.expect(text, relevant(got.Hits), want...)
	}
}
