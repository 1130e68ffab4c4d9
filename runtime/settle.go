package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// settable is a clock whose business time moves only when it is told to.
type settable interface{ Set(now time.Time) }

// settler is a caller that waits for the node to run out of work, at each timer up to a business time.
type settler struct {
	until     time.Time
	cancelled func() error
	done      chan struct{}
}

// Settle returns once this node has nothing left to do at the present business time: its inbox is read, and no
// turn, load, commit, effect, invocation or wait for a rate is pending. It does not wait for volatile timers or
// for the back-off after a failed delivery or result.
func (h *Handle) Settle(ctx context.Context) error { return h.settle(ctx, time.Time{}) }

// AdvanceTo moves a [ManualClock], or any clock with its Set method, forward. It stops and settles at each
// timer, restart and awaited NotBefore on the way, and at the end.
func (h *Handle) AdvanceTo(ctx context.Context, to time.Time) error {
	if _, manual := h.node.config.Clock.(settable); !manual {
		return errors.New("runtime: the clock cannot be set")
	}

	if now := h.Now(); to.Before(now) {
		return fmt.Errorf("runtime: the clock cannot go back from %s", now.Format(time.RFC3339))
	}

	return h.settle(ctx, to)
}

func (h *Handle) settle(ctx context.Context, until time.Time) error {
	n := h.node
	s := &settler{until: until, cancelled: ctx.Err, done: make(chan struct{})}

	n.events.push(func() {
		n.inbox.stale = true
		n.settlers = append(n.settlers, s)
	})

	select {
	case <-s.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-n.ctx.Done():
		return ErrUnavailable
	}
}

// NextTimer gives the next business time at which the node has something to do.
func (n *Node) NextTimer() (time.Time, bool) {
	next, set := n.businessAlarms.Next()

	for _, p := range n.pools {
		if p.line.Len() > 0 && p.NotBefore.After(n.now) && (!set || p.NotBefore.Before(next)) {
			next, set = p.NotBefore, true
		}
	}

	return next, set
}

// tendSettlers is called after a pump that found nothing to do. It reports whether it moved the clock.
func (n *Node) tendSettlers() bool {
	if len(n.settlers) == 0 || !n.settled() {
		return false
	}

	var until time.Time

	n.settlers = slices.DeleteFunc(n.settlers, func(s *settler) bool {
		switch {
		case s.cancelled() != nil:
			return true
		case !s.until.After(n.now):
			close(s.done)

			return true
		case until.IsZero() || s.until.Before(until):
			until = s.until
		}

		return false
	})

	if until.IsZero() {
		return false
	}

	if next, set := n.NextTimer(); set && next.Before(until) {
		until = next
	}

	n.config.Clock.(settable).Set(until)

	return true
}

func (n *Node) settled() bool {
	leased := n.joined && !n.lease.busy && n.lease.recovering == 0
	read := !n.inbox.stale && !n.inbox.reading
	throttled := slices.ContainsFunc(n.pools, func(p *pool) bool { return p.waitsForRate(n.now) })

	return leased && read && !throttled && !n.hasTurns() && n.jobsRunning == 0 && n.events.empty()
}
