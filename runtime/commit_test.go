package runtime_test

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/tranche-billing/tranche/runtime"
	"github.com/tranche-billing/tranche/runtime/runtimetest"
)

func TestTurnsThatRunDuringACommitShareTheNext(t *testing.T) {
	w := newWorld(t)
	w.tables.insert(row("g", 1), "inserted")

	w.Tasks.Hold(runtime.TaskCommit)
	w.tell(ann, note{"first"})
	w.RunUntilIdle()

	for range 3 {
		w.tell(row("g", 1), note{"more"})
		w.tell(row("h", 2), note{"new"})
		w.RunUntilIdle()
	}

	w.release(runtime.TaskCommit)

	w.Len(w.store.batches, 2)
	w.Empty(w.store.batches[1].Entries, "a table-backed kind keeps no journal")
	w.Empty(w.store.batches[1].Snapshots)
	w.Equal([][]runtime.Change{{
		{Actor: row("g", 1), From: 1, To: 4, Before: &diary{[]string{"inserted"}}, After: &diary{[]string{"inserted", "more", "more", "more"}}},
		{Actor: row("h", 2), From: 0, To: 3, After: &diary{[]string{"new", "new", "new"}}},
	}}, w.tables.saves)
}

func TestNothingLeavesBeforeEarlierTurnsHaveCommitted(t *testing.T) {
	w := newWorld(t)

	w.Tasks.Hold(runtime.TaskCommit)
	w.run(ann, func(t *turn) { t.Emit("key", echo{"effect"}) })

	readOnly := w.begin(bob, read{})
	w.RunUntilIdle()
	w.False(finished(readOnly))
	w.Empty(w.calls)

	w.release(runtime.TaskCommit)
	w.NoError(failure(t, readOnly))
	w.Equal([]string{"effect"}, w.calls)
}

func TestATurnThatChangesNothingWritesNothing(t *testing.T) {
	w := newWorld(t)
	w.tables.insert(row("g", 1), "kept")

	w.tell(row("g", 1), w.do(func(t *turn) { t.State.Notes = []string{"not saved"} }))
	w.tell(boss, note{"in memory"})

	w.Empty(w.notes(ann))
	w.Equal([]string{"kept"}, w.notes(row("g", 1)))
	w.Empty(w.store.batches)
}

func TestAUnitCommitsOrFailsWhole(t *testing.T) {
	w := newWorld(t)

	w.run(ann, func(t *turn) {
		write(t, "lost")
		t.Record("lost")
		t.Emit("key", echo{"lost"})
		t.SetTimer("timer", t.Now(), note{"lost"})
		t.Send(bob, note{"lost"})
		t.Send(row("north", 1), note{"lost"})
		t.Send(amy, w.poison())
	})

	w.Empty(w.notes(ann))
	w.Empty(w.notes(bob))
	w.Empty(w.notes(row("north", 1)))
	w.Empty(w.tables.records)
	w.Empty(w.calls)
	w.Len(w.DeadLetters(), 1)
	w.Equal(ann, w.DeadLetters()[0].Envelope.To)
}

func TestNoOtherMessageOfTheGroupRunsInsideAUnit(t *testing.T) {
	w := newWorld(t)

	w.tell(ann, w.do(func(t *turn) {
		t.Send(row("north", 1), w.do(func(t *turn) { t.Send(amy, note{"caused"}) }))
	}))
	w.tell(amy, note{"later"})

	w.Equal([]string{"caused", "later"}, w.notes(amy))
}

func TestTheMessagesOfATurnThatGoesFirstOvertakeThoseThatWaitInItsUnit(t *testing.T) {
	w := newWorld(t)

	w.run(ann, func(t *turn) {
		t.Send(row("north", 1), w.do(func(t *turn) {
			t.Send(amy, note{"first"})
			t.GoFirst()
			t.Send(row("north", 2), w.do(func(t *turn) { t.Send(amy, note{"caused"}) }))
			t.Send(amy, note{"second"})
		}))
		t.Send(amy, note{"waited"})
	})

	w.Equal([]string{"first", "second", "waited", "caused"}, w.notes(amy))
}

