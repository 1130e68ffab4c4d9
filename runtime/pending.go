package runtime

import (
	"context"
	"time"
)

// This file declares the methods that the loop will implement.

const pending = "runtime: the loop is not built yet"

type definition struct{}

func (k *Kind[S]) compile() (*definition, error) { panic(pending) }

// Mermaid draws the chart.
func (c *Chart[S]) Mermaid() string { panic(pending) }

// Turn is one actor's handling of one message. Misuse of a method fails the turn.
type Turn[S any] struct {
	// State is the turn's own copy. A table-backed actor's changes count only if the turn calls Save.
	State *S
	*turn
}

type turn struct{}

// Peek reads a same-group actor's current state, which must not be changed. If it is not loaded, Peek says
// false, the turn carries on (its errors and panics are ignored), and the unit is run again once everything
// that it missed has been loaded in one batch. So a plain loop over many ids costs one load.
func Peek[P, S any](t *Turn[S], actor Address) (*P, bool) { panic(pending) }

func (t *turn) Self() Address         { panic(pending) }
func (t *turn) Partition() int        { panic(pending) }
func (t *turn) Now() time.Time        { panic(pending) }
func (t *turn) Position() int64       { panic(pending) }
func (t *turn) MessageID() string     { panic(pending) }
func (t *turn) CorrelationID() string { panic(pending) }
func (t *turn) CausationID() string   { panic(pending) }
func (t *turn) Sender() Address       { panic(pending) }

// Correlate changes the correlation id of what the turn does from here on.
func (t *turn) Correlate(id string) { panic(pending) }

// Exists reports whether the actor existed before this turn.
func (t *turn) Exists() bool { panic(pending) }

// Save declares that a table-backed actor's State has changed, or creates the actor.
func (t *turn) Save() { panic(pending) }

// Record hands a value to Tables.Save in this turn's commit.
func (t *turn) Record(value any) { panic(pending) }

// Reply answers the ask being handled, if there is one. The asked actor may also reply from a later turn of the
// same unit. The first reply counts.
func (t *turn) Reply(value any) { panic(pending) }

// Send is durable. Within the group it is part of this unit.
func (t *turn) Send(to Address, message Message) { panic(pending) }

// Forward is Send, and hands on the duty to reply.
func (t *turn) Forward(to Address, message Message) { panic(pending) }

// Tell sends an unstored message within the partition, after the commit.
func (t *turn) Tell(to Address, message Message) { panic(pending) }

// Local addresses a PerPartition kind's actor in this partition.
func (t *turn) Local(kind string) Address { panic(pending) }

// Ask sends a message whose reply, or else AskTimedOut, comes as a message. It returns the ask's id.
func (t *turn) Ask(to Address, message Message, timeout time.Duration) string { panic(pending) }

// SetTimer sets or replaces a durable timer, in business time. The same time and message write nothing.
func (t *turn) SetTimer(name string, at time.Time, message Message) { panic(pending) }

// SetVolatileTimer sets or replaces an unstored timer, in real time.
func (t *turn) SetVolatileTimer(name string, after time.Duration, message Message) { panic(pending) }
func (t *turn) CancelTimer(name string)                                            { panic(pending) }
func (t *turn) TimerAt(name string) (time.Time, bool)                              { panic(pending) }

// Emit puts a request for an Effect in the outbox. It does nothing while the actor has that key outstanding.
func (t *turn) Emit(key string, request Message) { panic(pending) }

// EmitTo is Emit to a resolver's address.
func (t *turn) EmitTo(to Address, key string, request Message) { panic(pending) }

// Invoke starts an Invocation once this turn and all earlier ones have committed, replacing one of that name.
func (t *turn) Invoke(name string, request Message) { panic(pending) }
func (t *turn) CancelInvocation(name string)        { panic(pending) }
func (t *turn) Invoking(name string) bool           { panic(pending) }

// Spawn starts a child in this partition, holding a slot of pool ("" for none) until it stops. It does nothing
// and says false if the child is Running or there is no Credit. The runtime tracks children, so a parent's
// state need not.
func (t *turn) Spawn(child Address, message Message, pool string) bool { panic(pending) }
func (t *turn) Running(child Address) bool                             { panic(pending) }
func (t *turn) Children() int                                          { panic(pending) }

