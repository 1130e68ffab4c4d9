// Package splice records the difference between two byte strings as one replaced span. It imports only the
// standard library.
//
// A delta is the lengths of the prefix and the suffix to keep, as varints, and then the bytes that go between.
package splice

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// ErrMismatch means that a delta is damaged, or was made from something else.
var ErrMismatch = errors.New("the delta does not fit the state before it")

// Diff returns the delta from before to after.
func Diff(before, after []byte) []byte {
	shorter := min(len(before), len(after))

	prefix := 0
	for prefix < shorter && before[prefix] == after[prefix] {
		prefix++
	}

	suffix := 0
	for suffix < shorter-prefix && before[len(before)-1-suffix] == after[len(after)-1-suffix] {
		suffix++
	}

	middle := after[prefix : len(after)-suffix]
	delta := make([]byte, 0, len(middle)+4)
	delta = binary.AppendUvarint(delta, uint64(prefix))
	delta = binary.AppendUvarint(delta, uint64(suffix))

	return append(delta, middle...)
}

// Whole reports whether a delta keeps nothing, and so needs nothing before it.
func Whole(delta []byte) bool { return bytes.HasPrefix(delta, []byte{0, 0}) }

// Apply returns what a delta makes of before, which it leaves alone.
func Apply(before, delta []byte) ([]byte, error) {
	reader := bytes.NewBuffer(delta)
	prefix, prefixErr := binary.ReadUvarint(reader)
	suffix, suffixErr := binary.ReadUvarint(reader)

	size := uint64(len(before))
	if prefixErr != nil || suffixErr != nil || prefix > size || suffix > size-prefix {
		return nil, ErrMismatch
	}

	return bytes.Join([][]byte{before[:prefix], reader.Bytes(), before[size-suffix:]}, nil), nil
}
