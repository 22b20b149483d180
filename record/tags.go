package record

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Tags is a unit's tags, parsed for filtering. A single value is a list of one.
type Tags map[string][]tagValue

// tagValue is a JSON string, number or boolean. Other values equal nothing.
type tagValue struct {
	kind   jsontext.Kind
	text   string
	number float64
}

// ParseTags reads tags that passed Unit.Check.
func ParseTags(raw JSON) Tags {
	fields := members(raw)
	if len(fields) == 0 {
		return nil
	}
	tags := make(Tags, len(fields))
	for name, value := range fields {
		tags[name] = tagValues(value)
	}
	return tags
}

// members gives the members of a checked object that are not null.
func members(object []byte) map[string]jsontext.Value {
	var fields map[string]jsontext.Value
	_ = json.Unmarshal(object, &fields) // an absent object has none
	for name, value := range fields {
		if value.Kind() == 'n' {
			delete(fields, name)
		}
	}
	return fields
}

func tagValues(raw jsontext.Value) []tagValue {
	list := []jsontext.Value{raw}
	if raw.Kind() == '[' {
		list = nil
		_ = json.Unmarshal(raw, &list) // checked before
	}
	values := make([]tagValue, len(list))
	for i, element := range list {
		values[i] = tagValueOf(element)
	}
	return values
}

func tagValueOf(raw jsontext.Value) tagValue {
	switch raw.Kind() {
	case '"':
		text, _ := jsontext.AppendUnquote(nil, raw)
		return tagValue{kind: '"', text: string(text)}
	case '0':
		number, _ := strconv.ParseFloat(string(raw), 64) // out of range gives an infinity, which still orders
		return tagValue{'0', string(raw), number}
	case 't', 'f':
		return tagValue{kind: 't', text: string(raw)}
	}
	return tagValue{}
}

// compare orders two values of one kind.
func (v tagValue) compare(w tagValue) int {
	if v.kind != '0' || v.text == w.text {
		return strings.Compare(v.text, w.text)
	}
	if order := cmp.Compare(v.number, w.number); order != 0 {
		return order
	}
	// Long numbers can differ past the digits of a float64.
	precision := uint(4*max(len(v.text), len(w.text)) + 64)
	a, _, errA := big.ParseFloat(v.text, 10, precision, big.ToNearestEven)
	b, _, errB := big.ParseFloat(w.text, 10, precision, big.ToNearestEven)
	if errA != nil || errB != nil {
		return strings.Compare(v.text, w.text)
	}
	return a.Cmp(b)
}
