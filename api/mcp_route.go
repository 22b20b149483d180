package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/api/mcp"
	"github.com/dossier/dossier/internal/wire"
	"github.com/dossier/dossier/internal/workspace"
	"github.com/dossier/dossier/record"
)

// mcpAddress is the query of /mcp. The person who configures the client chooses it, and the model cannot.
type mcpAddress struct {
	record.Place
	Trace string `json:"trace,omitempty"`
}

func (s *server) mountMCP(router chi.Router) {
	router.Post("/mcp", s.authenticated(func(w http.ResponseWriter, r *http.Request, caller *dossier.Service) {
		desk, err := deskAt(r.URL.RawQuery, caller)
		if err != nil {
			fail(w, r, err)
			return
		}
		desk.ServeHTTP(w, r)
	}))
}

func deskAt(query string, caller *dossier.Service) (desk mcp.Desk, err error) {
	values, err := queryOf(query)
	if err != nil {
		return desk, err
	}
	var at mcpAddress
	if err := wire.DecodeValues(values, &at); err != nil {
		return desk, err
	}
	desk.Trace = func(context.Context) string { return cmp.Or(at.Trace, workspace.Trace("", time.Now())) }
	desk.Agent, err = caller.Agent(at.Place)
	return desk, err
}
