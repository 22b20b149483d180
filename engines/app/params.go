package app

import (
	"bytes"
	"maps"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/record"
)

// Bind gives a run's parameters: those given, over the app's defaults.
func (a *App) Bind(given map[string]record.JSON) (map[string]record.JSON, error) {
	params := map[string]record.JSON{}
	maps.Copy(params, a.Params)
	for _, name := range keys(given) {
		if _, declared := a.Params[name]; !declared {
			return nil, record.Invalid("params."+name, "is not declared under params in %s; %s", File, suggest(name, keys(a.Params)))
		}
		if len(given[name]) > 0 {
			params[name] = given[name]
		}
	}
	encoded, err := json.Marshal(params, json.Deterministic(true))
	return params, record.First(err, NoSecret("params", encoded))
}

// NoSecret refuses JSON that redaction would alter, and names the field: nothing masked is ever passed on as a value.
func NoSecret(field string, value record.JSON) error {
	masked, err := redact.JSON(value)
	if err != nil || bytes.Equal(masked, value) {
		return err
	}
	before, after := jsontext.NewDecoder(bytes.NewBuffer(value)), jsontext.NewDecoder(bytes.NewBuffer(masked))
	for {
		was, err := before.ReadToken()
		if err != nil {
			return nil // only spaces differ
		}
		if now, err := after.ReadToken(); err != nil || was.String() != now.String() {
			for token := range after.StackPointer().Tokens() {
				field = join(field, token)
			}
			return record.Invalid(field, "holds what looks like a secret, which would be masked; pass secrets by environment variable, and leave them out of values")
		}
	}
}
