package runtime

import (
	"context"
	"maps"
	"slices"
)

// batch is the units that will commit together.
type batch struct {
	writes

	units []*unit
	// writers counts the units that wrote something.
	writers int
}

// writes is only appended to, so a copy of it marks a point to go back to.
type writes struct {
	entries       []Entry
	snapshots     []Snapshot
	acknowledged  []int64
	messages      []Envelope
	answers       []Answer
	timers        []timerWrite
	outbox        []OutboxRow
	clearedOutbox []int64
	deadLetters   []DeadLetter
	changes       []Change
	records       []any
	unpaused      []int
}

// timerWrite sets a timer, or clears its key if it has none.
type timerWrite struct {
	key   TimerKey
	timer *Timer
}

func (w *writes) size() int {
	return len(w.entries) + len(w.snapshots) + len(w.acknowledged) + len(w.messages) + len(w.answers) + len(w.timers) +
		len(w.outbox) + len(w.clearedOutbox) + len(w.deadLetters) + len(w.changes) + len(w.records) + len(w.unpaused)
}

// fences gives one for each partition that the batch writes in.
func (b *batch) fences() []Fence {
	epochs := map[int]int64{}

	for _, u := range b.units {
		if u.wrote {
			epochs[u.group.partition.Partition] = u.group.partition.Epoch
		}
	}

	fences := make([]Fence, 0, len(epochs))
	for _, number := range slices.Sorted(maps.Keys(epochs)) {
		lease := Lease{Partition: number, Epoch: epochs[number]}
		fences = append(fences, Fence{Lease: lease, Unpaused: slices.Contains(b.unpaused, number)})
	}

	return fences
}

// fold reduces the writes to one for each row. It runs beside the loop, which no longer touches them.
func (w *writes) fold(fences []Fence, tables Tables) *Batch {
	out := &Batch{
		Fences:       fences,
		Entries:      w.entries,
		Acknowledged: w.acknowledged,
		Messages:     w.messages,
		Answers:      w.answers,
		DeadLetters:  w.deadLetters,
	}

	out.Snapshots = merge(w.snapshots, func(s *Snapshot) Address { return s.Actor }, func(kept, later *Snapshot) { *kept = *later })
	out.Outbox, out.ClearedOutbox = w.foldOutbox()

	for _, write := range merge(w.timers, func(t *timerWrite) TimerKey { return t.key }, func(kept, later *timerWrite) { *kept = *later }) {
		if write.timer != nil {
			out.Timers = append(out.Timers, *write.timer)
		} else {
			out.ClearedTimers = append(out.ClearedTimers, write.key)
		}
	}

	if len(w.changes) > 0 || len(w.records) > 0 {
		changes := merge(w.changes, func(c *Change) Address { return c.Actor }, func(kept, later *Change) {
			kept.After, kept.To = later.After, later.To
		})

		out.Apply = func(ctx context.Context) (err error) {
			defer catch(&err)

			return tables.Save(ctx, changes, w.records)
		}
	}

	return out
}

// foldOutbox leaves out the rows that the batch both inserts and deletes.
func (w *writes) foldOutbox() ([]OutboxRow, []int64) {
	if len(w.outbox) == 0 || len(w.clearedOutbox) == 0 {
		return w.outbox, w.clearedOutbox
	}

	cleared := make(map[int64]bool, len(w.clearedOutbox))
	for _, id := range w.clearedOutbox {
		cleared[id] = true
	}

	rows := slices.DeleteFunc(w.outbox, func(row OutboxRow) bool {
		both := cleared[row.ID]
		delete(cleared, row.ID)

		return both
	})

	return rows, slices.DeleteFunc(w.clearedOutbox, func(id int64) bool { return !cleared[id] })
}

// merge combines, in place, the items that share a key into the first of them.
func merge[T any, K comparable](items []T, key func(*T) K, combine func(kept, later *T)) []T {
	if len(items) < 2 {
		return items
	}

	kept, places := items[:0], make(map[K]int, len(items))

	for i := range items {
		item := &items[i]
		if place, seen := places[key(item)]; seen {
			combine(&kept[place], item)
		} else {
			places[key(item)] = len(kept)
			kept = append(kept, *item)
		}
	}

	return kept
}
