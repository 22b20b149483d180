package bucket

import "github.com/dossier/dossier/record"

// Name names a bucket.
type Name string

// The buckets.
const (
	Core     Name = "core"
	Engines  Name = "engines"
	AISkills Name = "aiskills"
	Memory   Name = "memory"
	Golden   Name = "golden"
)

// Names lists the buckets.
var Names = []Name{Core, Engines, AISkills, Memory, Golden}

// Envelope is a bundle: the text for a model, and the account of it.
type Envelope struct {
	ID            record.Ref     `json:"id"`
	Text          string         `json:"text" doc:"Ready for a prompt."`
	Tokens        int            `json:"tokens"`
	Budget        int            `json:"budget"`
	Overlay       Overlay        `json:"overlay" enum:"production,diagnosis,restart"`
	Buckets       Buckets        `json:"buckets"`
	Omitted       []Omission     `json:"omitted" doc:"The nearest misses, and whatever the request asked to have explained."`
	OmittedCounts map[string]int `json:"omitted_counts" doc:"Everything that was considered and left out, by reason."`
	Selector      Selector       `json:"selector"`
	Stages        []Stage        `json:"stages"`
	Degraded      []string       `json:"degraded" doc:"Whatever weakened the answer. Each entry starts with a stable code and a colon."`
	Time          record.Time    `json:"time"`
	Request       Request        `json:"request" doc:"The request, redacted, with its defaults."`

	// uses holds each record that it shows, draws on or names by id.
	uses []record.Ref
	// stored is the envelope as the record has it.
	stored []byte
}

// Overlay says which facts a consumer gets.
type Overlay string

// The overlays. Restart is production in a cycle after the first.
const (
	Production Overlay = "production"
	Diagnosis  Overlay = "diagnosis"
	Restart    Overlay = "restart"
)

// Buckets holds all five buckets, empty or not.
type Buckets struct {
	Core     Bucket `json:"core"`
	Engines  Bucket `json:"engines"`
	AISkills Bucket `json:"aiskills"`
	Memory   Bucket `json:"memory"`
	Golden   Bucket `json:"golden"`
}

// Of gives the bucket of that name.
func (b *Buckets) Of(name Name) *Bucket {
	switch name {
	case Core:
		return &b.Core
	case Engines:
		return &b.Engines
	case AISkills:
		return &b.AISkills
	case Memory:
		return &b.Memory
	}
	return &b.Golden
}

// Bucket is what the text shows of one bucket.
type Bucket struct {
	Tier   string `json:"tier" enum:"current,history,reviewed"`
	Covers string `json:"covers" doc:"The source and time of its items."`
	Items  []Item `json:"items" doc:"The most important first."`
}

// Item is one cited line of the text.
type Item struct {
	Cite    string     `json:"cite"`
	Ref     record.Ref `json:"ref"`
	ID      string     `json:"id,omitempty"`
	Tokens  int        `json:"tokens"`
	Why     string     `json:"why"`
	Excerpt bool       `json:"excerpt"`
}

// Omission is a record that the text does not show.
type Omission struct {
	Ref    record.Ref `json:"ref,omitzero"`
	ID     string     `json:"id,omitempty"`
	Bucket Name       `json:"bucket,omitempty"`
	Reason string     `json:"reason"`
}

// Stage is the time that one stage took.
type Stage struct {
	Name string  `json:"name"`
	MS   float64 `json:"ms"`
}
