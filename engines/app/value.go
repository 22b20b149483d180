package app

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/dossier/dossier/record"
)

// faultsShown bounds what a failed schema says of a product.
const faultsShown = 5

// Value gives valid JSON as expressions see it. Whole numbers are integers, so that long ids compare exactly.
func Value(raw record.JSON) any {
	value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(raw)) // an absent value is nil
	return withNumbers(value)
}

// Values is Value for each member.
func Values(raw map[string]record.JSON) map[string]any {
	values := make(map[string]any, len(raw))
	for name, member := range raw {
		values[name] = Value(member)
	}
	return values
}

func withNumbers(value any) any {
	switch value := value.(type) {
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return int(whole)
		}
		number, _ := value.Float64() // out of range gives an infinity, which still orders
		return number
	case []any:
		for i, element := range value {
			value[i] = withNumbers(element)
		}
	case map[string]any:
		for name, member := range value {
			value[name] = withNumbers(member)
		}
	}
	return value
}

// ProductOf gives a product's value: its data, else its text as a string.
func ProductOf(f record.Fact) record.JSON {
	if len(f.Data) > 0 || f.Text == "" {
		return f.Data
	}
	quoted, _ := jsontext.AppendQuote(nil, f.Text) // a fact's text is valid UTF-8
	return quoted
}

// Schema is a JSON Schema that stands alone in its file.
type Schema struct {
	Source   record.JSON
	compiled *jsonschema.Schema
}

// CompileSchema reads a schema, and no file that it refers to.
func CompileSchema(source []byte) (*Schema, error) {
	const name = "urn:product"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the default one reads any file
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(source))
	if err == nil {
		err = compiler.AddResource(name, document)
	}
	if err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(name)
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		err = errors.New(faults(invalid.Err))
	}
	return &Schema{source, compiled}, err
}

// Check says how a product does not fit.
func (s *Schema) Check(product record.JSON) error {
	value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(product)) // an absent value is null
	if err := s.compiled.Validate(value); err != nil {
		return errors.New(faults(err))
	}
	return nil
}

// faults puts the first few of a validator's lines on one, without its heading.
func faults(err error) string {
	lines := strings.Split(err.Error(), "\n")
	lines = lines[min(1, len(lines)-1):]
	var shown []string
	for _, line := range lines[:min(len(lines), faultsShown)] {
		shown = append(shown, strings.TrimPrefix(strings.TrimLeft(line, " -"), "at '': "))
	}
	if more := len(lines) - faultsShown; more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(shown, "; ")
}
