package runtime

import (
	"context"
	"errors"
	"fmt"
)

// load is one batched read of actors. A node has at most one in flight.
type load struct {
	// began is the node's arrival count when it started.
	began  uint64
	groups []*group
	actors []*activation

	journaled, tableBacked []Address
	histories              []History
	rows                   []Row
}

// want asks for a to be in a load that begins after a letter's arrival.
func (n *Node) want(a *activation, root *letter) {
	if a.wanted || a.loadingAt >= root.order {
		return
	}

	g := a.group
	if len(g.wanted) == 0 {
		n.wanting.PushBack(g)
	}

	a.wanted = true
	g.wanted = append(g.wanted, a)
}

func (n *Node) startLoad() {
	if n.loading != nil || n.wanting.Len() == 0 {
		return
	}

	l := &load{began: n.arrivals}
	for n.wanting.Len() > 0 && len(l.actors) < n.config.MaxBatch {
		if g := n.wanting.PopFront(); !g.partition.dropped.Load() {
			l.add(g)
		}
	}

	n.loading = l
	n.stats.Loads++

	n.callStore(TaskLoad, func(ctx context.Context) error { return l.read(ctx, n.config) }, func(err error) {
		n.finishLoad(l, err)
	})
}

func (l *load) add(g *group) {
	for _, a := range g.wanted {
		if a.wanted = false; a.state != nil {
			continue
		}

		a.loadingAt = l.began
		l.actors = append(l.actors, a)

		if a.family.storage == Journaled {
			l.journaled = append(l.journaled, a.address)
		} else {
			l.tableBacked = append(l.tableBacked, a.address)
		}
	}

	g.wanted, g.loading, g.forgot = nil, true, false
	l.groups = append(l.groups, g)
}

func (l *load) read(ctx context.Context, config Config) (err error) {
	defer catch(&err)

	if len(l.journaled) > 0 {
		if l.histories, err = config.Store.LoadActors(ctx, l.journaled); err != nil {
			return err
		}
	}

	if len(l.tableBacked) > 0 {
		l.rows, err = config.Tables.Load(ctx, l.tableBacked)
	}

	return err
}

func (n *Node) finishLoad(l *load, err error) {
	n.loading = nil

	if err != nil && !errors.Is(err, ErrRetry) {
		n.fault("load", err)

		return
	}

	if err == nil {
		n.applyLoad(l)
	}

	for _, a := range l.actors {
		a.loadingAt = 0
	}

	for _, g := range l.groups {
		g.loading, g.waiting = false, false
		n.schedule(g)
	}
}

func (n *Node) applyLoad(l *load) {
	for _, a := range l.actors {
		if a.loadingAt == l.began {
			a.loadedAt, a.loadErr = l.began, nil
		}
	}

	for _, history := range l.histories {
		if a := n.activations[history.Snapshot.Actor]; a != nil && a.loadingAt == l.began && a.state == nil {
			a.loadErr = a.replay(history)
		}
	}

	for _, row := range l.rows {
		if a := n.recipientOf(row, l); a != nil && a.state == nil {
			a.loadErr = a.adopt(row)
		}
	}
}

// recipientOf finds the activation for a row. An actor leaves memory only once its turns have committed, so an
// extra row is current unless a member of its group left after the load began.
func (n *Node) recipientOf(row Row, l *load) *activation {
	if a := n.activations[row.Actor]; a != nil && a.loadingAt == l.began {
		return a
	}

	g, f := n.groups[row.Actor.groupKey()], n.families[row.Actor.Kind]
	if g == nil || !g.loading || g.forgot || f == nil || f.storage != TableBacked || row.Err != nil {
		return nil
	}

	return n.activate(g.partition, row.Actor)
}

func (a *activation) adopt(row Row) error {
	switch {
	case row.Err != nil:
		return row.Err
	case !a.definition.behavior.owns(row.State) || row.Position < 1:
		return fmt.Errorf("%w: the tables gave a %T at position %d", ErrBadPayload, row.State, row.Position)
	}

	a.state, a.position = row.State, row.Position

	return nil
}
