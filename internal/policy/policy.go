// Package policy says who may do what, and where. It owns roles, their
// bindings, and the tokens that carry them.
package policy

import (
	"slices"

	"github.com/dossier/dossier/record"
)

// Role is what a caller may do.
type Role string

// The roles. Write and Review each include Read, and not each other.
const (
	Read   Role = "read"
	Write  Role = "write"
	Review Role = "review"
	Admin  Role = "admin"
)

// Roles lists the roles.
var Roles = []Role{Read, Write, Review, Admin}

// Grant is a role, and the part of the service where it holds.
type Grant struct {
	Role   Role     `json:"role"`
	App    string   `json:"app,omitempty" doc:"Binds it to one app."`
	Scopes []string `json:"scopes,omitempty" doc:"Binds it to these scopes of its app, which then defaults to default."`
}

// Check reports the first field that is not valid.
func (g Grant) Check() error {
	if g.Scopes != nil && len(g.Scopes) == 0 {
		return record.Invalid("scopes", "is empty; name a scope, or leave it out to allow all")
	}
	return record.First(record.Require("role", string(g.Role)), record.CheckOneOf("role", g.Role, Roles),
		record.CheckName("app", g.App), record.CheckNames("scopes", g.Scopes))
}

// Caller is someone who holds a grant.
type Caller struct {
	Name string `json:"name" doc:"Stands for the token in reviews and the audit log."`
	Grant
	// Session marks a person in the console, who may erase by ref though they may not write.
	Session bool `json:"-"`
}

// Require refuses a caller that has none of the roles.
func (g Grant) Require(roles ...Role) error {
	if g.Role == Admin || slices.Contains(roles, g.Role) || slices.Contains(roles, Read) {
		return nil
	}
	return record.Refuse(record.CodeForbidden, "", "this needs the %s role, and the token has %s; use another token", roles[0], g.Role)
}

// RequireUnbound refuses all but an admin of the whole service.
func (g Grant) RequireUnbound() error {
	if g.App != "" {
		return record.Refuse(record.CodeForbidden, "", "this reaches every app, and the token is bound to one; use an admin token with no binding")
	}
	return g.Require(Admin)
}

// Covers reports whether the binding includes a place.
func (g Grant) Covers(p record.Place) bool {
	return g.CoversApp(p.App) && (g.Scopes == nil || slices.Contains(g.Scopes, p.Scope))
}

// CoversApp reports whether the binding includes any of an app.
func (g Grant) CoversApp(app string) bool { return g.App == "" || g.App == app }

// ResolveApp fills in an app's default, and refuses one outside the binding.
func (g Grant) ResolveApp(app string) (string, error) {
	switch {
	case app == "" && g.App == "":
		return record.Default, nil
	case app == "":
		return g.App, nil
	case !g.CoversApp(app):
		return "", record.Refuse(record.CodeForbidden, "app", "is outside the token's binding; leave it out, or use another token")
	}
	return app, nil
}

// Resolve fills in a place's defaults, and refuses one outside the binding.
func (g Grant) Resolve(p record.Place) (_ record.Place, err error) {
	if p.App, err = g.ResolveApp(p.App); err != nil {
		return p, err
	}
	if p.Scope == "" {
		if p.Scope = record.Default; len(g.Scopes) == 1 {
			p.Scope = g.Scopes[0]
		} else if !g.Covers(p) {
			return p, record.Invalid("scope", "is required, as the token is bound to several; name one")
		}
	}
	if !g.Covers(p) {
		return p, record.Refuse(record.CodeForbidden, "scope", "is outside the token's binding; use one of its scopes, or another token")
	}
	return p, nil
}

// Delegate narrows a new grant to the giver's binding, so that no token makes a wider one.
func (g Grant) Delegate(to Grant) (_ Grant, err error) {
	if to.Scopes == nil {
		to.Scopes = g.Scopes
	}
	if g.App != "" || to.Scopes != nil {
		if to.App, err = g.ResolveApp(to.App); err != nil {
			return to, err
		}
	}
	for _, scope := range to.Scopes {
		if !g.Covers(record.Place{App: to.App, Scope: scope}) {
			return to, record.Refuse(record.CodeForbidden, "scopes", "reaches outside your own binding; name only your scopes")
		}
	}
	return to, nil
}
