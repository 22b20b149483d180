package bucket

import (
	"cmp"
	"slices"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/bucket/memory"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/probe"
	"github.com/dossier/dossier/internal/rank"
	"github.com/dossier/dossier/record"
	"github.com/dossier/dossier/selector"
)

// history is the digest of memory.
type history struct {
	// items come most important first.
	items []*item
	// lessons holds the distilled failures that were recalled.
	lessons []record.Ref
}

// recallDepth asks for about twice the units that could fit, were they all short.
func recallDepth(budget int) int { return min(max(budget/13, 50), 1000) }

func (b Builder) recall(tx *db.Tx, r *reports, e *episode) (*history, error) {
	explain := make([]record.Ref, len(r.explained))
	for i, o := range r.explained {
		explain[i] = o.Ref
	}
	summary, err := lastSummary(tx, r)
	if err != nil {
		return nil, err
	}
	if summary != nil {
		explain = append(explain, summary.Ref) // its fate says whether anything hides it
	}
	recalled, err := r.reach.Recall(tx, e.probes, recallDepth(r.Budget), explain)
	if err != nil {
		return nil, err
	}
	if r.Query == "" && r.run != nil && len(recalled.Hits) > 0 {
		recalled.DropSummaries(memory.Routine(r.run))
	}
	if err := dropOtherFailures(tx, r, e.trouble, &recalled); err != nil {
		return nil, err
	}
	h := &history{}
	h.add(r, recalled.Pinned...)
	for _, d := range recalled.Dropped {
		if summary != nil && d.Ref == summary.Ref && d.Reason == "no_match" {
			h.add(r, memory.Hit{Hit: rank.Hit{Why: "the last trace's summary"}, Unit: summary, Scope: r.home})
		} else {
			e.account.omit(d.Ref, "", Memory, d.Reason)
		}
	}
	if r.overlay() == Diagnosis && r.run != nil {
		err = h.addDifferences(tx, b.Facts, r)
	}
	h.add(r, byWorth(recalled.Hits)...)
	h.arrange()
	return h, err
}

// dropOtherFailures leaves out the lessons that have only a step, a tool or an object in common with the failures at hand.
func dropOtherFailures(tx *db.Tx, r *reports, trouble selector.Trouble, recalled *memory.Recalled) error {
	for _, s := range r.reach.Scopes {
		unlike := map[int64]bool{}
		for _, h := range recalled.Hits {
			if h.Scope == s && trouble.Exists() && memory.LessonOf(h.Unit).Failure != "" && trouble.Unlike(memory.HeadlineOf(h.Unit.Text)) {
				unlike[h.Num] = true
			}
		}
		err := trouble.Spare(unlike, func(probes []probe.Probe) (rank.Result, error) { return r.reach.Ask(tx, s, probes) })
		if err != nil {
			return err
		}
		recalled.DropIf(memory.Irrelevant, func(h memory.Hit) bool { return h.Scope == s && unlike[h.Num] })
	}
	return nil
}

func byWorth(hits []memory.Hit) []memory.Hit {
	for i := range hits {
		hits[i].Score = rank.Worth(hits[i].Hit, len(hits[i].Unit.Text)/4+6)
	}
	slices.SortStableFunc(hits, func(a, b memory.Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits
}

func (h *history) add(r *reports, hits ...memory.Hit) {
	for _, hit := range hits {
		u, from := hit.Unit, ""
		if hit.Scope.Scope != r.Scope {
			from = ", scope " + inline(hit.Scope.Scope)
		}
		if memory.LessonOf(u).Failure != "" {
			h.lessons = append(h.lessons, u.Ref)
		}
		h.items = append(h.items, &item{
			role: &role{why: hit.Why, most: unbounded}, content: &unitLine{hit, r.Query},
			ref: u.Ref, id: u.ID, bucket: Memory, section: recalled, time: u.Time, dateline: dateline(u.Time, u.Trace) + from,
		})
	}
}

func dateline(t record.Time, trace string) string {
	if trace == "" {
		return t.Date()
	}
	return t.Date() + ", trace " + inline(trace)
}

// lastSummary finds the unit that completes an opening brief, or nil.
func lastSummary(tx *db.Tx, r *reports) (*record.StoredUnit, error) {
	if r.home == nil || r.Trace != "" || r.Query != "" {
		return nil, nil
	}
	last, err := ledger.LastClosed(tx, r.home, r.reach.AsOf)
	if last == nil {
		return nil, err
	}
	return tx.UnitByID(r.home, memory.SummaryID(last.Ref))
}

// addDifferences says how the products that led to a failure differ from those of the last good run.
func (h *history) addDifferences(tx *db.Tx, facts *ledger.Cache, r *reports) error {
	good, err := ledger.GoodRunsBefore(tx, r.run.Trace, r.reach.AsOf, 1)
	if len(good) == 0 {
		return err
	}
	then, err := facts.View(tx, r.home, &good[0], ledger.Moment{})
	if err != nil {
		return err
	}
	before := map[slotName]*ledger.Fact{}
	for _, f := range then.Products() {
		before[slotName{f.Kind, f.Step, f.Name}] = f
	}
	steps := r.steps()
	upstream := r.run.Upstream(steps...)
	for _, now := range r.run.Products() {
		old := before[slotName{now.Kind, now.Step, now.Name}]
		if old == nil || len(steps) > 0 && !upstream[now.Step] && !upstream[""] {
			continue
		}
		if difference := memory.Difference(old, now); difference != "" {
			h.items = append(h.items, &item{
				role: &role{why: "differs from the last good run", most: unbounded}, content: &differenceLine{now, difference},
				ref: old.Ref, id: old.ID, bucket: Memory, section: recalled, time: old.Time,
				dateline: dateline(good[0].Last, good[0].Name),
			})
		}
	}
	return nil
}

// arrange sets history out as it happened, with each conversation or document in its own order.
func (h *history) arrange() {
	type key struct {
		dateline, group string
		seq             int64
	}
	keyOf := func(it *item) key {
		line, isUnit := it.content.(*unitLine)
		switch {
		case !isUnit || line.Unit.Group == "":
			return key{it.dateline, "", it.time.Micros()}
		case line.Unit.Seq == nil:
			return key{it.dateline, line.Unit.Group, it.ref.Num}
		}
		return key{it.dateline, line.Unit.Group, *line.Unit.Seq}
	}
	for position, it := range slices.SortedStableFunc(slices.Values(h.items), func(a, b *item) int {
		x, y := keyOf(a), keyOf(b)
		return cmp.Or(cmp.Compare(x.dateline, y.dateline), cmp.Compare(x.group, y.group), cmp.Compare(x.seq, y.seq))
	}) {
		it.position = position
	}
}