// Credit is how many children this turn may spawn on a pool. An actor that finds none, or takes the last, joins
// the pool's line and gets CreditAvailable. While there is a line, only the turn on that message has credit.
func (t *turn) Credit(pool string) int { panic(pending) }

// Stop ends a child's run: once committed, its slot returns and its parent, if any, gets report, unless nil.
func (t *turn) Stop(report Message) { panic(pending) }
func (t *turn) Watch(actor Address) { panic(pending) }
func (t *turn) Paused() bool        { panic(pending) }

// RequireUnpaused lets the turn commit only while the flag is off. Check Paused first: if it is on, the turn fails.
func (t *turn) RequireUnpaused() { panic(pending) }

// Node runs actors.
type Node struct{}

func NewNode(config Config) (*Node, error) { panic(pending) }
func (n *Node) Handle() *Handle            { panic(pending) }

// Run runs the loop until ctx ends, and then stops gracefully.
func (n *Node) Run(ctx context.Context) error { panic(pending) }
func (n *Node) Pump() bool                    { panic(pending) }
func (n *Node) RunUntilIdle()                 { panic(pending) }

// Handle reaches a node from any goroutine. It may be used before Run.
type Handle struct{}

// Credit is a pool's allowance. PerSecond is in real time (0: no limit), and NotBefore in business time.
type Credit struct {
	Slots     int
	PerSecond float64
	NotBefore time.Time
}

// Stats are a node's counters.
type Stats struct {
	Partitions, Activations, MailboxDepth, EffectsInFlight                      int
	OldestMessage, TurnTime                                                     time.Duration
	Turns, Commits, Loads, Failures, Rejections, Restarts, DeadLetters, Dropped uint64
}

// Future is an ask on its way.
type Future[R any] struct{}

func (f *Future[R]) Done() <-chan struct{} { panic(pending) }
func (f *Future[R]) Result() (R, error)    { panic(pending) }

// Ask waits for a reply, through the inbox if the actor is on another node.
func Ask[R any](ctx context.Context, h *Handle, to Address, message Message) (R, error) {
	panic(pending)
}

// BeginAsk is Ask without the wait.
func BeginAsk[R any](ctx context.Context, h *Handle, to Address, message Message) *Future[R] {
	panic(pending)
}

// Send stores a message.
func (h *Handle) Send(ctx context.Context, to Address, message Message) error { panic(pending) }

// Tell sends an unstored message, or returns ErrNotLocal.
func (h *Handle) Tell(ctx context.Context, to Address, message Message) error { panic(pending) }

// Prepare builds a stored message for the application's own transaction. Call Nudge after its commit.
func (h *Handle) Prepare(ctx context.Context, to Address, message Message) (Envelope, error) {
	panic(pending)
}
func (h *Handle) Nudge()                                          { panic(pending) }
func (h *Handle) Partitions() int                                 { panic(pending) }
func (h *Handle) Now() time.Time                                  { panic(pending) }
func (h *Handle) SetCredit(pool string, credit Credit)            { panic(pending) }
func (h *Handle) RegisterResolver(kind string, resolver Resolver) { panic(pending) }

// SetPaused sets every partition's flag. within, unless nil, runs in that transaction.
func (h *Handle) SetPaused(ctx context.Context, paused bool, within func(context.Context) error) error {
	panic(pending)
}
func (h *Handle) Paused() bool                                      { panic(pending) }
func (h *Handle) Ready() bool                                       { panic(pending) }
func (h *Handle) Stats() Stats                                      { panic(pending) }
func (h *Handle) Settle(ctx context.Context) error                  { panic(pending) }
func (h *Handle) AdvanceTo(ctx context.Context, to time.Time) error { panic(pending) }
func (h *Handle) DeadLetters(ctx context.Context, after int64, limit int) ([]DeadLetter, error) {
	panic(pending)
}
func (h *Handle) Redeliver(ctx context.Context, seq int64) error { panic(pending) }
func (h *Handle) Discard(ctx context.Context, seq int64) error   { panic(pending) }
