package llm

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/dossier/dossier/record"
)

// fenced matches JSON as a model writes it where its server does not enforce schemas.
var fenced = regexp.MustCompile("(?s)^```(?:json)?(.*)```$")

func compile(schema record.JSON) (*jsonschema.Schema, error) {
	if len(schema) == 0 {
		return nil, nil
	}
	const name = "urn:reply"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the default one reads files
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err == nil {
		err = compiler.AddResource(name, document)
	}
	var compiled *jsonschema.Schema
	if err == nil {
		compiled, err = compiler.Compile(name)
	}
	if err != nil {
		return nil, fail(Refused, "the reply's schema is not valid: %s; correct it", complaint(err.Error()))
	}
	return compiled, nil
}

func cutShort() error {
	return fail(BadReply, "the reply was cut short at its token limit; raise max_tokens, or ask for less")
}

func (r *Reply) check(schema *jsonschema.Schema) error {
	for i := range r.Calls {
		call := &r.Calls[i]
		if call.ID == "" {
			call.ID = fmt.Sprintf("call_%d", i+1)
		}
		if len(bytes.TrimSpace(call.Arguments)) == 0 {
			call.Arguments = record.JSON("{}")
		}
		if arguments := jsontext.Value(call.Arguments); !arguments.IsValid() || arguments.Kind() != '{' {
			return fail(BadReply, "the arguments of a tool call are not a JSON object; try again, or use a stronger model")
		}
	}
	switch {
	case len(r.Calls) > 0:
		return nil
	case strings.TrimSpace(r.Text) == "":
		return fail(BadReply, "the reply is empty; try again, or use a stronger model")
	case schema == nil:
		return nil
	}
	r.Text = strings.TrimSpace(fenced.ReplaceAllString(strings.TrimSpace(r.Text), "$1"))
	// IsValid also refuses a repeated key, behind which a value could pass unchecked.
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(r.Text))
	if err != nil || !jsontext.Value(r.Text).IsValid() {
		return fail(BadReply, "the reply is not one JSON value; try again, or use a stronger model")
	}
	if err := schema.Validate(value); err != nil {
		_, faults, _ := strings.Cut(err.Error(), "\n")
		return fail(BadReply, "the reply does not fit its schema: %s", complaint(faults))
	}
	return nil
}
