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
	for i, consumer := range c.Consumers {
		if err := First(Require("", string(consumer)), CheckOneOf("", consumer, Consumers)); err != nil {
			return At("consumers", i, err)
		}
	}
	return First(
		checkSize(partSize{"text", len(c.Text)}, partSize{"title", len(c.Title)}, partSize{"when", len(c.When)}),
		Require("kind", string(c.Kind)), CheckOneOf("kind", c.Kind, CardKinds),
		CheckProse("text", c.Text), CheckText("title", c.Title), CheckText("when", c.When), CheckNames("steps", c.Steps),
	)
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
	ID Ref `json:"id"`
	Place
	State State `json:"state" doc:"The state of the latest version."`
	CardVersion
	Serving *CardVersion `json:"serving,omitempty" doc:"The approved version that bundles show. It may be older than the latest."`
	AppWide bool         `json:"app_wide,omitzero" doc:"The reviewer widened it to every scope of the app."`
	Reviews []Review     `json:"reviews"`
	Flags   []string     `json:"flags" doc:"Reasons to review it again."`
}
