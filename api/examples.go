package api

import (
	_ "embed"
	"encoding/json"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
)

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
