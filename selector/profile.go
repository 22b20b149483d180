package selector

import (
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

const (
	// defaultCount keeps guidance short: a model follows a few cases better than many.
	defaultCount = 5
	maxCount     = 20
	maxProfiles  = 100
	maxGoal      = 1000
)

// Profile says how cards are chosen for some of an app's bundles.
type Profile struct {
	Name      string            `json:"name" doc:"Shown in the selector trace."`
	Steps     []string          `json:"steps,omitempty" doc:"The steps whose bundles it is for. None means all."`
	Consumers []record.Consumer `json:"consumers,omitempty" doc:"The consumers whose bundles it is for. None means all."`
	Kinds     []record.CardKind `json:"kinds,omitempty" doc:"The kinds of card to choose from. None means all."`
	Count     int               `json:"count,omitzero" minimum:"1" maximum:"20" doc:"The most cards to choose. Defaults to 5."`
	Goal      string            `json:"goal,omitempty" maxLength:"1000" doc:"Of the relevant cards, those that match it come first."`
}

// Check reports the first field that is not valid.
func (p Profile) Check() error {
	if len(p.Goal) > maxGoal {
		return record.TooLarge("goal", "is %d bytes long; write at most %d", len(p.Goal), maxGoal)
	}
	return record.First(record.Require("name", p.Name), record.CheckName("name", p.Name), record.CheckNames("steps", p.Steps),
		record.CheckEachOneOf("consumers", p.Consumers, record.Consumers), record.CheckEachOneOf("kinds", p.Kinds, record.CardKinds),
		record.CheckCount("count", p.Count, maxCount), record.CheckText("goal", p.Goal))
}

// Profiles is an app's profiles. The first that fits a bundle is used.
type Profiles []Profile

// Check reports the first field that is not valid.
func (ps Profiles) Check() error {
	if len(ps) > maxProfiles {
		return record.TooLarge("profiles", "has %d entries; give at most %d", len(ps), maxProfiles)
	}
	for i, p := range ps {
		err := p.Check()
		if slices.ContainsFunc(ps[:i], func(earlier Profile) bool { return earlier.Name == p.Name }) {
			err = record.Invalid("name", "is that of an earlier profile; give each its own")
		}
		if err != nil {
			return record.At("profiles", i, err)
		}
	}
	return nil
}

// For gives the first profile that fits an audience, or the default one, which has no name.
func (ps Profiles) For(a Audience) Profile {
	for _, p := range ps {
		if allows(p.Consumers, a.Consumer) && allows(p.Steps, a.Steps...) {
			return p
		}
	}
	return Profile{}
}

// allows reports whether a list is empty, which means all, or has one of the values.
func allows[T comparable](list []T, values ...T) bool {
	return len(list) == 0 || slices.ContainsFunc(values, func(v T) bool { return slices.Contains(list, v) })
}

// Stored reads the profiles that a shelf's reviewers gave.
func Stored(tx *db.Tx, shelf *db.Scope) (ps Profiles, err error) {
	_, err = tx.Get("SELECT body FROM selector_profiles WHERE scope = $1", db.Args{shelf.ID}, db.JSON(&ps))
	return ps, err
}

// Store replaces the profiles of a locked shelf.
func (ps Profiles) Store(tx *db.Tx, shelf *db.Scope) error {
	body, err := json.Marshal(ps)
	if err != nil {
		return err
	}
	return tx.Exec("INSERT INTO selector_profiles (scope, body) VALUES ($1, $2) ON CONFLICT (scope) DO UPDATE SET body = $2", shelf.ID, string(body))
}
