package runtimetest

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/runtime"
)

const (
	suitePartitions = 4
	suiteTTL        = time.Minute
)

// instant has microseconds, which a store must keep.
var instant = time.Date(2027, time.March, 4, 5, 6, 7, 123456000, time.UTC)

// TestStore checks a store against the contract of [runtime.Store]. open returns an empty store for each case.
func TestStore(t *testing.T, open func(*testing.T) runtime.Store) {
	t.Helper()

	for _, test := range []struct {
		name string
		run  func(*storeCase)
	}{
		{"a takeover raises the epoch and fences the old one", (*storeCase).takeover},
		{"a lease keeps others out until it is released or runs out", (*storeCase).exclusion},
		{"the paused flag stops only the commits that require it off", (*storeCase).pausing},
		{"a batch that fails leaves nothing", (*storeCase).atomicity},
		{"journals load from their snapshots", (*storeCase).journals},
		{"the inbox is read in order, without a cursor", (*storeCase).inbox},
		{"timers and outbox rows are recovered by partition", (*storeCase).recovery},
		{"dead letters are listed, redelivered and discarded", (*storeCase).deadLetters},
		{"answers stay until they are pruned", (*storeCase).answers},
		{"names are compared byte for byte", (*storeCase).names},
		{"a batch may have thousands of rows", (*storeCase).bulk},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := &storeCase{Assertions: require.New(t), t: t, store: open(t)}
			c.leases = c.acquire("one", c.renew("one", nil, suiteTTL), suiteTTL)
			c.Len(c.leases, suitePartitions)

			test.run(c)
		})
	}
}

// storeCase is a store in which the node "one" holds every partition.
type storeCase struct {
	*require.Assertions

	t      *testing.T
	store  runtime.Store
	leases []runtime.Lease
}

func (c *storeCase) ctx() context.Context { return c.t.Context() }

func (c *storeCase) renew(node string, held []runtime.Lease, ttl time.Duration) runtime.Cluster {
	c.t.Helper()

	cluster, err := c.store.Renew(c.ctx(), node, suitePartitions, held, ttl)
	c.NoError(err)

	return cluster
}

// acquire asks for every partition, at the epochs that the cluster shows.
func (c *storeCase) acquire(node string, cluster runtime.Cluster, ttl time.Duration) []runtime.Lease {
	c.t.Helper()

	wanted := make([]runtime.Lease, len(cluster.Partitions))
	for i, partition := range cluster.Partitions {
		wanted[i] = partition.Lease
	}

	leases, err := c.store.Acquire(c.ctx(), node, wanted, ttl)
	c.NoError(err)

	return leases
}

// try commits a batch under the case's leases.
func (c *storeCase) try(batch runtime.Batch) error {
	if batch.Fences == nil {
		for _, lease := range c.leases {
			batch.Fences = append(batch.Fences, runtime.Fence{Lease: lease})
		}
	}

	return c.store.Commit(c.ctx(), &batch)
}

func (c *storeCase) commit(batch runtime.Batch) {
	c.t.Helper()
	c.NoError(c.try(batch))
}

func (c *storeCase) read(query runtime.InboxQuery) []runtime.Envelope {
	c.t.Helper()

	if query.Partitions == nil {
		query.Partitions = []int{0, 1, 2, 3}
	}

	if query.Limit == 0 {
		query.Limit = 10_000
	}

	envelopes, err := c.store.ReadInbox(c.ctx(), query)
	c.NoError(err)

	return envelopes
}

func (c *storeCase) recover(partitions ...int) runtime.Recovery {
	c.t.Helper()

	recovery, err := c.store.Recover(c.ctx(), partitions)
	c.NoError(err)

	for i := range recovery.Timers {
		recovery.Timers[i].At = recovery.Timers[i].At.UTC()
	}

	return recovery
}

func (c *storeCase) journal(of runtime.Address, first, last int64) []runtime.Entry {
	c.t.Helper()

	entries, err := c.store.ReadJournal(c.ctx(), of, first, last)
	c.NoError(err)

	return inUTC(entries)
}

func (c *storeCase) buried(after int64, limit int) []runtime.DeadLetter {
	c.t.Helper()

	letters, err := c.store.ReadDeadLetters(c.ctx(), after, limit)
	c.NoError(err)

	return letters
}

func (c *storeCase) prune(cutoff runtime.Cutoff) int {
	c.t.Helper()

	deleted, err := c.store.Prune(c.ctx(), cutoff)
	c.NoError(err)

	return deleted
}

func inUTC(entries []runtime.Entry) []runtime.Entry {
	for i := range entries {
		entries[i].At = entries[i].At.UTC()
	}

	return entries
}

func actor(id string) runtime.Address { return runtime.Address{Kind: "kind", Group: "group", ID: id} }

func envelope(partition int, to, id string) runtime.Envelope {
	return runtime.Envelope{Partition: partition, To: actor(to), ID: id, Message: "message", Payload: []byte(`{"b": 1,"a":2}`), Header: []byte(`{}`)}
}

func entry(of string, position int64) runtime.Entry {
	return runtime.Entry{
		Actor: actor(of), Position: position, Version: 1, Epoch: 1, At: instant,
		MessageID: "id", Message: "message", CorrelationID: "correlation", Delta: []byte{0, 0xff, '\'', '\\'},
	}
}

func snapshot(of string, position int64, version int) runtime.Snapshot {
	return runtime.Snapshot{Actor: actor(of), Position: position, Version: version, Data: []byte(`{"b": 1,"a":2}`)}
}

func timer(partition int, of, name string, at time.Time) runtime.Timer {
	key := runtime.TimerKey{Actor: actor(of), Name: name}

	return runtime.Timer{TimerKey: key, Partition: partition, At: at, Message: "message", Payload: []byte(`{}`), Header: []byte(`{ }`)}
}

func outboxRow(partition int, id int64) runtime.OutboxRow {
	return runtime.OutboxRow{ID: id, Partition: partition, Actor: actor("a"), Key: "key", Message: "request", Payload: []byte(`{}`), Header: []byte(`{ }`)}
}

func idsOf(envelopes []runtime.Envelope) []string {
	ids := make([]string, len(envelopes))
	for i, e := range envelopes {
		ids[i] = e.ID
	}

	return ids
}
