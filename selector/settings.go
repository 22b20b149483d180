package selector

import (
	"cmp"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/llm"
)

// Settings is what the operator gave an app. No request can name a model.
type Settings struct {
	Profiles Profiles
	Model    *llm.Client
}

// InForce gives the operator's profiles, else those stored on the app's shelf.
func (s Settings) InForce(tx *db.Tx, shelf *db.Scope) (Profiles, error) {
	if len(s.Profiles) > 0 {
		return s.Profiles, nil
	}
	return Stored(tx, shelf)
}

// Apps holds each app's settings. Those of the empty name give every other app its model.
type Apps map[string]Settings

// Set gives an app its settings.
func (a *Apps) Set(app string, s Settings) {
	if *a == nil {
		*a = Apps{}
	}
	(*a)[app] = s
}

// Of gives an app's settings.
func (a Apps) Of(app string) Settings {
	return Settings{a[app].Profiles, cmp.Or(a[app].Model, a[""].Model)}
}
