// Package bucket builds bundles: cited text from five buckets, inside a token
// budget, with an account of what was left out.
//
// The stages run in order, and each takes only what earlier ones give: read
// the facts and cards, digest the facts, recall memory with that digest, select
// cards with both, and assemble. The same records and request give the same text.
package bucket

import (
	"cmp"
	"time"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/bucket/memory"
	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/probe"
	"github.com/dossier/dossier/record"
)

// Builder builds bundles from one record.
type Builder struct {
	Facts *ledger.Cache
	Cards *golden.Cache
}

// Draft is a bundle that is built and not yet stored.
type Draft struct {
	*Envelope
	// read holds the scopes as the snapshot had them.
	read []*db.Scope
}

// Build answers a request that is checked, redacted and authorised.
func (b Builder) Build(tx *db.Tx, session *probe.Session, req Request, clock record.Time) (*Draft, error) {
	req.Budget, req.Consumer = cmp.Or(req.Budget, DefaultBudget), cmp.Or(req.Consumer, record.ForProduction)
	watch := stopwatch{last: time.Now()}

	reports, err := b.read(tx, session, req, clock)
	if err != nil {
		return nil, err
	}
	watch.lap("read")

	episode := digest(reports)
	watch.lap("digest")

	history, err := b.recall(tx, reports, episode)
	if err != nil {
		return nil, err
	}
	watch.lap("recall")

	cases, err := selectCards(tx, reports, episode, history)
	if err != nil {
		return nil, err
	}
	watch.lap("select")

	envelope, err := assemble(reports, episode, history, cases)
	if err != nil {
		return nil, err
	}
	watch.lap("assemble")

	envelope.Time, envelope.Stages = clock, watch.stages
	return &Draft{envelope, reports.scopes()}, nil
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
