package runtime

import (
	"slices"
	"time"
)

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
