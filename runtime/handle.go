package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// Handle reaches a node from any goroutine. It may be used before the node runs, but never from a turn.
type Handle struct{ node *Node }

// Send stores a message for an actor on any node. Once it returns nil, the message will be handled once.
// The error is a [DeliveryError].
func (h *Handle) Send(ctx context.Context, to Address, message Message) error {
	envelope, err := h.Prepare(ctx, to, message)
	if err != nil {
		return err
	}

	if err := h.node.config.Store.Post(ctx, []Envelope{envelope}); err != nil {
		if !errors.Is(err, ErrRejected) && !errors.Is(err, ErrRetry) {
			err = fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
		}

		return &DeliveryError{To: to, Err: err}
	}

	h.Nudge()

	return nil
}

// Prepare builds the row that Send would store, for the application to insert in a transaction of its own.
func (h *Handle) Prepare(ctx context.Context, to Address, message Message) (Envelope, error) {
	l, partition, err := h.node.outsideLetter(ctx, to, message)
	if err != nil {
		return Envelope{}, &DeliveryError{To: to, Err: err}
	}

	envelope, err := h.node.seal(l, partition)
	if err != nil {
		return Envelope{}, &DeliveryError{To: to, Err: err}
	}

	return envelope, nil
}

// Nudge has the node read its inbox at once. Call it after committing prepared messages. Other nodes poll.
func (h *Handle) Nudge() {
	h.node.events.push(func() { h.node.inbox.stale = true })
}

// Tell sends a message that is not stored, and is lost if the partition is taken over before its turn commits.
// The error is a [DeliveryError], which wraps ErrNotLocal unless this node has the actor's partition.
func (h *Handle) Tell(ctx context.Context, to Address, message Message) error {
	n := h.node

	l, partition, err := n.outsideLetter(ctx, to, message)
	if err == nil && !n.local[partition].Load() {
		err = ErrNotLocal
	}

	if err == nil {
		err = n.events.offer(event{call: func() {
			if p := n.partitions[partition]; p.runs() && !n.stopping {
				n.admit(p, l)
			}
		}}, int(n.backlog.Load()))
	}

	if err != nil {
		return &DeliveryError{To: to, Err: err}
	}

	return nil
}

// outsideLetter makes a letter from a caller's context, and finds its partition.
func (n *Node) outsideLetter(ctx context.Context, to Address, message Message) (*letter, int, error) {
	to, partition, err := n.place(to, message)
	correlation := CorrelationID(ctx)
	chosen, _ := ctx.Value(messageIDKey{}).(string)

	if err = cmp.Or(err, checkKey("correlation id", correlation), checkKey("message id", chosen)); err != nil {
		return nil, 0, err
	}

	if chosen != "" && !isChosen(chosen) {
		return nil, 0, fmt.Errorf("%w: message id %q begins with %s", ErrBadName, chosen, ownPrefix)
	}

	l := n.newLetter(to, message, header{Correlation: cmp.Or(correlation, chosen)})
	l.id = cmp.Or(chosen, l.id)

	return l, partition, nil
}

// SetCredit sets what a pool allows on this node. Children that are running keep their slots.
func (h *Handle) SetCredit(pool string, credit Credit) {
	h.node.events.push(func() { h.node.pool(pool).set(credit) })
}

// RegisterResolver has messages for addresses of a kind delivered by a function. A turn that sends to a kind with
// no resolver fails, so register before the node runs. A registered [Kind] of the same name comes first.
func (h *Handle) RegisterResolver(kind string, resolver Resolver) {
	h.node.resolvers.Store(kind, resolver)
}

// SetPaused sets the flag of every partition, on every node, in one transaction. Once it has returned from setting
// the flag on, no turn that calls RequireUnpaused commits. Unless it is nil, within runs in that transaction, as
// [Tables.Save] does. Other nodes see the change when they next renew their leases.
func (h *Handle) SetPaused(ctx context.Context, paused bool, within func(context.Context) error) error {
	n := h.node
	if err := n.config.Store.SetPaused(ctx, paused, within); err != nil {
		return fmt.Errorf("runtime: set paused: %w", err)
	}

	n.pausedView.Store(paused)
	n.events.push(func() { n.learnPaused(paused) })

	return nil
}

// Paused reports the flag as this node last saw it.
func (h *Handle) Paused() bool { return h.node.pausedView.Load() }

// Ready reports whether the node has taken its share of the free partitions, and its store is answering.
// While the store is failing, asks end at once with ErrUnavailable, and the node keeps trying it.
func (h *Handle) Ready() bool { return h.node.ready.Load() }

// Partitions is the number of partitions in all.
func (h *Handle) Partitions() int { return h.node.config.Partitions }

// Now is the business time.
func (h *Handle) Now() time.Time { return h.node.config.Clock.Now() }

// Stop begins the graceful stop that [Node.Run] describes, and does not wait for it.
func (h *Handle) Stop() {
	n := h.node

	n.events.push(func() {
		n.stopping = true
		n.unpark()

		for _, p := range n.held() {
			n.drain(p)
		}
	})
}
