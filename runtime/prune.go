package runtime

import (
	"context"
	"time"
)

const (
	pruneInterval = time.Minute
	pruneRows     = 1000
)

// prune deletes old rows in small steps. It falls to whichever node has partition 0.
func (n *Node) prune() {
	if n.pruning || n.real.Before(n.pruneAt) || !n.partitions[0].runs() {
		return
	}

	cutoff := Cutoff{Answers: n.real.Add(-pruneInterval), Limit: pruneRows}
	if n.config.Retention > 0 {
		cutoff.Journal = n.now.Add(-n.config.Retention)
		cutoff.DeadLetters = cutoff.Journal
	}

	var deleted int

	n.pruning, n.pruneAt = true, n.real.Add(pruneInterval)

	n.callStore(TaskPrune, func(ctx context.Context) (err error) {
		deleted, err = n.config.Store.Prune(ctx, cutoff)

		return err
	}, func(err error) {
		if n.pruning = false; err != nil {
			n.log.Warn("old rows could not be pruned", "error", err.Error())
		} else if deleted >= pruneRows {
			n.pruneAt = n.real.Add(n.config.PollInterval)
		}
	})
}
