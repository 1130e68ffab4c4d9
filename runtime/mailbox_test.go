package runtime_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/tranche-billing/tranche/runtime"
)

func bounded(overflow runtime.Overflow) func(*world) {
	return func(w *world) { w.journaled.Mailbox = runtime.Mailbox{Limit: 3, Overflow: overflow} }
}

func numbered(from, to int) (messages []runtime.Message, texts []string) {
	for i := from; i < to; i++ {
		messages, texts = append(messages, note{strconv.Itoa(i)}), append(texts, strconv.Itoa(i))
	}

	return messages, texts
}

func TestRejectTurnsNewMessagesAway(t *testing.T) {
	w := newWorld(t, bounded(runtime.Reject))
	messages, texts := numbered(0, 5)

	w.tell(ann, messages...)
	asked := w.begin(ann, read{})
	w.RunUntilIdle()

	w.ErrorIs(failure(t, asked), runtime.ErrMailboxFull)
	w.Equal(texts[:3], w.notes(ann))
	w.Len(w.DeadLetters(), 2)
	w.EqualValues(3, w.Handle().Stats().Rejections)
}

func TestDropOldestKeepsTheNewest(t *testing.T) {
	w := newWorld(t, bounded(runtime.DropOldest))
	messages, texts := numbered(0, 5)

	w.Post(ann, messages...)
	w.RunUntilIdle()

	w.Equal(texts[2:], w.notes(ann))
	w.JSONEq(`{"Text":"0"}`, string(w.DeadLetters()[0].Envelope.Payload))
}

func TestSpillKeepsEverythingInOrderAndLittleInMemory(t *testing.T) {
	w := newWorld(t, bounded(runtime.Spill))
	messages, texts := numbered(0, 60)

	w.Tasks.Hold(runtime.TaskLoad)
	w.tell(ann, messages[:30]...)
	w.AdvanceReal(time.Second)

	stats := w.Handle().Stats()
	w.Equal(3, stats.MailboxDepth)
	w.Equal(time.Second, stats.OldestMessage)

	w.Send(boss, note{"passes the full mailbox"})
	w.Len(w.notes(boss), 2)

	w.Tasks.Release(runtime.TaskLoad)

	for _, message := range messages[30:] {
		w.tell(ann, message)
		w.Pump()
	}

	w.RunUntilIdle()
	w.Equal(texts, w.notes(ann))
	w.Zero(w.Handle().Stats().MailboxDepth)
}

func TestCallersAreTurnedAwayWhenTheNodeIsFarBehind(t *testing.T) {
	w := newWorld(t)

	var err error
	for range 1 << 17 {
		if err = w.Handle().Tell(t.Context(), boss, read{}); err != nil {
			break
		}
	}

	w.ErrorIs(err, runtime.ErrOverloaded)
}

func TestStepRunsOneMessageAtATime(t *testing.T) {
	w := newWorld(t)
	w.Post(row("g", 1), note{"1"}, note{"2"})

	w.True(w.Step())
	w.EqualValues(1, w.tables.rows[row("g", 1)].Position)
	w.True(w.Step())
	w.EqualValues(2, w.tables.rows[row("g", 1)].Position)
	w.False(w.Step())
}

func TestARouterDealsToItsPool(t *testing.T) {
	w := newWorld(t, func(w *world) { w.journaled.Routees = 2 })
	messages, _ := numbered(0, 4)

	w.Post(runtime.Address{Kind: "journaled"}, messages...)
	w.RunUntilIdle()

	w.Equal([]string{"0", "2"}, w.notes(runtime.Address{Kind: "journaled", ID: "0"}))
	w.Equal([]string{"1", "3"}, w.notes(runtime.Address{Kind: "journaled", ID: "1"}))
}
