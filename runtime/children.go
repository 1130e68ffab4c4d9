package runtime

import (
	"cmp"
	"maps"
	"slices"
)

// link ties a child to its parent, from Spawn until the child stops. It is only in memory.
type link struct {
	parent *activation
	child  Address
	// pool is the one whose slot the child holds, if any.
	pool  *pool
	order uint64
	ended bool
}

// Spawn makes an actor in this partition a child, and sends it an unstored message after the commit. Unless pool
// is empty, the child holds one of its slots until it stops, fails or loses its partition. Spawn does nothing, and
// says false, if the child is running already or there is no credit.
//
// The tie is only in memory: after a takeover no actor has a parent.
func (t *turn) Spawn(child Address, message Message, pool string) bool {
	l := t.newLetter(child, message)
	if !t.placeLocally(l) || t.Running(l.to) || pool != "" && t.Credit(pool) == 0 {
		return false
	}

	u, n, parent := t.unit, t.unit.node, t.actor
	n.links++
	l.spawn = &link{parent: parent, child: l.to, order: n.links}

	if pool != "" {
		l.spawn.pool = n.pool(pool)
		t.takeSlot(l.spawn.pool)
	}

	if parent.children == nil {
		parent.children = map[Address]*link{}
	}

	parent.children[l.to] = l.spawn

	u.undo = append(u.undo, func() {
		if n.unlink(l.spawn); l.spawn.pool != nil {
			l.spawn.pool.tokens++
		}
	})
	u.after(func() { n.enqueue(u.group.partition, l) })

	return true
}

// Running reports whether a child has been spawned and its stop has not committed yet.
func (t *turn) Running(child Address) bool { return t.actor.children[child] != nil }

// Children is the number of children that are running.
func (t *turn) Children() int { return len(t.actor.children) }

// Stop ends the actor's run with this turn. After the commit its slot returns, its parent, if it has one, gets
// report unless that is nil, and its watchers get [Terminated]. It leaves memory once its mailbox is empty.
// Its stored state, timers and effects stay, and any later message activates it again.
func (t *turn) Stop(report Message) { t.stopping, t.report = true, report }

// Watch asks for one [Terminated] when an actor in this partition next stops. A takeover ends the watch.
func (t *turn) Watch(actor Address) {
	l := t.newLetter(actor, Started{})
	if !t.placeLocally(l) {
		return
	}

	p, self := t.partition(), t.Self()

	t.unit.after(func() {
		if !slices.Contains(p.watchers[l.to], self) {
			p.watchers[l.to] = append(p.watchers[l.to], self)
		}
	})
}

// finishRun stops the actor at the end of a turn that called Stop.
func (t *turn) finishRun() error {
	var report *letter

	if tie := t.actor.parent; tie != nil && t.report != nil {
		if err := tie.parent.family.messages.check(t.report); err != nil {
			return &DeliveryError{To: tie.parent.address, Err: err}
		}

		report = t.newLetter(tie.parent.address, t.report)
	}

	t.unit.stop(t.actor, report, "")

	return nil
}

// stop ends a touched actor's run, and gives its parent a letter unless that is nil.
func (u *unit) stop(a *activation, toParent *letter, reason string) {
	n, p, tie := u.node, u.group.partition, a.parent

	if a.parent, a.stopped = nil, true; a.family.storage == Transient {
		a.state = nil
		u.moved = append(u.moved, a)
	}

	u.after(func() {
		if n.unlink(tie) && toParent != nil {
			n.enqueue(p, toParent)
		}

		for _, watcher := range p.watchers[a.address] {
			n.notify(p, watcher, Terminated{Actor: a.address, Reason: reason})
		}

		delete(p.watchers, a.address)
	})
}

// consumeSpawn turns back a child that would use credit in a partition that is being given up.
func (u *unit) consumeSpawn(tie *link) bool {
	if tie.pool == nil || !u.group.partition.draining {
		return true
	}

	u.after(func() { u.node.unlink(tie) })

	return false
}

// adopt gives a touched actor its parent, in place of any other.
func (u *unit) adopt(a *activation, tie *link) {
	if last := a.parent; last != nil && last != tie {
		u.after(func() { u.node.unlink(last) })
	}

	a.parent = tie
}

// unlink ends a tie and returns its slot. It reports false if there was none, or it had ended.
func (n *Node) unlink(tie *link) bool {
	if tie == nil || tie.ended {
		return false
	}

	tie.ended = true
	delete(tie.parent.children, tie.child)

	if tie.pool != nil {
		tie.pool.used--
	}

	return true
}

// tellChildren sends a command to each of an actor's children but one, in the order that they were spawned.
func (n *Node) tellChildren(parent *activation, except Address, order command) {
	ties := slices.SortedFunc(maps.Values(parent.children), func(a, b *link) int { return cmp.Compare(a.order, b.order) })

	for _, tie := range ties {
		if tie.child != except {
			n.notify(parent.group.partition, tie.child, order)
		}
	}
}
