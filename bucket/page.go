package bucket

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/tokens"
)

// section is a part of the text. The zero section is none.
type section int

// The sections, in the order of the text.
const (
	outcomes section = iota + 1
	obligations
	directive
	failures
	evidence
	calls
	recalled
	reviewed
	sections
)

var (
	sectionOf = map[Name]section{Core: outcomes, Engines: calls, AISkills: evidence}
	letters   = [sections]string{"", "c", "o", "d", "f", "a", "e", "m", "g"}
)

// page is the text in the making. It knows its exact token count at every step,
// because the tokenizer cannot merge across the start of a line or of an item's form.
type page struct {
	// headings holds the lines above each section.
	headings [sections][]string
	items    [sections][]*item
	opened   map[string]bool
	left     int
}

func headingsOf(r *reports, e *episode) (h [sections][]string) {
	current := "# Current facts"
	if r.run != nil {
		current = "# Current run (facts): trace " + inline(r.Trace)
		if r.run.Cycle > 1 {
			current += fmt.Sprintf(", cycle %d", r.run.Cycle)
		}
		if r.Step != "" {
			current += ", step " + inline(r.Step)
		}
		if e.date != "" && e.date != r.Trace {
			current += ", " + e.date
		}
	}
	h[outcomes] = []string{current, "## Task and outcomes"}
	h[obligations] = []string{current, "## Obligations"}
	h[directive] = []string{current, "## Why this cycle was opened"}
	h[failures] = []string{current, "## Unrecovered failures"}
	h[evidence] = []string{current, "## Truths, products and checks"}
	h[calls] = []string{current, "## Calls and decisions"}
	h[recalled] = []string{"# History (recalled, may be out of date)"}
	h[reviewed] = []string{"# Reviewed cases (guidance, not a verdict)"}
	if r.overlay() == Diagnosis {
		h[obligations][1], h[failures][1] = "## Obligations that the run was under", "## Failures to diagnose"
	}
	return h
}

// unopened visits the headings that an item would bring onto the page.
func (p *page) unopened(it *item, visit func(heading string)) {
	for _, heading := range p.headings[it.section] {
		if !p.opened[heading] {
			visit(heading)
		}
	}
	if it.dateline != "" && !p.opened[it.dateline] {
		visit(it.dateline)
	}
}

func cite(s section, n int) string { return letters[s] + strconv.Itoa(n) }

// overhead gives what an item costs beside its form. Citations are given out
// last, but a section of n items costs the same whichever gets which.
func (p *page) overhead(it *item) int {
	cost := tokens.Count("[" + cite(it.section, len(p.items[it.section])+1) + "]")
	p.unopened(it, func(heading string) { cost += tokens.Count(heading + "\n") })
	return cost
}

// show puts an item on the page in a form, or changes its form.
func (p *page) show(it *item, f form) {
	if !it.placed() {
		p.left -= p.overhead(it)
		p.unopened(it, func(heading string) { p.opened[heading] = true })
		p.items[it.section] = append(p.items[it.section], it)
	}
	p.left -= f.tokens - it.shown.tokens
	it.shown = f
}

// render gives the text, and each item's citation.
func (p *page) render() (string, map[*item]string) {
	var text strings.Builder
	cites := map[*item]string{}
	clear(p.opened)
	for s, items := range p.items {
		slices.SortFunc(items, func(a, b *item) int { return cmp.Compare(a.position, b.position) })
		for i, it := range items {
			p.unopened(it, func(heading string) {
				p.opened[heading] = true
				text.WriteString(heading + "\n")
			})
			cites[it] = cite(section(s), i+1)
			text.WriteString("[" + cites[it] + "]" + it.shown.line)
		}
	}
	return text.String(), cites
}
