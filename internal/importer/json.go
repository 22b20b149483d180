package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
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

func (r *reading) readJSON(text io.Reader) error {
	counter := &lineCounter{source: text, line: 1}
	j := jsonFile{r, jsontext.NewDecoder(counter), counter}
	lines := new(string)
	var err error
	for err == nil {
		err = j.value(lines)
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case ok && strings.Contains(syntax.Err.Error(), "UTF-8"):
		return lineError{counter.at(syntax.ByteOffset), textfile.ErrEncoding}
	case ok:
		return lineError{counter.at(syntax.ByteOffset), textfile.NotJSON(syntax)}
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
	_, err := j.ReadToken()
	row, wraps := &row{line: j.here()}, false
	for err == nil && j.PeekKind() != '}' {
		var name jsontext.Token
		if name, err = j.ReadToken(); err == nil {
			err = j.member(row, name.String(), &wraps)
		}
	}
	if err == nil {
		_, err = j.ReadToken()
	}
	if !wraps {
		return row, err
	}
	if len(row.find("relations").list()) > 0 {
		j.skip("lists of mem0's graph relations", row.line)
	}
	return nil, err
}

var errNoRecord = errors.New(`this is not a record; write each as {"text": "..."}`)

func (j jsonFile) member(into *row, name string, wraps *bool) (err error) {
	key := keyOf(name)
	// A record that has text of its own is no wrapper.
	if j.PeekKind() == '[' && into.find(j.names("text")...) == nil {
		switch key {
		case "results", "memories", "units":
			if j.StackDepth() == 1 {
				*wraps = true
				return j.value(nil)
			}
		case "messages":
			into.messages, err = j.objects()
			return err
		}
	}
	value, err := j.ReadValue()
	into.cells = append(into.cells, cell{name: name, key: key, value: value.Clone()})
	return err
}

func (j jsonFile) objects() ([]*row, error) {
	rows := []*row{}
	err := j.each(func() error {
		row, err := j.object()
		if row != nil {
			rows = append(rows, row)
		}
		return err
	})
	return rows, err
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
