package record

// CardKind says what a card teaches.
type CardKind string

// The kinds of card.
const (
	Positive       CardKind = "positive"
	Counterexample CardKind = "counterexample"
	Pattern        CardKind = "pattern"
)

// CardKinds lists the kinds of card.
var CardKinds = []CardKind{Positive, Counterexample, Pattern}

// State says where a card stands in review.
type State string

// The states of a card. CardRejected is not Rejected, the status of a fact.
const (
	Candidate    State = "candidate"
	Approved     State = "approved"
	CardRejected State = "rejected"
	Retired      State = "retired"
)

// States lists the states of a card.
var States = []State{Candidate, Approved, CardRejected, Retired}

// Consumer says who reads a bundle.
type Consumer string

// The consumers.
const (
	ForProduction Consumer = "production"
	ForDiagnosis  Consumer = "diagnosis"
)

// Consumers lists the consumers.
var Consumers = []Consumer{ForProduction, ForDiagnosis}

// Card is a lesson, as its author wrote it.
type Card struct {
	Kind      CardKind   `json:"kind"`
	Title     string     `json:"title,omitempty"`
	When      string     `json:"when,omitempty" doc:"The situation that it applies to."`
	Text      string     `json:"text"`
	Steps     []string   `json:"steps,omitempty" doc:"The steps that it serves. None means all."`
	Consumers []Consumer `json:"consumers,omitempty" doc:"The consumers that it serves. None means all."`
	Sources   []Ref      `json:"sources,omitempty" doc:"The evidence behind it."`
	Expires   Time       `json:"expires,omitzero"`
}

// Check reports the first field that is not valid.
func (c Card) Check() error {
	return First(
		checkSize(partSize{"text", len(c.Text)}, partSize{"title", len(c.Title)}, partSize{"when", len(c.When)}),
		Require("kind", string(c.Kind)), CheckOneOf("kind", c.Kind, CardKinds), CheckEachOneOf("consumers", c.Consumers, Consumers),
		CheckProse("text", c.Text), CheckText("title", c.Title), CheckText("when", c.When), CheckNames("steps", c.Steps),
	)
}

// CheckEachOneOf accepts a list of allowed values.
func CheckEachOneOf[T ~string](field string, values, allowed []T) error {
	for i, value := range values {
		if err := First(Require("", string(value)), CheckOneOf("", value, allowed)); err != nil {
			return At(field, i, err)
		}
	}
	return nil
}

// CardVersion is one wording of a card. Approval binds to its hash.
type CardVersion struct {
	Version int    `json:"version"`
	Hash    string `json:"hash"`
	Card
	Author string `json:"author" doc:"Who proposed this version."`
	Time   Time   `json:"time"`
}

// Review is a reviewer's decision on one version.
type Review struct {
	Version  int    `json:"version"`
	State    State  `json:"state"`
	Reviewer string `json:"reviewer"`
	Note     string `json:"note,omitempty"`
	Time     Time   `json:"time"`
}

// StoredCard is a card's latest version, and where it stands.
type StoredCard struct {
	ID  Ref    `json:"id"`
	Key string `json:"key,omitempty" doc:"Names it in a folder of cards, and stays the same from one service to another."`
	Place
	State State `json:"state" doc:"The state of the latest version."`
	CardVersion
	Serving *CardVersion `json:"serving,omitempty" doc:"The approved version that bundles show. It may be older than the latest."`
	AppWide bool         `json:"app_wide,omitzero" doc:"The reviewer widened it to every scope of the app."`
	Reviews []Review     `json:"reviews"`
	Flags   []Flag       `json:"flags" doc:"Reasons to review it again: source_erased, expired or failing. None changes its state."`
	Usage   Usage        `json:"usage"`
}

// Flag is a reason to review a card that serves.
type Flag string

// The flags.
const (
	SourceErased Flag = "source_erased"
	CardExpired  Flag = "expired"
	// Failing says that since its last approval, several of the traces that it served failed, and more than ended ok.
	Failing Flag = "failing"
)

// Usage counts what became of a card, over all its versions.
type Usage struct {
	Bundles     int64 `json:"bundles" doc:"The bundles that showed it."`
	LastUsed    Time  `json:"last_used,omitzero"`
	Traces      int64 `json:"traces" doc:"The traces that it served while they were open."`
	OK          int64 `json:"ok" doc:"Of those, how many ended ok."`
	Failed      int64 `json:"failed" doc:"Of those, how many ended failed or rejected."`
	Recurrences int64 `json:"recurrences" doc:"The traces that met the failure that it was drafted for."`
}
