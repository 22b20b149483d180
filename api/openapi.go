package api

import (
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

const overview = "Evidence and memory for LLM pipelines and agents. Unknown fields are refused, null means absent, " +
	"and a batch is stored whole or not at all. Times are RFC 3339; no zone means UTC, and a date alone is that day's start."

// openAPI describes the routes from their types.
func openAPI() (any, error) {
	registry := huma.NewMapRegistry("#/components/schemas/", schemaNamer())
	registry.RegisterTypeAlias(reflect.TypeFor[record.JSON](), reflect.TypeFor[json.RawMessage]())
	registry.RegisterTypeAlias(reflect.TypeFor[dossier.Record](), reflect.TypeFor[anyRecord]())
	document := &huma.OpenAPI{
		OpenAPI:  "3.1.0",
		Info:     &huma.Info{Title: "Dossier", Version: dossier.Version(), Description: overview},
		Security: []map[string][]string{{"token": {}}},
		Components: &huma.Components{
			Schemas:         registry,
			SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
		},
	}
	for _, r := range routes {
		document.AddOperation(r.describe(registry))
	}
	for path, summary := range map[string]string{"/healthz": "Say that the process lives", "/readyz": "Say that the record answers"} {
		document.AddOperation(&huma.Operation{
			Method: http.MethodGet, Path: path, OperationID: path[1:], Summary: summary,
			Security: []map[string][]string{{}}, Responses: responses(registry, "application/json", reflect.TypeFor[health]()),
		})
	}
	document.AddOperation(&huma.Operation{
		Method: http.MethodGet, Path: "/metrics", OperationID: "metrics", Summary: "Give metrics for Prometheus",
		Responses: responses(registry, "text/plain", reflect.TypeFor[string]()),
	})
	for name, schema := range registry.Map() {
		listChoices(registry.TypeFromRef("#/components/schemas/"+name), schema)
	}
	body, err := json.Marshal(document)
	return encoded(body), err
}

// describe puts each field of the request in the path, else in the body or the query.
func (r route) describe(registry huma.Registry) *huma.Operation {
	op := &huma.Operation{
		Method: r.method, Path: r.path, OperationID: r.id, Summary: r.summary, Tags: strings.Split(r.path, "/")[1:2],
		Responses: responses(registry, "application/json", r.out),
	}
	request := huma.SchemaFromType(registry, r.in)
	listChoices(r.in, request)
	for _, name := range slices.Sorted(maps.Keys(request.Properties)) {
		param := &huma.Param{Name: name, In: "query", Schema: request.Properties[name], Required: slices.Contains(request.Required, name)}
		if strings.Contains(r.path, "{"+name+"}") {
			param.In = "path"
		} else if hasBody(r.method) {
			continue
		}
		op.Parameters = append(op.Parameters, param)
		delete(request.Properties, name)
		request.Required = slices.DeleteFunc(request.Required, func(required string) bool { return required == name })
	}
	if hasBody(r.method) {
		op.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"application/json": {Schema: request}}}
	}
	return op
}

func responses(registry huma.Registry, contentType string, out reflect.Type) map[string]*huma.Response {
	content := func(contentType string, t reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{contentType: {Schema: registry.Schema(t, true, "")}}
	}
	return map[string]*huma.Response{
		"200":     {Description: "Done.", Content: content(contentType, out)},
		"default": {Description: "Refused or failed.", Content: content("application/problem+json", reflect.TypeFor[Problem]())},
	}
}

// listChoices adds the values of the fields whose types have a fixed set.
func listChoices(t reflect.Type, schema *huma.Schema) {
	for _, f := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		property, fieldType := schema.Properties[name], f.Type
		if property != nil && property.Items != nil {
			property, fieldType = property.Items, fieldType.Elem()
		}
		if values := choices[fieldType]; property != nil && values != nil {
			property.Enum = values
		}
	}
}
