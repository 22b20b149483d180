package dossier

import (
	"cmp"
	"context"
	"reflect"
	"runtime/debug"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/probe"
	"github.com/dossier/dossier/record"
)

// version is set by the linker, for a build that has no repository to take it from.
var version string

// Version gives the version of this module, also within another program. In a clone, Go derives it from the tag or commit.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == reflect.TypeFor[Status]().PkgPath() && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return cmp.Or(version, "devel")
}

// Status says how the service is doing. Its counts cover what the caller may see.
type Status struct {
	Version  string   `json:"version"`
	Embedder string   `json:"embedder"`
	Units    int64    `json:"units"`
	Pending  int64    `json:"pending" doc:"Units that wait for vectors. Keywords find them already."`
	Degraded []string `json:"degraded"`
}

// Status reports on the whole service, or on the app or scope given.
func (s *Service) Status(ctx context.Context, place record.Place) (Status, error) {
	out := Status{Version: Version(), Embedder: noEmbedder, Degraded: []string{}}
	if place != (record.Place{}) {
		if err := s.authoriseApp(&place); err != nil {
			return out, err
		}
	}
	var row db.Model
	err := s.db.Read(ctx, func(tx *db.Tx) (err error) {
		if row, err = s.models.active(tx); err != nil {
			return err
		}
		return s.count(tx, place, row.ID, &out)
	})
	if err != nil || row.ID == 0 {
		return out, err
	}
	out.Embedder = row.Name
	if err := s.embedderTrouble(row); err != nil {
		out.Degraded = append(out.Degraded, probe.Unavailable(err))
	}
	return out, nil
}

func (s *Service) count(tx *db.Tx, place record.Place, model int64, out *Status) error {
	scopes, err := tx.Scopes()
	if err != nil {
		return err
	}
	seen := map[int64]bool{}
	for _, scope := range scopes {
		if scope.Scope == db.Shelf {
			// Cards wait for vectors too, though they are not units.
			seen[scope.ID] = s.caller.CoversApp(scope.App) && (place.App == "" || place.App == scope.App)
		} else if s.sees(place, scope.Place) {
			seen[scope.ID] = true
			out.Units += scope.LiveUnits
		}
	}
	out.Pending, err = tx.PendingIn(model, func(scope int64) bool { return seen[scope] })
	return err
}

func (c *core) embedderTrouble(row db.Model) error {
	model, err := c.models.of(row)
	if err != nil {
		return err
	}
	c.chores.mu.Lock()
	defer c.chores.mu.Unlock()
	return record.First(model.Ready(), c.chores.failure)
}

// WaitForEmbedder waits until the first attempt to load or download the model has
// ended. An error says what is missing; the service then answers by keyword.
func (s *Service) WaitForEmbedder(ctx context.Context) error {
	var row db.Model
	if err := s.db.Read(ctx, func(tx *db.Tx) (err error) { row, err = s.models.active(tx); return err }); err != nil || row.ID == 0 {
		return err
	}
	model, err := s.models.of(row)
	if err != nil {
		return err
	}
	return model.Wait(ctx)
}

// Ready reports whether the record answers.
func (s *Service) Ready(ctx context.Context) error {
	return s.db.Read(ctx, func(tx *db.Tx) error { _, err := tx.ScopeByID(db.ServiceScope); return err })
}
