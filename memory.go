package dossier

import (
	"cmp"
	"context"

	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/bucket/memory"
	"github.com/dossier/dossier/internal/audit"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

const (
	defaultHits = 10
	maxHits     = 1000
)

// UnitsRequest is units for one scope.
type UnitsRequest struct {
	record.Place
	Units []record.Unit `json:"units" minItems:"1" maxItems:"10000"`
}

// Remember stores a batch of units, whole or not at all. Keywords find them at
// once, and their vectors follow in the background.
func (s *Service) Remember(ctx context.Context, req UnitsRequest) (out Written, err error) {
	if err := record.First(s.authorise(&req.Place, Write), record.CheckBatch("units", req.Units)); err != nil {
		return out, err
	}
	defer s.models.hold()()
	units, err := cleanEach("units", req.Units, cleanUnit)
	if err != nil {
		return out, err
	}
	err = s.inScope(ctx, req.Place, func(tx *db.Tx, scope *db.Scope) (err error) {
		before := scope.Version
		if out.Refs, err = memory.Write(tx, scope, units, s.now()); err != nil || scope.Version == before {
			return err
		}
		return s.audit(tx, scope, "units.written", audit.Payload{"first": out.Refs[0], "count": scope.Version - before})
	})
	if err != nil {
		return Written{}, err
	}
	s.chores.wake()
	s.chores.follow(out.Refs[0].Scope, len(units))
	return out, nil
}

// SearchRequest asks for the units that best match a query.
type SearchRequest struct {
	record.Place
	bucket.Recall
	Limit int `json:"limit,omitzero" minimum:"1" maximum:"1000" doc:"Defaults to 10."`
}

// Hits is the answer to a search.
type Hits struct {
	Hits     []Hit    `json:"hits"`
	Degraded []string `json:"degraded" doc:"Whatever weakened the answer."`
}

// Hit is a unit that matched.
type Hit struct {
	record.StoredUnit
	Scope    string  `json:"scope"`
	Score    float64 `json:"score"`
	Relevant bool    `json:"relevant" doc:"Whether a bundle would count it as a match."`
	Why      string  `json:"why"`
}

// Search ranks a scope's units. It is not gated as a bundle is: one matching word makes a hit.
func (s *Service) Search(ctx context.Context, req SearchRequest) (out Hits, err error) {
	err = record.First(s.authorise(&req.Place, Read), req.Recall.Check(), s.authoriseRecall(req.App, req.Recall),
		record.CheckProse("query", req.Query), record.CheckCount("limit", req.Limit, maxHits))
	if err == nil {
		err = cleanRecall(&req.Recall)
	}
	if err != nil {
		return out, err
	}
	err = s.probe(ctx, func(tx *db.Tx, session *session) error {
		reach, err := req.Reach(tx, session, req.Place, s.now())
		if err != nil {
			return err
		}
		hits, err := reach.Search(tx, req.Query, cmp.Or(req.Limit, defaultHits))
		out = Hits{make([]Hit, len(hits)), session.Degraded()}
		for i, h := range hits {
			out.Hits[i] = Hit{*h.Unit, h.Scope.Scope, h.Score, h.Relevant, h.Why}
		}
		return err
	})
	return out, err
}

func (s *Service) authoriseRecall(app string, r bucket.Recall) error {
	for i, scope := range r.AlsoScopes {
		if !s.caller.Covers(record.Place{App: app, Scope: scope}) {
			return record.At("also_scopes", i, record.Refuse(record.CodeForbidden, "", "is outside the token's binding; leave it out, or use another token"))
		}
	}
	return nil
}

// ListUnitsRequest asks for a page of a scope's units, oldest first.
type ListUnitsRequest struct {
	record.Place
	Page
}

// UnitPage is a page of units.
type UnitPage struct {
	Units []record.StoredUnit `json:"units"`
	Next
}

// Units lists a scope's units, expired and superseded ones included.
func (s *Service) Units(ctx context.Context, req ListUnitsRequest) (out UnitPage, err error) {
	pager, err := req.pager()
	out.Units = []record.StoredUnit{}
	err = s.browse(ctx, req.Place, err, func(tx *db.Tx, scope *db.Scope) error {
		for u, err := range tx.Units(scope, pager.after) {
			if err != nil || !pager.take(u.Ref.Num, len(u.Text)+len(u.Title)+len(u.Tags)) {
				out.Next = pager.next
				return err
			}
			out.Units = append(out.Units, *u)
		}
		return nil
	})
	return out, err
}
