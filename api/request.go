package api

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/dossier/dossier/internal/wire"
	"github.com/dossier/dossier/record"
)

const (
	bodyTimeout  = 2 * time.Minute
	drainTimeout = time.Second
)

func hasBody(method string) bool { return method == http.MethodPost || method == http.MethodPut }

// readRequest fills a request from the body or the query, and then from the path.
// Fields in the wrong place are refused: a scope that was ignored would mean the default one.
func readRequest(w http.ResponseWriter, r *http.Request, into any) error {
	values, err := queryOf(r.URL.RawQuery)
	if err != nil {
		return err
	}
	body, err := readBody(w, r)
	switch {
	case err != nil:
		return err
	case hasBody(r.Method) && len(values) > 0:
		return record.Invalid("query", "has parameters, and a %s takes its fields in the body; move them there", r.Method)
	case !hasBody(r.Method) && len(body) > 0 && string(body) != "{}":
		return record.Invalid("body", "is not empty, and a %s takes its fields in the query; move them there", r.Method)
	case len(body) > 0:
		if err := wire.Decode(body, into); err != nil {
			return err
		}
	}
	path := chi.RouteContext(r.Context()).URLParams
	for i, name := range path.Keys {
		values.Add(name, path.Values[i])
	}
	if len(values) == 0 {
		return nil
	}
	return wire.DecodeValues(values, into)
}

func queryOf(raw string) (url.Values, error) {
	values, err := url.ParseQuery(raw)
	if err != nil {
		return nil, record.Invalid("query", "is not URL-encoded; escape its names and values")
	}
	return values, nil
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength == 0 {
		return nil, nil
	}
	// Writers that have no connection, as in tests, have no deadlines either.
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
	var body bytes.Buffer
	if r.ContentLength <= record.MaxRequest {
		body.Grow(int(min(max(r.ContentLength, 0), 1<<20)) + bytes.MinRead)
		if _, err := body.ReadFrom(io.LimitReader(r.Body, record.MaxRequest+1)); err != nil {
			return nil, record.Refuse(record.CodeMalformed, "body", "did not arrive whole (%v); send it again", err)
		}
		if body.Len() <= record.MaxRequest {
			_ = control.SetReadDeadline(time.Time{})
			return body.Bytes(), nil
		}
	}
	// Many clients read no reply until they have sent everything.
	_ = control.SetReadDeadline(time.Now().Add(drainTimeout))
	_, _ = io.Copy(io.Discard, r.Body)
	return nil, wire.TooLarge()
}
