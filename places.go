package dossier

import (
	"cmp"
	"context"
	"encoding/base64"
	"strings"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// ListNamesRequest asks for a page of names, in the order of their bytes.
type ListNamesRequest struct {
	Prefix string `json:"prefix,omitempty" doc:"Keeps the names that start with it."`
	Page
}

// NamePage is a page of names.
type NamePage struct {
	Names []string `json:"names"`
	Next
}

// Apps lists the apps that the caller may see.
func (s *Service) Apps(ctx context.Context, req ListNamesRequest) (NamePage, error) {
	return s.names(ctx, req, s.caller.CoversApp, "SELECT DISTINCT app FROM scopes WHERE app >= $1 ORDER BY app")
}

// ListScopesRequest asks for a page of an app's scopes.
type ListScopesRequest struct {
	App string `json:"app,omitempty" doc:"The tenant. Defaults to the token's app, else to default."`
	ListNamesRequest
}

// Scopes lists the scopes of an app that the caller may see.
func (s *Service) Scopes(ctx context.Context, req ListScopesRequest) (NamePage, error) {
	place := record.Place{App: req.App}
	if err := s.authoriseApp(&place); err != nil {
		return NamePage{}, err
	}
	visible := func(name string) bool {
		return name != db.Shelf && s.caller.Covers(record.Place{App: place.App, Scope: name})
	}
	return s.names(ctx, req.ListNamesRequest, visible, "SELECT name FROM scopes WHERE name >= $1 AND app = $2 ORDER BY name", place.App)
}

// names pages a query whose first parameter is the name to start at. The cursor is the next page's first name.
func (s *Service) names(ctx context.Context, req ListNamesRequest, visible func(string) bool, query string, args ...any) (NamePage, error) {
	out := NamePage{Names: []string{}}
	from, err := base64.RawURLEncoding.DecodeString(req.Cursor)
	if err != nil {
		return out, record.Invalid("cursor", "is not one that this list gave; leave it out to start again")
	}
	if err := record.First(record.CheckName("prefix", req.Prefix), record.CheckCount("limit", req.Limit, maxPage)); err != nil {
		return out, err
	}
	err = s.db.Read(ctx, func(tx *db.Tx) error {
		var name string
		for err := range tx.Each(query, append(db.Args{max(string(from), req.Prefix)}, args...), &name) {
			switch {
			case err != nil || !strings.HasPrefix(name, req.Prefix):
				return err
			case !visible(name):
			case len(out.Names) == cmp.Or(req.Limit, defaultPage):
				out.Cursor = base64.RawURLEncoding.EncodeToString([]byte(name))
				return nil
			default:
				out.Names = append(out.Names, name)
			}
		}
		return nil
	})
	return out, err
}
