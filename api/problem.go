package api

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/record"
)

// Problem is an error reply, as RFC 9457 gives it.
type Problem struct {
	Title  string      `json:"title"`
	Status int         `json:"status"`
	Code   record.Code `json:"code" doc:"Stable, for programs to act on."`
	Detail string      `json:"detail" doc:"What is wrong, and the cure."`
	Field  string      `json:"field,omitempty"`
	Needed int         `json:"needed_budget,omitzero" doc:"With budget_too_small, the budget that would do."`
}

var statuses = map[record.Code]int{
	record.CodeMalformed:     http.StatusBadRequest,
	record.CodeUnauthorized:  http.StatusUnauthorized,
	record.CodeForbidden:     http.StatusForbidden,
	record.CodeNotFound:      http.StatusNotFound,
	record.CodeMethod:        http.StatusMethodNotAllowed,
	record.CodeConflict:      http.StatusConflict,
	record.CodeGone:          http.StatusGone,
	record.CodeTooLarge:      http.StatusRequestEntityTooLarge,
	record.CodeInvalid:       http.StatusUnprocessableEntity,
	record.CodeBudget:        http.StatusUnprocessableEntity,
	record.CodeInternalError: http.StatusInternalServerError,
	record.CodeUnavailable:   http.StatusServiceUnavailable,
}

func refuse(code record.Code, detail string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { fail(w, r, &record.Problem{Code: code, Detail: detail}) }
}

// problemOf is the one mapping from errors to what a caller is told.
func problemOf(w http.ResponseWriter, r *http.Request, err error) *record.Problem {
	p, ok := errors.AsType[*record.Problem](err)
	switch {
	case ok:
	case errors.Is(err, context.Canceled):
		p = &record.Problem{Code: record.CodeUnavailable, Detail: "the request was cancelled; send it again"}
	default:
		slog.Error("a request failed", "method", r.Method, "route", routeOf(r), "error", err)
		p = &record.Problem{Code: record.CodeInternalError, Detail: "the service failed, and its log says why; try again"}
	}
	if p.Code == record.CodeUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	return p
}

func fail(w http.ResponseWriter, r *http.Request, err error) {
	p := problemOf(w, r, err)
	status := statuses[p.Code]
	// Only invalid text could fail to encode, and that is allowed here.
	body, _ := json.Marshal(Problem{http.StatusText(status), status, p.Code, redact.Text(p.Error()), redact.Text(p.Field), p.Needed},
		jsontext.AllowInvalidUTF8(true))
	send(w, status, "application/problem+json", body)
}

func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Content-Length", strconv.Itoa(len(body)))
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has left needs no reply
}

type panicked struct {
	cause any
	stack []byte
}

func (p panicked) Error() string { return fmt.Sprintf("panic: %v\n%s", p.cause, p.stack) }
