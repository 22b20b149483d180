package api

import (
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
