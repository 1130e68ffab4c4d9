package runtime

import (
	"context"
	"errors"
	"time"
)

// Store is where nodes keep everything durable, and their only means of coordination.
//
// Its methods are called from many goroutines. Each is one transaction, durable when it returns nil, and each
// read sees every write that returned before it began. Strings compare byte for byte. Times come back as the
// same instant, to the microsecond, and a zero time comes back zero. Empty and nil byte slices are the same.
// A store does not change the slices that it is given.
//
// No method will be added to it: what a later node can use besides will be an optional interface.
//
// An error that wraps none of the errors below means that the store is failing, and that a write may have
// happened or may land yet. The node then gives up its partitions and takes them over afresh.
type Store interface {
	// Renew records that a node is alive until ttl from now by the store's clock, extends as far each lease in
	// held whose owner and epoch still match, and describes the cluster as it then is. On first use it creates
	// the partitions 0 to partitions-1, with no owner and epoch 0. If the store has another number of
	// partitions it returns ErrRejected.
	Renew(ctx context.Context, node string, partitions int, held []Lease, ttl time.Duration) (Cluster, error)
	// Acquire takes each wanted partition whose epoch still matches and that is free or is already this node's.
	// It sets the owner and expiry and raises the epoch by one, waiting for any commit that holds the row.
	// It returns the new leases, by partition.
	Acquire(ctx context.Context, node string, wanted []Lease, ttl time.Duration) ([]Lease, error)
	// Release clears the owner of each lease whose owner and epoch still match, and raises its epoch by one.
	// With leave, the node also stops counting as alive.
	Release(ctx context.Context, node string, held []Lease, leave bool) error
	// SetPaused sets the paused flag of every partition and then, unless it is nil, calls within in the same
	// transaction, as Commit calls Apply. An error from within undoes it all, and is wrapped in the result.
	SetPaused(ctx context.Context, paused bool, within func(context.Context) error) error

	// Commit writes all of a batch or none of it, in the order of its fields.
	Commit(ctx context.Context, batch *Batch) error
	// Recover returns all the timers and outbox rows of some partitions.
	Recover(ctx context.Context, partitions []int) (Recovery, error)

	// Post appends messages to the inbox, in order, and gives each a Seq. It skips one whose recipient and ID
	// equal those of a message that is still there.
	Post(ctx context.Context, messages []Envelope) error
	// ReadInbox returns the matching messages with the lowest Seq, in that order.
	ReadInbox(ctx context.Context, query InboxQuery) ([]Envelope, error)
	// ReadAnswers returns the answers that exist among ids, in any order. They stay until they are pruned.
	ReadAnswers(ctx context.Context, ids []string) ([]Answer, error)

	// LoadActors returns, in any order, the history of each of the actors that has a snapshot.
	LoadActors(ctx context.Context, actors []Address) ([]History, error)
	// ReadJournal returns an actor's entries with positions from first to last inclusive, in order.
	ReadJournal(ctx context.Context, actor Address, first, last int64) ([]Entry, error)
	// CountActors counts the snapshots of one version of a kind.
	CountActors(ctx context.Context, kind string, version int) (int, error)

	// ReadDeadLetters returns up to limit dead letters with a Seq above after, in that order.
	ReadDeadLetters(ctx context.Context, after int64, limit int) ([]DeadLetter, error)
	// RemoveDeadLetter deletes a dead letter and reports whether it was there. With redeliver, the same
	// transaction posts its envelope as Post would.
	RemoveDeadLetter(ctx context.Context, seq int64, redeliver bool) (bool, error)

	// Prune deletes old rows, and returns how many.
	Prune(ctx context.Context, cutoff Cutoff) (int, error)
}

