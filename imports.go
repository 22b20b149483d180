package dossier

import (
	"context"

	"github.com/dossier/dossier/record"
)

// Redacted checks a unit as Remember does, and gives it with its secrets masked as they would be stored.
func Redacted(u record.Unit) (record.Unit, error) {
	if err := u.Check(); err != nil {
		return u, err
	}
	err := cleanUnit(&u)
	return u, err
}

// EraseUnits is EraseUnit for many ids, at the cost of one. It passes over those that are absent.
func (s *Service) EraseUnits(ctx context.Context, place record.Place, ids []string) (Erased, error) {
	if err := record.First(s.authorise(&place, Write), record.CheckNames("ids", ids)); err != nil {
		return Erased{}, err
	}
	return s.erase(ctx, "unit.erased", at(place, "ids"), func(e *erasure) error {
		for _, id := range ids {
			u, err := e.tx.UnitByID(e.scope, id)
			if u != nil {
				err = e.unit(u.Ref)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
