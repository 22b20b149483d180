package excerpt

import (
	"cmp"
	"slices"
	"strings"
)

// longestLine is the most bytes that count as one line of an error.
const longestLine = 4 * longestPart

// ErrorLines returns up to limit of the distinct lines that most surely report a failure, the
// most telling first. A line that only announces its detail has the next line joined to it.
func ErrorLines(text string, limit int) (lines []string) {
	d := newDocument(text)
	d.collapse()
	ranked := d.errors()
	var shapes []string
	for _, i := range ranked {
		if len(lines) == limit || d.parts[i].severity < d.parts[ranked[0]].severity {
			break
		}
		line := d.errorLine(d.parts[i])
		if shape := Mask(line); !slices.Contains(shapes, shape) {
			lines, shapes = append(lines, line), append(shapes, shape)
		}
	}
	return lines
}

// errors ranks the parts that report a failure: the severe first, then those that are not
// routine. The last exception is the one that ended a run; of other errors the first is the cause.
func (d *document) errors() (ranked []int) {
	for i, p := range d.parts {
		if p.severity > calm && !p.repeat {
			ranked = append(ranked, i)
		}
	}
	const routine = 20
	slices.SortFunc(ranked, func(i, j int) int {
		a, b, order := d.parts[i], d.parts[j], i-j
		if a.severity == fatal {
			order = j - i
		}
		return cmp.Or(cmp.Compare(b.severity, a.severity), cmp.Compare(min(a.count/routine, 1), min(b.count/routine, 1)), order)
	})
	return ranked
}

// errorLine returns p's line or, where that is a whole log, the error in it.
func (d *document) errorLine(p part) string {
	from := max(p.start-longestLine, 0)
	start := from + strings.LastIndexByte(d.text[from:p.start], '\n') + 1
	line, rest, _ := strings.Cut(d.text[start:min(start+3*longestLine, len(d.text))], "\n")
	if len(line) > longestLine {
		size, _ := sentenceLen(d.text[p.anchor:])
		line, _, _ = strings.Cut(d.text[p.anchor:p.anchor+size], "\n")
		return line
	}
	if next, _, _ := strings.Cut(rest, "\n"); continues(line, next) {
		return strings.TrimSpace(line) + " " + strings.TrimSpace(next)
	}
	return strings.TrimSpace(line)
}

// continues reports whether next holds the detail of the error in line.
func continues(line, next string) bool {
	indent := func(s string) int { return len(s) - len(strings.TrimLeft(s, " \t")) }
	detail := strings.TrimSpace(next)
	first, _, _ := strings.Cut(detail, " ")
	if detail == "" || isAny(first, "at File from --> | ... INFO DEBUG WARN") || isDigit(detail[0]) || detail[0] == '[' {
		return false // a stack frame, or the log's next entry
	}
	return strings.HasSuffix(strings.TrimSpace(line), ":") || indent(next) > indent(line) || strings.Count(line, " ") < 2 && !strings.Contains(line, ":")
}
