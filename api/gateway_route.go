package api

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/api/mcp"
	"github.com/dossier/dossier/engines/toolloop"
	"github.com/dossier/dossier/internal/wire"
	"github.com/dossier/dossier/record"
)

// mountGateway serves an app's tools over MCP. The query names the app and the scope, so the model cannot.
func (s *server) mountGateway(router chi.Router) {
	router.Post("/gateway", s.authenticated(func(w http.ResponseWriter, r *http.Request, caller *dossier.Service) {
		gateway, err := gatewayAt(r, caller)
		if err != nil {
			fail(w, r, err)
			return
		}
		gateway.ServeHTTP(w, r)
	}))
}

func gatewayAt(r *http.Request, caller *dossier.Service) (http.Handler, error) {
	var place record.Place
	values, err := queryOf(r.URL.RawQuery)
	if err := record.First(err, wire.DecodeValues(values, &place)); err != nil {
		return nil, err
	}
	host := hostOf(r.Context())
	a, err := host.App(caller, place)
	if err != nil {
		return nil, err
	}
	return mcp.Gateway(a, func(call toolloop.Outside) (toolloop.Result, error) {
		call.Place = place
		return host.Call(caller, call)
	}), nil
}
