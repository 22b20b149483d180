// Package api serves Dossier over HTTP. A route is one method of the service:
// this package reads its request, finds the caller, and words the reply.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/go-chi/chi/v5"
	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

type server struct {
	service *dossier.Service
	metrics *metrics
}

// Handler serves the whole API and the console. It answers as localhost, as any IP address, and as the hosts given.
func Handler(service *dossier.Service, hosts ...string) http.Handler {
	s := &server{service, newMetrics()}
	router := chi.NewRouter()
	router.Use(s.metrics.observe, recoverPanic, ownOrigin(hosts))
	router.NotFound(refuse(record.CodeNotFound, "there is no such route; see /openapi.json"))
	router.MethodNotAllowed(func(w http.ResponseWriter, r *http.Request) {
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
			if router.Match(chi.NewRouteContext(), method, r.URL.Path) {
				w.Header().Add("Allow", method)
			}
		}
		refuse(record.CodeMethod, "this route does not take that method; see the Allow header")(w, r)
	})

	document := sync.OnceValues(openAPI)
	router.Get("/openapi.json", s.open(func(context.Context) (any, error) { return document() }))
	router.Get("/healthz", s.open(func(context.Context) (any, error) { return health{true}, nil }))
	router.Get("/readyz", s.open(s.ready))
	router.Get("/metrics", s.authenticated(s.metrics.serve))
	for _, route := range routes {
		router.Method(route.method, route.path, s.authenticated(s.answer(route)))
	}
	s.mountConsole(router)
	s.mountMCP(router)
	s.mountGateway(router)
	s.mountOTLP(router)
	return router
}

type health struct {
	OK bool `json:"ok"`
}

func (s *server) ready(ctx context.Context) (any, error) {
	if err := s.service.Ready(ctx); err != nil {
		slog.Error("the record does not answer", "error", err)
		return nil, record.Refuse(record.CodeUnavailable, "", "the record does not answer; see the server's log")
	}
	return health{true}, nil
}

func (s *server) open(answer func(context.Context) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		out, err := answer(r.Context())
		reply(w, r, out, err)
	}
}

func (s *server) identify(r *http.Request) (*dossier.Service, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	return s.service.Authenticate(r.Context(), strings.TrimSpace(token))
}

func (s *server) authenticated(next func(http.ResponseWriter, *http.Request, *dossier.Service)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		caller, err := s.identify(r)
		if err != nil {
			fail(w, r, err)
			return
		}
		next(w, r, caller)
	}
}

func (s *server) answer(route route) func(http.ResponseWriter, *http.Request, *dossier.Service) {
	return func(w http.ResponseWriter, r *http.Request, caller *dossier.Service) {
		out, err := route.call(w, r, caller)
		if _, sent := out.(streamed); sent {
			return
		}
		if bundle, ok := out.(*dossier.Bundle); ok && err == nil {
			if out = encoded(bundle.Stored()); r.Method == http.MethodPost {
				s.metrics.observeBundle(bundle)
			}
		}
		reply(w, r, out, err)
	}
}

// encoded is a reply that is JSON already.
type encoded []byte

func reply(w http.ResponseWriter, r *http.Request, out any, err error) {
	body, isEncoded := out.(encoded)
	if err == nil && !isEncoded {
		body, err = json.Marshal(out, json.Deterministic(true))
	}
	if err != nil {
		fail(w, r, err)
		return
	}
	send(w, http.StatusOK, "application/json", body)
}

func recoverPanic(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			if cause := recover(); cause != nil {
				fail(w, r, panicked{cause, debug.Stack()})
			}
		}()
		next.ServeHTTP(w, r)
	})
}
