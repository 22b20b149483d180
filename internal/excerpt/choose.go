package excerpt

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/tokens"
)

// Priorities. In a log an error outranks the best match of the focus; in prose it is the reverse.
const (
	logError     = 1.0
	logHint      = 0.85
	bestMatch    = 0.8
	proseError   = 0.65
	firstPart    = 0.3
	lastPart     = 0.25
	nextError    = 0.9 // of the error ranked before
	neighbour    = 0.7 // of the part beside it
	surroundings = 2   // lines on each side of an error that show even if they repeat
)

// prioritise rates the parts, and reports whether any matters more than the start and end do.
func (d *document) prioritise() (telling bool) {
	scale := 1.0
	for _, i := range d.errors() {
		p := &d.parts[i]
		switch {
		case d.isLog && p.severity > hinted:
			p.priority = logError * scale
		case d.isLog && scale == 1:
			p.priority = logHint
		case d.isLog, p.severity > hinted:
			p.priority = proseError * scale
		}
		scale *= nextError
		for j := max(i-surroundings, 0); j <= min(i+surroundings, len(d.parts)-1) && p.priority > firstPart; j++ {
			d.parts[j].repeat = d.parts[j].repeat && d.parts[j].severity > calm
		}
	}
	for i := range d.parts {
		p := &d.parts[i]
		match := bestMatch * p.relevance
		p.priority = max(p.priority, match) + min(p.priority, match)/8
		telling = telling || p.priority > 0 || p.repeat && !p.fragment
	}
	if telling {
		d.spread()
	}
	return telling
}

// spread lends each part's priority to its neighbours, fading with distance.
func (d *document) spread() {
	pass := func(parts func(func(int, part) bool), carried float64) {
		for i, p := range parts {
			if !p.repeat {
				d.parts[i].priority = max(p.priority, carried)
				carried = d.parts[i].priority * neighbour
			}
		}
	}
	pass(slices.All(d.parts), firstPart)
	pass(slices.Backward(d.parts), lastPart)
}

func (d *document) byPriority() (order []int) {
	for i, p := range d.parts {
		if !p.repeat {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(d.parts[j].priority, d.parts[i].priority), i-j) })
	return order
}

// choose takes parts in order until budget is spent, trimming the last around its anchor.
func (d *document) choose(order []int, budget int) (chosen []part) {
	const leastWorthShowing = 10 // tokens
	taken := map[int]bool{}
	budget-- // for the gap at the end
	for _, i := range order {
		p := d.parts[i]
		budget -= tokens.Count(p.tally())
		if !taken[i-1] && !taken[i+1] && i > 0 {
			budget-- // for a gap
		}
		if len(chosen) > 0 && d.isLog {
			budget-- // for a line break
		}
		count, ok := tokens.Within(d.of(p), budget)
		if !ok {
			if len(chosen) == 0 || budget >= leastWorthShowing {
				chosen = append(chosen, d.trimmed(p, budget))
			}
			break
		}
		chosen, taken[i], budget = append(chosen, p), true, budget-count
	}
	slices.SortFunc(chosen, func(a, b part) int { return a.start - b.start })
	return chosen
}

func (d *document) trimmed(p part, limit int) part {
	start, end := around(d.of(p), p.anchor-p.start, limit)
	p.start, p.end = p.start+start, p.start+end
	return p
}

// tally is what follows a part that stands for others.
func (p part) tally() string {
	if p.count <= 2 || p.fragment {
		return ""
	}
	return " (×" + strconv.Itoa(p.count) + ")"
}

func (d *document) render(chosen []part) string {
	var out strings.Builder
	done := 0
	for _, p := range chosen {
		out.WriteString(d.joint(done, p.start))
		out.WriteString(d.of(p))
		out.WriteString(p.tally())
		done = p.end
	}
	out.WriteString(d.joint(done, len(d.text)))
	return strings.TrimSpace(out.String())
}

// joint returns what stands for text[from:to], between two parts.
func (d *document) joint(from, to int) string {
	skipped := d.text[from:to]
	edge := func(c byte) string {
		if c == '\n' || c == '\r' {
			return "\n"
		}
		return " "
	}
	switch {
	case skipped == "":
		return ""
	case strings.TrimSpace(skipped) == "":
		return edge(skipped[len(skipped)-1])
	case from == 0, to == len(d.text):
		return gap
	}
	return " " + gap + edge(skipped[len(skipped)-1])
}
