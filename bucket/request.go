package bucket

import (
	"maps"
	"slices"

	"github.com/dossier/dossier/record"
)

// Budgets, in o200k_base tokens.
const (
	DefaultBudget = 4000
	MaxBudget     = 10_000_000
)

// MaxAlsoScopes bounds the scopes that one request loads.
const MaxAlsoScopes = 100

// Recall says what a request may recall from memory.
type Recall struct {
	Query      string      `json:"query,omitempty"`
	Filter     record.JSON `json:"filter,omitzero" doc:"Conditions on tags, all of which must hold: {\"tag\": value} or {\"tag\": {\"gte\": 3}}, with eq, ne, in, gt, gte, lt and lte."`
	AsOf       record.Time `json:"as_of,omitzero" doc:"Hides what is dated later. A date alone means that day's end."`
	Now        record.Time `json:"now,omitzero" doc:"Says what \"last week\" means. Defaults to as_of, else today."`
	AlsoScopes []string    `json:"also_scopes,omitempty" doc:"Other scopes of the app to recall from."`
}

// Check reports the first field that is not valid.
func (r Recall) Check() error {
	if len(r.Query) > record.MaxQuery {
		return record.TooLarge("query", "is %d bytes long; send at most %d", len(r.Query), record.MaxQuery)
	}
	if len(r.AlsoScopes) > MaxAlsoScopes {
		return record.TooLarge("also_scopes", "names %d scopes; name at most %d", len(r.AlsoScopes), MaxAlsoScopes)
	}
	_, err := record.ParseFilter(r.Filter)
	return record.First(err, record.CheckText("query", r.Query), record.CheckNames("also_scopes", r.AlsoScopes))
}

// Request asks for a bundle.
type Request struct {
	record.Place
	Trace    string          `json:"trace,omitempty" doc:"With neither trace nor query, the bundle is an opening brief."`
	Cycle    int             `json:"cycle,omitzero" minimum:"1" doc:"Hides later attempts. Defaults to the latest."`
	Step     string          `json:"step,omitempty" doc:"The step that will read the bundle."`
	Needs    []string        `json:"needs,omitempty" doc:"The steps whose products it needs. None means all."`
	Consumer record.Consumer `json:"consumer,omitempty" doc:"Defaults to production."`
	Budget   int             `json:"budget,omitzero" minimum:"1" doc:"In o200k_base tokens. Defaults to 4000."`
	Recall
	Reads   []Read           `json:"reads,omitempty" doc:"The facts that the step reads. None means all. Required facts always show."`
	Shares  map[Name]float64 `json:"shares,omitempty" doc:"Each bucket's weight in the budget, from 0 to 100, in place of its default."`
	Explain []string         `json:"explain,omitempty" doc:"Refs or unit ids whose fate the reply must give."`
}

// Read names a kind of fact, or one name of that kind.
type Read struct {
	Kind record.Kind `json:"kind"`
	Name string      `json:"name,omitempty"`
}

// Check reports the first field that is not valid.
func (r Read) Check() error {
	return record.First(record.Require("kind", string(r.Kind)), record.CheckOneOf("kind", r.Kind, record.Kinds), record.CheckName("name", r.Name))
}

// Check reports the first field that is not valid.
func (r Request) Check() error {
	if len(r.Reads) > 0 {
		if err := record.CheckBatch("reads", r.Reads); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Shares)) {
		if share := r.Shares[name]; !slices.Contains(Names, name) || share < 0 || share > 100 {
			return record.Invalid("shares", "must map core, engines, aiskills, memory or golden to a weight from 0 to 100")
		}
	}
	return record.First(
		r.Recall.Check(), record.CheckName("trace", r.Trace), record.CheckName("step", r.Step),
		record.CheckNames("needs", r.Needs), record.CheckNames("explain", r.Explain),
		record.CheckOneOf("consumer", r.Consumer, record.Consumers),
		record.CheckCount("cycle", r.Cycle, record.MaxCycle), record.CheckCount("budget", r.Budget, MaxBudget),
	)
}

var defaultShares = map[record.Consumer]map[Name]float64{
	record.ForProduction: {Core: 10, Engines: 10, AISkills: 40, Memory: 25, Golden: 15},
	record.ForDiagnosis:  {Core: 10, Engines: 25, AISkills: 35, Memory: 20, Golden: 10},
}

func (r Request) share(name Name) float64 {
	if share, given := r.Shares[name]; given {
		return share
	}
	return defaultShares[r.Consumer][name]
}
