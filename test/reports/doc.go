// Package reports holds the tests of the reports that need a whole service. Beside the tests inside
// internal/finance/reports, they would have the go command compile that service a second time.
package reports
