package record

// Kind says what a fact is, and so which bucket shows it.
type Kind string

// The kinds of fact.
const (
	Task     Kind = "task"
	Outcome  Kind = "outcome"
	Artifact Kind = "artifact"
	Audit    Kind = "audit"

	Checkpoint Kind = "checkpoint"
	Call       Kind = "call"
	Control    Kind = "control"

	Truth      Kind = "truth"
	Obligation Kind = "obligation"
	Product    Kind = "product"
	Validation Kind = "validation"
	Feedback   Kind = "feedback"
	Diagnosis  Kind = "diagnosis"
	Reference  Kind = "reference"
)

// Kinds lists the kinds of fact.
var Kinds = []Kind{Task, Outcome, Artifact, Audit, Checkpoint, Call, Control, Truth, Obligation, Product, Validation, Feedback, Diagnosis, Reference}

// Status says how something went.
type Status string

// The statuses.
const (
	OK       Status = "ok"
	Failed   Status = "failed"
	Rejected Status = "rejected"
	Deferred Status = "deferred"
	Unknown  Status = "unknown"
)

// Statuses lists the statuses.
var Statuses = []Status{OK, Failed, Rejected, Deferred, Unknown}

// Bad reports whether the status is a failure. Waiting and not knowing are none.
func (s Status) Bad() bool { return s == Failed || s == Rejected }

// MaxCycle bounds the attempts of one trace.
const MaxCycle = 1_000_000_000

// Fact is something that happened in a trace, or that holds for a scope.
type Fact struct {
	Kind    Kind     `json:"kind"`
	Text    string   `json:"text,omitempty" doc:"Prose."`
	Data    JSON     `json:"data,omitzero" doc:"Any JSON. Numbers keep their digits."`
	ID      string   `json:"id,omitempty" doc:"Unique in its cycle. Sending the same id and content again changes nothing."`
	Cycle   int      `json:"cycle,omitzero" minimum:"1" doc:"The attempt. Defaults to the trace's latest."`
	Step    string   `json:"step,omitempty"`
	Needs   []string `json:"needs,omitempty" doc:"The steps whose products this step read."`
	Name    string   `json:"name,omitempty" doc:"The tool, check, file or truth. A named fact replaces the earlier one of its kind, step and name; calls and audit events never do."`
	Status  Status   `json:"status,omitempty" doc:"Defaults to ok."`
	Source  Source   `json:"source,omitempty" doc:"Defaults to observed."`
	Time    Time     `json:"time,omitzero" doc:"Defaults to now."`
	Expires Time     `json:"expires,omitzero" doc:"When the fact lapses."`
	Pinned  bool     `json:"pinned,omitzero" doc:"Never left out of a bundle."`
}

// Check reports the first field that is not valid.
func (f Fact) Check() error {
	return First(
		checkSize(partSize{"text", len(f.Text)}, partSize{"data", len(f.Data)}),
		Require("kind", string(f.Kind)), CheckOneOf("kind", f.Kind, Kinds),
		CheckOneOf("status", f.Status, Statuses), CheckOneOf("source", f.Source, Sources),
		CheckText("text", f.Text), f.Data.check("data"), CheckCount("cycle", f.Cycle, MaxCycle),
		CheckName("id", f.ID), CheckName("step", f.Step), CheckName("name", f.Name), CheckNames("needs", f.Needs),
	)
}

// Closes reports whether the fact ends its trace. One that waits for a human does not.
func (f Fact) Closes() bool { return f.Kind == Outcome && f.Step == "" && f.Status != Deferred }

// StoredFact is a fact as the record has it, with its defaults filled in.
type StoredFact struct {
	Ref Ref `json:"ref"`
	Fact
	Validated bool `json:"validated,omitzero" doc:"Set on a diagnosis or directive that the service itself checked."`
}

// Trace is one run.
type Trace struct {
	Ref      Ref    `json:"ref"`
	Name     string `json:"trace"`
	Campaign string `json:"campaign,omitempty"`
	Cycle    int    `json:"cycle" doc:"The latest attempt."`
	Status   Status `json:"status,omitempty" doc:"Absent while the trace runs."`
	Closed   bool   `json:"closed"`
	Facts    int    `json:"facts"`
	First    Time   `json:"first,omitzero" doc:"The time of its earliest fact."`
	Last     Time   `json:"last,omitzero" doc:"The time of its latest fact."`
}
