// Package money holds amounts as whole minor units of an ISO 4217 currency.
// It does no I/O, never uses a float, and imports nothing else from this module.
package money

import "fmt"

// Amount is a count of a currency's minor units, such as cents.
type Amount int64

// MaxAmount is the largest amount that is accepted. It is exact as a JSON number in every language.
const MaxAmount Amount = 999_999_999_999_999

// Split divides total into n positive parts. The spare minor units go one each to the earliest parts.
func Split(total Amount, n int) ([]Amount, error) {
	if n < 1 {
		return nil, fmt.Errorf("cannot split an amount into %d parts", n)
	}
	if total < Amount(n) {
		return nil, fmt.Errorf("cannot split %d minor units into %d parts: each needs at least one", total, n)
	}

	each, spare := total/Amount(n), int(total%Amount(n))
	parts := make([]Amount, n)
	for i := range parts {
		parts[i] = each
		if i < spare {
			parts[i]++
		}
	}
	return parts, nil
}
