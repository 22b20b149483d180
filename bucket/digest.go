package bucket

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/bucket/memory"
	"github.com/dossier/dossier/internal/excerpt"
	"github.com/dossier/dossier/internal/probe"
	"github.com/dossier/dossier/record"
	"github.com/dossier/dossier/selector"
)

const (
	// The probe stays short however large the digest is.
	failuresProbed = 3
	taskTokens     = 120
)

// episode is the digest of the three current buckets.
type episode struct {
	// items come most important first.
	items []*item
	// surplus holds the facts that have a role, and no chance of a place.
	surplus [3][]*ledger.Fact // by place in Names
	account *account
	// probes are what memory and the cards are asked.
	probes []probe.Probe
	// trouble keeps out what they find of other failures.
	trouble selector.Trouble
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
	// offered holds the tokens that the items of each rank would take, at the least.
	offered [ranks]int
}

type slotName struct {
	kind       record.Kind
	step, name string
}

func digest(r *reports) *episode {
	d := digester{episode: &episode{account: newAccount(r.explained)}, casting: newCasting(r), overridden: map[slotName]bool{}}
	d.gather(r.run)
	d.gather(r.standing)
	takeTurns(d.items)
	slices.SortFunc(d.items, (*item).before)
	d.probes, d.trouble = probesOf(r)
	return d.episode
}

func (d *digester) gather(v *ledger.View) {
	if v == nil {
		return
	}
	for _, e := range v.Later {
		d.account.omit(e.Ref, e.ID, bucketOf(e.Kind), reasonLater)
	}
	d.account.skip(reasonOverlay, v.Skipped)
	repeats, asked := newRepeats(v), mentioned(v, d.Query)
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
		if v == d.run && d.date == "" {
			d.date = f.Time.Date()
		}
		if !asked[f] && d.isSurplus(f, role) {
			place := slices.Index(Names, bucketOf(f.Kind))
			d.surplus[place] = append(d.surplus[place], f)
			continue
		}
		line := &factLine{Fact: f, view: v, focus: d.Query, date: d.date, lineage: d.overlay == Diagnosis, count: 1}
		if repeats.keep(line, role); isBareOK(f) {
			d.bareOK = line
		}
		it := line.item(role, -len(d.items))
		if asked[f] && role.need == optional {
			it.role = role.askedAbout()
		}
		d.items = append(d.items, it)
	}
}

// isSurplus reports whether later facts of a role would already fill the budget twice over.
// A long trace then costs little more than a short one. Suspects count from both ends, so all stay.
func (d *digester) isSurplus(f *ledger.Fact, r *role) bool {
	if r.need != optional || r == asSuspect || isBareOK(f) {
		return false
	}
	offered := &d.offered[r.rank]
	*offered += min(f.Bytes()/4, shortestExcerpt) + shortestLine
	return *offered > 2*d.Budget+100
}

// overrides notes the run's named truths and obligations, and reports whether one hides the scope's.
// A model's claim hides nothing, and nothing hides what is pinned.
func (d *digester) overrides(v *ledger.View, f *ledger.Fact) bool {
	if f.Name == "" || f.Kind != record.Truth && f.Kind != record.Obligation {
		return false
	}
	name := slotName{f.Kind, f.Step, f.Name}
	if v == d.run {
		d.overridden[name] = f.Source != record.Model
		return false
	}
	return d.overridden[name] && !f.Pinned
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

// probesOf asks for the query, for the latest distinct failures, for the task and step,
// and for what that step got wrong before.
func probesOf(r *reports) (probes []probe.Probe, trouble selector.Trouble) {
	if r.Query != "" {
		probes = append(probes, probe.Probe{Text: r.Query, Limit: recallDepth(r.Budget)})
	}
	trouble.Besides = slices.Clone(probes)
	asked, stepFails := map[string]bool{}, r.Step == ""
	for _, f := range slices.Backward(memory.Telling(r.failures)) {
		if headline := memory.Headline(f); !asked[headline] {
			asked[headline], probes = true, append(probes, memory.FailureProbes(f)...)
			trouble.Add(headline, f.Kind == record.Validation && f.Name != "")
			stepFails = stepFails || f.Step == r.Step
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
		if probes = append(probes, p); !stepFails {
			trouble.Besides = append(trouble.Besides, p)
		}
	}
	if r.Step != "" && len(asked) == 0 {
		probes = append(probes, memory.StepProbe(r.Step))
	}
	return probes, trouble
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
	switch kind {
	case record.Task, record.Outcome, record.Artifact, record.Audit:
		return Core
	case record.Checkpoint, record.Call, record.Control:
		return Engines
	}
	return AISkills
}
