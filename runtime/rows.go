package runtime

import "time"

// Envelope is a stored message: a row of the inbox.
type Envelope struct {
	// Seq is given by the store. It is positive, is never used twice, and is higher than that of every message
	// whose write returned before this one's began.
	Seq       int64
	Partition int
	To        Address
	ID        string
	// Message is the message's stable name, and Payload its JSON.
	Message string
	Payload []byte
	// Header is the sender, the correlation and causation ids and the way back for a reply, as JSON of at most
	// 16 KiB. A store keeps it as it is.
	Header []byte
}

// Answer is the outcome of an ask that came through the inbox.
type Answer struct {
	// ID is that of the message that asked.
	ID string
	// Payload is kept as it is.
	Payload []byte
	// Expires is the real time after which nobody waits for it.
	Expires time.Time
}

// TimerKey identifies a timer.
type TimerKey struct {
	Actor Address
	Name  string
}

// Timer is a message that an actor will get at a business time.
type Timer struct {
	TimerKey
	Partition int
	At        time.Time
	// Message is the message's stable name, and Payload its JSON.
	Message string
	Payload []byte
	// Header is kept as it is. See [Envelope].
	Header []byte
}

// OutboxRow is an effect, an invocation or a delivery to a resolver whose result is not yet recorded.
type OutboxRow struct {
	// ID is given by the node. It is positive, and unique among the rows that exist.
	ID        int64
	Partition int
	Actor     Address
	Key       string
	// Message is the request's stable name, and Payload its JSON.
	Message string
	Payload []byte
	// Header is kept as it is. See [Envelope].
	Header []byte
}

// Entry is one turn in an actor's journal. Its key is the actor and the position.
type Entry struct {
	Actor Address
	// Position counts from 1, with no gaps.
	Position int64
	// Version is that of the actor's kind.
	Version int
	// Epoch is the fencing token under which it was written.
	Epoch int64
	// At is the turn's business time.
	At            time.Time
	MessageID     string
	Message       string
	CorrelationID string
	// Delta turns the state before the turn into the state after it. It is binary.
	Delta []byte
}

// Snapshot is an actor's state at a position. A store keeps the latest for each actor. One is written with an
// actor's first entry and with each change of version, so its Version is always the actor's.
type Snapshot struct {
	Actor    Address
	Position int64
	Version  int
	// Data is kept as it is. Its format, like that of every header and delta, is the node's own.
	Data []byte
}

// History is an actor's snapshot and, in order, the entries after it.
type History struct {
	Snapshot Snapshot
	Entries  []Entry
}

// DeadLetter is a message that could not be handled.
type DeadLetter struct {
	// Seq is given by the store, and is never used twice.
	Seq int64
	// Envelope is the message. Its own Seq is not kept.
	Envelope Envelope
	// Reason is UTF-8 of at most 1,024 bytes.
	Reason string
	// At is the business time at which it was set aside.
	At time.Time
}
