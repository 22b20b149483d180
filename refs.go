package dossier

import (
	"context"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// Record is what a ref names: a *FactRecord, *UnitRecord, *TraceRecord, *record.StoredCard or *Bundle.
type Record any

// FactRecord is a fact, and where it lives.
type FactRecord struct {
	record.Place
	Trace    string `json:"trace,omitempty"`
	Campaign string `json:"campaign,omitempty"`
	record.StoredFact
}

// UnitRecord is a unit, and where it lives.
type UnitRecord struct {
	record.Place
	record.StoredUnit
}

// TraceRecord is a trace, and where it lives.
type TraceRecord struct {
	record.Place
	record.Trace
}

// Lookup gives the whole record that a ref names.
func (s *Service) Lookup(ctx context.Context, req RefRequest) (out Record, err error) {
	err = s.db.Read(ctx, func(tx *db.Tx) error {
		out, err = s.lookup(tx, "ref", req.Place, req.Ref)
		return err
	})
	if err != nil {
		return nil, err
	}
	return out, nil
}

func (s *Service) lookup(tx *db.Tx, field string, at record.Place, text string) (Record, error) {
	switch ref, _ := record.ParseRef(text); ref.Kind {
	case record.BundleRef:
		return s.storedBundle(tx, field, at, text)
	case record.CardRef:
		return s.readCard(tx, field, at, text)
	}
	ref, scope, err := s.locate(tx, field, at, text)
	if err != nil {
		return nil, err
	}
	switch ref.Kind {
	case record.FactRef:
		f, t, err := ledger.Get(tx, ref)
		if f != nil && err == nil {
			return &FactRecord{scope.Place, t.Name, t.Campaign, *f}, nil
		}
		return nil, record.First(err, notFound(field))
	case record.UnitRef:
		u, err := tx.Unit(scope, ref.Num)
		if u != nil {
			return &UnitRecord{scope.Place, *u}, nil
		}
		return nil, record.First(err, notFound(field))
	}
	t, err := ledger.FindByRef(tx, ref)
	if t != nil {
		return &TraceRecord{scope.Place, t.Trace}, nil
	}
	return nil, record.First(err, notFound(field))
}