func TestOneUnitThatTheStoreRefusesIsSetAside(t *testing.T) {
	w := newWorld(t)

	for i := range 50 {
		w.tell(row(strconv.Itoa(i%5), 0), w.do(func(t *turn) {
			write(t, "%d", i)
			if i == 27 {
				t.Record(errBoom)
			}
		}))
	}

	w.Equal([]string{"2", "7", "12", "17", "22", "32", "37", "42", "47"}, w.notes(row("2", 0)))
	w.Len(w.notes(row("3", 0)), 10)
	w.Len(w.DeadLetters(), 1)
	w.Contains(w.DeadLetters()[0].Reason, "boom")
	w.True(w.Handle().Ready())
}

func TestADeadlockRunsTheTurnsAgain(t *testing.T) {
	w := newWorld(t)

	w.store.failNext(runtime.ErrRetry, false)
	w.tell(boss, note{"transient"}, w.do(func(t *turn) { t.Emit("key", echo{"once"}) }))
	w.RunUntilIdle()

	w.Equal([]string{"started", "transient", "once"}, w.notes(boss))
	w.Equal([]string{"once"}, w.calls)
}

func TestAConflictReloadsTheActorAndDispatchesNothing(t *testing.T) {
	w := newWorld(t)

	w.Tasks.Hold(runtime.TaskCommit)
	w.run(row("g", 1), func(t *turn) {
		write(t, "saw %v", t.Exists())
		t.Emit("key", echo{strconv.FormatBool(t.Exists())})
	})
	w.tables.insert(row("g", 1), "from outside")
	w.release(runtime.TaskCommit)

	w.Equal([]string{"from outside", "saw true", "true"}, w.notes(row("g", 1)))
	w.Equal([]string{"true"}, w.calls)
}

func TestAnUnansweredCommitIsNeitherLostNorRepeated(t *testing.T) {
	for _, lands := range []bool{true, false} {
		w := newWorld(t)

		w.store.failNext(errDown, lands)
		w.run(ann, func(t *turn) {
			write(t, "turn")
			t.Emit("key", charge{"card"})
		})

		if lands {
			w.Equal([]string{"turn", "unknown card"}, w.notes(ann))
			w.Empty(w.calls)
		} else {
			w.Equal([]string{"turn", "charged card"}, w.notes(ann))
		}
	}
}

func TestAnAskInAnUnansweredCommitSaysThatItsOutcomeIsUnknown(t *testing.T) {
	w := newWorld(t)

	w.store.failNext(errDown, true)
	_, err := runtimetest.Ask[bool](w.Rig, ann, note{"maybe"})

	w.ErrorIs(err, runtime.ErrOutcomeUnknown)
}

func TestAFailingStoreMakesTheNodeUnreadyUntilItIsBack(t *testing.T) {
	takeovers := 0
	w := newWorld(t, func(w *world) { w.config.OnTakeover = func([]int) { takeovers++ } })

	w.Tasks.Hold(runtime.TaskEffect)
	w.run(ann, func(t *turn) { t.Emit("key", charge{"card"}) })

	w.store.down = true
	w.release(runtime.TaskEffect)
	w.AdvanceReal(time.Minute)

	_, err := runtimetest.Ask[bool](w.Rig, ann, read{})
	w.ErrorIs(err, runtime.ErrUnavailable)
	w.False(w.Handle().Ready())

	w.store.down = false
	w.AdvanceReal(time.Second)

	w.True(w.Handle().Ready())
	w.Equal(2, takeovers)
	w.Equal([]string{"charged card"}, w.notes(ann), "the result outlasts the fault")
}

func TestAPauseFromElsewhereFencesTheTurnsThatRequireItOff(t *testing.T) {
	w := newWorld(t)
	open := w.do(func(t *turn) {
		if t.Paused() {
			write(t, "held")

			return
		}

		t.RequireUnpaused()
		t.Emit("second", charge{"second"})
	})

	w.Tasks.Hold(runtime.TaskEffect)
	w.run(ann, func(t *turn) { t.Emit("first", charge{"first"}) })
	w.NoError(w.store.SetPaused(t.Context(), true, nil))

	w.Tasks.Release(runtime.TaskEffect)
	w.tell(ann, open)

	w.Equal([]string{"charged first", "held"}, w.notes(ann))
	w.Equal([]string{"first"}, w.calls)
	w.True(w.Handle().Paused())

	audited := false
	w.NoError(w.Handle().SetPaused(t.Context(), false, func(context.Context) error {
		audited = true

		return nil
	}))
	w.Send(ann, open)

	w.True(audited)
	w.Equal([]string{"first", "second"}, w.calls)
	w.Equal([]string{"started", "paused true", "paused false"}, w.notes(boss))
}
