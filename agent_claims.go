package dossier

import (
	"cmp"
	"context"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// Claim is what a model says of its work.
type Claim struct {
	Kind       record.Kind
	Name, Text string
	Status     record.Status
}

// claimKinds lists the kinds of fact that an agent may record.
var claimKinds = []record.Kind{record.Task, record.Call, record.Reference}

func (c Claim) fact() (record.Fact, error) {
	f := record.Fact{Kind: c.Kind, Step: agentStep, Name: c.Name, Text: c.Text, Status: cmp.Or(c.Status, record.OK), Source: record.Model}
	if c.Kind == record.Task {
		f.Step, f.Name = "", agentTask // tasks are never left out of a bundle, so they must not add up
	}
	err := record.First(record.CheckOneOf("kind", c.Kind, claimKinds), f.Check(), record.CheckProse("text", c.Text),
		record.CheckOneOf("status", c.Status, []record.Status{record.OK, record.Failed}))
	if err == nil && c.Kind == record.Call {
		err = record.Require("name", c.Name)
	} else if err == nil && f.Status != record.OK {
		err = record.Invalid("status", "is for a call; leave it out")
	}
	err = record.First(err, cleanFact(&f))
	return f, err
}

// Record adds a claim to a trace, unless it only repeats the latest of its kind and name.
func (a *Agent) Record(ctx context.Context, trace string, c Claim) (ref record.Ref, err error) {
	s := a.service
	f, err := c.fact()
	if err := record.First(s.caller.Require(Write), TraceRequest{Trace: trace}.check(), err); err != nil {
		return ref, err
	}
	defer s.chores.wake()
	err = s.inScope(ctx, a.place, func(tx *db.Tx, scope *db.Scope) error {
		v, err := s.view(tx, scope, trace)
		if ref = repeated(v, f); ref.Num != 0 || err != nil {
			return err
		}
		refs, err := s.teach(tx, scope, trace, f)
		if err == nil {
			ref = refs[0]
		}
		return err
	})
	return ref, err
}

// repeated gives the ref of the fact that f repeats, if there is one.
func repeated(v *ledger.View, f record.Fact) (none record.Ref) {
	if v == nil {
		return none
	}
	last := v.Last(func(old *ledger.Fact) bool {
		return old.Kind == f.Kind && old.Step == f.Step && old.Name == f.Name && old.Source == f.Source && (f.Name != "" || old.Text == f.Text)
	})
	if last == nil || last.Text != f.Text || last.Status != f.Status {
		return none
	}
	return last.Ref
}
