package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"
)

// runUnits runs up to limit letters, taking the groups in turn. Those that it tried include any that must be
// run again after a load.
func (n *Node) runUnits(limit int) (ran, tried int) {
	began := n.config.Clock.Real()

	for ; ran < limit && n.hasRoom() && !n.halted; tried++ {
		l := n.nextLetter()
		if l == nil {
			break
		}

		g := l.actor.group
		n.runLetter(l)

		ended := n.config.Clock.Real()
		n.stats.timeTurn(l, ended.Sub(began))
		began = ended

		if !g.waiting {
			ran++
		}

		n.schedule(g)
	}

	return ran, tried
}

func (n *Node) hasRoom() bool {
	return len(n.batch.units) < n.config.MaxBatch && n.batch.writers < n.maxWriters
}

// nextLetter takes a letter whose actor is ready for it.
func (n *Node) nextLetter() *letter {
	for n.turnedAway.Len() > 0 {
		if l := n.turnedAway.PopFront(); l.actor.group.partition.runs() {
			return l
		}
	}

	for g := n.nextGroup(); g != nil; g = n.nextGroup() {
		if !g.partition.runs() || g.waiting || g.queue.Len() == 0 {
			continue
		}

		l := g.queue.At(0)

		switch a := l.actor; {
		case a.suspended:
			a.held = append(a.held, g.queue.PopFront())
			g.partition.setAside++

			n.withdrawOffer(l)
			n.schedule(g)
		case !a.knownFor(l):
			n.want(a, l)

			g.waiting = true
		default:
			g.queue.PopFront().uncount()

			return l
		}
	}

	return nil
}

func (n *Node) runLetter(l *letter) {
	if s, isShelf := l.body.(*shelf); isShelf {
		n.reviewShelf(l, s)

		return
	}

	if n.crashes(CrashBeforeTurn) {
		return
	}

	u := n.begin(l)
	err := u.run()

	if n.crashes(CrashAfterTurn) {
		return
	}

	if u.missing {
		u.discard()
		u.group.blockedBy, u.group.waiting = cmp.Or(u.group.blockedBy, u.number), true
		n.pushFront(l.actor, l)

		return
	}

	u.group.blockedBy = 0

	switch {
	case err == nil:
		n.stats.Turns += uint64(len(u.touched))
		u.keep()
	case errors.Is(err, errDeferred):
		u.discard()
		n.postpone(l)

		if u.unstarted {
			n.startFor(l)
		}
	default:
		u.discard()
		n.fail(l, err)
	}

	n.withdrawOffer(l)
}

// run delivers the unit's first letter and all that it causes.
// If an actor is not loaded, the unit will be discarded and run again.
// It still continues, ignoring errors, to find the other missing actors so that they are loaded together.
func (u *unit) run() error {
	root := u.root
	if !u.consume() {
		u.node.stats.Dropped++

		return nil
	}

	if root.verdict != nil {
		return root.verdict
	}

	if err := u.deliver(root); err != nil && !u.missing {
		return err
	}

	for i := 0; i < len(u.queue); i++ {
		if i+1 >= u.node.config.MaxUnitTurns {
			return &TurnError{Actor: root.to, Message: root.name, Err: fmt.Errorf("%w: %d in one unit", ErrUnsettled, i+1)}
		}

		waiting := len(u.queue)

		err := u.deliver(u.queue[i])
		if errors.Is(err, errDeferred) {
			// A unit cannot wait for its recipient, so the letter is stored and delivered later.
			err = u.store(u.queue[i], u.group.partition.Partition)
		}

		if err != nil && !u.missing {
			return err
		}

		if len(u.queue) > waiting && u.node.turn.first {
			copy(u.queue[i+1:], slices.Concat(u.queue[waiting:], u.queue[i+1:waiting]))
		}
	}

	u.closeAsk()

	return nil
}

// consume removes the root from wherever it came from, and reports whether it is still to be delivered.
func (u *unit) consume() bool {
	l := u.root
	if l.stored != 0 {
		u.writes.acknowledged = append(u.writes.acknowledged, l.stored)
	}

	switch {
	case l.timer != nil:
		return u.consumeTimer(l.timer)
	case l.job != nil:
		return u.consumeJob(l.job) && l.body != nil
	case l.spawn != nil:
		return u.consumeSpawn(l.spawn)
	case l.ask != nil:
		return u.consumeAsk(l.ask)
	case l.isCopy():
		u.after(func() { u.node.redeliverCopy(u.group.partition, l) })

		return false
	default:
		// An ask that an actor has forwarded is part of a committed turn, and must go on even if nobody waits.
		return !l.Asker.outside() || l.From.Kind != "" || l.Asker.Deadline.After(u.node.real)
	}
}

// has reports whether the unit can use a, and asks for it to be loaded if not.
func (u *unit) has(a *activation) bool {
	if a.knownFor(u.root) {
		return true
	}

	u.missing = true
	u.node.want(a, u.root)

	return false
}

