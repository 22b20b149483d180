package otlp

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	commonpb "go.opentelemetry.io/proto/slim/otlp/common/v1"

	"github.com/dossier/dossier/record"
)

// attributes hold values as JSON would: strings, numbers, booleans, lists and objects.
type attributes map[string]any

// hidden is what OpenInference puts in place of content that it was told not to capture.
const hidden = "__REDACTED__"

func attributesOf(list []*commonpb.KeyValue) attributes {
	a := attributes{}
	for _, pair := range list {
		if value := valueOf(pair.GetValue()); value != nil && value != hidden {
			a[pair.GetKey()] = value
		}
	}
	return a
}

func valueOf(value *commonpb.AnyValue) any {
	switch v := value.GetValue().(type) {
	case *commonpb.AnyValue_StringValue:
		return v.StringValue
	case *commonpb.AnyValue_BoolValue:
		return v.BoolValue
	case *commonpb.AnyValue_IntValue:
		return v.IntValue
	case *commonpb.AnyValue_DoubleValue:
		if math.IsNaN(v.DoubleValue) || math.IsInf(v.DoubleValue, 0) {
			return fmt.Sprint(v.DoubleValue)
		}
		return v.DoubleValue
	case *commonpb.AnyValue_BytesValue:
		return fmt.Sprintf("%d bytes", len(v.BytesValue))
	case *commonpb.AnyValue_KvlistValue:
		return map[string]any(attributesOf(v.KvlistValue.GetValues()))
	case *commonpb.AnyValue_ArrayValue:
		list := []any{}
		for _, element := range v.ArrayValue.GetValues() {
			list = append(list, valueOf(element))
		}
		return list
	}
	return nil
}

// first gives the value of the first of the keys that has one, or nil.
func (a attributes) first(keys ...string) any {
	for _, key := range keys {
		if value := a[key]; value != nil && value != "" {
			return value
		}
	}
	return nil
}

func (a attributes) text(keys ...string) string { return textOf(a.first(keys...)) }

// textOf gives a string as it is, and any other value as JSON.
func textOf(value any) string {
	if text, isText := value.(string); isText || value == nil {
		return text
	}
	return string(marshal(value))
}

// content is first for values that may be structured, or JSON in a string.
func (a attributes) content(keys ...string) any { return parsed(a.first(keys...)) }

// exactNumbers keeps the digits of long numbers, such as ids.
var exactNumbers = json.WithUnmarshalers(json.UnmarshalFromFunc(func(d *jsontext.Decoder, value *any) error {
	if d.PeekKind() == '0' {
		*value = jsontext.Value(nil)
	}
	return errors.ErrUnsupported
}))

func parsed(value any) any {
	text, _ := value.(string)
	var structured any
	if kind := jsontext.Value(strings.TrimSpace(text)).Kind(); kind != '{' && kind != '[' || json.Unmarshal([]byte(text), &structured, lenient, exactNumbers) != nil {
		return value
	}
	return structured
}

// list rebuilds what OpenInference flattens as PREFIX.0.FIELD. It gives the elements' fields, in order.
func (a attributes) list(prefix string) []attributes {
	byIndex, prefix := map[int]attributes{}, prefix+"."
	for key, value := range a {
		rest, within := strings.CutPrefix(key, prefix)
		number, field, _ := strings.Cut(rest, ".")
		if index, err := strconv.Atoi(number); within && err == nil {
			if byIndex[index] == nil {
				byIndex[index] = attributes{}
			}
			byIndex[index][field] = value
		}
	}
	var list []attributes
	for _, index := range slices.Sorted(maps.Keys(byIndex)) {
		list = append(list, byIndex[index])
	}
	return list
}

// marshal cannot fail on what was decoded, or on this package's own types.
func marshal(value any) record.JSON {
	encoded, _ := json.Marshal(value, json.Deterministic(true), lenient)
	return encoded
}
