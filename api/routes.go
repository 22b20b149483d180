package api

import (
	"context"
	"net/http"
	"reflect"
	"slices"

	"github.com/dossier/dossier"
)

type service = dossier.Service

var routes = slices.Concat(coreRoutes, browseRoutes, cardRoutes, engineRoutes)

var coreRoutes = []route{
	to("POST", "/evidence/facts", "recordFacts", "Record a batch of facts", (*service).Record),
	to("POST", "/evidence/cycles", "nextCycle", "Open a trace's next attempt", (*service).NextCycle),
	to("POST", "/evidence/bundle", "bundle", "Build a cited bundle inside a token budget", (*service).Bundle),
	to("GET", "/evidence/bundles/{id}", "getBundle", "Read a bundle back", (*service).StoredBundle),
	to("GET", "/evidence/refs/{ref}", "getRef", "Read the whole record that a ref names", (*service).Lookup),
	to("DELETE", "/evidence/refs/{ref}", "eraseRef", "Erase the record that a ref names", (*service).EraseRef),
	to("DELETE", "/evidence/traces", "eraseTrace", "Erase a trace", (*service).EraseTrace),

	to("POST", "/memory/units", "remember", "Write a batch of units", (*service).Remember),
	to("GET", "/memory/units", "listUnits", "List a scope's units", (*service).Units),
	to("DELETE", "/memory/units", "eraseUnit", "Erase a unit", (*service).EraseUnit),
	to("POST", "/memory/search", "search", "Search memory", (*service).Search),

	to("DELETE", "/scopes", "eraseScope", "Erase a scope, which must be named", (*service).EraseScope),
	to("GET", "/status", "status", "Say how the service is doing", (*service).Status),
	to("POST", "/tokens", "newToken", "Make a token", (*service).NewToken),
}

// route binds a method of the service to a path. The types of its request and
// its reply are also its part of the OpenAPI document.
type route struct {
	method, path, id, summary string
	in, out                   reflect.Type
	call                      func(http.ResponseWriter, *http.Request, *service) (any, error)
}

func to[In, Out any](method, path, id, summary string, f func(*service, context.Context, In) (Out, error)) route {
	return route{method, path, id, summary, reflect.TypeFor[In](), reflect.TypeFor[Out](),
		func(w http.ResponseWriter, r *http.Request, caller *service) (any, error) {
			var in In
			if err := readRequest(w, r, &in); err != nil {
				return nil, err
			}
			return f(caller, r.Context(), in)
		}}
}
