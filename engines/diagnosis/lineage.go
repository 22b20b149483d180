package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/internal/compare"
	"github.com/dossier/dossier/record"
)

// These bound an explanation.
const (
	changesShown = 3
	othersShown  = 5
)

// departure is a product that is unlike its step's products in good runs.
type departure struct {
	product *ledger.Fact
	past    []*ledger.Fact
	changes []compare.Change
}

type productName struct{ step, name string }

// byLineage blames the earliest upstream step whose product departs. Later ones may only have inherited it.
func (q inquiry) byLineage() *Finding {
	departures := q.departures()
	if len(departures) == 0 {
		return nil
	}
	d := departures[0]
	var clauses, others []string
	for _, change := range d.changes[:min(len(d.changes), changesShown)] {
		clauses = append(clauses, change.Text)
	}
	cause := fmt.Sprintf("The cause is in %s, whose product departs from %s: %s.", d.product.Step, goodRuns(len(d.past)), strings.Join(clauses, "; "))
	for _, other := range departures {
		if step := other.product.Step; step != d.product.Step && !slices.Contains(others, step) && len(others) < othersShown {
			others = append(others, step)
		}
	}
	if len(others) > 0 {
		cause += " Later products depart too, in " + strings.Join(others, ", ") + "."
	}
	f := q.blame(d.product.Step, app.UpstreamDeparture, cause, d.product, d.past[len(d.past)-1])
	for _, old := range d.past {
		f.Quoted = append(f.Quoted, old.Ref)
	}
	return f
}

// departures looks only at each step's latest product, so one that was made again and is now usual is none.
func (q inquiry) departures() (found []departure) {
	history := map[productName][]*ledger.Fact{}
	for _, run := range q.Good {
		for _, p := range run.Products() {
			if name := (productName{p.Step, p.Name}); !p.Invalid && q.upstream[p.Step] {
				history[name] = append(history[name], p)
			}
		}
	}
	for _, p := range q.Run.Products() {
		past := history[productName{p.Step, p.Name}]
		if len(past) == 0 || p.Step == "" || p.Step == q.failure.Step || q.skipped(p) {
			continue
		}
		shapes := make([]*compare.Shape, len(past))
		for i, old := range past {
			shapes[i] = old.Shape()
		}
		if changes := compare.Departures(shapes, p.Shape()); len(changes) > 0 {
			found = append(found, departure{p, past, changes})
		}
	}
	ranks := q.ranks()
	slices.SortStableFunc(found, func(a, b departure) int { return cmp.Compare(ranks[a.product.Step], ranks[b.product.Step]) })
	return q.rootFirst(found)
}

// rootFirst moves the first departure that no other feeds to the front. Facts may arrive in another order than their steps ran.
func (q inquiry) rootFirst(found []departure) []departure {
	for i := 0; i < len(found) && q.App == nil; i++ {
		step := found[i].product.Step
		upstream := q.Run.Upstream(step)
		if !slices.ContainsFunc(found, func(d departure) bool { return d.product.Step != step && upstream[d.product.Step] }) {
			return slices.Concat(found[i:i+1], found[:i], found[i+1:])
		}
	}
	return found
}

// skipped reports whether a product is left from an earlier cycle, and its step has since passed without one.
func (q inquiry) skipped(p *ledger.Fact) bool {
	return q.App != nil && p.Cycle < q.Run.Cycle && q.Run.Last(func(f *ledger.Fact) bool {
		return f.Kind == record.Outcome && f.Step == p.Step && f.Cycle > p.Cycle
	}) != nil
}

func goodRuns(n int) string {
	if n == 1 {
		return "the last good run"
	}
	return fmt.Sprintf("the last %d good runs", n)
}
