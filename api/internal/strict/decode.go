// Package strict reads a request's JSON within bounds, and names each field that is at fault.
package strict

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tranche-billing/tranche/internal/ops"
	"github.com/tranche-billing/tranche/internal/ops/request"
)

// maxFieldProblems bounds the faults that are looked for in one body.
const maxFieldProblems = 20

// Decoder reads a request's whole body, whose shape nothing has bounded yet.
func Decoder(body []byte) ops.Decoder {
	return func(into any) error {
		problems := checkBounds(body)
		if problems == nil {
			problems = Decode(body, into)
		}

		if problems == nil {
			return nil
		}

		return problems
	}
}

// Decode reads a body strictly: names are case-sensitive, and one that is unknown or repeated is
// refused. An empty body is an empty object.
func Decode(body []byte, into any) request.Invalid {
	if len(bytes.TrimSpace(body)) == 0 {
		return nil
	}

	err := json.Unmarshal(body, into, json.RejectUnknownMembers(true))
	if err == nil {
		return nil
	}

	// A decoder stops at its first fault. Read member by member, it shows each one's.
	var (
		members  map[string]jsontext.Value
		problems request.Invalid
	)

	if json.Unmarshal(body, &members) == nil {
		for _, name := range slices.Sorted(maps.Keys(members)) {
			alone, _ := json.Marshal(map[string]jsontext.Value{name: members[name]})
			blank := reflect.New(reflect.TypeOf(into).Elem()).Interface()

			if err := json.Unmarshal(alone, blank, json.RejectUnknownMembers(true)); err != nil {
				problems = append(problems, explain(err))
			}

			if len(problems) == maxFieldProblems {
				break
			}
		}
	}

	if problems == nil {
		problems = request.Invalid{explain(err)}
	}

	return problems
}

func explain(err error) request.FieldError {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return request.FieldError{Field: fieldAt(syntax.JSONPointer), Reason: "is given twice"}
		}

		return request.FieldError{Field: "body", Reason: fmt.Sprintf("is not valid JSON in UTF-8, at byte %d", syntax.ByteOffset)}
	}

	meaning, ok := errors.AsType[*json.SemanticError](err)

	switch {
	case !ok:
		return request.FieldError{Field: "body", Reason: "is not valid JSON"}
	case errors.Is(err, json.ErrUnknownName):
		return request.FieldError{Field: fieldAt(meaning.JSONPointer), Reason: "is not a known field"}
	default:
		return request.FieldError{Field: fieldAt(meaning.JSONPointer), Reason: "must be " + describeType(meaning.GoType)}
	}
}

// fieldAt writes /schedule/items/2/amount as schedule.items[2].amount.
func fieldAt(pointer jsontext.Pointer) string {
	var field strings.Builder

	for token := range pointer.Tokens() {
		if _, err := strconv.ParseUint(token, 10, 16); err == nil {
			fmt.Fprintf(&field, "[%s]", token)
		} else {
			fmt.Fprintf(&field, ".%.64s", token)
		}
	}

	return cmp.Or(strings.TrimPrefix(field.String(), "."), "body")
}

func describeType(t reflect.Type) string {
	if t == nil {
		return "of another type"
	}

	switch t.Kind() {
	case reflect.Int, reflect.Int64:
		return "a whole number within its limits, with no fraction, exponent or quotes"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	default:
		return "of another type"
	}
}
