package api

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/dossier/dossier/api/console"
)

// mountConsole adds the console's files, and the routes that only it calls.
func (s *server) mountConsole(router chi.Router) {
	files := http.StripPrefix("/console", console.Files())
	for _, method := range []string{http.MethodGet, http.MethodHead} {
		router.Method(method, "/console/", files)
		router.Method(method, "/console/{file}", files)
	}
	router.Get("/", toConsole)
	router.Get("/console", toConsole)

	signIn := s.answer(to("POST", "/console/session", "", "", (*service).SignIn))
	router.Post("/console/session", func(w http.ResponseWriter, r *http.Request) { signIn(w, r, s.service) })
	for _, route := range []route{
		to("DELETE", "/console/session", "", "", (*service).SignOut),
	} {
		router.Method(route.method, route.path, s.authenticated(s.answer(route)))
	}
}

// toConsole keeps the address relative, which http.Redirect would not: a proxy may serve it under a prefix.
func toConsole(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Location", "console/")
	w.WriteHeader(http.StatusFound)
}
