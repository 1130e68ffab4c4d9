package runtime

import (
	"context"
	"reflect"
	"time"
)

// Worker does I/O for actors, beside the loop. It is an [Effect] or an [Invocation], found by its request type.
type Worker interface {
	worker() *worker
}

// Call describes one run of an effect.
type Call struct {
	Actor Address
	Key   string
	// EmittedAt is the business time of the turn that emitted it.
	EmittedAt time.Time
	// Repeat says that the call may have been made before.
	Repeat bool
}

// Effect acts on the outside world for requests of type R. The request is in the outbox before Run is called,
// and stays there until the turn on its result commits. That result is never dropped.
type Effect[R Message] struct {
	// Run makes the call and returns the message for the actor, or nil. A failure is a result like any other.
	// The context ends only when the node stops waiting for it, so Run needs its own time-out.
	Run func(ctx context.Context, call Call, request R) Message
	// Unknown, if set, gives the actor's message when a request is found in the outbox at a takeover, or when Run
	// panics. It does no I/O. Without it, Run is called again.
	Unknown func(call Call, request R) Message
}

// Invocation is background work, for requests of type R, that an actor starts and may cancel.
type Invocation[R Message] struct {
	// Run returns the message for the actor, or nil. An error reaches the actor as [InvocationFailed].
	// The context ends when the invocation is cancelled or the partition moves.
	Run func(ctx context.Context, request R) (Message, error)
	// Volatile invocations write nothing and end with a takeover. Others are started again after one.
	Volatile bool
}

// Resolver delivers messages to addresses outside the node: at least once, and in order from each actor to each
// address. A message that it returns goes to the sender. After an error it is called again, with back-off,
// unless the error wraps ErrRejected: then the message is a dead letter and the sender gets [DeliveryFailed].
type Resolver func(ctx context.Context, delivery Delivery) (Message, error)

// Delivery is a message on its way out of the node.
type Delivery struct {
	From, To Address
	// Key is the same on each repeat. It is the one given to EmitTo, or else the message's id.
	Key string
	// Message is the message's stable name, and Payload its JSON.
	Message string
	Payload []byte
}

// worker is an effect or an invocation without its type parameter.
type worker struct {
	request    reflect.Type
	invocation bool
	volatile   bool
	run        func(context.Context, Call, Message) (Message, error)
	unknown    func(Call, Message) Message
}

func (e Effect[R]) worker() *worker {
	w := &worker{request: reflect.TypeFor[R]()}
	if e.Run != nil {
		w.run = func(ctx context.Context, call Call, request Message) (Message, error) {
			return e.Run(ctx, call, request.(R)), nil
		}
	}

	if e.Unknown != nil {
		w.unknown = func(call Call, request Message) Message { return e.Unknown(call, request.(R)) }
	}

	return w
}

func (i Invocation[R]) worker() *worker {
	w := &worker{request: reflect.TypeFor[R](), invocation: true, volatile: i.Volatile}
	if i.Run != nil {
		w.run = func(ctx context.Context, _ Call, request Message) (Message, error) {
			return i.Run(ctx, request.(R))
		}
	}

	return w
}
