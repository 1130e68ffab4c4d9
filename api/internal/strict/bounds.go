package strict

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tranche-billing/tranche/internal/ops"
	"github.com/tranche-billing/tranche/internal/ops/request"
)

// The bounds on a body's shape. A limit on size is not enough, because two bytes of JSON can
// decode into a struct of hundreds.
const (
	maxEntries = ops.MaxBatch // of one array or object; a batch is the longest that any route takes
	maxDepth   = 16
	maxTokens  = 250 * maxEntries
)

// checkBounds walks a body without keeping any of it, and stops at the first bound that is passed.
// Bad syntax ends the walk too, and is left for [Decode] to explain.
func checkBounds(body []byte) request.Invalid {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body))

	for range maxTokens {
		if !advance(decoder) {
			return nil
		}

		if decoder.StackDepth() > maxDepth {
			return request.Refuse("body", "must be nested at most %d deep", maxDepth)
		}

		kind, entries := decoder.StackIndex(decoder.StackDepth())
		if kind == '{' {
			entries /= 2 // names and values are counted alike
		}

		if entries > maxEntries {
			field := fieldAt(decoder.StackPointer().Parent())

			return request.Invalid{{Field: field, Reason: fmt.Sprintf("must have at most %d entries", maxEntries)}}
		}
	}

	return request.Refuse("body", "holds too many values: send it in parts")
}

// advance reads one token, and reports whether the body is well formed so far and has more to read.
func advance(decoder *jsontext.Decoder) bool {
	_, err := decoder.ReadToken()

	return err == nil && decoder.StackDepth() > 0
}
