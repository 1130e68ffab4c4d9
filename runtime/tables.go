package runtime

import "context"

// Tables is the application's own storage, for all its [TableBacked] kinds and for what turns record.
type Tables interface {
	// Load returns the rows of those actors that exist, in any order. It may add rows of other table-backed
	// actors in the same groups, which saves a second load when a turn peeks at them; the node ignores any that
	// it knows better. An error means that the store is failing: for one unreadable row, set its Err.
	// A unit's actors come in one call, so there may be tens of thousands.
	Load(ctx context.Context, actors []Address) ([]Row, error)
	// Save writes a commit's changes and records inside its transaction, which ctx carries. Each actor appears
	// once, however many turns it took, and records are in the order of their turns. It returns ErrConflict if
	// a row is not at its From position, or exists though From is 0. It must not change what it is given.
	Save(ctx context.Context, changes []Change, records []any) error
}

// Row is a table-backed actor as stored. Rows may be inserted from outside, at position 1, but after that only
// the actor may change them.
type Row struct {
	Actor    Address
	Position int64
	// State is a *S, where S is the state type of the actor's kind. The node owns it from here on.
	State any
	// Err says why the row could not be read. Messages to this actor then fail with an [ActivationError].
	Err error
}

// Change is what one commit does to a table-backed actor.
type Change struct {
	Actor Address
	// Before and After are each a *S. Before is the state as last committed, or nil for a new actor.
	Before, After any
	// From is the position as last committed, or 0 for a new actor. To is higher by one for each turn that saved.
	From, To int64
}
