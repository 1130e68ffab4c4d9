// Package finance tests the finance team's work through a whole service: reports, documents, search, imports, payouts,
// bank files and bank statements. They share a package because each that starts the service takes seconds to link.
package finance
