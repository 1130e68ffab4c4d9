package runtime

import (
	"container/list"
	"time"

	"github.com/tranche-billing/tranche/runtime/internal/deque"
)

// activation is an actor in memory.
type activation struct {
	facts

	address Address
	family  *family
	group   *group

	// loadedAt and loadingAt are the node's arrival count when its last load, and the one in flight, began.
	// That it is absent or unreadable holds only for letters that had arrived by then.
	loadedAt, loadingAt uint64
	loadErr             error
	wanted              bool

	// letters counts those that refer to it, from arrival to commit; depth, those that take up room.
	letters, depth int
	// uncommitted counts its turns that may yet be undone.
	uncommitted int
	deferred    []*letter
	// held are the letters that wait out a restart's back-off.
	held      []*letter
	suspended bool
	restarts  []time.Time
	children  map[Address]*link
	// spilling sends new letters through the store, behind those that are there already.
	spilling bool
	// spilledAt is the node's count of posts when this actor's last one was queued.
	spilledAt uint64

	recency *list.Element
	usedAt  time.Time
	usedBy  uint64
}

// facts are the part of an activation that a turn replaces, and that undoing it restores.
type facts struct {
	definition *definition
	// state is nil if the actor does not exist.
	state    any
	position int64
	parent   *link
	stopped  bool

	// These are for journaled actors.
	encoded    []byte
	snapshotAt int64
	chosenIDs  []string
}

// group is the actors that commit together. They share one queue, so its letters run in order of arrival.
type group struct {
	key       Address
	partition *partition
	queue     deque.Deque[*letter]
	members   int
	// uncommitted counts its units that may yet be undone.
	uncommitted int
	scheduled   bool

	wanted []*activation
	// blockedBy is the number of the unit that is waiting for a load, until it has run again.
	blockedBy uint64
	waiting   bool
	loading   bool
	// forgot says that a member left memory during the load, so the load's extra rows may be stale.
	forgot bool
}

// activate finds or makes an actor's activation. It may not be loaded yet.
func (n *Node) activate(p *partition, address Address) *activation {
	a := n.activations[address]
	if a == nil {
		a = n.newActivation(p, address)
	} else {
		n.recency.MoveToBack(a.recency)
	}

	a.usedAt, a.usedBy = n.real, n.units

	return a
}

func (n *Node) newActivation(p *partition, address Address) *activation {
	key := address.groupKey()

	g := n.groups[key]
	if g == nil {
		g = &group{key: key, partition: p}
		n.groups[key] = g
	}

	f := n.families[address.Kind]
	if f == nil {
		f = n.stranger
	}

	a := &activation{address: address, family: f, group: g, facts: facts{definition: f.definition}}
	a.recency = n.recency.PushBack(a)
	n.activations[address] = a
	g.members++

	return a
}

// knownFor reports whether a's state is good for a unit that a letter begins.
func (a *activation) knownFor(root *letter) bool {
	switch {
	case a.state != nil, a.family.storage == Transient:
		return true
	case a.family.storage == Journaled && a.loadErr == nil:
		return a.loadedAt > 0
	default:
		return a.loadedAt >= root.order
	}
}

// evictable reports whether a holds nothing that the store does not.
func (a *activation) evictable() bool {
	busy := a.letters > 0 || a.uncommitted > 0 || a.wanted || a.loadingAt > 0 || a.spilling || a.suspended
	linked := a.parent != nil && !a.parent.ended || len(a.children) > 0
	awaited := a.group.blockedBy > 0 && a.usedBy >= a.group.blockedBy

	return !busy && !linked && !awaited && (a.family.storage != Transient || a.state == nil)
}

func (n *Node) evict(a *activation) {
	delete(n.activations, a.address)
	n.recency.Remove(a.recency)
	a.recency = nil

	g := a.group
	g.forgot = g.loading

	if g.members--; g.members == 0 {
		delete(n.groups, g.key)
	}
}

// evictIdle drops the least recently used actors that have idled too long or are over the cap.
func (n *Node) evictIdle() {
	cutoff := n.real.Add(-n.config.IdleTimeout)

	// Actors that must stay go to the back, and only so many are passed over in one pump.
	for passes := min(n.recency.Len(), 64); passes > 0 && n.recency.Len() > 0; {
		a := n.recency.Front().Value.(*activation)

		switch {
		case a.usedAt.After(cutoff) && n.recency.Len() <= n.config.MaxActivations:
			return
		case a.evictable():
			n.evict(a)
		default:
			a.usedAt = n.real
			n.recency.MoveToBack(a.recency)

			passes--
		}
	}
}

// forget makes the next turn load a again, after the store has disagreed about its position.
func (a *activation) forget() {
	if a.family.storage == Transient {
		return
	}

	a.facts = facts{definition: a.family.definition, parent: a.parent}
	a.loadedAt, a.loadingAt = 0, 0
	a.group.forgot = a.group.loading
}
