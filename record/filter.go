package record

import (
	"iter"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Filter is conditions on tags, all of which must hold. The nil Filter passes everything.
type Filter []condition

type condition struct {
	tag      string
	holds    func(order int) bool
	negated  bool
	operands []tagValue
}

func equal(order int) bool { return order == 0 }

var operators = map[string]func(order int) bool{
	"eq": equal, "ne": equal, "in": equal,
	"gt":  func(order int) bool { return order > 0 },
	"gte": func(order int) bool { return order >= 0 },
	"lt":  func(order int) bool { return order < 0 },
	"lte": func(order int) bool { return order <= 0 },
}

// ParseFilter reads {"tag": value} and {"tag": {"gte": 3}}.
func ParseFilter(raw JSON) (Filter, error) {
	if len(raw) > MaxQuery {
		return nil, TooLarge("filter", "is %d bytes long; send at most %d", len(raw), MaxQuery)
	}
	if err := raw.checkObject("filter"); err != nil {
		return nil, err
	}
	var filter Filter
	tags := members(raw)
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		tests := map[string]jsontext.Value{"eq": tags[tag]}
		if tags[tag].Kind() == '{' {
			tests = members(tags[tag])
		}
		if len(tests) == 0 {
			return nil, Invalid("filter."+tag, `has no condition; give a value, or one such as {"gte": 3}`)
		}
		for _, operator := range slices.Sorted(maps.Keys(tests)) {
			c, err := parseCondition(tag, operator, tests[operator])
			if err != nil {
				return nil, err
			}
			filter = append(filter, c)
		}
	}
	return filter, nil
}

func parseCondition(tag, operator string, operand jsontext.Value) (condition, error) {
	c := condition{tag, operators[operator], operator == "ne", tagValues(operand)}
	field := "filter." + tag + "." + operator
	switch isList := operand.Kind() == '['; {
	case c.holds == nil:
		return c, Invalid(field, "is not an operator; use one of eq, ne, in, gt, gte, lt, lte")
	case operator == "in" && !isList:
		return c, Invalid(field, "is not a list; put its values in [ ]")
	case operator != "in" && isList:
		return c, Invalid(field, `is a list; give one value, or use {"in": [...]}`)
	case slices.ContainsFunc(c.operands, func(v tagValue) bool { return v.kind == 0 }):
		return c, Invalid(field, "cannot be compared; use strings, numbers or booleans")
	}
	return c, nil
}

// Passes reports whether the tags meet every condition.
func (f Filter) Passes(tags Tags) bool {
	for _, c := range f {
		if c.matches(tags[c.tag]) == c.negated {
			return false
		}
	}
	return true
}

func (c condition) matches(values []tagValue) bool {
	for _, value := range values {
		for _, operand := range c.operands {
			if value.kind == operand.kind && c.holds(value.compare(operand)) {
				return true
			}
		}
	}
	return false
}

// Texts gives each tag with each value that the filter compares it to. A value that is not text is given as empty.
func (f Filter) Texts() iter.Seq2[string, string] {
	return func(yield func(tag, value string) bool) {
		for _, c := range f {
			for _, operand := range c.operands {
				if operand.kind != '"' {
					operand.text = ""
				}
				if !yield(c.tag, operand.text) {
					return
				}
			}
		}
	}
}
