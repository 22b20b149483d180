package folder

import (
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/dossier/dossier/record"
)

// mapping is fields to read. It reads each value as it was typed, so that 1.10 and 007 stay text.
type mapping struct {
	*faults
	line   int
	fields []*ast.MappingValueNode
	asked  []string
	// invalid holds what is wrong with the values. A field with a wrong name comes first, as it may be the cause.
	invalid faults
}

// read hands a node's fields to a function, and refuses those that it does not ask for.
func (f *faults) read(node ast.Node, read func(*mapping)) {
	fields, ok := node.(*ast.MappingNode)
	if !ok {
		f.note(lineOf(node), errors.New("this is not a set of fields; write each on its own line, as `text: ...`"))
		return
	}
	m := &mapping{faults: f, line: lineOf(node), fields: fields.Values}
	read(m)
	for _, field := range m.fields {
		if name := field.Key.GetToken().Value; !slices.Contains(m.asked, name) {
			f.note(lineOf(field.Key), record.Invalid("", "%.40q is not a known field; use one of %s", name, strings.Join(m.asked, ", ")))
		}
	}
	f.note(m.invalid.line, m.invalid.err)
}

func (m *mapping) field(name string) *ast.MappingValueNode {
	i := slices.IndexFunc(m.fields, func(f *ast.MappingValueNode) bool { return f.Key.GetToken().Value == name })
	if i < 0 {
		return nil
	}
	return m.fields[i]
}

// value gives nil for a field that is absent or null.
func (m *mapping) value(name string) ast.Node {
	m.asked = append(m.asked, name)
	if field := m.field(name); field != nil && field.Value.Type() != ast.NullType {
		return field.Value
	}
	return nil
}

// check places a Problem on the line of its field.
func (m *mapping) check(err error) {
	problem, ok := errors.AsType[*record.Problem](err)
	if !ok {
		return
	}
	name, _, _ := strings.Cut(problem.Field, "[")
	if field := m.field(name); field != nil {
		m.invalid.note(lineOf(field.Key), err)
	}
	m.invalid.note(m.line, err)
}

func (m *mapping) scalar(name string, node ast.Node) string {
	switch node := node.(type) {
	case nil:
		return ""
	case *ast.StringNode:
		return node.Value
	case *ast.LiteralNode:
		return node.Value.Value
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		return node.GetToken().Value
	}
	m.note(lineOf(node), record.Invalid(name, "is not plain text; put it in quotes"))
	return ""
}

func (m *mapping) text(name string) string { return m.scalar(name, m.value(name)) }

func (m *mapping) yes(name string) bool {
	text := strings.ToLower(m.text(name))
	if slices.Contains([]string{"true", "yes", "on"}, text) {
		return true
	}
	if !slices.Contains([]string{"false", "no", "off", ""}, text) {
		m.check(record.Invalid(name, "is not true or false; use one of those"))
	}
	return false
}

func (m *mapping) time(name string) (t record.Time) {
	if text := m.text(name); text != "" {
		if err := t.UnmarshalText([]byte(text)); err != nil {
			m.check(record.Invalid(name, "%v", err))
		}
	}
	return t
}

// elements takes one value for a list of one.
func (m *mapping) elements(name string) []ast.Node {
	switch node := m.value(name).(type) {
	case nil:
		return nil
	case *ast.SequenceNode:
		return node.Values
	case *ast.StringNode:
		if strings.Contains(node.Value, ",") {
			m.check(record.Invalid(name, "may be one name or several; write it as a list, [a, b]"))
		}
		return []ast.Node{node}
	default:
		return []ast.Node{node}
	}
}

func (m *mapping) each(name string, read func(*mapping)) {
	for _, node := range m.elements(name) {
		m.read(node, read)
	}
}

func list[T any](m *mapping, name string, parse func(string) (T, error)) (values []T) {
	for i, node := range m.elements(name) {
		value, err := parse(m.scalar(name, node))
		m.invalid.note(lineOf(node), record.At(name, i, err))
		values = append(values, value)
	}
	return values
}
