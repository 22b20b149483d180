package importer

import (
	"cmp"
	"hash/crc32"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/dossier/dossier/internal/redact"
)

const (
	// A section up to this size stays whole with those beneath it, so that a symptom comes with its cure.
	wholeSection = 2400
	// Text with no headings is cut into pieces of these sizes, all of which gets vectors.
	leastPiece, mostPiece = 4 << 10, 32 << 10

	titleMark = " > "
)

// A section's text is all that lies beneath its heading, and its lead the part before its first subsection.
type section struct {
	heading, text string
	level         int
	start, body   int // offsets of the heading, and of what follows it
	lead          int
	parts         []*section
}

var blocks = func() parser.Parser {
	parsers := parser.DefaultBlockParsers()
	for i, p := range parsers {
		if p.Value == parser.NewListParser() || p.Value == parser.NewBlockquoteParser() {
			parsers[i].Value = shallow{p.Value.(parser.BlockParser)}
		}
	}
	return parser.NewParser(parser.WithBlockParsers(parsers...))
}()

// shallow opens no list or quotation deep within others. No section starts there, and each level reads the line again.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, c parser.Context) (ast.Node, parser.State) {
	const deepest = 8
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		if depth++; depth > deepest {
			return nil, parser.NoChildren
		}
	}
	return s.BlockParser.Open(parent, reader, c)
}

// outline nests a Markdown text's sections. A heading that covers all of it is the document's own.
func outline(markdown string) *section {
	source, top := []byte(markdown), &section{}
	open := []*section{top}
	closeTo := func(level, end int) {
		for ; len(open) > 0 && open[len(open)-1].level >= level; open = open[:len(open)-1] {
			s := open[len(open)-1]
			if s.text = markdown[s.body:end]; len(s.parts) > 0 {
				s.lead = s.parts[0].start - s.body
			}
		}
	}
	for node := blocks.Parse(text.NewReader(source)).FirstChild(); node != nil; node = node.NextSibling() {
		if h, ok := node.(*ast.Heading); ok && h.Lines().Len() > 0 {
			s := sectionAt(markdown, h)
			closeTo(s.level, s.start)
			open[len(open)-1].parts = append(open[len(open)-1].parts, s)
			open = append(open, s)
		}
	}
	if closeTo(0, len(markdown)); len(top.parts) == 1 && strings.TrimSpace(top.text[:top.lead]) == "" {
		return top.parts[0]
	}
	return top
}

func sectionAt(markdown string, h *ast.Heading) *section {
	from, to := h.Lines().At(0).Start, h.Lines().At(h.Lines().Len()-1).Stop
	s := &section{heading: strings.Join(strings.Fields(markdown[from:to]), " "), level: h.Level, start: strings.LastIndexByte(markdown[:from], '\n') + 1}
	if s.body = lineEnd(markdown, max(from, to-1)); !strings.Contains(markdown[s.start:from], "#") {
		s.body = lineEnd(markdown, s.body) // it is underlined
	}
	return s
}

func lineEnd(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}

// emitSection gives a section as one unit or, if it is long, as its lead and its subsections. The draft's text goes first.
func (r *reading) emitSection(s *section, key string, d draft) error {
	own, parts := s.text, s.parts
	if len(own) > wholeSection && len(parts) > 0 {
		own = own[:s.lead]
	} else {
		parts = nil
	}
	if own = trimLines(d.Text + "\n\n" + trimLines(own)); len(parts) == 0 {
		own = cmp.Or(own, s.heading)
	}
	if own == "" && len(parts) == 0 {
		r.notes.skip("empty files", r.path)
	}
	if len(own) > mostPiece {
		own = redact.Text(own) // a secret that is cut in two would not be known
	}
	for piece := range pieces(own) {
		if d.Text, d.ID = trimLines(piece), ""; len(piece) == len(own) {
			d.ID = r.nth(key)
		}
		if d.Text == "" {
			continue
		}
		if err := r.emit(1, d); err != nil {
			return err
		}
	}
	title := d.Title
	for _, part := range parts {
		d.Text, d.Title = "", title+titleMark+part.heading
		if err := r.emitSection(part, strings.TrimPrefix(key+"/", "top/")+slug(part.heading), d); err != nil {
			return err
		}
	}
	return r.ctx.Err()
}

// trimLines drops blank lines at either end, and keeps the first line's indent.
func trimLines(text string) string {
	text = strings.TrimRightFunc(text, unicode.IsSpace)
	indent := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	return text[strings.LastIndexByte(text[:indent], '\n')+1:]
}

func slug(heading string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(heading), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }), "-")
}

// pieces cuts a long text after lines that are chosen by their own content, so that an edit moves no cut far from it.
func pieces(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for len(text) > mostPiece {
			end := cut(text[:mostPiece+1])
			if !yield(text[:end]) {
				return
			}
			text = text[end:]
		}
		yield(text)
	}
}

func cut(text string) int {
	end := 0
	for line := range strings.Lines(text[:mostPiece]) {
		// A line's chance grows with its length, so that pieces are alike in size whatever the lines.
		if end += len(line); end >= leastPiece && end < mostPiece && len(line) > 1 && int(crc32.ChecksumIEEE([]byte(line))%leastPiece) < len(line) {
			return end
		}
	}
	for _, mark := range []byte{'\n', ' '} {
		if end = strings.LastIndexByte(text, mark); end >= leastPiece {
			return end
		}
	}
	end = mostPiece
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}
