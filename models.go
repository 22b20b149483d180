package dossier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/dossier/dossier/embed"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/probe"
)

const (
	noEmbedder      = "none"
	defaultEmbedder = "builtin"
)

// ErrOtherModel is why Open refuses an embedder that did not make the folder's vectors.
var ErrOtherModel = errors.New("this folder's vectors are from another model")

// models follows the record's active model. Vectors of two models never meet.
type models struct {
	options embed.Options
	// off leaves the record's model alone, and answers by keyword.
	off bool

	mu     sync.Mutex
	opened map[string]embed.Model
	inUse  embed.Model
}

func openModels(ctx context.Context, d *db.DB, o Options) (*models, error) {
	m := &models{options: embed.Options{Progress: o.Progress}, off: o.Embed == noEmbedder && o.Model == nil, opened: map[string]embed.Model{}}
	var active db.Model
	err := d.Read(ctx, func(tx *db.Tx) (err error) { active, err = tx.ActiveModel(); return err })
	if err != nil || m.off || o.Embed == "" && o.Model == nil && active.ID != 0 {
		return m, err
	}
	spec := cmp.Or(o.Embed, defaultEmbedder)
	model, spec, err := m.open(spec, o.Model)
	if err != nil || model.Name() == active.Name {
		return m, err
	}
	return m, d.Write(ctx, func(tx *db.Tx) error { return adopt(tx, model.Name(), spec) })
}

// adopt makes a model the active one, unless the record has vectors of another.
func adopt(tx *db.Tx, name, spec string) error {
	active, err := tx.ActiveModel()
	if err != nil || active.Name == name {
		return err
	}
	if used, err := tx.HasVectors(); err != nil {
		return err
	} else if used && active.ID != 0 {
		return fmt.Errorf("%w, %s, and %s cannot use them; keep --embed %s, or change model with `dossier reindex --embed %s`",
			ErrOtherModel, active.Name, name, active.Spec, spec)
	}
	row, err := tx.AddModel(name, spec)
	if err != nil {
		return err
	}
	return tx.Activate(row.ID)
}

// open opens a spec, unless the caller brought its own model. It gives the spec to store.
func (m *models) open(spec string, own embed.Model) (model embed.Model, _ string, err error) {
	if model = own; own != nil {
		spec = own.Name()
	} else if model, err = embed.Open(spec, m.options); err != nil {
		return nil, "", err
	}
	spec = embed.Portable(spec)
	m.mu.Lock()
	defer m.mu.Unlock()
	if known := m.opened[model.Name()]; known != nil && known != model {
		return known, spec, model.Close()
	}
	m.opened[model.Name()] = model
	return model, spec, nil
}

// of gives the model of a row, and opens it on first use.
func (m *models) of(row db.Model) (embed.Model, error) {
	m.mu.Lock()
	model := m.opened[row.Name]
	m.mu.Unlock()
	if model != nil {
		return model, nil
	}
	model, _, err := m.open(row.Spec, nil)
	if err == nil && model.Name() != row.Name {
		return nil, fmt.Errorf("%s is now %s, and this folder's vectors are from %s; run `dossier reindex --embed %[1]s`", row.Spec, model.Name(), row.Name)
	}
	return model, err
}

// active gives the row of the model that this process uses. Its ID is 0 if that is none.
func (m *models) active(tx *db.Tx) (db.Model, error) {
	if m.off {
		return db.Model{}, nil
	}
	return tx.ActiveModel()
}

// hold makes background embedding step aside until release.
func (m *models) hold() (release func()) {
	m.mu.Lock()
	model := m.inUse
	m.mu.Unlock()
	if model == nil {
		return func() {}
	}
	return model.Hold()
}

func (m *models) use(model embed.Model) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.inUse = model
}

func (m *models) close() (err error) {
	for _, model := range m.opened {
		err = errors.Join(err, model.Close())
	}
	return err
}

type session = probe.Session

// probe runs a read that searches, with the model that its snapshot names.
func (c *core) probe(ctx context.Context, f func(*db.Tx, *session) error) error {
	defer c.models.hold()()
	return c.db.Read(ctx, func(tx *db.Tx) error {
		row, err := c.models.active(tx)
		if err != nil {
			return err
		}
		s := &session{Ranker: c.ranker, Cache: c.probes, ModelID: row.ID}
		if row.Baseline != nil {
			s.Baseline = float32(*row.Baseline) / 100
		}
		if row.ID != 0 {
			s.Model, s.Failure = c.models.of(row)
		}
		return f(tx, s)
	})
}
