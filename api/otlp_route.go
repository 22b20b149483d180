package api

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/dossier/dossier/api/otlp"
	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/record"
)

const otlpPath = "/v1/traces"

func (s *server) mountOTLP(router chi.Router) {
	router.Post(otlpPath, func(w http.ResponseWriter, r *http.Request) {
		encoding := otlp.EncodingOf(r.Header.Get("Content-Type"))
		status := http.StatusOK
		body, err := s.export(w, r, encoding)
		if err != nil {
			p := problemOf(w, r, err)
			// An exporter sends again after a 503, and drops its spans after a 500.
			if status, body = statuses[p.Code], encoding.Status(redact.Text(p.Error())); p.Code == record.CodeInternalError {
				status = http.StatusServiceUnavailable
			}
		}
		send(w, status, encoding.ContentType(), body)
	})
}

func (s *server) export(w http.ResponseWriter, r *http.Request, encoding otlp.Encoding) ([]byte, error) {
	caller, err := s.identify(r)
	if err != nil {
		return nil, err
	}
	if r.URL.RawQuery != "" {
		return nil, record.Invalid("query", "has parameters, and this route takes none; set the attributes dossier.app and dossier.scope")
	}
	body, err := readBody(w, r)
	if err != nil {
		return nil, err
	}
	return otlp.Export(r.Context(), caller, encoding, r.Header.Get("Content-Encoding"), body)
}
