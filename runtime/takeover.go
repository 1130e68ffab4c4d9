package runtime

import (
	"context"
	"errors"
	"slices"
)

// acquire begins a takeover: raise the epoch, recover the outbox, arm the timers. Actors load when they are needed.
func (n *Node) acquire(wanted []Lease) {
	var leases []Lease

	n.lease.busy = true

	n.callStore(TaskLease, func(ctx context.Context) (err error) {
		leases, err = n.config.Store.Acquire(ctx, n.config.Name, wanted, n.config.LeaseTTL)

		return err
	}, func(err error) {
		if !n.leaseCallWorked("takeover", err) {
			return
		}

		if n.stopping {
			n.lease.releasing = append(n.lease.releasing, leases...)

			return
		}

		numbers := make([]int, len(leases))
		for i, lease := range leases {
			numbers[i] = lease.Partition
			n.partitions[lease.Partition] = newPartition(lease)
		}

		n.recover(numbers)
	})
}

func (n *Node) recover(numbers []int) {
	if len(numbers) == 0 {
		n.join()

		return
	}

	var recovery Recovery

	partitions := slices.Clone(n.partitions)
	n.lease.recovering++

	n.callStore(TaskLoad, func(ctx context.Context) (err error) {
		recovery, err = n.config.Store.Recover(ctx, numbers)

		return err
	}, func(err error) {
		n.lease.recovering--
		kept := slices.DeleteFunc(slices.Clone(numbers), func(number int) bool { return partitions[number].dropped.Load() })

		switch {
		case errors.Is(err, ErrRetry):
			n.recover(kept)
		case err != nil:
			n.fault("recovery", err)
		default:
			n.resume(kept, recovery)
			n.join()
		}
	})
}

func (n *Node) resume(numbers []int, recovery Recovery) {
	if len(numbers) == 0 {
		return
	}

	n.log.Info("took over partitions", "partitions", numbers, "timers", len(recovery.Timers), "outbox", len(recovery.Outbox))

	if n.config.OnTakeover != nil {
		n.config.OnTakeover(slices.Clone(numbers))
		n.calledOut = true
	}

	for _, number := range numbers {
		p := n.partitions[number]
		p.recovered = true
		n.local[number].Store(true)
		n.tellResidents(p, Started{})
	}

	for _, row := range slices.SortedFunc(slices.Values(recovery.Outbox), byID) {
		if slices.Contains(numbers, row.Partition) {
			n.recoverJob(n.partitions[row.Partition], row)
		}
	}

	for _, row := range slices.SortedFunc(slices.Values(recovery.Timers), byTime) {
		if slices.Contains(numbers, row.Partition) {
			p, t := n.partitions[row.Partition], &timer{Timer: row}
			p.timers[row.TimerKey] = t
			n.arm(p, t)
		}
	}

	for _, number := range numbers {
		n.forgetOrphans(number)
	}

	n.inbox.stale = true
}

// join ends a lease round. The node now knows which asks are its own.
func (n *Node) join() {
	if n.lease.recovering == 0 {
		n.joined = true
		n.publish()
		n.unpark()
	}
}
