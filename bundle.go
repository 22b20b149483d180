package dossier

import (
	"context"
	"errors"

	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// BundleRequest asks for a Bundle.
type BundleRequest = bucket.Request

// Bundle is text for a model, and the account of it.
type Bundle = bucket.Envelope

// Bundle gives cited text for a model call, inside a token budget, and stores it.
// If the facts that are required cannot fit, the Problem names the budget that would do.
func (s *Service) Bundle(ctx context.Context, req BundleRequest) (*Bundle, error) {
	err := record.First(s.authorise(&req.Place, Read), req.Check(), s.authoriseRecall(req.App, req.Recall))
	if err == nil {
		err = cleanBundleRequest(&req)
	}
	if err != nil {
		return nil, err
	}
	for {
		if b, err := s.build(ctx, req); !errors.Is(err, bucket.ErrOutdated) {
			return b, err
		}
	}
}

func (s *Service) build(ctx context.Context, req BundleRequest) (*Bundle, error) {
	release := s.models.hold()
	defer func() { release() }()
	var plan *bucket.Plan
	err := s.probe(ctx, func(tx *db.Tx, session *session) (err error) {
		plan, err = s.builder.Plan(tx, session, req, s.now())
		return err
	})
	if err != nil {
		return nil, err
	}
	if plan.AsksModel() {
		release() // embedding may go on while the model thinks
		release = func() {}
		plan.Reorder(ctx)
	}
	draft, err := plan.Assemble()
	if err == nil {
		err = s.db.WriteUnsynced(ctx, draft.Store)
	}
	if err != nil {
		return nil, err
	}
	return draft.Envelope, nil
}

// IDRequest names a bundle or a card. As with a ref, the app and the scope are optional.
type IDRequest struct {
	record.Place
	ID string `json:"id"`
}

// StoredBundle reads a bundle back as it was given.
func (s *Service) StoredBundle(ctx context.Context, req IDRequest) (out *Bundle, err error) {
	err = s.db.Read(ctx, func(tx *db.Tx) error {
		out, err = s.storedBundle(tx, "id", req.Place, req.ID)
		return err
	})
	return out, err
}

func (s *Service) storedBundle(tx *db.Tx, field string, at record.Place, id string) (*Bundle, error) {
	ref, _, err := s.locate(tx, field, at, id)
	if ref.Kind != record.BundleRef {
		return nil, notFound(field)
	}
	if err != nil {
		if scope, _ := tx.ScopeByID(ref.Scope); scope != nil && scope.Erased() && s.caller.CoversApp(scope.App) {
			return nil, bucket.Gone()
		}
		return nil, err
	}
	b, err := bucket.Load(tx, ref)
	if err != nil {
		return nil, err
	}
	// It holds what it recalled from other scopes, so its reader must be allowed those too.
	if b == nil || s.authoriseRecall(b.Request.App, b.Request.Recall) != nil {
		return nil, notFound(field)
	}
	return b, nil
}
