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
	"github.com/dossier/dossier/api/otlp"
	"github.com/dossier/dossier/engines/campaign"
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
	var bodies []*huma.Schema
	for _, r := range routes {
		op := r.describe(registry)
		if document.AddOperation(op); op.RequestBody != nil {
			bodies = append(bodies, op.RequestBody.Content["application/json"].Schema)
		}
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
	document.AddOperation(describeOTLP(registry))
	document.Paths["/runs/events"].Get.Responses = eventResponses(registry)
	for name, schema := range registry.Map() {
		listChoices(registry.TypeFromRef("#/components/schemas/"+name), schema)
		forbidNull(schema)
	}
	for _, body := range bodies {
		describeBody(registry, body)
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
	forbidNull(request)
	for _, name := range slices.Sorted(maps.Keys(request.Properties)) {
		param := &huma.Param{Name: name, In: "query", Schema: request.Properties[name], Required: slices.Contains(request.Required, name)}
		if strings.Contains(r.path, "{"+name+"}") {
			param.In = "path"
		} else if hasBody(r.method) {
			continue
		}
		forbidEmpty(name, param.Schema)
		op.Parameters = append(op.Parameters, param)
		delete(request.Properties, name)
		request.Required = slices.DeleteFunc(request.Required, func(required string) bool { return required == name })
	}
	if hasBody(r.method) {
		request.Nullable = len(request.Required) == 0
		op.RequestBody = &huma.RequestBody{Required: !request.Nullable, Content: map[string]*huma.MediaType{"application/json": {Schema: request}}}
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

func eventResponses(registry huma.Registry) map[string]*huma.Response {
	all := responses(registry, "text/event-stream", reflect.TypeFor[string]())
	event := registry.Schema(reflect.TypeFor[campaign.Event](), true, "")
	all["200"].Description = "Each event's data is JSON, as " + event.Ref + " gives it."
	all["204"] = &huma.Response{Description: "The run is over, and has no more events."}
	return all
}

// describeOTLP leaves the spans to OTLP's own specification.
func describeOTLP(registry huma.Registry) *huma.Operation {
	either := func(schema *huma.Schema) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{"application/json": {Schema: schema}, "application/x-protobuf": {}}
	}
	export := &huma.Schema{Type: "object", Properties: map[string]*huma.Schema{
		"resourceSpans": {Type: "array", Nullable: true, Items: &huma.Schema{Type: "object"}},
	}}
	refused := &huma.Response{Description: "Refused or failed. Send it again after a 503.", Content: either(registry.Schema(reflect.TypeFor[otlp.Status](), true, ""))}
	return &huma.Operation{
		Method: http.MethodPost, Path: otlpPath, OperationID: "exportTraces", Summary: "Record OpenTelemetry spans as facts", Tags: []string{"opentelemetry"},
		Description: "OTLP/HTTP: an ExportTraceServiceRequest in protobuf or JSON, which may be gzipped. The reply has the same encoding. " +
			"Unlike the other routes, it ignores unknown fields and keeps the valid part of a batch.",
		RequestBody: &huma.RequestBody{Required: true, Content: either(export)},
		Responses: map[string]*huma.Response{
			"200":     {Description: "Done, but for any spans that it counts as rejected.", Content: either(registry.Schema(reflect.TypeFor[otlp.Response](), true, ""))},
			"default": refused,
		},
	}
}

// listChoices adds the values of the fields whose types have a fixed set, and examples of a time.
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
		if property != nil && fieldType == reflect.TypeFor[record.Time]() {
			property.Examples = []any{"2027-01-02T15:04:05Z", "2027-01-02"}
		}
	}
}
