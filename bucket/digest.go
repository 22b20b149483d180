package bucket

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/bucket/memory"
	"github.com/dossier/dossier/internal/excerpt"
	"github.com/dossier/dossier/internal/probe"
	"github.com/dossier/dossier/record"
)

const (
	// Past this many failures in one slot, those with one signature are one line.
	flood = 8
	// The probe stays short however large the digest is.
	failuresProbed = 3
	taskTokens     = 120
)

// episode is the digest of the three current buckets.
type episode struct {
	// items come most important first.
	items   []*item
	account *account
	// probes are what memory and the cards are asked.
	probes []probe.Probe
	// date is the day that the run's heading gives. Facts of other days give their own.
	date string
}

// digester gathers an episode's items.
type digester struct {
	*episode
	*casting
	// overridden holds the scope's truths and obligations that the run states anew.
	overridden map[slotName]bool
	bareOK     *factLine
}

type slotName struct {
	kind       record.Kind
	step, name string
}

func digest(r *reports) *episode {
	d := digester{episode: &episode{account: newAccount(r.explained)}, casting: newCasting(r), overridden: map[slotName]bool{}}
	if r.run != nil && len(r.run.Facts) > 0 {
		d.date = r.run.Facts[len(r.run.Facts)-1].Time.Date()
	}
	d.gather(r.run)
	d.gather(r.standing)
	takeTurns(d.items)
	slices.SortFunc(d.items, (*item).before)
	d.probes = probesOf(r)
	return d.episode
}

func (d *digester) gather(v *ledger.View) {
	if v == nil {
		return
	}
	for _, e := range v.Later {
		d.account.omit(e.Ref, e.ID, bucketOf(e.Kind), reasonLater)
	}
	repeats := newRepeats(v)
	for i := len(v.Facts) - 1; i >= 0; i-- {
		f := &v.Facts[i]
		role, reason := d.cast(f)
		if role != nil && d.overrides(v, f) {
			role, reason = nil, reasonReplaced
		}
		if role != nil && (d.joinsBareOK(f) || repeats.absorb(f, role)) {
			role, reason = nil, reasonRepeat
		}
		if role == nil {
			d.account.omit(f.Ref, f.ID, bucketOf(f.Kind), reason)
			continue
		}
		line := &factLine{Fact: f, view: v, focus: d.Query, date: d.date, lineage: d.overlay == Diagnosis, count: 1}
		if repeats.keep(line, role); isBareOK(f) {
			d.bareOK = line
		}
		d.items = append(d.items, line.item(role, -len(d.items)))
	}
}

// overrides notes the run's named truths and obligations, and reports whether one hides the scope's.
func (d *digester) overrides(v *ledger.View, f *ledger.Fact) bool {
	if f.Name == "" || f.Kind != record.Truth && f.Kind != record.Obligation {
		return false
	}
	name := slotName{f.Kind, f.Step, f.Name}
	if v == d.run {
		d.overridden[name] = true
		return false
	}
	return d.overridden[name]
}

// isBareOK reports whether a fact says only that a step went well. All such share a line.
func isBareOK(f *ledger.Fact) bool {
	return f.Kind == record.Outcome && f.Status == record.OK && f.Step != "" && f.Name == "" &&
		f.Bytes() == 0 && f.Source != record.Model && !f.Pinned
}

func (d *digester) joinsBareOK(f *ledger.Fact) bool {
	if d.bareOK == nil || !isBareOK(f) {
		return false
	}
	d.bareOK.alsoOK = append(d.bareOK.alsoOK, f)
	return true
}

// repeats finds the line that already says what a fact says.
type repeats struct {
	failures []int
	lines    map[saying]*factLine
}

type saying struct {
	role      *role
	twin      int
	signature string
}

func newRepeats(v *ledger.View) repeats {
	r := repeats{make([]int, v.Slots), map[saying]*factLine{}}
	for i := range v.Facts {
		if f := &v.Facts[i]; f.Status.Bad() {
			r.failures[f.Slot]++
		}
	}
	return r
}

func (r repeats) saying(f *ledger.Fact, role *role) saying {
	if role == asRecovered || role == asFailure && !f.Pinned && r.failures[f.Slot] > flood {
		return saying{role, -1 - f.Slot, string(f.Source) + f.Signature()}
	}
	return saying{role: role, twin: f.Twin}
}

func (r repeats) keep(line *factLine, role *role) { r.lines[r.saying(line.Fact, role)] = line }

func (r repeats) absorb(f *ledger.Fact, role *role) bool {
	line := r.lines[r.saying(f, role)]
	if line != nil {
		line.count++
	}
	return line != nil
}

// probesOf asks for the query, for the latest distinct failures, and for the task and step.
func probesOf(r *reports) (probes []probe.Probe) {
	if r.Query != "" {
		probes = append(probes, probe.Probe{Text: r.Query, Limit: recallDepth(r.Budget)})
	}
	asked := map[string]bool{}
	for _, f := range slices.Backward(memory.Telling(r.failures)) {
		if headline := memory.Headline(f); !asked[headline] {
			asked[headline], probes = true, append(probes, memory.FailureProbes(f)...)
		}
		if len(asked) == failuresProbed {
			break
		}
	}
	if text := strings.TrimSpace(r.Step + " " + taskOf(r)); text != "" {
		p := probe.Probe{Text: text, About: "like the task", Limit: recallDepth(r.Budget)}
		if len(probes) > 0 {
			p.Bonus, p.Limit = -2, 30 // a query or a failure says better what is wanted now
		}
		probes = append(probes, p)
	}
	return probes
}

func taskOf(r *reports) string {
	if r.run == nil {
		return ""
	}
	task := r.run.Last(func(f *ledger.Fact) bool {
		return f.Kind == record.Task && !f.Expired && (f.Step == "" || f.Step == r.Step)
	})
	if task == nil {
		return ""
	}
	text, _ := excerpt.Text(task.Text, taskTokens, "")
	return text
}

func bucketOf(kind record.Kind) Name {
	switch {
	case slices.Contains(record.EngineKinds, kind):
		return Engines
	case slices.Contains(record.CoreKinds, kind):
		return Core
	}
	return AISkills
}
