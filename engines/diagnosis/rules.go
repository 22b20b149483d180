package diagnosis

import (
	"cmp"
	"fmt"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/engines/app"
)

// byRules applies every rule whose target could have caused the failure. One that cannot
// be evaluated does not hold: it may read the product of a step that did not run.
func (q inquiry) byRules() *Finding {
	if q.App == nil || len(q.App.Diagnosis.Rules) == 0 {
		return nil
	}
	products, values := map[string]*ledger.Fact{}, map[string]any{}
	for _, p := range q.Run.Products() {
		products[p.Step], values[p.Step] = p, app.Value(app.ProductOf(p.Fact))
	}
	vars := app.Vars{
		"failed": q.failure.Step, "check": q.failure.Name, "message": q.failure.Text,
		"cycle": q.Run.Cycle, "products": values, "params": app.Values(q.Params),
	}
	var found *Finding
	for _, rule := range q.App.Diagnosis.Rules {
		target := cmp.Or(rule.Target, q.failure.Step)
		if holds, _ := rule.When.Holds(vars); !holds || !q.upstream[target] {
			continue
		}
		if found != nil && found.TargetStep != target {
			return q.blame("", ConflictingRules, fmt.Sprintf("The app's rules disagree: %s blames %s, and %s blames %s.", found.ReasonCode, found.TargetStep, rule.Reason, target))
		}
		if found == nil {
			found = q.blame(target, rule.Reason, fmt.Sprintf("The cause is in %s, by the app's rule %s: %s", target, rule.Reason, cmp.Or(rule.Explain, rule.When.Source+".")))
			if p := products[target]; p != nil {
				found.cite(p.Ref)
			}
		}
	}
	return found
}
