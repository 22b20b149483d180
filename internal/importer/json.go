package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/internal/textfile"
)

// jsonFile streams the records of JSON Lines, of a list, or of the list in an object's results.
type jsonFile struct {
	*reading
	*jsontext.Decoder
	counter *lineCounter
}

func (r *reading) decode(text io.Reader, firstLine int) jsonFile {
	counter := &lineCounter{source: text, line: firstLine}
	return jsonFile{r, jsontext.NewDecoder(counter), counter}
}

func (r *reading) readJSON(text io.Reader) error {
	j, lines := r.decode(text, 1), new(string)
	var err error
	for err == nil {
		err = j.value(lines)
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case ok && strings.Contains(syntax.Err.Error(), "UTF-8"):
		return lineError{j.counter.at(syntax.ByteOffset), textfile.ErrEncoding}
	case ok:
		return lineError{j.counter.at(syntax.ByteOffset), textfile.NotJSON(syntax)}
	case errors.Is(err, io.EOF):
		return nil
	}
	return err
}

func (j jsonFile) here() int { return j.counter.at(j.InputOffset()) }

// value takes a record, or a list of them. Each list of messages is a conversation of its own.
func (j jsonFile) value(list *string) error {
	if j.PeekKind() == '[' {
		group := new(string)
		return j.each(func() error { return j.value(group) })
	}
	row, err := j.object()
	if err != nil || row == nil {
		return err
	}
	row.list = list
	return j.take(row)
}

func (j jsonFile) each(element func() error) error {
	_, err := j.ReadToken()
	for err == nil && j.PeekKind() != ']' {
		err = element()
	}
	if err == nil {
		_, err = j.ReadToken()
	}
	return err
}

// object gives no row for one that only wraps others.
func (j jsonFile) object() (*row, error) {
	if j.PeekKind() != '{' {
		if _, err := j.ReadValue(); err != nil {
			return nil, err
		}
		if j.rows == 0 {
			return nil, foreign{"data files with no text", fmt.Sprintf("line %d: %v", j.here(), errNoRecord)}
		}
		return nil, j.bad(lineError{j.here(), errNoRecord})
	}
	wraps := false
	row, err := j.members(func(into *row, name string) error { return j.member(into, name, &wraps) })
	if !wraps || j.hasBody(row) || row.messages != nil {
		return row, err
	}
	if row.find(j.names("text")...).text() != "" {
		j.skip("remarks beside a list of records", row.line)
	}
	if len(row.find("relations").list()) > 0 {
		j.skip("lists of mem0's graph relations", row.line)
	}
	return nil, err
}

var errNoRecord = errors.New(`this is not a record; write each as {"text": "..."}`)

func (j jsonFile) member(into *row, name string, wraps *bool) error {
	key := keyOf(name)
	if j.PeekKind() == '[' && j.StackDepth() == 1 && slices.Contains(wrappers, key) && !j.hasBody(into) {
		return j.wrapped(into, name, wraps)
	}
	c, err := j.cell(name)
	if err == nil && key == "messages" && c.value.Kind() == '[' {
		if into.messages, err = j.messages(c.value); into.messages != nil {
			return err
		}
	}
	into.cells = append(into.cells, c)
	return err
}

// flat reads an object whose members are all cells.
func (j jsonFile) flat() (*row, error) {
	return j.members(func(into *row, name string) error {
		c, err := j.cell(name)
		into.cells = append(into.cells, c)
		return err
	})
}

func (j jsonFile) cell(name string) (cell, error) {
	value, err := j.ReadValue()
	return cell{name: name, key: keyOf(name), value: value.Clone()}, err
}

func (j jsonFile) members(member func(into *row, name string) error) (*row, error) {
	_, err := j.ReadToken()
	row := &row{line: j.here()}
	for err == nil && j.PeekKind() != '}' {
		var name jsontext.Token
		if name, err = j.ReadToken(); err == nil {
			err = member(row, name.String())
		}
	}
	if err == nil {
		_, err = j.ReadToken()
	}
	return row, err
}

// lineCounter gives the lines of offsets that never go back, and keeps only the line ends that are still ahead.
type lineCounter struct {
	source io.Reader
	read   int64
	ends   []int64
	line   int
}

func (l *lineCounter) Read(p []byte) (int, error) {
	n, err := l.source.Read(p)
	for line := range bytes.Lines(p[:n]) {
		if l.read += int64(len(line)); line[len(line)-1] == '\n' {
			l.ends = append(l.ends, l.read)
		}
	}
	return n, err
}

func (l *lineCounter) at(offset int64) int {
	for len(l.ends) > 0 && l.ends[0] <= offset {
		l.ends, l.line = l.ends[1:], l.line+1
	}
	return l.line
}
