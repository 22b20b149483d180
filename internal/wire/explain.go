package wire

import (
	"encoding"
	"errors"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/record"
)

// explain turns a decoder's error into a Problem. It quotes no value, which might be a secret.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return explainSyntax(syntax)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return record.Refuse(record.CodeMalformed, "body", "is not JSON; send one JSON object")
	}
	at := field(semantic.JSONPointer)
	if p, ok := errors.AsType[*record.Problem](err); ok {
		return record.Refuse(p.Code, at, "%s", p.Detail)
	}
	if errors.Is(err, json.ErrUnknownName) {
		return record.Invalid(at, "is not a known field; use one of %s", strings.Join(fieldNames(semantic.GoType), ", "))
	}
	return record.Invalid(at, "has the wrong type; send %s", describe(semantic.GoType))
}

func explainSyntax(e *jsontext.SyntacticError) error {
	at, cause := field(e.JSONPointer), e.Err.Error()
	switch {
	case errors.Is(e, jsontext.ErrDuplicateName):
		return record.Invalid(at, "is given twice; give it once")
	case strings.Contains(cause, "UTF-8") || strings.Contains(cause, "surrogate"):
		return record.Invalid(at, "is not valid UTF-8; encode it as UTF-8")
	case strings.Contains(cause, "depth"):
		return record.Invalid(at, "is nested more than %d levels deep; flatten it", record.MaxDepth)
	}
	return record.Refuse(record.CodeMalformed, at, "is not valid JSON at byte %d (%s); send one JSON object", e.ByteOffset, cause)
}

func fieldNames(t reflect.Type) (names []string) {
	for _, f := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}

func describe(t reflect.Type) string {
	switch {
	case t == nil:
		return "the type that /openapi.json gives"
	case t.Kind() == reflect.String || reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return "a string"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Slice:
		return "a list"
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Map:
		return "an object"
	case t.Kind() == reflect.Float64:
		return "a number"
	}
	return "a whole number"
}