// A store wraps one of these in its error when it knows that nothing was written.
var (
	// ErrFenced means that a fence's epoch is no longer its partition's.
	ErrFenced = errors.New("runtime: the partition has a newer epoch")
	// ErrPaused means that a fence required the paused flag off, and it is on.
	ErrPaused = errors.New("runtime: the partition is paused")
	// ErrConflict means that an actor was not at the expected position. [Tables.Save] returns it too.
	ErrConflict = errors.New("runtime: the actor is not at the expected position")
	// ErrRejected means that the data is at fault, so the same write would fail again: a broken constraint, a
	// value too long, or an error from Apply that is no fault of the database's.
	ErrRejected = errors.New("runtime: rejected")
	// ErrRetry means a passing fault on a healthy connection, such as a deadlock or a lock time-out.
	ErrRetry = errors.New("runtime: try again")
)

// Lease is a claim on a partition. Each change of hands raises the epoch, which is the fencing token.
type Lease struct {
	Partition int
	Epoch     int64
}

// Cluster is who is alive and who holds what.
type Cluster struct {
	// Nodes are the live nodes, sorted by name.
	Nodes []string
	// Partitions has every partition, in order.
	Partitions []PartitionState
	// Exclusive says that no other process can have the store open, as under a file lock. Nodes then has only
	// the caller, and every partition that is not the caller's is free at once, here and in Acquire.
	Exclusive bool
}

// PartitionState is a partition's row.
type PartitionState struct {
	Lease
	Owner string
	// Free says that it has no owner, or that the lease has run out by the store's clock.
	Free   bool
	Paused bool
}

// Fence is a commit's condition on one partition.
type Fence struct {
	Lease
	// Unpaused requires the partition's paused flag to be off.
	Unpaused bool
}

// Batch is the writes of many turns. No row is both written and deleted by one batch.
type Batch struct {
	// Fences, sorted by partition, are checked first, and their rows stay locked until the transaction ends.
	// An epoch that differs is ErrFenced, whatever else is wrong. Otherwise a flag that is on is ErrPaused.
	Fences []Fence
	// Entries are inserted. An actor and position that exist already are ErrConflict.
	Entries []Entry
	// Snapshots replace those of the same actors. Each actor appears at most once.
	Snapshots []Snapshot
	// Acknowledged are the Seqs of inbox messages to delete.
	Acknowledged []int64
	// Messages are appended to the inbox as by Post. They may be for any partition.
	Messages []Envelope
	// Answers are inserted. One whose ID exists already is skipped.
	Answers []Answer
	// Timers replace those with the same keys. Each key appears at most once.
	Timers []Timer
	// ClearedTimers are deleted, if they exist.
	ClearedTimers []TimerKey
	// Outbox rows are inserted.
	Outbox []OutboxRow
	// ClearedOutbox are the IDs of outbox rows to delete.
	ClearedOutbox []int64
	// DeadLetters are appended, in order, and each is given a Seq.
	DeadLetters []DeadLetter
	// Apply, unless it is nil, writes the application's rows. The store calls it at most once, with a
	// context that carries the transaction in a way of the store's choosing. Its error undoes the batch, and is
	// wrapped in the result: as it is for ErrConflict and for faults of the database, or else with ErrRejected.
	Apply func(ctx context.Context) error
}

// InboxQuery selects messages. There is no cursor, because Seqs need not become visible in order.
type InboxQuery struct {
	Partitions []int
	// Skip are the Seqs of messages that the node already holds: a few thousand at most.
	Skip []int64
	// SkipActors are recipients whose mailboxes are full.
	SkipActors []Address
	Limit      int
}

// Recovery is what a node needs to take partitions over.
type Recovery struct {
	// Timers are in any order.
	Timers []Timer
	// Outbox is in order of ID.
	Outbox []OutboxRow
}

// Cutoff says which rows Prune deletes. A zero time keeps all the rows of its sort.
type Cutoff struct {
	// Answers deletes those whose Expires is earlier.
	Answers time.Time
	// DeadLetters deletes those whose At is earlier.
	DeadLetters time.Time
	// Journal deletes entries whose At is earlier and whose position is below their actor's snapshot's.
	Journal time.Time
	// Limit bounds the rows deleted of each sort.
	Limit int
}
