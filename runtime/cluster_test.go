package runtime_test

import (
	"context"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/runtime"
	"github.com/tranche-billing/tranche/runtime/runtimetest"
)

func sixteen(w *world) { w.config.Partitions = 16 }

// pass moves real time on for the nodes that are running. They share one clock.
func pass(span time.Duration, nodes ...*runtimetest.Rig) {
	for ; span > 0; span -= 50 * time.Millisecond {
		nodes[0].Clock.AdvanceReal(50 * time.Millisecond)

		for _, node := range nodes {
			node.RunUntilIdle()
		}
	}
}

func shares(nodes ...*runtimetest.Rig) (counts []int) {
	for _, node := range nodes {
		counts = append(counts, node.Handle().Stats().Partitions)
	}

	return counts
}

// inPartition finds a diarist that lives in one of sixteen partitions.
func inPartition(partition int) runtime.Address {
	for i := 0; ; i++ {
		if group := strconv.Itoa(i); runtime.PartitionOf(group, 16) == partition {
			return runtime.Address{Kind: "journaled", Group: group}
		}
	}
}

func TestPartitionOfNeverChanges(t *testing.T) {
	// FNV-1a gives 0xe40c292c for "a", and 0xbf9cf968 for "foobar".
	require.Equal(t, 0xc, runtime.PartitionOf("a", 16))
	require.Equal(t, 0x168, runtime.PartitionOf("foobar", 1024))
}

func TestPartitionsFollowNodesAsTheyComeAndGo(t *testing.T) {
	w := newWorld(t, sixteen)
	second, third := w.peer("second"), w.peer("third")

	pass(3*time.Second, w.Rig, second, third)
	w.Equal([]int{6, 5, 5}, shares(w.Rig, second, third))

	third.Handle().Stop()
	pass(1100*time.Millisecond, third, w.Rig, second)
	w.Equal([]int{8, 8, 0}, shares(w.Rig, second, third), "a clean stop hands over at the next renewal")

	pass(12*time.Second, second)
	w.Equal([]int{16}, shares(second), "a dead node's work is taken over")
}

func TestAnyNodeServesAnyAsk(t *testing.T) {
	w := newWorld(t, sixteen)
	other := w.peer("other")
	pass(3*time.Second, w.Rig, other)

	far := inPartition(15)
	w.ErrorIs(w.Handle().Tell(t.Context(), far, note{}), runtime.ErrNotLocal)

	silent, poisoned, asked := w.begin(far, note{"hello"}), w.begin(far, w.poison()), w.begin(far, read{})
	pass(300*time.Millisecond, w.Rig, other)

	var failed *runtime.TurnError
	w.ErrorAs(failure(t, poisoned), &failed)
	w.ErrorIs(failed, runtime.ErrPanic)
	w.ErrorIs(failure(t, silent), runtime.ErrNoReply)
	w.NoError(failure(t, asked))

	notes, _ := asked.Result()
	w.Equal([]string{"hello"}, notes)
}

func TestAFrozenNodesCommitIsFenced(t *testing.T) {
	w := newWorld(t)

	w.Tasks.Hold(runtime.TaskCommit)
	w.run(ann, func(t *turn) { t.Emit("key", charge{"card"}) })

	other := w.peer("other")
	pass(12*time.Second, other)
	w.release(runtime.TaskCommit)
	pass(3*time.Second, w.Rig, other)

	w.Equal([]string{"card"}, w.calls)
	w.Equal([]string{"charged card"}, w.notes(ann))
}

func TestAHandOverWaitsForEffectsInFlight(t *testing.T) {
	w := newWorld(t, sixteen)
	moving := inPartition(15)

	w.Tasks.Hold(runtime.TaskEffect)
	w.run(moving, func(t *turn) { t.Emit("key", charge{"card"}) })

	other := w.peer("other")
	pass(5*time.Second, w.Rig, other)
	w.Equal([]int{9, 7}, shares(w.Rig, other))

	w.Tasks.Release(runtime.TaskEffect)
	pass(2*time.Second, w.Rig, other)
	w.Equal([]int{8, 8}, shares(w.Rig, other))

	notes, err := runtimetest.Ask[[]string](other, moving, read{})
	w.NoError(err)
	w.Equal([]string{"charged card"}, notes)
}

