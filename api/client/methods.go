package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

// Record stores a batch of facts.
func (c *Client) Record(ctx context.Context, req dossier.FactsRequest) (dossier.Written, error) {
	return Call[dossier.Written](ctx, c, http.MethodPost, "/evidence/facts", req)
}

// NextCycle opens a trace's next attempt. Each call opens another.
func (c *Client) NextCycle(ctx context.Context, req dossier.TraceRequest) (dossier.Cycle, error) {
	return Call[dossier.Cycle](ctx, c, http.MethodPost, "/evidence/cycles", req)
}

// Bundle gives cited text for a model call, inside a token budget.
func (c *Client) Bundle(ctx context.Context, req dossier.BundleRequest) (*dossier.Bundle, error) {
	return Call[*dossier.Bundle](ctx, c, http.MethodPost, "/evidence/bundle", req)
}

// Diagnose names the step that caused a trace's failure.
func (c *Client) Diagnose(ctx context.Context, req dossier.TraceRequest) (dossier.Diagnosis, error) {
	return Call[dossier.Diagnosis](ctx, c, http.MethodPost, "/diagnose", req)
}

// Remember stores a batch of units.
func (c *Client) Remember(ctx context.Context, req dossier.UnitsRequest) (dossier.Written, error) {
	return Call[dossier.Written](ctx, c, http.MethodPost, "/memory/units", req)
}

// Search ranks a scope's units.
func (c *Client) Search(ctx context.Context, req dossier.SearchRequest) (dossier.Hits, error) {
	return Call[dossier.Hits](ctx, c, http.MethodPost, "/memory/search", req)
}

// Units lists a scope's units.
func (c *Client) Units(ctx context.Context, req dossier.ListUnitsRequest) (dossier.UnitPage, error) {
	return Call[dossier.UnitPage](ctx, c, http.MethodGet, "/memory/units", req)
}

// EraseUnit erases a unit.
func (c *Client) EraseUnit(ctx context.Context, req dossier.EraseUnitRequest) (dossier.Erased, error) {
	return Call[dossier.Erased](ctx, c, http.MethodDelete, "/memory/units", req)
}

// EraseTrace erases a trace.
func (c *Client) EraseTrace(ctx context.Context, req dossier.TraceRequest) (dossier.Erased, error) {
	return Call[dossier.Erased](ctx, c, http.MethodDelete, "/evidence/traces", req)
}

// EraseScope erases a scope, which must be named.
func (c *Client) EraseScope(ctx context.Context, req record.Place) (dossier.Erased, error) {
	return Call[dossier.Erased](ctx, c, http.MethodDelete, "/scopes", req)
}

// EraseRef erases the record that a ref names.
func (c *Client) EraseRef(ctx context.Context, req dossier.RefRequest) (dossier.Erased, error) {
	return Call[dossier.Erased](ctx, c, http.MethodDelete, refPath(req), req.Place)
}

// Lookup gives the whole record that a ref names.
func (c *Client) Lookup(ctx context.Context, req dossier.RefRequest) (dossier.Record, error) {
	switch ref, _ := record.ParseRef(req.Ref); ref.Kind {
	case record.UnitRef:
		return lookup[dossier.UnitRecord](ctx, c, req)
	case record.TraceRef:
		return lookup[dossier.TraceRecord](ctx, c, req)
	case record.CardRef:
		return lookup[record.StoredCard](ctx, c, req)
	case record.BundleRef:
		return lookup[dossier.Bundle](ctx, c, req)
	}
	return lookup[dossier.FactRecord](ctx, c, req)
}

func lookup[T any](ctx context.Context, c *Client, req dossier.RefRequest) (dossier.Record, error) {
	found, err := Call[*T](ctx, c, http.MethodGet, refPath(req), req.Place)
	if err != nil {
		return nil, err
	}
	return found, nil
}

func refPath(req dossier.RefRequest) string { return "/evidence/refs/" + url.PathEscape(req.Ref) }
