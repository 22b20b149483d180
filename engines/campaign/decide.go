// Package campaign says what follows a diagnosis, and loops until a run passes or halts.
// Decide is a pure function of the diagnosis, the app's routes and what was spent, all of
// which are stored facts, so Replay can make each decision again. No model ever routes.
package campaign

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/bucket/memory"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/orchestrator"
)

// Why a decision was made.
const (
	NoFailure    = "no_failure"
	Routed       = "routed"
	Inconclusive = "inconclusive"
	Final        = "final"
	SameFailure  = "same_failure"
	OverBudget   = "over_budget"
	Resumed      = "resumed"
)

// Policy is an app's routes and budgets.
type Policy struct {
	Routes  []app.Route
	Budgets app.Budgets
}

// policyOf gives a trace with no app one reroute.
func policyOf(a *app.App) Policy {
	if a == nil {
		return Policy{Budgets: app.Budgets{Cycles: 2}}
	}
	return Policy{a.Routes, a.Budgets}
}

// Spent is what a run has used.
type Spent struct {
	orchestrator.Usage
	// Reroutes holds the failure behind each reroute so far.
	Reroutes []string
}

// Decision is the data of a control fact. It quotes no evidence, so it outlives an erasure.
type Decision struct {
	Control    dossier.Control `json:"control"`
	TargetStep string          `json:"target_step,omitempty"`
	Why        string          `json:"why"`
	// Failure is the same for the same failure.
	Failure string `json:"failure,omitempty"`
	// Usage is that of a model that was asked to diagnose.
	orchestrator.Usage
	// Text is the fact's: a reroute's directive, or the reason for a halt.
	Text string `json:"-"`
}

// Decide says what follows the diagnosis of a failure, which is named by its fingerprint.
func (p Policy) Decide(d dossier.Diagnosis, failure string, spent Spent) Decision {
	halt := func(why, format string, args ...any) Decision {
		return Decision{Control: dossier.Halt, Why: why, Failure: failure, Text: fmt.Sprintf(format, args...)}
	}
	route, over := p.route(d), p.allow(spent.Usage)
	again := len(slices.DeleteFunc(slices.Clone(spent.Reroutes), func(earlier string) bool { return earlier != failure }))
	switch {
	case failure == "":
		return Decision{Control: dossier.Continue, Why: NoFailure}
	case d.Inconclusive:
		return halt(Inconclusive, "Halted: the diagnosis names no step to go back to.")
	case route.Do == app.Final:
		return halt(Final, "Ended with a negative result, which the app declares final.")
	case route.Do == app.Halt && d.ReasonCode == app.Refused:
		return halt(Routed, "Halted: a person said no.")
	case route.Do == app.Halt:
		return halt(Routed, "Halted: the app's routes say to halt on this failure.")
	case over != nil:
		return halt(OverBudget, "Halted: %v.", over)
	case again >= cmp.Or(route.Times, 1):
		return halt(SameFailure, "Halted: the same failure came back after a reroute.")
	case len(spent.Reroutes)+1 >= p.Budgets.Cycles:
		return halt(OverBudget, "Halted: the budget of %d cycles is spent.", p.Budgets.Cycles)
	}
	target := cmp.Or(route.To, d.TargetStep)
	directive := cmp.Or(strings.TrimSpace(route.Directive), "Correct the cause that the diagnosis names; do not work around the check.")
	return Decision{Control: dossier.Reroute, TargetStep: target, Why: Routed, Failure: failure,
		Text: fmt.Sprintf("Run %s again, and then the steps that need it. %s", target, directive)}
}

// route gives the first route that matches, and else one that goes back to the target. After a no, it does not ask again.
func (p Policy) route(d dossier.Diagnosis) app.Route {
	matches := func(wanted, actual string) bool { return wanted == "" || wanted == actual }
	for _, r := range p.Routes {
		if matches(r.Reason, d.ReasonCode) && matches(r.Target, d.TargetStep) && matches(r.Failed, d.FailedStep) {
			return r
		}
	}
	if d.ReasonCode == app.Refused {
		return app.Route{Do: app.Halt}
	}
	return app.Route{}
}

// allow names the budget that a usage has spent, if any.
func (p Policy) allow(u orchestrator.Usage) error {
	switch b := p.Budgets; {
	case b.Time > 0 && u.Time() >= b.Time:
		return fmt.Errorf("the time budget of %v is spent", b.Time)
	case b.Tokens > 0 && u.Tokens >= b.Tokens:
		return fmt.Errorf("the budget of %d tokens is spent", b.Tokens)
	case b.Cost > 0 && u.Cost >= b.Cost:
		return fmt.Errorf("the cost budget of %g is spent", b.Cost)
	}
	return nil
}

func fingerprint(failure *ledger.Fact) string {
	if failure == nil {
		return ""
	}
	hash := sha256.Sum256([]byte(memory.Headline(failure)))
	return fmt.Sprintf("%x", hash[:6])
}
