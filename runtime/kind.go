package runtime

import (
	"encoding/json"
	"time"
)

// Kind describes a sort of actor whose state is an S. Give a pointer to one in [Config.Kinds].
type Kind[S any] struct {
	// Name is stored in addresses.
	Name string
	// Version tells apart several definitions of one journaled kind. New actors get the highest, and others keep
	// theirs until [Handle.Migrate] moves them. Zero means 1.
	Version   int
	Storage   Storage
	Placement Placement
	// Routees, if positive, makes the address that has only this kind's name a router: it deals messages in
	// turn to the actors with ids 0 to Routees-1.
	Routees int

	// Initial gives the state of an actor that does not exist yet. The default is the zero S.
	Initial func(self Address) S
	// Clone copies a state, so that a turn can be thrown away. Without it the copy is by assignment, and a
	// handler must replace the maps, slices and pointers in the state and not write through them. The exception
	// is a journaled state that holds any of those, which is copied through JSON.
	Clone func(S) S
	// Start runs within an actor's first turn, before its message. Table-backed kinds have none.
	Start func(*Turn[S]) error
	// Handlers are tried in order. With a chart, they get what no active state takes.
	Handlers []Handler[S]
	Chart    *Chart[S]
	// Migrate converts the state of another version to this one. The default decodes the JSON as it is.
	Migrate func(from int, state json.RawMessage) (S, error)

	// SnapshotEvery is the number of journal entries between snapshots. The default is 100.
	SnapshotEvery int
	Mailbox       Mailbox
	// Supervisor deals with the failures of this kind's children, and with its own when it has no parent.
	Supervisor Supervisor
}

// AnyKind is a *[Kind] of any state type.
type AnyKind interface {
	compile() (*definition, error)
}

// Storage says where a kind's state is kept.
type Storage int

const (
	// Journaled state is JSON in the store: an entry for each turn that changes it, and snapshots.
	Journaled Storage = iota
	// TableBacked state is a row of the application's [Tables]. Only a turn that calls Save changes it.
	TableBacked
	// Transient state is only in memory. It is lost when the actor stops, and whenever its partition is taken
	// over, even by the same node. The actor's timers and effects are as durable as any.
	Transient
)

// Placement says which actors of a kind there are.
type Placement int

const (
	// Entity actors are found at any address of the kind, in their group's partition.
	Entity Placement = iota
	// PerPartition has one actor in each partition, at [InPartition]. Each takeover sends it [Started].
	PerPartition
	// Singleton has one actor in all, at the address that has only the kind's name. Each takeover of its
	// partition sends it [Started].
	Singleton
)

// Mailbox bounds the messages that wait for one actor. Timers, results, spawns, reports and the runtime's own
// messages are always let in, since something else bounds each of them. As many again may be deferred. One more
// than that is turned away under any policy, so that the message they wait for can still get in.
type Mailbox struct {
	// Limit is 1,024 by default.
	Limit    int
	Overflow Overflow
}

// Overflow is what happens to a message for a full mailbox. When one is turned away, a caller that waits for it
// gets ErrMailboxFull, and otherwise it becomes a dead letter.
type Overflow int

const (
	// Spill keeps further messages in the store, in order, until there is room.
	Spill Overflow = iota
	// Reject turns the new message away.
	Reject
	// DropOldest turns the oldest waiting message away.
	DropOldest
)

// Supervisor decides what follows a failed turn: one that returned an error, panicked or was rejected by the
// store. Its unit has been thrown away by then, so the actor's state is as it was.
//
// Two failures never reach it. A failed ask from outside only returns its error to the caller. A failed turn on
// the result of an effect is tried again until it succeeds, and the actor's parent gets [ChildFailed].
type Supervisor struct {
	// Decide is pure, like a turn. The default stops a child, and resumes any other actor.
	Decide func(Failure) Directive
	// AllForOne applies Restart and Stop to the failed child's siblings too.
	AllForOne bool
	// MaxRestarts is how many restarts an actor gets Within a span of business time, before Stop is applied
	// instead. The defaults are 3 and an hour.
	MaxRestarts int
	Within      time.Duration
	// Backoff is the business time before the first restart, and doubles for each one after. Default: a second.
	Backoff time.Duration
}

// Failure is a failed turn, as a supervisor sees it.
type Failure struct {
	Actor Address
	// Message is the name of the message that began the unit.
	Message string
	Err     error
	// Restarts is how many the actor has had within the supervisor's span.
	Restarts int
}

// Directive is a supervisor's decision.
type Directive int

const (
	// Resume makes the message a dead letter and carries on. A child that fails on the message that spawned it
	// is stopped instead, since it has nothing to carry on with.
	Resume Directive = iota
	// Restart holds the actor's messages for the back-off, rebuilds its state, and tries the message again.
	Restart
	// Stop makes the message a dead letter, stops the actor, and tells its parent and its watchers.
	Stop
	// Escalate stops the child and then treats the failure as the parent's own.
	Escalate
)
