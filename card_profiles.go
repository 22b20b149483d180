package dossier

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/audit"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/llm"
	"github.com/dossier/dossier/record"
	"github.com/dossier/dossier/selector"
)

// ModelProfile says which language model to call, and how.
type ModelProfile = llm.Profile

// SelectorSettings is the operator's say in how an app's cards are chosen.
type SelectorSettings struct {
	// Profiles, if there are any, take the place of the stored ones.
	Profiles selector.Profiles
	// Model, if given, reorders the relevant cards. Its timeout defaults to five seconds.
	Model *ModelProfile
}

// UseSelector gives an app its settings in this process. With no app, it gives the model of every app
// that has none. Call it before the service answers any request: it is not safe beside other calls.
func (s *Service) UseSelector(app string, given SelectorSettings) (err error) {
	if err := record.First(s.caller.RequireUnbound(), record.CheckName("app", app), given.Profiles.Check()); err != nil {
		return err
	}
	if app == "" && len(given.Profiles) > 0 {
		return record.Invalid("app", "is required with profiles; name it")
	}
	settings := selector.Settings{Profiles: cleanProfiles(given.Profiles)}
	if given.Model != nil {
		profile := *given.Model
		profile.Timeout = cmp.Or(profile.Timeout, selector.Deadline)
		if settings.Model, err = llm.New(profile); err != nil {
			return fmt.Errorf("the selector's model: %w", err)
		}
	}
	s.builder.Selectors.Set(app, settings)
	return nil
}

func cleanProfiles(given selector.Profiles) selector.Profiles {
	profiles := slices.Clone(given)
	for i := range profiles {
		p := &profiles[i]
		mask(&p.Name, &p.Goal)
		p.Steps = masked(p.Steps)
	}
	return profiles
}

// AppRequest names an app.
type AppRequest struct {
	App string `json:"app,omitempty" doc:"The tenant. Defaults to the token's app, else to default."`
}

// SelectorProfiles is how an app's cards are chosen.
type SelectorProfiles struct {
	Profiles selector.Profiles `json:"profiles"`
	Fixed    bool              `json:"fixed" doc:"They come from the app's folder, and are changed there."`
	Model    string            `json:"model,omitempty" doc:"The model that reorders the cards, if the operator gave one."`
}

// Profiles gives the selector profiles that an app's bundles use.
func (s *Service) Profiles(ctx context.Context, req AppRequest) (out SelectorProfiles, err error) {
	place := record.Place{App: req.App}
	if err := s.authoriseApp(&place); err != nil {
		return out, err
	}
	settings := s.builder.Selectors.Of(place.App)
	if out.Profiles, out.Fixed = settings.Profiles, len(settings.Profiles) > 0; settings.Model != nil {
		out.Model = settings.Model.Name()
	}
	err = s.readShelf(ctx, place.App, func(tx *db.Tx, shelf *db.Scope) (err error) {
		out.Profiles, err = settings.InForce(tx, shelf)
		return err
	})
	return out, err
}

// ProfilesRequest is all of an app's selector profiles.
type ProfilesRequest struct {
	AppRequest
	Profiles selector.Profiles `json:"profiles" maxItems:"100" doc:"The first that fits a bundle is used. An empty list restores the default."`
}

// SetProfiles replaces an app's stored profiles. They change what every scope is shown, so it takes a reviewer of the whole app.
func (s *Service) SetProfiles(ctx context.Context, req ProfilesRequest) (out SelectorProfiles, err error) {
	place := record.Place{App: req.App}
	switch err := record.First(s.caller.Require(Review), s.authoriseApp(&place), noSecret("app", req.App), req.Profiles.Check()); {
	case err != nil:
		return out, err
	case s.caller.Scopes != nil:
		return out, record.Refuse(record.CodeForbidden, "", "profiles reach scopes outside the token's binding; use a review token for the whole app")
	case req.Profiles == nil:
		return out, record.Invalid("profiles", "is required; send [] to restore the default")
	case len(s.builder.Selectors.Of(place.App).Profiles) > 0:
		return out, record.Refuse(record.CodeConflict, "profiles", "come from this app's folder; change them there")
	}
	err = s.inScope(ctx, golden.ShelfOf(place.App), func(tx *db.Tx, shelf *db.Scope) error {
		if err := cleanProfiles(req.Profiles).Store(tx, shelf); err != nil {
			return err
		}
		return s.audit(tx, shelf, "profiles.set", audit.Payload{"count": len(req.Profiles)})
	})
	if err != nil {
		return out, err
	}
	return s.Profiles(ctx, req.AppRequest)
}
