package runtime

import (
	"context"
	"errors"
	"slices"
)

// maxConflicts is how many times a letter is run again on freshly loaded state before it fails.
const maxConflicts = 3

// startCommit sends the open batch to the store, unless a commit is on its way already.
func (n *Node) startCommit() bool {
	b := n.batch
	if n.committing != nil || len(b.units) == 0 {
		return false
	}

	for len(b.units) > 0 && !b.units[0].wrote {
		b.units[0].release()
		b.units = b.units[1:]
	}

	if len(b.units) == 0 || n.crashes(CrashBeforeCommit) {
		return true
	}

	n.committing, n.batch = b, &batch{units: make([]*unit, 0, len(b.units))}
	fences := b.fences()

	n.callStore(TaskCommit, func(ctx context.Context) error {
		return n.config.Store.Commit(ctx, b.fold(fences, n.config.Tables))
	}, n.finishCommit)

	return true
}

func (n *Node) finishCommit(err error) {
	switch {
	case err == nil:
		n.releaseCommitted()
	case errors.Is(err, ErrFenced):
		n.log.Warn("a commit was fenced; taking the partitions over afresh")
		n.rollBack()
		n.stepDown()
	case errors.Is(err, ErrPaused):
		n.rollBack()
		n.learnPaused(true)
	case errors.Is(err, ErrRetry):
		n.rollBack()
	case errors.Is(err, ErrConflict), errors.Is(err, ErrRejected):
		n.narrow(err)
	default:
		n.fault("commit", err)
	}
}

func (n *Node) releaseCommitted() {
	if n.crashes(CrashAfterCommit) {
		return
	}

	b := n.committing
	n.committing = nil
	n.maxWriters = min(2*n.maxWriters, n.config.MaxBatch)
	n.stats.Commits++

	for _, u := range b.units {
		u.release()
	}

	if slices.ContainsFunc(b.messages, func(e Envelope) bool { return n.partitions[e.Partition] != nil }) {
		n.inbox.stale = true
	}

	n.crashes(CrashAfterDispatch)
}

// narrow looks for the unit that the store refused, by running the letters again in batches of half the size.
func (n *Node) narrow(err error) {
	b := n.committing
	conflict := errors.Is(err, ErrConflict)

	n.log.Warn("the store refused a commit", "units", b.writers, "error", err.Error())
	n.rollBack()
	n.maxWriters = max(1, b.writers/2)

	if conflict {
		for _, u := range b.units {
			for _, t := range u.touched {
				t.actor.forget()
			}
		}
	}

	if b.writers > 1 {
		return
	}

	culprit := b.units[0].root
	if culprit.refusals++; culprit.refusals > 2*maxConflicts {
		// Not even its dead letter can be written.
		n.fault("commit", err)
	} else if culprit.verdict == nil && (!conflict || culprit.refusals >= maxConflicts) {
		culprit.verdict = &TurnError{Actor: culprit.to, Message: culprit.name, Err: err}
	}
}

// rollBack undoes every unit that has not committed, and returns its letter to its queue.
func (n *Node) rollBack() {
	units := n.batch.units
	if n.committing != nil {
		units = slices.Concat(n.committing.units, units)
	}

	n.committing, n.batch = nil, &batch{}

	var groups []*group

	for _, u := range slices.Backward(units) {
		u.revert()
		u.root.count()
		u.group.queue.PushFront(u.root)
		u.group.partition.uncommitted--

		for _, t := range u.touched {
			n.recall(t.actor)
		}

		if u.group.uncommitted--; u.group.uncommitted == 0 {
			groups = append(groups, u.group)
		}
	}

	// The groups run first, and in their old order, so that a search for a culprit makes progress.
	later := n.runnable.Drain()
	for _, g := range later {
		g.scheduled = false
	}

	for _, g := range slices.Backward(groups) {
		letters := g.queue.Drain()
		slices.SortStableFunc(letters, byArrival)
		g.queue.PushFront(letters...)
		n.schedule(g)
	}

	for _, g := range later {
		n.schedule(g)
	}
}
