package api

import (
	"cmp"
	"path"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/internal/policy"
	"github.com/dossier/dossier/internal/wire"
	"github.com/dossier/dossier/record"
)

// choices holds what reflection cannot tell of a type: the values that it takes.
var choices = enums(record.Kinds, record.Statuses, record.Sources, record.CardKinds, record.States, record.Consumers, policy.Roles, bucket.Names)

func enums(lists ...any) map[reflect.Type][]any {
	byType := map[reflect.Type][]any{}
	for _, list := range lists {
		for _, value := range reflect.ValueOf(list).Seq2() {
			byType[value.Type()] = append(byType[value.Type()], value.String())
		}
	}
	return byType
}

// schemaNamer names a type as Go does, with its package in front where another took the name first.
func schemaNamer() func(reflect.Type, string) string {
	owners := map[string]string{}
	return func(t reflect.Type, hint string) string {
		name := huma.DefaultSchemaNamer(t, hint)
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if t.Kind() != reflect.Struct {
			return name
		}
		if owners[name] = cmp.Or(owners[name], t.PkgPath()); owners[name] != t.PkgPath() {
			return path.Base(t.PkgPath()) + "." + name
		}
		return name
	}
}

// forbidNull undoes huma's guess that a list may be null: an empty one is written as [].
func forbidNull(object *huma.Schema) {
	for _, property := range object.Properties {
		property.Nullable = property.Nullable && property.Items == nil
	}
}

// forbidEmpty says of a field of a request that it is not an empty name, nor a list with one.
func forbidEmpty(name string, field *huma.Schema) {
	if field.Items != nil {
		field, name = field.Items, ""
	}
	if field.Type == huma.TypeString && field.Enum == nil && !wire.MayBeEmpty(name) {
		field.MinLength = new(1)
	}
}

// describeBody says, of a request and of the objects within it, that null stands for an absent field and "" does not.
func describeBody(registry huma.Registry, schema *huma.Schema) {
	if schema.Ref != "" {
		schema = registry.SchemaFromRef(schema.Ref)
	}
	if schema.Items != nil {
		describeBody(registry, schema.Items)
	}
	if value, isMap := schema.AdditionalProperties.(*huma.Schema); isMap {
		describeBody(registry, value)
	}
	for name, property := range schema.Properties {
		forbidEmpty(name, property)
		switch describeBody(registry, property); {
		case slices.Contains(schema.Required, name) || property.Nullable:
		case property.Ref != "":
			schema.Properties[name] = &huma.Schema{Description: property.Description, AnyOf: []*huma.Schema{{Ref: property.Ref}, {Type: "null"}}}
		case property.Type != "":
			if property.Nullable = true; property.Enum != nil {
				property.Enum = append(slices.Clip(property.Enum), nil)
			}
		}
	}
}

// anyRecord describes a dossier.Record.
type anyRecord struct{}

// Schema implements huma.SchemaProvider.
func (anyRecord) Schema(registry huma.Registry) *huma.Schema {
	schema := &huma.Schema{}
	for _, kind := range []any{dossier.FactRecord{}, dossier.UnitRecord{}, dossier.TraceRecord{}, record.StoredCard{}, dossier.Bundle{}} {
		schema.AnyOf = append(schema.AnyOf, registry.Schema(reflect.TypeOf(kind), true, ""))
	}
	return schema
}
