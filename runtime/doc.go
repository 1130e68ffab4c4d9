// Package runtime runs durable actors on a database.
//
// An actor has an [Address] and a state, and is an instance of a [Kind]. It handles one [Message] at a time
// in a [Turn], which does no I/O and only records what should happen. A [Node] runs turns on one loop, commits
// many of them in each transaction of its [Store], and lets nothing leave before its turn is on disk.
// Code outside the actors reaches them through a [Handle].
//
// The package imports only the standard library. Package memstore has a store in memory, and package
// runtimetest has probes, a clock and the suites that every store must pass.
package runtime