func (u *unit) deliver(l *letter) error {
	a := l.actor
	if !u.has(a) {
		return nil
	}

	if a.state == nil && a.loadErr != nil {
		return &ActivationError{Actor: a.address, Err: a.loadErr}
	}

	repeat := l.hasChosenID() && slices.Contains(a.chosenIDs, l.id)
	if repeat || l.InReplyTo != "" && !u.consumeReply(l) {
		u.node.stats.Dropped++

		if l.spawn != nil {
			u.after(func() { u.node.unlink(l.spawn) })
		}

		return nil
	}

	if err := u.node.open(l); err != nil {
		return err
	}

	u.touch(a)
	a.stopped = false

	if l.spawn != nil {
		u.adopt(a, l.spawn)
	}

	t := &u.node.turn
	*t = turn{unit: u, actor: a, letter: l, correlation: l.Correlation}

	err := t.take()
	if err != nil && !errors.Is(err, errDeferred) {
		return &TurnError{Actor: a.address, Message: l.name, Err: err}
	}

	return err
}

// panicError is a recovered panic. The stack is for the log, and stays out of answers and dead letters.
type panicError struct {
	value any
	stack []byte
}

func (e *panicError) Error() string { return fmt.Sprintf("%v: %v", ErrPanic, e.value) }
func (e *panicError) Unwrap() error { return ErrPanic }

// catch, when deferred, turns a panic into an error.
func catch(err *error) {
	if value := recover(); value != nil {
		*err = &panicError{value: value, stack: debug.Stack()}
	}
}

// unit is a letter and all the same-group letters that it causes. It changes memory as it runs, and keeps what
// is needed to undo that until it has committed.
type unit struct {
	node   *Node
	number uint64
	root   *letter
	group  *group
	now    time.Time

	// writes are those of the open batch, to which the unit appends.
	writes *writes
	wrote  bool
	// outward says that it replies or starts I/O, and so must wait for every earlier commit.
	outward bool

	touched []touch
	undo    []func()
	// onCommit is what leaves once it has committed, in order.
	onCommit []func()

	// These matter only while it runs.
	queue    []*letter
	missing  bool
	moved    []*activation
	answered bool
	handedOn bool
	// unstarted says that an actor deferred its first message, and that starting it would do something.
	unstarted bool

	firstTouch [1]touch
}

type touch struct {
	actor  *activation
	before facts
}

func (n *Node) begin(root *letter) *unit {
	n.units++

	u := &unit{node: n, number: n.units, root: root, group: root.actor.group, now: n.now, writes: &n.batch.writes}
	u.touched = u.firstTouch[:0]
	n.mark = n.batch.writes

	return u
}

// touch comes before any change to a's facts.
func (u *unit) touch(a *activation) {
	a.uncommitted++
	u.touched = append(u.touched, touch{actor: a, before: a.facts})
}

// revert undoes the unit's changes to memory. Later units must have been reverted first.
func (u *unit) revert() {
	for _, undo := range slices.Backward(u.undo) {
		undo()
	}

	for _, t := range slices.Backward(u.touched) {
		t.actor.facts = t.before
		t.actor.uncommitted--
	}
}

// discard throws away a unit that has just run.
func (u *unit) discard() {
	u.revert()
	*u.writes = u.node.mark
}

// keep adds a unit that has just run to the open batch, or releases it if it has nothing to wait for.
func (u *unit) keep() {
	n, b := u.node, u.node.batch
	u.wrote = b.size() > n.mark.size()
	u.queue = nil

	if u.wrote {
		u.group.changes++
	}

	for _, a := range u.moved {
		n.recall(a)
	}

	nothingEarlier := n.committing == nil && len(b.units) == 0
	independent := !u.outward && u.group.uncommitted == 0

	u.group.uncommitted++
	u.group.partition.uncommitted++

	if !u.wrote && (nothingEarlier || independent) {
		u.release()

		return
	}

	if b.units = append(b.units, u); u.wrote {
		b.writers++

		if u.group.urgent == 0 {
			b.backlog++
		}
	}
}

// release lets out what a committed unit has held back.
func (u *unit) release() {
	n := u.node
	u.group.uncommitted--
	u.group.partition.uncommitted--

	n.retire(u.root)

	for _, action := range u.onCommit {
		action()
	}

	for _, t := range u.touched {
		a := t.actor
		if a.uncommitted--; a.stopped && a.evictable() {
			n.evict(a)
		}
	}
}

// after holds an action back until the unit has committed.
func (u *unit) after(action func()) { u.onCommit = append(u.onCommit, action) }

// replace sets a map's entry, or deletes it for nil, in a way that the unit can undo.
func replace[K comparable, V any](u *unit, m map[K]*V, key K, value *V) {
	previous := m[key]
	setOrDelete(m, key, value)

	u.undo = append(u.undo, func() { setOrDelete(m, key, previous) })
}

func setOrDelete[K comparable, V any](m map[K]*V, key K, value *V) {
	if value == nil {
		delete(m, key)
	} else {
		m[key] = value
	}
}
