package dossier

import (
	"context"

	"github.com/dossier/dossier/internal/audit"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/policy"
	"github.com/dossier/dossier/record"
)

// Role is what a token may do.
type Role = policy.Role

// Grant is a role, and where it holds.
type Grant = policy.Grant

// The roles. Write and Review each include Read, and not each other.
const (
	Read   = policy.Read
	Write  = policy.Write
	Review = policy.Review
	Admin  = policy.Admin
)

// authorise refuses a caller without one of the roles, and fills in the place's defaults.
func (s *Service) authorise(place *record.Place, roles ...Role) (err error) {
	if err := record.First(s.caller.Require(roles...), place.Check(), noSecret("app", place.App), noSecret("scope", place.Scope)); err != nil {
		return err
	}
	*place, err = s.caller.Resolve(*place)
	return err
}

// RefRequest names a record by its ref. A ref says where its record lives, so
// the app and the scope are optional: where given, they must agree.
type RefRequest struct {
	record.Place
	Ref string `json:"ref"`
}

// locate finds the scope of a ref. Whatever the caller may not see is not found.
// For a card it gives the app's shelf, and the card's own scope is still to be checked.
func (s *Service) locate(tx *db.Tx, field string, at record.Place, text string) (record.Ref, *db.Scope, error) {
	ref, ok := record.ParseRef(text)
	if !ok || ref.Scope == db.ServiceScope {
		return ref, nil, notFound(field)
	}
	scope, err := tx.ScopeByID(ref.Scope)
	switch {
	case err != nil:
		return ref, nil, err
	case scope == nil || scope.Erased() || (scope.Scope == db.Shelf) != (ref.Kind == record.CardRef):
	case ref.Kind == record.CardRef && s.caller.CoversApp(scope.App) && (at.App == "" || at.App == scope.App):
		return ref, scope, nil
	case ref.Kind != record.CardRef && s.sees(at, scope.Place):
		return ref, scope, nil
	}
	return ref, nil, notFound(field)
}

// sees reports whether a record's place is within the caller's binding, and agrees with what the caller said of it.
func (s *Service) sees(said, actual record.Place) bool {
	return s.caller.Covers(actual) && (said.App == "" || said.App == actual.App) && (said.Scope == "" || said.Scope == actual.Scope)
}

func notFound(field string) error {
	return record.Refuse(record.CodeNotFound, field, "names nothing that this token can see here; check it, and the app and scope")
}

// inScope runs a write on a scope that it locks, and makes if it is new.
func (s *Service) inScope(ctx context.Context, place record.Place, f func(*db.Tx, *db.Scope) error) error {
	defer s.models.hold()()
	return s.db.Write(ctx, func(tx *db.Tx) error {
		scope, err := tx.Lock(place)
		if err != nil {
			return err
		}
		return f(tx, scope)
	})
}

// audit notes what the caller did in a locked scope.
func (s *Service) audit(tx *db.Tx, scope *db.Scope, event string, payload audit.Payload) error {
	return audit.Append(tx, scope, audit.Event{Identity: audit.Identity{Actor: s.caller.Name}, Event: event, Status: record.OK, Time: s.now()}, payload)
}

// itself gives the service as its own background work uses it.
func (c *core) itself() *Service {
	return &Service{c, policy.Caller{Name: "dossier", Grant: Grant{Role: Admin}}}
}

// authoriseApp is authorise for a read in which no scope means all of the caller's.
func (s *Service) authoriseApp(place *record.Place) (err error) {
	if place.Scope != "" {
		return s.authorise(place, Read)
	}
	if err := place.Check(); err != nil {
		return err
	}
	place.App, err = s.caller.ResolveApp(place.App)
	return err
}
