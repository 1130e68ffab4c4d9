package runtime_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/tranche-billing/tranche/runtime"
	"github.com/tranche-billing/tranche/runtime/runtimetest"
)

func TestAllThatAUnitMissesIsLoadedTogether(t *testing.T) {
	const actors = 10_000

	w, turns := newWorld(t), 0
	visit := w.do(func(t *turn) {
		turns++

		id, _ := strconv.Atoi(t.Self().ID)
		other, _ := runtime.Peek[diary](t, row("north", actors+id))
		write(t, "saw %s", other.Notes[0])
	})

	for i := range actors {
		w.tables.insert(row("north", actors+i), strconv.Itoa(i))
	}

	w.run(ann, func(t *turn) {
		for i := range actors {
			t.Send(row("north", i), visit)
		}
	})

	w.Len(w.tables.loads, 2)
	w.Equal(2*actors, turns)
	w.Len(w.tables.saves, 1)
	w.Equal([]string{"saw 7"}, w.notes(row("north", 7)))
}

func TestAbsenceIsNotRemembered(t *testing.T) {
	w := newWorld(t)
	look := func(t *turn) {
		_, exists := runtime.Peek[diary](t, row("north", 1))
		write(t, "%v", exists)
	}

	w.run(ann, look)
	w.Empty(w.notes(row("north", 1)))

	w.tables.insert(row("north", 1), "inserted")
	w.run(ann, look)

	w.Equal([]string{"false", "true"}, w.notes(ann))
}

func TestAnAbsenceReadBeforeAMessageArrivedDoesNotHoldForIt(t *testing.T) {
	w := newWorld(t)

	w.Tasks.Hold(runtime.TaskLoad)
	w.tell(row("g", 1), read{})
	w.RunUntilIdle()

	early := w.Tasks.Take(runtime.TaskLoad)[0]
	early.Do()

	w.tables.insert(row("g", 1), "inserted")
	later := w.begin(row("g", 1), read{})
	w.RunUntilIdle()

	early.Report()
	w.release(runtime.TaskLoad)

	notes, err := later.Result()
	w.NoError(err)
	w.Equal([]string{"inserted"}, notes)
}

func TestAnExtraRowSavesALoad(t *testing.T) {
	w := newWorld(t)
	w.tables.insert(row("g", 9), "plan")
	w.tables.extra = []runtime.Address{row("g", 9)}

	w.run(row("g", 1), func(t *turn) {
		plan, _ := runtime.Peek[diary](t, row("g", 9))
		write(t, "%s", plan.Notes[0])
	})

	w.Len(w.tables.loads, 1)
	w.Equal([]string{"plan"}, w.notes(row("g", 1)))
}

func TestAnExtraRowNeverUndoesACommit(t *testing.T) {
	w := newWorld(t)
	plan := row("g", 9)
	w.tables.insert(plan, "old")
	w.tables.extra = []runtime.Address{plan}

	// The load reads the plan's old row. Before it reports, the plan commits and leaves memory.
	w.Tasks.Hold(runtime.TaskCommit)
	w.run(plan, func(t *turn) {
		write(t, "new")
		t.Stop(nil)
	})
	w.Tasks.Hold(runtime.TaskLoad)
	w.tell(row("g", 1), note{"hello"})
	w.RunUntilIdle()

	stale := w.Tasks.Take(runtime.TaskLoad)[0]
	stale.Do()
	w.release(runtime.TaskCommit)
	stale.Report()
	w.release(runtime.TaskLoad)

	w.Equal([]string{"old", "new"}, w.notes(plan))
}

func TestAnUnreadableRowFailsOnlyItsOwnMessages(t *testing.T) {
	w := newWorld(t)
	w.tables.rows[row("g", 1)] = runtime.Row{Actor: row("g", 1), Err: errBoom}

	w.tell(row("g", 2), note{"fine"})
	_, err := runtimetest.Ask[bool](w.Rig, row("g", 1), read{})

	var activation *runtime.ActivationError
	w.ErrorAs(err, &activation)
	w.ErrorIs(err, errBoom)
	w.Equal([]string{"fine"}, w.notes(row("g", 2)))

	w.tables.insert(row("g", 1), "repaired")
	w.Equal([]string{"repaired"}, w.notes(row("g", 1)))
}

func TestIdleActorsLeaveMemoryAndComeBack(t *testing.T) {
	w := newWorld(t, func(w *world) { w.config.MaxActivations = 10 })

	for i := range 100 {
		w.tell(row(strconv.Itoa(i), 0), note{"hello"})
	}

	w.run(ann, func(t *turn) { t.SetTimer("alarm", t.Now().Add(time.Hour), note{"rang"}) })
	w.LessOrEqual(w.Handle().Stats().Activations, 10)

	w.AdvanceReal(2 * time.Minute)
	w.Equal(1, w.Handle().Stats().Activations, "only the transient resident stays")

	w.Advance(time.Hour)
	w.Equal([]string{"rang"}, w.notes(ann))
	w.Equal([]string{"hello"}, w.notes(row("0", 0)))
}
