package runtime

import (
	"math"
	"sync"
)

// maxBacklog is how many unstored messages may wait in a node before it turns callers away.
const maxBacklog = 1 << 16

// event is something for the loop to do: accept an ask, or call a function.
type event struct {
	ask  *ask
	call func()
}

// eventQueue is the only way into the loop from another goroutine.
type eventQueue struct {
	mutex  sync.Mutex
	events []event
	closed bool
	// wake holds a token whenever there are events that the loop may not know of.
	wake chan struct{}
}

// push adds a call that must not be turned away. It reports false once the node has stopped.
func (q *eventQueue) push(call func()) bool { return q.offer(event{call: call}, math.MinInt) == nil }

// offer adds an event unless that would take the backlog past its limit.
func (q *eventQueue) offer(e event, backlog int) error {
	q.mutex.Lock()
	defer q.mutex.Unlock()

	switch {
	case q.closed:
		return ErrUnavailable
	case len(q.events)+backlog >= maxBacklog:
		return ErrOverloaded
	}

	if q.events = append(q.events, e); len(q.events) == 1 {
		select {
		case q.wake <- struct{}{}:
		default:
		}
	}

	return nil
}

// take returns the events so far, and keeps spare for the next ones.
func (q *eventQueue) take(spare []event) []event {
	q.mutex.Lock()
	defer q.mutex.Unlock()

	events := q.events
	q.events = spare[:0]

	return events
}

// close refuses further events, and returns those that are left.
func (q *eventQueue) close() []event {
	q.mutex.Lock()
	q.closed = true
	q.mutex.Unlock()

	return q.take(nil)
}

// takeEvents handles what has come from other goroutines, and reports whether there was anything.
func (n *Node) takeEvents() bool {
	events := n.events.take(n.spareEvents)
	n.tick()

	for _, e := range events {
		switch {
		case n.halted && e.ask != nil:
			e.ask.finish(outcome{err: ErrUnavailable})
		case n.halted:
		case e.ask != nil:
			n.acceptAsk(e.ask)
		default:
			e.call()
		}
	}

	clear(events)
	n.spareEvents = events

	if n.calledOut {
		// What the takeover hook asked for must hold before any turn runs.
		n.calledOut = false
		n.takeEvents()
	}

	return len(events) > 0
}

func (q *eventQueue) empty() bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()

	return len(q.events) == 0
}
