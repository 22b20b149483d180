package api

import (
	"cmp"
	"path"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/internal/policy"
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
