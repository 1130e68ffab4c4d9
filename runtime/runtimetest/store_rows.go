package runtimetest

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tranche-billing/tranche/runtime"
)

func (c *storeCase) journals() {
	entries := []runtime.Entry{entry("a", 1), entry("a", 2), entry("a", 3), entry("a", 4)}

	c.commit(runtime.Batch{Entries: []runtime.Entry{entries[0], entry("b", 1)}, Snapshots: []runtime.Snapshot{snapshot("a", 1, 1), snapshot("b", 1, 1)}})
	c.commit(runtime.Batch{Entries: entries[1:], Snapshots: []runtime.Snapshot{snapshot("a", 2, 2)}})
	c.ErrorIs(c.try(runtime.Batch{Entries: []runtime.Entry{entry("b", 2), entry("a", 4)}}), runtime.ErrConflict)

	histories, err := c.store.LoadActors(c.ctx(), []runtime.Address{actor("absent"), actor("b"), actor("a")})
	c.NoError(err)
	c.Len(histories, 2)

	slices.SortFunc(histories, func(x, y runtime.History) int { return strings.Compare(x.Snapshot.Actor.ID, y.Snapshot.Actor.ID) })
	c.Equal(snapshot("a", 2, 2), histories[0].Snapshot)
	c.Equal(entries[2:], inUTC(histories[0].Entries))
	c.Empty(histories[1].Entries)
	c.Equal(entries[1:3], c.journal(actor("a"), 2, 3))

	for version, want := range []int{0, 1, 1} {
		count, err := c.store.CountActors(c.ctx(), "kind", version)
		c.NoError(err)
		c.Equal(want, count)
	}

	c.Zero(c.prune(runtime.Cutoff{Journal: instant, Limit: 10}))
	c.Equal(1, c.prune(runtime.Cutoff{Journal: instant.Add(time.Microsecond), Limit: 10}))
	c.Equal(entries[1:], c.journal(actor("a"), 1, 9))
}

func (c *storeCase) inbox() {
	c.NoError(c.store.Post(c.ctx(), []runtime.Envelope{envelope(1, "a", "3"), envelope(0, "b", "2"), envelope(1, "a", "3")}))
	c.commit(runtime.Batch{Messages: []runtime.Envelope{envelope(1, "a", "3"), envelope(2, "c", "3"), envelope(1, "a", "1")}})

	all := c.read(runtime.InboxQuery{})
	c.Equal([]string{"3", "2", "3", "1"}, idsOf(all))

	want := envelope(1, "a", "3")
	want.Seq = all[0].Seq
	c.Equal(want, all[0])
	c.Positive(want.Seq)

	c.Equal(all[:2], c.read(runtime.InboxQuery{Limit: 2}))
	c.Equal(all[1:3], c.read(runtime.InboxQuery{Partitions: []int{0, 2}}))
	c.Equal(all[1:3], c.read(runtime.InboxQuery{SkipActors: []runtime.Address{actor("a"), actor("z")}}))
	c.Equal(all[2:3], c.read(runtime.InboxQuery{Skip: []int64{all[0].Seq, all[1].Seq}, Limit: 1}))

	c.commit(runtime.Batch{Acknowledged: []int64{all[3].Seq, all[0].Seq}})
	c.NoError(c.store.Post(c.ctx(), []runtime.Envelope{envelope(1, "a", "3")}))

	after := c.read(runtime.InboxQuery{})
	c.Equal([]string{"2", "3", "3"}, idsOf(after))
	c.Greater(after[2].Seq, all[3].Seq, "a Seq is never used twice")
}

func (c *storeCase) recovery() {
	far := time.Date(2300, time.January, 1, 0, 0, 0, 0, time.UTC)
	kept, cleared, other := timer(0, "a", "kept", far), timer(0, "a", "cleared", instant), timer(1, "b", "kept", instant)

	c.commit(runtime.Batch{
		Timers: []runtime.Timer{timer(0, "a", "kept", instant), cleared, other},
		Outbox: []runtime.OutboxRow{outboxRow(0, 1<<40), outboxRow(0, 2048), outboxRow(0, 1024), outboxRow(1, 1025)},
	})
	c.commit(runtime.Batch{
		Timers:        []runtime.Timer{kept},
		ClearedTimers: []runtime.TimerKey{cleared.TimerKey, {Actor: actor("a"), Name: "never set"}},
		ClearedOutbox: []int64{2048},
	})

	c.Equal(runtime.Recovery{Timers: []runtime.Timer{kept}, Outbox: []runtime.OutboxRow{outboxRow(0, 1024), outboxRow(0, 1<<40)}}, c.recover(0))
	c.ElementsMatch([]runtime.Timer{kept, other}, c.recover(0, 1).Timers)
}

