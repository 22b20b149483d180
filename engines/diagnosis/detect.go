package diagnosis

import (
	"fmt"
	"regexp"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/record"
)

// loop is how many identical calls in a row show that a step is stuck.
const loop = 3

var spent = regexp.MustCompile(`(?i)timed out|deadline exceeded|(budget|quota|limit)( of [\w.# ]+)?( is| was)? (spent|exhausted|exceeded|reached)|` +
	`(exceeded|exhausted|reached) (its|the|your) [\w ]*(budget|quota|limit)|out of (time|tokens|budget)`)

// repeatedCall finds a failed step that was still making one call over and over.
func (q inquiry) repeatedCall() *Finding {
	step := q.failure.Step
	calls := q.Run.All(func(f *ledger.Fact) bool {
		return f.Kind == record.Call && f.Step == step && f.Cycle == q.failure.Cycle
	})
	same := 0
	for same < len(calls) && calls[len(calls)-1-same].Twin == calls[len(calls)-1].Twin {
		same++
	}
	if same < loop || step == "" {
		return nil
	}
	last := calls[len(calls)-1]
	return q.blame(step, app.RepeatedCall, fmt.Sprintf("Step %s made the same call%s %d times in a row, with the same result.", step, named(last), same), calls[len(calls)-loop:]...)
}

// refusal finds a step of an app that a person did not let go on.
func (q inquiry) refusal() *Finding {
	if q.App == nil || q.failure.Step == "" || q.failure.Kind != record.Call || q.failure.Status != record.Rejected {
		return nil
	}
	return q.blame(q.failure.Step, app.Refused, "A person did not let step "+q.failure.Step+" go on.")
}

func (q inquiry) spentBudget() *Finding {
	if q.failure.Step == "" || q.failure.Kind == record.Validation || !spent.MatchString(q.failure.Signature()) {
		return nil
	}
	return q.blame(q.failure.Step, app.BudgetSpent, "Step "+q.failure.Step+" ran out of time or budget.")
}

// uncheckedClaim finds the earliest upstream step whose success rests on a model's word alone.
func (q inquiry) uncheckedClaim() *Finding {
	checked := map[string]int{}
	for _, f := range q.Run.All(func(f *ledger.Fact) bool { return f.Kind == record.Validation && f.Source != record.Model }) {
		checked[f.Step] = f.Cycle
	}
	claims := q.Run.All(func(f *ledger.Fact) bool {
		return f.Kind == record.Outcome && f.Status == record.OK && f.Source == record.Model && f.Next == nil &&
			f.Step != "" && q.upstream[f.Step] && checked[f.Step] < f.Cycle
	})
	if len(claims) == 0 {
		return nil
	}
	step := claims[0].Step
	return q.blame(step, app.UncheckedClaim, fmt.Sprintf("A model claimed that %s succeeded, and nothing checked that.", step), claims[0])
}

func named(f *ledger.Fact) string {
	if f.Name == "" {
		return ""
	}
	return " to " + f.Name
}
