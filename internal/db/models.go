package db

import (
	"errors"

	"github.com/dossier/dossier/record"
)

// Model is a vector space that the record holds vectors of.
type Model struct {
	ID   int64
	Name string
	Spec string // opens it
	// Baseline is its cosine between unrelated texts, in hundredths. It is nil until it is measured.
	Baseline *int64
}

func (m *Model) fields() []any { return []any{&m.ID, &m.Name, &m.Spec, &m.Baseline} }

// ActiveModel gives the model that queries use. Its ID is 0 if there is none.
func (tx *Tx) ActiveModel() (m Model, err error) {
	_, err = tx.Get("SELECT id, name, spec, baseline FROM models WHERE active", nil, m.fields()...)
	return m, err
}

// AddModel gives the model of that name. If it is new, every unit joins its backlog.
func (tx *Tx) AddModel(name, spec string) (m Model, err error) {
	known, err := tx.Get("UPDATE models SET spec = $2 WHERE name = $1 RETURNING id, name, spec, baseline", Args{name, spec}, m.fields()...)
	if known || err != nil {
		return m, err
	}
	// The active model may not be the newest, so the service's version counts ids, which are never given twice.
	service, err := tx.LockByID(ServiceScope)
	if err != nil {
		return m, err
	}
	service.Version++
	m = Model{ID: service.Version, Name: name, Spec: spec}
	if err := tx.Exec("INSERT INTO models (id, name, spec, active) VALUES ($1, $2, $3, false)", m.ID, name, spec); err != nil {
		return m, err
	}
	return m, tx.Exec("INSERT INTO backlog (scope, model, after) SELECT id, $1, 0 FROM scopes WHERE live_units > 0", m.ID)
}

// SetBaseline keeps the first measurement of a model's baseline, so that every process gates alike.
func (tx *Tx) SetBaseline(model, hundredths int64) error {
	return tx.Exec("UPDATE models SET baseline = $2 WHERE id = $1 AND baseline IS NULL", model, hundredths)
}

// Activate makes a model the active one, and drops every other with its vectors.
func (tx *Tx) Activate(model int64) error {
	if known, err := tx.Get("SELECT 1 FROM models WHERE id = $1", Args{model}, new(int64)); !known {
		return record.First(err, errors.New("another process changed the model meanwhile; run this again"))
	}
	for _, statement := range []string{
		"UPDATE models SET active = true WHERE id = $1",
		"DELETE FROM models WHERE id <> $1",
		"DELETE FROM backlog WHERE model <> $1",
		"DELETE FROM vectors WHERE model <> $1",
	} {
		if err := tx.Exec(statement, model); err != nil {
			return err
		}
	}
	return nil
}

// HasVectors reports whether any unit has a vector.
func (tx *Tx) HasVectors() (bool, error) {
	return tx.Get("SELECT 1 FROM vectors LIMIT 1", nil, new(int64))
}
