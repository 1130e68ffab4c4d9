package api

import (
	_ "embed"
	"encoding/json"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"
)

// describe makes the OpenAPI file, from the routes of a server that serves nobody.
func describe(options Options) *huma.OpenAPI {
	s := newServer(echo.New(), options, newRegistry())
	s.addExamples()

	return s.huma.OpenAPI()
}

func humaConfig(schemas huma.Registry) huma.Config {
	config := huma.DefaultConfig("Tranche", "1")
	config.Info.Description = "Collects billing installments, once. Money is a whole number of ISO 4217 minor units."
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.RejectUnknownQueryParameters = true
	config.Components.Schemas = schemas
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"key": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"key": {}}}

	return config
}

func newRegistry() huma.Registry { return huma.NewMapRegistry("#/components/schemas/", schemaName) }

// shapeless leaves the bodies undescribed. Serving needs no schema of theirs, and making them is most of a start's work.
type shapeless struct{ huma.Registry }

func (r shapeless) Schema(t reflect.Type, allowRef bool, hint string) *huma.Schema {
	if t.Kind() == reflect.Struct {
		return &huma.Schema{}
	}

	return r.Registry.Schema(t, allowRef, hint)
}

// examples were recorded from a real service, by the test that calls every operation.
//
//go:embed examples.json
var examples []byte

type example struct {
	Request  json.RawMessage `json:"request,omitempty"`
	Status   int             `json:"status"`
	Response json.RawMessage `json:"response,omitempty"`
}

func (s *server) addExamples() {
	var recorded map[string]example
	if err := json.Unmarshal(examples, &recorded); err != nil {
		panic(err) // the file is the program's own
	}

	for _, path := range s.huma.OpenAPI().Paths {
		for _, operation := range []*huma.Operation{path.Get, path.Post} {
			if operation == nil {
				continue
			}

			shown := recorded[operation.OperationID]
			if operation.RequestBody != nil {
				show(operation.RequestBody.Content, shown.Request)
			}

			if response := operation.Responses[strconv.Itoa(shown.Status)]; response != nil {
				show(response.Content, shown.Response)
			}
		}
	}
}

// show gives the example to JSON, or else to the one type that is text.
func show(content map[string]*huma.MediaType, example json.RawMessage) {
	for name, media := range content {
		if isText := name[:5] == "text/"; example != nil && (isText || name == "application/json") {
			content[name] = &huma.MediaType{Schema: media.Schema, Example: example}
		}
	}
}
