package toolloop

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

// State says where an action stands.
type State string

// The states. The first two are open, and an Unknown action waits for a human.
const (
	Started    State = "started"
	Executing  State = "executing"
	Committed  State = "committed"
	Failed     State = "failed"
	RolledBack State = "rolled_back"
	Unknown    State = "unknown"
)

// Action is the ledger's entry for one call of a tool, and what its package signs.
type Action struct {
	// ID is also its idempotency key, and stays the same when it runs again.
	ID string `json:"action_id"`
	record.Place
	Trace      string `json:"trace"`
	Step       string `json:"step"`
	Cycle      int    `json:"cycle"`
	Tool       string `json:"tool"`
	Definition string `json:"definition"`
	Attempt    int    `json:"attempt"`

	State State `json:"state"`
	// Why says how it came to any end but a plain success.
	Why string `json:"why,omitempty"`
	// Again says that it was cut off, is known to have left no effect, and is to run again.
	Again bool `json:"again,omitzero"`
	// Unsure says that it failed, and that nothing shows that it had no effect.
	Unsure bool      `json:"unsure,omitzero"`
	Began  time.Time `json:"began"`
	Ended  time.Time `json:"ended,omitzero"`

	Input      record.JSON `json:"input"`
	InputHash  string      `json:"input_sha256"`
	Output     record.JSON `json:"output,omitzero"`
	OutputHash string      `json:"output_sha256,omitempty"`
	// Withheld says why the output of an action that took effect cannot be passed on.
	Withheld string `json:"withheld,omitempty"`
	ExitCode *int   `json:"exit_code,omitzero"`
	Log      string `json:"log,omitempty"`

	Probes   map[string]*Sighting `json:"probes,omitempty"`
	Approval *dossier.Answer      `json:"approval,omitzero"`
	// Ruling is a human's word on an action that was Unknown.
	Ruling *dossier.Answer `json:"ruling,omitzero"`
}

// Sighting is what a probe saw of the world, and its verdict.
type Sighting struct {
	Before record.JSON `json:"before,omitzero"`
	After  record.JSON `json:"after,omitzero"`
	Passed *bool       `json:"passed,omitzero"`
}

// Err says why an action that has ended gives no output.
func (a Action) Err() error {
	switch {
	case a.State != Committed:
		return errors.New(a.Why)
	case a.Withheld != "":
		return errors.New("it took effect, but " + a.Withheld)
	}
	return nil
}

func (a Action) ended() bool {
	return a.State == Committed || a.State == Failed || a.State == RolledBack
}

func (a Action) matches(c Call) bool {
	return a.Tool == c.Tool.Name && a.InputHash == hash(c.Arguments)
}

func hash(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// Fact tells a bundle of an action that has ended. Its data is the output alone, so that no argument passes for evidence.
func (a Action) Fact() record.Fact {
	f := record.Fact{Kind: record.Call, Step: a.Step, Name: a.Tool, Text: "Called with " + brief(string(a.Input))}
	switch err := a.Err(); {
	case err != nil:
		f.Status, f.Text = record.Failed, strings.TrimSpace(fmt.Sprintf("%s, and failed: %v\n%s", f.Text, err, a.Log))
	case len(a.Output) == 0:
		f.Text += ", and succeeded."
	default:
		f.Text, f.Data = f.Text+", and gave:", a.Output
	}
	return f
}
