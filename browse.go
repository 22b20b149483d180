package dossier

import (
	"cmp"
	"context"
	"math"

	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// A bundle's trace is only in its body, so a page that looks for one ends after this many others.
const bundlesSkipped = 2000

// browse runs a read on one of the caller's scopes, unless nothing was ever written to it.
func (s *Service) browse(ctx context.Context, place record.Place, invalid error, read func(*db.Tx, *db.Scope) error) error {
	if err := record.First(s.authorise(&place, Read), invalid); err != nil {
		return err
	}
	return s.db.Read(ctx, func(tx *db.Tx) error {
		scope, err := tx.Scope(place)
		if scope == nil {
			return err
		}
		return read(tx, scope)
	})
}

// before gives the bound of a list that runs from its highest number down.
func (p *pager) before() int64 { return cmp.Or(p.after, math.MaxInt64) }

// ListTracesRequest asks for a page of a scope's traces, the last to begin first.
type ListTracesRequest struct {
	record.Place
	ledger.TraceFilter
	Page
}

// TracePage is a page of traces.
type TracePage struct {
	Traces []record.Trace `json:"traces"`
	Next
}

// Traces lists a scope's traces.
func (s *Service) Traces(ctx context.Context, req ListTracesRequest) (TracePage, error) {
	out := TracePage{Traces: []record.Trace{}}
	pager, err := req.pager()
	err = s.browse(ctx, req.Place, record.First(err, req.TraceFilter.Check()), func(tx *db.Tx, scope *db.Scope) error {
		for t, err := range ledger.List(tx, scope, req.TraceFilter, pager.before()) {
			if err != nil || !pager.take(t.Ref.Num, 0) {
				out.Next = pager.next
				return err
			}
			out.Traces = append(out.Traces, t)
		}
		return nil
	})
	return out, err
}

// view gives a trace as it stands now, or nil.
func (s *Service) view(tx *db.Tx, scope *db.Scope, name string) (*ledger.View, error) {
	t, err := ledger.Find(tx, scope, name)
	if t == nil {
		return nil, err
	}
	return s.builder.Facts.View(tx, scope, t, ledger.Moment{At: s.now()})
}

// Outline says how each step of a trace went in each cycle, and what was decided between them.
func (s *Service) Outline(ctx context.Context, req TraceRequest) (*ledger.Outline, error) {
	var v *ledger.View
	err := s.browse(ctx, req.Place, req.check(), func(tx *db.Tx, scope *db.Scope) (err error) {
		v, err = s.view(tx, scope, req.Trace)
		return err
	})
	if v == nil {
		return nil, record.First(err, notFound("trace"))
	}
	return v.Outline(), nil
}

// ListFactsRequest asks for a page of a trace's facts, in order of arrival.
type ListFactsRequest struct {
	record.Place
	Trace string `json:"trace,omitempty" doc:"With none, the truths and obligations of the whole scope."`
	ledger.FactFilter
	Excerpt int `json:"excerpt,omitzero" minimum:"1" doc:"Cuts each long fact to its informative part, in about this many tokens."`
	Page
}

// FactPage is a page of facts.
type FactPage struct {
	Facts []ledger.Listed `json:"facts"`
	Next
}

// Facts lists a trace's facts, replaced and expired ones included.
func (s *Service) Facts(ctx context.Context, req ListFactsRequest) (FactPage, error) {
	out := FactPage{Facts: []ledger.Listed{}}
	pager, err := req.pager()
	invalid := record.First(err, checkID("trace", req.Trace), req.FactFilter.Check(), record.CheckCount("excerpt", req.Excerpt, bucket.MaxBudget))
	var v *ledger.View
	err = s.browse(ctx, req.Place, invalid, func(tx *db.Tx, scope *db.Scope) (err error) {
		v, err = s.view(tx, scope, req.Trace)
		return err
	})
	if v == nil && req.Trace != ledger.ScopeWide {
		return out, record.First(err, notFound("trace"))
	}
	if v == nil {
		return out, err
	}
	for _, f := range v.Arrivals(req.FactFilter, pager.after) {
		if !pager.take(f.Ref.Num, f.Bytes()) {
			break
		}
		out.Facts = append(out.Facts, f.Listed(req.Excerpt))
	}
	out.Next = pager.next
	return out, nil
}

// ListBundlesRequest asks for a page of a scope's stored bundles, newest first.
type ListBundlesRequest struct {
	record.Place
	Trace string `json:"trace,omitempty" doc:"Keeps one trace's bundles. A page may then be short or empty and still have a cursor."`
	Page
}

// BundlePage is a page of bundles, without their text.
type BundlePage struct {
	Bundles []bucket.Summary `json:"bundles"`
	Next
}

// Bundles lists a scope's stored bundles. Those that went with an erasure are left out.
func (s *Service) Bundles(ctx context.Context, req ListBundlesRequest) (BundlePage, error) {
	out := BundlePage{Bundles: []bucket.Summary{}}
	pager, err := req.pager()
	err = s.browse(ctx, req.Place, record.First(err, checkID("trace", req.Trace)), func(tx *db.Tx, scope *db.Scope) error {
		for b, err := range bucket.List(tx, scope, pager.before()) {
			if err != nil {
				return err
			}
			// As in storedBundle, its reader must be allowed the scopes that it recalled from.
			if s.authoriseRecall(scope.App, b.Request.Recall) != nil {
				continue
			}
			wanted, share := req.Trace == "" || req.Trace == b.Request.Trace, len(b.Request.Query)
			if !wanted {
				share = record.MaxRequest / bundlesSkipped
			}
			if !pager.take(b.ID.Num, share) {
				break
			}
			if wanted {
				out.Bundles = append(out.Bundles, b)
			} else {
				pager.rows++
			}
		}
		out.Next = pager.next
		return nil
	})
	return out, err
}
