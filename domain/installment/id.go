// Package installment holds the rules for plans, installments, attempts and the ledger.
// It does no I/O and reads no clock, and imports only other domain packages.
package installment

// ID names an installment.
type ID string
