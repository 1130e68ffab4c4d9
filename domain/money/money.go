// Package money holds amounts as whole minor units of an ISO 4217 currency.
// It does no I/O and never uses a float.
package money

// Amount is a count of a currency's minor units, such as cents.
type Amount int64

// Currency is an upper-case ISO 4217 code.
type Currency string
