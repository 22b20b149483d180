// Package bucket builds bundles: cited text from five buckets, inside a token
// budget, with an account of what was left out.
//
// The stages run in order, and each takes only what earlier ones give: read
// the facts and cards, digest the facts, recall memory with that digest, select
// cards with both, and assemble. The same records and request give the same text.
package bucket

import (
	"cmp"
	"context"
	"time"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/bucket/memory"
	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/llm"
	"github.com/dossier/dossier/internal/probe"
	"github.com/dossier/dossier/record"
	"github.com/dossier/dossier/selector"
)

// Builder builds bundles from one record.
type Builder struct {
	Facts     *ledger.Cache
	Cards     *golden.Cache
	Selectors selector.Apps
}

// Plan is all that a bundle needs of the record. What is left to do holds no snapshot, so a model may take its time.
type Plan struct {
	reports   *reports
	episode   *episode
	history   *history
	selection *selector.Selection
	clock     record.Time
	watch     stopwatch

	// model is nil where the plain order is to stand. Once it was asked, it either reordered or failed.
	model     *llm.Client
	reordered bool
	failure   error
}

// Draft is a bundle that is built and not yet stored.
type Draft struct {
	*Envelope
	// read holds the scopes as the snapshot had them.
	read []*db.Scope
	// cards holds those that it shows.
	cards []*golden.Serving
}

// Plan runs the stages that read, for a request that is checked, redacted and authorised.
func (b Builder) Plan(tx *db.Tx, session *probe.Session, req Request, clock record.Time) (p *Plan, err error) {
	req.Budget, req.Consumer = cmp.Or(req.Budget, DefaultBudget), cmp.Or(req.Consumer, record.ForProduction)
	p = &Plan{clock: clock, watch: stopwatch{last: time.Now()}, model: b.Selectors.Of(req.App).Model}

	if p.reports, err = b.read(tx, session, req, clock); err != nil {
		return nil, err
	}
	p.watch.lap("read")

	p.episode = digest(p.reports)
	p.watch.lap("digest")

	if p.history, err = b.recall(tx, p.reports, p.episode); err != nil {
		return nil, err
	}
	p.watch.lap("recall")

	p.selection, err = b.selectCards(tx, p.reports, p.episode, p.history)
	p.watch.lap("select")
	return p, err
}

// AsksModel reports whether the app has a model, and there are cards for it to order.
func (p *Plan) AsksModel() bool {
	return p.model != nil && p.reports.share(Golden) > 0 && len(p.selection.Offered()) > 0
}

// Reorder asks the model. If that fails, the plain order stands and the bundle says so.
func (p *Plan) Reorder(ctx context.Context) {
	p.failure = p.selection.Reorder(ctx, p.model)
	p.reordered = p.failure == nil
	p.watch.lap("reorder")
}

// Assemble packs and renders the bundle.
func (p *Plan) Assemble() (*Draft, error) {
	cases := casesOf(p.reports, p.selection, p.episode.account)
	e, err := assemble(p.reports, p.episode, p.history, cases)
	if err != nil {
		return nil, err
	}
	if p.reordered {
		e.Selector.Model = p.model.Name()
	} else if p.failure != nil {
		e.Degraded = append(e.Degraded, "reorder_failed: the cards are in their plain order: "+p.failure.Error())
	}
	if p.reordered || p.failure != nil {
		e.uses = append(e.uses, p.selection.Offered()...) // the model's words may quote any of them
	}
	p.watch.lap("assemble")
	e.Time, e.Stages = p.clock, p.watch.stages
	return &Draft{e, p.reports.scopes(), cases.shown(&e.Selector, p.selection.Chosen())}, nil
}

// Reach finds the scopes of a request, and fixes the times that it is judged by.
func (r Recall) Reach(tx *db.Tx, session *probe.Session, place record.Place, clock record.Time) (memory.Reach, error) {
	filter, err := record.ParseFilter(r.Filter)
	if err != nil {
		return memory.Reach{}, err
	}
	reach := memory.Reach{Session: session, Home: place.Scope, Filter: filter, AsOf: r.AsOf.End()}
	reach.At = cmp.Or(reach.AsOf, clock)
	reach.Now = cmp.Or(r.Now, reach.At)
	seen := map[string]bool{}
	for _, name := range append([]string{place.Scope}, r.AlsoScopes...) {
		s, err := tx.Scope(record.Place{App: place.App, Scope: name})
		if err != nil {
			return reach, err
		}
		if s != nil && !seen[name] {
			seen[name], reach.Scopes = true, append(reach.Scopes, s)
		}
	}
	return reach, nil
}

type stopwatch struct {
	last   time.Time
	stages []Stage
}

func (w *stopwatch) lap(name string) {
	now := time.Now()
	w.stages, w.last = append(w.stages, Stage{name, float64(now.Sub(w.last).Microseconds()) / 1000}), now
}
