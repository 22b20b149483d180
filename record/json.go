package record

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// JSON is any JSON value, kept as it was written so that numbers keep their digits.
type JSON []byte

// MarshalJSON implements json.Marshaler.
func (j JSON) MarshalJSON() ([]byte, error) {
	if len(j) == 0 {
		return []byte("null"), nil
	}
	return j, nil
}

// UnmarshalJSON implements json.Unmarshaler. A null is an absent value.
func (j *JSON) UnmarshalJSON(raw []byte) error {
	*j = nil
	if string(raw) != "null" {
		*j = bytes.Clone(raw)
	}
	return nil
}

// check accepts an absent value, or one value nested at most MaxDepth deep.
func (j JSON) check(field string) error {
	if len(j) == 0 {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(j))
	for {
		_, err := decoder.ReadToken()
		_, values := decoder.StackIndex(0)
		switch {
		case errors.Is(err, io.EOF) && values == 1:
			return nil
		case err != nil:
			return Invalid(field, "is not one valid JSON value; check its syntax")
		case decoder.StackDepth() > MaxDepth:
			return Invalid(field, "is nested more than %d levels deep; flatten it", MaxDepth)
		}
	}
}

// checkObject is check for a value that must be an object.
func (j JSON) checkObject(field string) error {
	if len(j) > 0 && jsontext.Value(j).Kind() != '{' {
		return Invalid(field, `is not an object; write it as {"name": value}`)
	}
	return j.check(field)
}

// SameContent reports whether two records say the same, whatever the order of their objects' keys.
func SameContent[T Fact | Unit | Card](a, b T) bool {
	options := json.JoinOptions(jsontext.ReorderRawObjects(true),
		json.WithMarshalers(json.MarshalFunc(func(t Time) ([]byte, error) { return json.Marshal(t.micros) })))
	first, errA := json.Marshal(a, options)
	second, errB := json.Marshal(b, options)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}