func (c *storeCase) deadLetters() {
	var batch runtime.Batch
	for _, id := range []string{"1", "2", "3", "4"} {
		batch.DeadLetters = append(batch.DeadLetters, runtime.DeadLetter{Envelope: envelope(2, "a", id), Reason: strings.Repeat("é", 512), At: instant})
	}

	batch.DeadLetters[3].Envelope.Payload = nil
	c.commit(batch)

	all := c.buried(0, 10)
	c.Len(all, 4)
	c.Equal(envelope(2, "a", "1"), all[0].Envelope)
	c.Equal(batch.DeadLetters[0].Reason, all[0].Reason)
	c.True(instant.Equal(all[0].At))
	c.Equal(all[1:2], c.buried(all[0].Seq, 1))

	remove := func(seq int64, redeliver bool) bool {
		found, err := c.store.RemoveDeadLetter(c.ctx(), seq, redeliver)
		c.NoError(err)

		return found
	}

	c.True(remove(all[0].Seq, false))
	c.True(remove(all[1].Seq, true))
	c.False(remove(all[0].Seq, true))
	c.Equal([]string{"2"}, idsOf(c.read(runtime.InboxQuery{Partitions: []int{2}})))

	c.Zero(c.prune(runtime.Cutoff{Limit: 10}))
	c.Equal(1, c.prune(runtime.Cutoff{DeadLetters: instant.Add(time.Second), Limit: 1}))
	c.Len(c.buried(0, 10), 1)
}

func (c *storeCase) answers() {
	read := func() map[string]string {
		answers, err := c.store.ReadAnswers(c.ctx(), []string{"early", "late", "none"})
		c.NoError(err)

		payloads := map[string]string{}
		for _, answer := range answers {
			payloads[answer.ID] = string(answer.Payload)
		}

		return payloads
	}

	c.commit(runtime.Batch{Answers: []runtime.Answer{{ID: "early", Payload: []byte("1"), Expires: instant}}})
	c.commit(runtime.Batch{Answers: []runtime.Answer{
		{ID: "early", Payload: []byte("2"), Expires: instant},
		{ID: "late", Payload: []byte("3"), Expires: instant.Add(time.Hour)},
	}})
	c.Equal(map[string]string{"early": "1", "late": "3"}, read())

	c.Equal(1, c.prune(runtime.Cutoff{Answers: instant.Add(time.Minute), Limit: 10}))
	c.Equal(map[string]string{"late": "3"}, read())
}

func (c *storeCase) names() {
	ids := []string{"a", "A", "a ", "á", "", "😀", `'"\%_?`, strings.Repeat("x", runtime.MaxKeyBytes)}

	var batch runtime.Batch
	for _, id := range ids {
		batch.Entries = append(batch.Entries, entry(id, 1))
		batch.Timers = append(batch.Timers, timer(0, "a", id, instant))
		batch.Messages = append(batch.Messages, envelope(0, "a", id))
	}

	c.commit(batch)
	c.Equal(ids, idsOf(c.read(runtime.InboxQuery{})))
	c.ElementsMatch(batch.Timers, c.recover(0).Timers)

	for _, id := range ids {
		c.Equal([]runtime.Entry{entry(id, 1)}, c.journal(actor(id), 1, 1))
	}
}

func (c *storeCase) bulk() {
	const rows = 4200

	var (
		fill, empty runtime.Batch
		actors      []runtime.Address
	)

	for i := range int64(rows) {
		id := strconv.FormatInt(i, 10)
		actors = append(actors, actor(id))

		fill.Entries = append(fill.Entries, entry(id, 1))
		fill.Snapshots = append(fill.Snapshots, snapshot(id, 1, 1))
		fill.Messages = append(fill.Messages, envelope(0, id, id))
		fill.Timers = append(fill.Timers, timer(0, id, "t", instant))
		fill.Outbox = append(fill.Outbox, outboxRow(0, i+1))
		empty.ClearedTimers = append(empty.ClearedTimers, fill.Timers[i].TimerKey)
		empty.ClearedOutbox = append(empty.ClearedOutbox, i+1)
	}

	c.commit(fill)

	histories, err := c.store.LoadActors(c.ctx(), actors)
	c.NoError(err)
	c.Len(histories, rows)

	messages := c.read(runtime.InboxQuery{})
	c.Equal(idsOf(fill.Messages), idsOf(messages))

	for _, message := range messages {
		empty.Acknowledged = append(empty.Acknowledged, message.Seq)
	}

	c.Equal(messages[4096:], c.read(runtime.InboxQuery{Skip: empty.Acknowledged[:4096]}))

	c.commit(empty)
	c.Empty(c.read(runtime.InboxQuery{}))
	c.Empty(c.recover(0).Timers)
	c.Empty(c.recover(0).Outbox)
}
