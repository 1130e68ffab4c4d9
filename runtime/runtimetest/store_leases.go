package runtimetest

import (
	"context"
	"errors"
	"time"

	"github.com/tranche-billing/tranche/runtime"
)

func (c *storeCase) takeover() {
	cluster := c.renew("one", c.leases, suiteTTL)
	c.Equal([]string{"one"}, cluster.Nodes)

	for i, partition := range cluster.Partitions {
		c.Equal(runtime.PartitionState{Lease: runtime.Lease{Partition: i, Epoch: 1}, Owner: "one"}, partition)
	}

	again, err := c.store.Acquire(c.ctx(), "one", c.leases[2:3], suiteTTL)
	c.NoError(err)
	c.Equal([]runtime.Lease{{Partition: 2, Epoch: 2}}, again)

	stale, err := c.store.Acquire(c.ctx(), "one", c.leases[2:3], suiteTTL)
	c.NoError(err)
	c.Empty(stale)

	c.ErrorIs(c.try(runtime.Batch{Entries: []runtime.Entry{entry("a", 1)}}), runtime.ErrFenced)
	c.Empty(c.journal(actor("a"), 1, 1))

	c.NoError(c.store.Release(c.ctx(), "one", c.leases[2:3], false))
	c.leases[2] = again[0]
	c.commit(runtime.Batch{Entries: []runtime.Entry{entry("a", 1)}})

	_, err = c.store.Renew(c.ctx(), "one", suitePartitions+1, nil, suiteTTL)
	c.ErrorIs(err, runtime.ErrRejected)
}

func (c *storeCase) exclusion() {
	cluster := c.renew("two", nil, suiteTTL)
	if cluster.Exclusive {
		c.Equal([]string{"two"}, cluster.Nodes)
		c.True(cluster.Partitions[0].Free)
		c.Len(c.acquire("two", cluster, suiteTTL), suitePartitions)
		c.ErrorIs(c.try(runtime.Batch{}), runtime.ErrFenced)

		return
	}

	c.Equal([]string{"one", "two"}, cluster.Nodes)
	c.False(cluster.Partitions[0].Free)
	c.Empty(c.acquire("two", cluster, suiteTTL))

	c.NoError(c.store.Release(c.ctx(), "two", c.leases[:1], false))
	c.NoError(c.store.Release(c.ctx(), "one", c.leases[1:2], false))
	c.ErrorIs(c.try(runtime.Batch{}), runtime.ErrFenced)

	taken := c.acquire("two", c.renew("two", nil, suiteTTL), suiteTTL)
	c.Equal([]runtime.Lease{{Partition: 1, Epoch: 3}}, taken)

	// A renewal for a moment lets the rest run out, and must not touch the lease that has moved.
	c.renew("one", c.leases, time.Millisecond)
	c.Eventually(func() bool {
		cluster, err := c.store.Renew(c.ctx(), "two", suitePartitions, nil, suiteTTL)

		return err == nil && cluster.Partitions[0].Free && len(cluster.Nodes) == 1
	}, 10*time.Second, time.Millisecond)

	c.Len(c.acquire("three", c.renew("three", nil, suiteTTL), suiteTTL), suitePartitions-1)

	c.NoError(c.store.Release(c.ctx(), "two", nil, true))
	c.Equal([]string{"three"}, c.renew("three", nil, suiteTTL).Nodes)
}

func (c *storeCase) pausing() {
	refusal := errors.New("refused")
	guarded := runtime.Batch{Fences: []runtime.Fence{{Lease: c.leases[0]}, {Lease: c.leases[1], Unpaused: true}}}

	c.ErrorIs(c.store.SetPaused(c.ctx(), true, func(context.Context) error { return refusal }), refusal)
	c.commit(guarded)

	c.NoError(c.store.SetPaused(c.ctx(), true, nil))

	for _, partition := range c.renew("one", c.leases, suiteTTL).Partitions {
		c.True(partition.Paused)
	}

	c.ErrorIs(c.try(guarded), runtime.ErrPaused)
	c.commit(runtime.Batch{})

	both := runtime.Batch{Fences: []runtime.Fence{{Lease: c.leases[0], Unpaused: true}, {Lease: runtime.Lease{Partition: 1, Epoch: 9}}}}
	c.ErrorIs(c.try(both), runtime.ErrFenced)

	c.NoError(c.store.SetPaused(c.ctx(), false, nil))
	c.commit(guarded)
}

func (c *storeCase) atomicity() {
	c.NoError(c.store.Post(c.ctx(), []runtime.Envelope{envelope(0, "a", "first")}))

	batch := runtime.Batch{
		Entries:      []runtime.Entry{entry("a", 1)},
		Snapshots:    []runtime.Snapshot{snapshot("a", 1, 1)},
		Acknowledged: []int64{c.read(runtime.InboxQuery{})[0].Seq},
		Messages:     []runtime.Envelope{envelope(1, "b", "second")},
		Timers:       []runtime.Timer{timer(0, "a", "t", instant)},
		Outbox:       []runtime.OutboxRow{outboxRow(0, 1024)},
		DeadLetters:  []runtime.DeadLetter{{Envelope: envelope(0, "a", "dead"), Reason: "reason", At: instant}},
	}

	refusal := errors.New("refused")
	batch.Apply = func(context.Context) error { return refusal }
	err := c.try(batch)
	c.ErrorIs(err, refusal)
	c.ErrorIs(err, runtime.ErrRejected)

	batch.Apply = func(context.Context) error { return runtime.ErrConflict }
	c.ErrorIs(c.try(batch), runtime.ErrConflict)

	c.Empty(c.journal(actor("a"), 1, 1))
	c.Equal([]string{"first"}, idsOf(c.read(runtime.InboxQuery{})))
	c.Empty(c.recover(0).Timers)
	c.Empty(c.recover(0).Outbox)
	c.Empty(c.buried(0, 10))

	applied := 0
	batch.Apply = func(context.Context) error {
		applied++

		return nil
	}

	c.commit(batch)
	c.Equal(1, applied)
	c.Equal([]string{"second"}, idsOf(c.read(runtime.InboxQuery{})))
}
