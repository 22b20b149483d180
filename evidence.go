package dossier

import (
	"context"
	"slices"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// EvidenceRequest asks for a trace's stored facts, whole.
type EvidenceRequest struct {
	TraceRequest
	// Cycle hides later attempts.
	Cycle int
	// History is how many earlier good runs to read as well.
	History int
}

// Evidence is one snapshot of a trace, and of the runs that it may be compared with. It must not be changed.
type Evidence struct {
	record.Place
	Run *ledger.View
	// Good holds traces that had closed ok by the run's last failure, or else its end, oldest first.
	Good []*ledger.View

	erasures int64
}

// Permit refuses a caller without a role in a place, and gives the place with its defaults.
// The engines ask it before work that is costly or has effects.
func (s *Service) Permit(place record.Place, role Role) (record.Place, error) {
	err := s.authorise(&place, role)
	return place, err
}

// Evidence reads a trace for the engines.
func (s *Service) Evidence(ctx context.Context, req EvidenceRequest) (out *Evidence, err error) {
	if err := record.First(s.authorise(&req.Place, Read), req.check()); err != nil {
		return nil, err
	}
	err = s.db.Read(ctx, func(tx *db.Tx) error {
		scope, t, err := findTrace(tx, req.TraceRequest)
		if err != nil {
			return err
		}
		out = &Evidence{Place: req.Place, erasures: scope.Erasures}
		if out.Run, err = s.builder.Facts.View(tx, scope, t, ledger.Moment{Cycle: req.Cycle}); err != nil || req.History == 0 {
			return err
		}
		out.Good, err = s.goodRuns(tx, scope, out.Run, req.History)
		return err
	})
	return out, err
}

func (s *Service) goodRuns(tx *db.Tx, scope *db.Scope, run *ledger.View, limit int) (views []*ledger.View, err error) {
	// What came after the failure must not change what a replay compares with.
	var by record.Time
	if failure := run.Last(func(f *ledger.Fact) bool { return f.Status.Bad() && !f.Closes() }); failure != nil {
		by = failure.Time
	}
	traces, err := ledger.GoodRunsBefore(tx, run.Trace, by, limit)
	views = make([]*ledger.View, len(traces))
	for i := 0; err == nil && i < len(traces); i++ {
		views[i], err = s.builder.Facts.View(tx, scope, &traces[i], ledger.Moment{})
	}
	slices.Reverse(views)
	return views, err
}

func findTrace(tx *db.Tx, req TraceRequest) (*db.Scope, *ledger.Trace, error) {
	scope, err := at(req.Place, "trace")(tx)
	if err != nil {
		return nil, nil, err
	}
	t, err := ledger.Find(tx, scope, req.Trace)
	if t == nil {
		return nil, nil, record.First(err, notFound("trace"))
	}
	return scope, t, nil
}
