package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"

	"github.com/dossier/dossier/internal/textfile"
	"github.com/dossier/dossier/record"
)

const (
	maxDocument    = 256 << 20
	maxFrontMatter = 64 << 10
)

var (
	frontMatter = regexp.MustCompile(`\A\s*---[ \t]*\n((?:[ \t]*(?:#.*)?\n)*[ \t]*["']?[\pL_][\pL\d_ -]*["']?:(?s:.*?)\n)(?:---|\.\.\.)[ \t]*(?:\n|\z)`)
	dateInName  = regexp.MustCompile(`(?:^|\D)(\d{4}-\d\d-\d\d)(?:\D|$)`)
)

func (r *reading) readDocument(source io.Reader) error {
	if r.size > maxDocument {
		return fmt.Errorf("it is over %d MiB; split it", maxDocument>>20)
	}
	content, err := io.ReadAll(source)
	if err != nil {
		return err
	}
	text := string(content)
	if line := textfile.BadLine(text); line > 0 {
		return lineError{line, textfile.ErrEncoding}
	}
	d, name := draft{}, path.Base(r.origin)
	if m := dateInName.FindStringSubmatch(name); m != nil {
		d.Time, _ = record.ParseTime(m[1]) // digits that make no date give no time
	}
	top := &section{text: text}
	if r.format == "markdown" {
		if text, err = r.readFrontMatter(text, &d); err != nil {
			return err
		}
		top = outline(text)
	}
	d.Title = cmp.Or(d.Title, top.heading, strings.NewReplacer("_", " ").Replace(strings.TrimSuffix(name, path.Ext(name))))
	if top.heading != "" && top.heading != d.Title {
		d.Title += titleMark + top.heading
	}
	d.Group, d.Seq, d.Supersedes = "document", nil, nil
	return r.emitSection(top, "top", d)
}

// readFrontMatter gives the text that follows it.
func (r *reading) readFrontMatter(text string, d *draft) (string, error) {
	at := frontMatter.FindStringSubmatchIndex(text[:min(len(text), maxFrontMatter)])
	if at == nil {
		return text, nil
	}
	row := &row{line: 1 + strings.Count(text[:at[2]], "\n")}
	tokens := lexer.Tokenize(text[at[2]:at[3]])
	if t := textfile.TooDeep(tokens); t != nil {
		return "", lineError{row.line + t.Position.Line - 1, errors.New("this front matter is nested too deeply; flatten it")}
	}
	parsed, err := parser.Parse(tokens, 0)
	if err != nil {
		line, cause := row.line, err.Error()
		if syntax, ok := errors.AsType[yaml.Error](err); ok {
			line, cause = line+syntax.GetToken().Position.Line-1, syntax.GetMessage()
		}
		return "", lineError{line, fmt.Errorf("this front matter is not YAML (%s); use plain spaces, and quote text that holds \": \"", cause)}
	}
	fields, ok := parsed.Docs[0].Body.(*ast.MappingNode)
	if !ok {
		return "", lineError{row.line, errors.New("this front matter names no fields; put a plain space after each colon")}
	}
	for _, field := range fields.Values {
		name := field.Key.GetToken().Value
		row.cells = append(row.cells, cell{name: name, key: keyOf(name), value: yamlValue(field.Value)})
	}
	// These are prose, and not a title, a place in a conversation or a tag.
	var lead string
	for _, name := range []string{"summary", "description"} {
		lead += row.use(name).text() + "\n\n"
	}
	body := text[at[1]:]
	d.Text = strings.TrimSpace(lead)
	return body, r.describe(row, d)
}

// yamlValue keeps a scalar as it was typed, so that 1.10 and 007 lose no digit. It follows no alias.
func yamlValue(node ast.Node) jsontext.Value {
	var members []string
	switch n := node.(type) {
	case *ast.NullNode:
		return jsontext.Value("null")
	case *ast.StringNode:
		return quote(n.Value)
	case *ast.LiteralNode:
		return quote(n.Value.Value)
	case *ast.BoolNode:
		return jsontext.Value(fmt.Sprint(n.Value))
	case *ast.SequenceNode:
		for _, member := range n.Values {
			members = append(members, string(yamlValue(member)))
		}
		return jsontext.Value("[" + strings.Join(members, ",") + "]")
	case *ast.MappingNode:
		for _, member := range n.Values {
			members = append(members, string(quote(member.Key.GetToken().Value))+":"+string(yamlValue(member.Value)))
		}
		return jsontext.Value("{" + strings.Join(members, ",") + "}")
	}
	if typed := jsontext.Value(node.String()); typed.IsValid() {
		return typed
	}
	return quote(node.String())
}