func TestAStopStartsNoMoreWorkAndRecordsWhatIsInFlight(t *testing.T) {
	w := newWorld(t, stoppingOnResult)
	w.Handle().SetCredit("pool", runtime.Credit{Slots: 3})
	w.Tasks.Hold(runtime.TaskEffect)
	w.spawnAll(10, boss)

	w.Handle().Stop()
	refused := w.begin(ann, read{})
	w.AdvanceReal(time.Second)

	stopped, _ := w.Stopped()
	w.False(stopped)
	w.ErrorIs(failure(t, refused), runtime.ErrUnavailable)

	w.release(runtime.TaskEffect)

	stopped, err := w.Stopped()
	w.True(stopped)
	w.NoError(err)
	w.Len(w.calls, 3)
	w.Len(w.tables.rows, 3)
}

func TestAStopDoesNotWaitForEver(t *testing.T) {
	w := newWorld(t)
	w.Tasks.Hold(runtime.TaskEffect)
	w.run(ann, func(t *turn) { t.Emit("key", charge{"card"}) })

	w.Handle().Stop()
	w.AdvanceReal(30 * time.Second)

	stopped, _ := w.Stopped()
	w.True(stopped)

	w.Restart()
	w.Equal([]string{"unknown card"}, w.notes(ann))
}

func TestTheTakeoverHookSetsCreditBeforeAnyTurn(t *testing.T) {
	var (
		w       *world
		credits []int
	)

	w = newWorld(t, func(plan *world) {
		plan.config.OnTakeover = func([]int) {
			if w != nil {
				w.Handle().SetCredit("pool", runtime.Credit{})
			}
		}
		plan.resident.Start = func(t *turn) error {
			credits = append(credits, t.Credit("pool"))

			return nil
		}
	})

	w.Handle().SetCredit("pool", runtime.Credit{Slots: 5})
	w.store.failNext(errDown, false)
	w.Send(ann, note{"fault"})

	w.Equal([]int{0, 0}, credits)
}

func TestASingletonStartsOnOneNode(t *testing.T) {
	w := newWorld(t, sixteen, func(w *world) { w.journaled.Placement = runtime.Singleton })

	w.Equal([]string{"started"}, w.notes(runtime.Address{Kind: "journaled"}))
	w.ErrorIs(w.Handle().Send(t.Context(), ann, note{}), runtime.ErrBadName)
}

func TestAStoreWithAnotherNumberOfPartitionsEndsTheRun(t *testing.T) {
	w := newWorld(t)
	w.config.Partitions = 2

	node, err := runtime.NewNode(w.config)
	w.NoError(err)
	w.ErrorIs(node.Run(t.Context()), runtime.ErrRejected)
}

func TestALiveNodeAdvancesThroughEachTimer(t *testing.T) {
	w := planWorld(t, runtime.NewManualClock(epoch))
	w.config.Store = w.store.Store

	node, err := runtime.NewNode(w.config)
	w.NoError(err)

	ctx, stop := context.WithCancel(t.Context())
	handle, ended := node.Handle(), make(chan error)

	go func() { ended <- node.Run(ctx) }()

	var daily runtime.Message

	daily = w.do(func(t *turn) {
		t.Emit("key", echo{t.Now().Format(time.DateOnly)})
		t.SetTimer("daily", t.Now().AddDate(0, 0, 1), daily)
	})
	w.NoError(handle.Send(ctx, row("g", 1), daily))
	w.NoError(handle.AdvanceTo(ctx, epoch.AddDate(0, 0, 1000).Add(time.Hour)))

	notes, err := runtime.Ask[[]string](ctx, handle, row("g", 1), read{})
	w.NoError(err)
	w.Len(notes, 1001)
	w.Equal("2029-09-27", notes[1000])
	w.Error(handle.AdvanceTo(ctx, epoch))

	// Settle waits for a rate, which runs on real time.
	left := 5
	w.onCredit = func(t *turn) {
		for left > 0 && t.Spawn(row(fmt.Sprint("child ", left), 0), w.do(func(t *turn) { t.Stop(nil) }), "pool") {
			left--
		}
	}

	handle.SetCredit("pool", runtime.Credit{Slots: 5, PerSecond: 39})
	w.NoError(handle.Tell(ctx, boss, w.do(w.onCredit)))
	w.NoError(handle.Settle(ctx))
	w.Zero(left)

	stop()
	w.NoError(<-ended)

	_, err = runtime.Ask[bool](t.Context(), handle, ann, read{})
	w.ErrorIs(err, runtime.ErrUnavailable)
}
