package bucket

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/tokens"
	"github.com/dossier/dossier/record"
)

var (
	tiers = map[Name]string{Core: "current", Engines: "current", AISkills: "current", Memory: "history", Golden: "reviewed"}
	nouns = map[Name][2]string{
		Core: {"outcome or artifact", "outcomes and artifacts"}, Engines: {"call", "calls"}, AISkills: {"fact", "facts"},
		Memory: {"memory", "memories"}, Golden: {"case", "cases"},
	}
)

func assemble(r *reports, e *episode, h *history, c *cases) (*Envelope, error) {
	items := slices.Concat(e.items, h.items, c.items)
	p := &page{headings: headingsOf(r, e), opened: map[string]bool{}, left: r.Budget}
	if err := p.placeRequired(items, r.Budget); err != nil {
		return nil, err
	}
	p.growRequired(items)
	footer := p.fill(claimsOf(r, items), items, e)
	text, cites := p.render()

	out := &Envelope{
		Text: text + footer, Tokens: r.Budget - p.left, Budget: r.Budget, Overlay: r.overlay(),
		Selector: c.trace, Degraded: r.reach.Session.Degraded(), Request: r.Request,
	}
	if r.run != nil {
		out.uses = append(out.uses, r.run.Trace.Ref)
	}
	for _, s := range r.reach.Scopes {
		if s.Scope != r.Scope {
			out.uses = append(out.uses, s.Ref(record.TraceRef, 0)) // it holds the scope's name, so it goes with the scope
		}
	}
	if absent := r.absentNeeds(); len(absent) > 0 {
		out.Degraded = append(out.Degraded, "needs_unmet: the trace has no facts of "+listed(absent[:min(len(absent), namesListed)], len(absent)))
	}
	if r.Trace != "" && (r.run == nil || len(r.run.Facts)+r.run.Skipped == 0) {
		out.Degraded = append(out.Degraded, "trace_empty: the trace has no facts in this scope at this time; check the names of both")
	}
	out.list(r, items, cites, e)
	return out, nil
}

func claimsOf(r *reports, items []*item) (claims []claim) {
	for _, name := range []Name{AISkills, Core, Memory, Golden, Engines} {
		c := claim{share: r.share(name), fill: (*page).spread}
		switch name {
		case Memory, Golden:
			c.fill = (*page).stack
		case Engines:
			c.fill = (*page).index
		}
		for _, it := range items {
			if it.bucket == name {
				c.items = append(c.items, it)
			}
		}
		if c.share > 0 && len(c.items) > 0 {
			claims = append(claims, c)
		}
	}
	return claims
}

// fill packs the optional items, and gives the line that says what did not fit.
// Room for that line is kept only where there is plenty: evidence comes first.
func (p *page) fill(claims []claim, items []*item, e *episode) (footer string) {
	reserve := tokens.Count(leftOut(items, e))
	if p.left < 4*reserve {
		reserve = 0
	}
	p.left -= reserve
	p.divide(claims)
	p.left += reserve
	footer = leftOut(items, e)
	cost := tokens.Count(footer)
	if cost > p.left {
		return ""
	}
	p.left -= cost
	return footer
}

func leftOut(items []*item, e *episode) string {
	counts := map[Name]int{}
	for place, facts := range e.surplus {
		counts[Names[place]] = len(facts)
	}
	for _, it := range items {
		if !it.placed() {
			counts[it.bucket]++
		}
	}
	var parts []string
	for _, name := range Names {
		if n := counts[name]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, nouns[name][min(n-1, 1)]))
		}
	}
	if parts == nil {
		return ""
	}
	return "Left out for space: " + strings.Join(parts, ", ") + ".\n"
}

// list fills in the buckets and the omissions.
func (out *Envelope) list(r *reports, items []*item, cites map[*item]string, e *episode) {
	a := e.account
	spans := map[Name]*span{}
	for _, name := range Names {
		*out.Buckets.Of(name), spans[name] = Bucket{Tier: tiers[name], Items: []Item{}}, &span{}
	}
	for _, it := range items {
		if !it.placed() {
			a.omit(it.ref, it.id, it.bucket, reasonBudget)
			continue
		}
		a.show(it.ref)
		spans[it.bucket].include(it.time)
		b := out.Buckets.Of(it.bucket)
		b.Items = append(b.Items, Item{cites[it], it.ref, it.id, it.shown.tokens + tokens.Count("["+cites[it]+"]"), it.why, it.shown.cut})
		out.uses = append(append(out.uses, it.ref), it.uses()...)
	}
	for place, facts := range e.surplus {
		for _, f := range facts {
			a.omit(f.Ref, f.ID, Names[place], reasonBudget)
		}
	}
	for name, s := range spans {
		out.Buckets.Of(name).Covers = sourceOf(name, r) + s.String()
	}
	out.Omitted, out.OmittedCounts = a.close()
	for _, o := range out.Omitted {
		if o.ID != "" && o.Ref.Num != 0 {
			out.uses = append(out.uses, o.Ref)
		}
	}
}

func sourceOf(name Name, r *reports) string {
	switch {
	case name == Golden:
		return "approved cards of app " + r.App
	case name == Memory:
		return "memory of scope " + strings.Join(append([]string{r.Scope}, r.AlsoScopes...), ", ")
	case r.Trace == "":
		return "facts of scope " + r.Scope
	}
	return "facts of trace " + r.Trace
}

// span is the days that a bucket's items date from.
type span struct{ first, last record.Time }

func (s *span) include(t record.Time) {
	if s.first.IsZero() || s.first.After(t) {
		s.first = t
	}
	if !s.last.After(t) {
		s.last = t
	}
}

func (s *span) String() string {
	switch {
	case s.first.IsZero():
		return ": nothing shown"
	case s.first.Date() == s.last.Date():
		return ", " + s.first.Date()
	}
	return ", " + s.first.Date() + " to " + s.last.Date()
}
