package api

import (
	"encoding/json"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/reprise/reprise/shared/view"
)

var parameters = map[string]string{
	"limit":           "The most items on a page: 100 unless given, at most 1,000.",
	"cursor":          "The `next` of the page before.",
	"wait":            "Holds the answer while the run is queued or running, for a duration such as 20s; at most 25s.",
	"workflow":        "Only the runs of this workflow.",
	"status":          "Only these statuses, separated by commas.",
	"since":           "Only runs started at or after this time (RFC 3339).",
	"until":           "Only runs started before this time (RFC 3339).",
	"label":           "Only the runs with this label, as NAME:VALUE.",
	"q":               "Only the runs with this text in their id, labels, input or errors, in any case.",
	"version":         "A recorded version, in place of the current one.",
	"run":             "Only those of this run.",
	"items":           "`failed` gives one step for each failed item: the one whose failure ended it.",
	"scope":           "`top` leaves out the steps within foreach items.",
	"foreach":         "Only the steps within the items of the foreach at this path, or within one item: `notify[3]`.",
	"attempts":        "The attempts to try, from 1.",
	"delay":           "The first wait to try, such as 2s.",
	"multiplier":      "The growth of the waits to try.",
	"max_delay":       "The longest wait to try, such as 1h.",
	"jitter":          "The jitter to try: small, full or none.",
	"when":            "The failures to try retrying, separated by commas; `[]` for none.",
	"timeout":         "A timeout of one attempt, which is only checked.",
	"Idempotency-Key": "A repeated start with the same key and input gets 200 and the first run; with another input, 422. A repeated event gets 200.",
}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// nullableText and nullableTime tell huma how view.Text and view.Time are written.
type (
	nullableText string
	nullableTime string
)

func (nullableText) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Nullable: true}
}

func (nullableTime) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Format: "date-time", Nullable: true}
}

// openAPI describes the routes. It is built on first use, to keep reflection out of a cold start.
func openAPI() (json.RawMessage, error) {
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	schemas.RegisterTypeAlias(reflect.TypeFor[view.Text](), reflect.TypeFor[nullableText]())
	schemas.RegisterTypeAlias(reflect.TypeFor[view.Time](), reflect.TypeFor[nullableTime]())
	document := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{Title: "Reprise", Version: "1",
			Description: "A route under /v1 answers 422 to a query parameter that it does not list. " +
				"A value over 256 KiB, or with a `$ref` key of its own, appears as `{\"$ref\": route, \"bytes\": n}`. " +
				"A file within a value appears as `{\"$file\": route, \"type\": media type, \"bytes\": n}`."},
		Components: &huma.Components{Schemas: schemas},
	}
	for _, route := range routes() {
		document.AddOperation(route.operation(schemas))
	}
	for name, schema := range schemas.Map() {
		describeNulls(schema, schemas.TypeFromRef("#/components/schemas/"+name))
	}
	return json.Marshal(document)
}

func (r route) operation(schemas huma.Registry) *huma.Operation {
	content := func(mediaType string, shape any) map[string]*huma.MediaType {
		switch shape.(type) {
		case nil:
			return nil
		case download:
			return map[string]*huma.MediaType{"*/*": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}
		}
		return map[string]*huma.MediaType{mediaType: {Schema: schemas.Schema(reflect.TypeOf(shape), true, "")}}
	}
	method, path, _ := strings.Cut(strings.Replace(r.pattern, "...}", "}", 1), " ")
	operation := &huma.Operation{OperationID: r.id, Method: method, Path: path, Summary: r.summary, Responses: map[string]*huma.Response{
		"default": {Description: "Any other problem; 503 if the store is unavailable", Content: content(problemType, view.Problem{})},
	}}
	for _, match := range pathParameter.FindAllStringSubmatch(path, -1) {
		operation.Parameters = append(operation.Parameters, &huma.Param{Name: match[1], In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}})
	}
	for _, name := range slices.Concat(r.params, r.headers) {
		param := &huma.Param{Name: name, In: "query", Description: parameters[name], Schema: &huma.Schema{Type: huma.TypeString}}
		if name == "limit" {
			param.Schema.Type = huma.TypeInteger
		}
		if slices.Contains(r.headers, name) {
			param.In = "header"
		}
		operation.Parameters = append(operation.Parameters, param)
	}
	if r.body != nil {
		operation.RequestBody = &huma.RequestBody{Content: content(jsonType, r.body)}
	}
	for status, shape := range r.answers {
		operation.Responses[strconv.Itoa(status)] = &huma.Response{Description: http.StatusText(status), Content: content(jsonType, shape)}
	}
	if r.checksQuery() || r.body != nil {
		r.refuses = append(r.refuses, http.StatusUnprocessableEntity)
	}
	for _, status := range r.refuses {
		operation.Responses[strconv.Itoa(status)] = &huma.Response{Description: http.StatusText(status), Content: content(problemType, view.Problem{})}
	}
	return operation
}

// describeNulls corrects what huma assumes: here a list is never null, and a pointer to an object may be.
func describeNulls(schema *huma.Schema, of reflect.Type) {
	for _, field := range reflect.VisibleFields(of) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch property := schema.Properties[name]; {
		case property == nil:
		case property.Type == huma.TypeArray:
			property.Nullable = false
		case property.Ref != "" && field.Type.Kind() == reflect.Pointer:
			schema.Properties[name] = &huma.Schema{AnyOf: []*huma.Schema{property, {Type: "null"}}}
		}
	}
}
