package excerpt

import (
	"hash/maphash"
	"strings"
)

const (
	longestPart  = 240 // bytes
	shortestPart = 24  // bytes, so that "1." and "e.g." are not sentences
)

// part is a line of a document or, of a long line, a sentence or fragment.
type part struct {
	start, end int // with no white space at the end
	anchor     int // where its most telling word starts
	severity   severity
	fragment   bool    // it starts or ends in mid-sentence
	repeat     bool    // an earlier part stands for it
	count      int     // of the parts that it stands for
	relevance  float64 // to the focus, up to 1
	priority   float64
}

type document struct {
	text  string
	parts []part
	isLog bool // most parts are neither sentences nor Markdown
}

func newDocument(text string) *document {
	d := &document{text: uncoloured(text)}
	sentences, wasCut := 0, false
	for lineStart := 0; lineStart < len(d.text); {
		lineEnd := len(d.text)
		if i := strings.IndexByte(d.text[lineStart:], '\n'); i >= 0 {
			lineEnd = lineStart + i
		}
		long := lineEnd-lineStart > longestPart
		for start := lineStart; start < lineEnd; {
			size, cut := lineEnd-start, false
			if long {
				size, cut = sentenceLen(d.text[start:lineEnd])
			}
			if s := strings.TrimRight(d.text[start:start+size], " \t\r"); s != "" {
				level, at := severityOf(s)
				d.parts = append(d.parts, part{start: start, end: start + len(s), anchor: start + at, severity: level, fragment: cut || wasCut})
				if endsSentence(s) || isMarkdown(s) {
					sentences++
				}
			}
			start, wasCut = start+size, cut
		}
		lineStart = lineEnd + 1
	}
	d.isLog = sentences*3 < len(d.parts)
	return d
}

func (d *document) of(p part) string { return d.text[p.start:p.end] }

// collapse lets the first of three or more parts of one shape stand for them all.
// One that matches the focus better than that first stays in its own right.
func (d *document) collapse() {
	seed := maphash.MakeSeed()
	firsts, firstOf := map[uint64]int{}, make([]int, len(d.parts))
	var shape []byte
	for i, p := range d.parts {
		shape = d.appendShape(shape[:0], p)
		key := maphash.Bytes(seed, shape)
		first, seen := firsts[key]
		// A short line, such as a closing brace, repeats only the line just before it.
		if !seen || len(shape) < shortestPart/3 && firstOf[i-1] != first {
			first, firsts[key] = i, i
		}
		firstOf[i] = first
		d.parts[first].count++
	}
	for i, first := range firstOf {
		d.parts[i].repeat = i != first && d.parts[first].count > 2 && d.parts[i].relevance <= d.parts[first].relevance
	}
}

// appendShape appends what stays the same when a line repeats.
func (d *document) appendShape(shape []byte, p part) []byte {
	text := d.of(p)
	if p.severity > hinted {
		return append(shape, Mask(text)...) // dearer, but tells one error code from another
	}
	for start, end := range words(text) {
		if word := text[start:end]; !hasDigit(word) {
			shape = append(append(shape, word...), ' ')
		}
	}
	if len(shape) < len("row ") { // a row of figures says something new each time
		return append(shape, text...)
	}
	return append(shape, byte(p.severity))
}
