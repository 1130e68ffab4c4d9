// Package documents holds the tests of statements and agreements that need a whole service. Beside the tests inside
// internal/notify/document, they would have the go command compile that service a second time.
package documents
