package importer

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/textfile"
)

// A title and notes may take this many rows above the header.
const mostTitleRows = 20

// A layout is a guess at where a table's header is, and how good a guess.
type layout struct {
	separator          rune
	line               int
	text, known, width int
}

func newTable(text io.Reader, separator rune) *csv.Reader {
	table := csv.NewReader(text)
	table.Comma, table.FieldsPerRecord, table.TrimLeadingSpace = separator, -1, separator != '\t'
	return table
}

// layoutOf finds the separator and the row that name the most of a unit's fields.
func (o Options) layoutOf(head []byte) (best layout) {
	for _, separator := range ",;\t|" {
		table := newTable(bytes.NewReader(head), separator)
		for range mostTitleRows {
			names, err := table.Read()
			if err != nil {
				continue
			}
			l := o.judge(names)
			l.separator = separator
			l.line, _ = table.FieldPos(0)
			earlier := best.line == 0 || l.line <= best.line
			if order := cmp.Or(l.text-best.text, l.known-best.known); order > 0 || order == 0 && l.width > best.width && (earlier || l.text > 0) {
				best = l
			}
		}
	}
	return best
}

func (o Options) judge(names []string) (l layout) {
	keys := make([]string, len(names))
	for i, name := range names {
		if keys[i] = keyOf(name); keys[i] != "" {
			l.width++
		}
	}
	for _, field := range fieldNames {
		if slices.ContainsFunc(o.names(field), func(name string) bool { return name != "" && slices.Contains(keys, name) }) {
			if l.known++; field == "text" {
				l.text = 1
			}
		}
	}
	return l
}

func (r *reading) readTable(text io.Reader, head []byte) error {
	l := r.layoutOf(head)
	r.separator = cmp.Or(l.separator, ',')
	table, chat := newTable(text, r.separator), new(string)
	var header *row
	for {
		values, err := table.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok && bad.Line < l.line {
			r.skip("rows above a header", bad.Line)
			continue
		} else if ok {
			return lineError{bad.StartLine, errors.New("a quote here is stray or never closed; put the cell in quotes, and double those within it")}
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line, _ := table.FieldPos(0)
		switch all := strings.Join(values, " "); {
		case textfile.BadLine(all) > 0:
			return lineError{line + textfile.BadLine(all) - 1, textfile.ErrEncoding}
		case strings.TrimSpace(all) == "" || header == nil && strings.HasPrefix(all, "sep="):
		case line < l.line:
			r.skip("rows above a header", line)
		case header == nil:
			header, err = r.headerOf(line, values)
		default:
			err = r.tableRow(header, &row{line: line, list: chat}, values)
		}
		if err != nil {
			return err
		}
	}
}

func (r *reading) headerOf(line int, names []string) (*row, error) {
	header, seen := &row{line: line}, map[string]bool{}
	for i, name := range names {
		name = cmp.Or(strings.TrimSpace(name), fmt.Sprint("column ", i+1))
		header.cells = append(header.cells, cell{name: name, key: keyOf(name)})
	}
	if header.find(r.names("text")...) == nil {
		return nil, r.noText(header, r.names("text"))
	}
	for _, c := range header.cells {
		if seen[c.key] {
			return nil, lineError{line, fmt.Errorf("two columns are called %q; rename one", c.name)}
		}
		seen[c.key] = true
	}
	for _, column := range r.Field {
		if column != "" && !seen[keyOf(column)] {
			return nil, lineError{line, fmt.Errorf("there is no column %q; check --field", column)}
		}
	}
	return header, nil
}

func (r *reading) tableRow(header, row *row, values []string) error {
	width := min(len(values), len(header.cells))
	if strings.TrimSpace(strings.Join(values[width:], "")) != "" {
		return r.bad(lineError{row.line, fmt.Errorf("there are %d cells under %d headings; put a cell that holds %q in quotes", len(values), width, r.separator)})
	}
	row.cells = slices.Clone(header.cells)
	repeated := true
	for i, value := range values[:width] {
		row.cells[i].raw = value
		repeated = repeated && (value == "" || strings.TrimSpace(value) == header.cells[i].name)
	}
	if repeated {
		r.skip("repeated headers", row.line)
		return nil
	}
	return r.take(row)
}
