package importer

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// wrappers are the keys under which an object may hold the file's records.
var wrappers = []string{"results", "memories", "units"}

// hasBody reports whether an object is a record itself. An export's message or description makes it none.
func (j jsonFile) hasBody(row *row) bool {
	return slices.ContainsFunc(j.names("text"), func(name string) bool {
		return name != "message" && name != "description" && row.find(name) != nil
	})
}

// wrapped takes the records in a list. A list of anything else is a cell like any other.
func (j jsonFile) wrapped(into *row, name string, wraps *bool) error {
	var others []jsontext.Value
	records, group := false, new(string)
	err := j.each(func() error {
		if records = records || others == nil && (j.PeekKind() == '{' || j.PeekKind() == '['); records {
			return j.value(group)
		}
		value, err := j.ReadValue()
		others = append(others, value.Clone())
		return err
	})
	if *wraps = *wraps || others == nil; err != nil || others == nil {
		return err
	}
	list, err := json.Marshal(others)
	into.cells = append(into.cells, cell{name: name, key: keyOf(name), value: list})
	return err
}

// messages reads the list that has just ended as a conversation. It gives nil for a list of anything else.
func (j jsonFile) messages(list jsontext.Value) ([]*row, error) {
	inner := j.decode(bytes.NewReader(list), j.counter.at(j.InputOffset()-int64(len(list))))
	rows := []*row{}
	err := inner.each(func() error {
		if inner.PeekKind() != '{' {
			rows = append(rows, &row{line: inner.here()})
			return inner.SkipValue()
		}
		row, err := inner.flat()
		rows = append(rows, row)
		return err
	})
	if len(rows) > 0 && !slices.ContainsFunc(rows, func(m *row) bool { return m.find("role") != nil || j.said(m) != nil }) {
		return nil, err
	}
	return rows, err
}
