package runtime_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tranche-billing/tranche/runtime"
)

// spawnAll has parents spawn children that each make one call, and returns how many each parent has spawned.
func (w *world) spawnAll(each int, parents ...runtime.Address) map[runtime.Address]int {
	spawned := map[runtime.Address]int{}
	call := w.do(func(t *turn) { t.Emit("key", charge{t.Self().Group}) })

	w.onCredit = func(t *turn) {
		for spawned[t.Self()] < each && t.Spawn(row(t.Self().ID, spawned[t.Self()]), call, "pool") {
			spawned[t.Self()]++
		}
	}

	for _, parent := range parents {
		w.tell(parent, w.do(w.onCredit))
	}

	w.RunUntilIdle()

	return spawned
}

func stoppingOnResult(w *world) {
	w.rows.Handlers = append([]runtime.Handler[diary]{runtime.On(func(t *turn, _ note) error {
		t.Save()
		t.Stop(read{})

		return nil
	})}, w.rows.Handlers...)
}

func TestCreditIsSharedFairlyAndNeverExceeded(t *testing.T) {
	w := newWorld(t, stoppingOnResult)
	w.Tasks.Hold(runtime.TaskEffect)

	spawned := w.spawnAll(40, ann, amy, bob)
	w.Empty(spawned, "a pool that is not set gives nothing")

	w.Handle().SetCredit("pool", runtime.Credit{Slots: 4})

	for range 30 {
		w.RunUntilIdle()

		calls := w.Tasks.Take(runtime.TaskEffect)
		w.Len(calls, 4)

		counts := append(slices.Collect(maps.Values(spawned)), spawned[bob])
		w.LessOrEqual(slices.Max(counts)-slices.Min(counts), 4)

		for _, call := range calls {
			call.Do()
			call.Report()
		}
	}

	w.RunUntilIdle()
	w.Len(w.calls, 120)
	w.Equal(4, w.Handle().Stats().Activations, "the children have left memory")
}

func TestCreditWaitsForItsTimeAndKeepsItsRate(t *testing.T) {
	w := newWorld(t, stoppingOnResult)
	w.Handle().SetCredit("pool", runtime.Credit{Slots: 100, PerSecond: 10, NotBefore: epoch.Add(time.Hour)})

	w.spawnAll(100, boss)
	w.AdvanceReal(time.Second)
	w.Empty(w.calls)

	next, _ := w.NextTimer()
	w.Equal(epoch.Add(time.Hour), next)

	w.Advance(time.Hour)
	w.AdvanceReal(2 * time.Second)
	w.Len(w.calls, 21)
}

func TestASlotComesBackWhateverHappens(t *testing.T) {
	w := newWorld(t)
	w.Handle().SetCredit("pool", runtime.Credit{Slots: 1})

	free := func(after string) {
		credit := 0
		w.run(boss, func(t *turn) { credit = t.Credit("pool") })
		w.Equal(1, credit, after)
	}

	w.run(boss, func(t *turn) {
		t.Spawn(row("g", 1), note{"never"}, "pool")
		panic(errBoom)
	})
	free("the parent's turn failed")

	w.run(boss, func(t *turn) { t.Spawn(row("g", 2), w.poison(), "pool") })
	free("the child failed")

	w.tables.rows[row("g", 3)] = runtime.Row{Actor: row("g", 3), Err: errBoom}
	w.run(boss, func(t *turn) { t.Spawn(row("g", 3), note{"unreadable"}, "pool") })
	free("the child could not be loaded")
	w.Equal([]string{"started", "failed 2", "failed 3"}, w.notes(boss))

	w.run(boss, func(t *turn) { t.Spawn(row("g", 4), note{"never stops"}, "pool") })
	w.store.failNext(errDown, false)
	w.Send(ann, note{"fault"})
	free("the partition was taken over")
}

func TestAChildThatStopsKeepsItsWaitingMessages(t *testing.T) {
	w := newWorld(t)
	child := row("g", 1)

	w.run(ann, func(t *turn) { t.Watch(child) })
	w.run(boss, func(t *turn) {
		first := t.Spawn(child, w.do(func(t *turn) { t.Stop(note{"report"}) }), "")
		write(t, "%v %v %d", first, t.Spawn(child, note{"twice"}, ""), t.Children())
		t.Tell(child, note{"behind the stop"})
	})

	w.Equal([]string{"started", "true false 1", "report"}, w.notes(boss))
	w.Equal([]string{"behind the stop"}, w.notes(child))
	w.Equal([]string{"terminated 1"}, w.notes(ann))
}

func TestMemoryIsBoundedAsChildrenPassThrough(t *testing.T) {
	w := newWorld(t, func(w *world) { w.config.MaxActivations = 200 })
	w.Handle().SetCredit("pool", runtime.Credit{Slots: 50})

	const children = 5000

	spawned, most := 0, 0
	visit := w.do(func(t *turn) {
		runtime.Peek[diary](t, runtime.Address{Kind: "row", Group: "one payer", ID: "plan of " + t.Self().ID})
		t.Save()
		t.Stop(nil)
	})
	w.onCredit = func(t *turn) {
		for spawned < children && t.Spawn(row("one payer", spawned), visit, "pool") {
			spawned++
		}
	}

	for w.tell(boss, w.do(w.onCredit)); w.Pump(); {
		most = max(most, w.Handle().Stats().Activations)
	}

	w.Len(w.tables.rows, children)
	w.Less(most, 400)
}

func supervising(supervisor runtime.Supervisor, directive runtime.Directive) func(*world) {
	return func(w *world) {
		supervisor.Decide = func(runtime.Failure) runtime.Directive { return directive }
		w.resident.Supervisor = supervisor
	}
}

func (w *world) spawn(children ...runtime.Address) {
	w.run(boss, func(t *turn) {
		for _, child := range children {
			t.Spawn(child, note{"spawned"}, "")
		}
	})
}

func TestResumeSkipsThePoisonAndKeepsTheChild(t *testing.T) {
	w := newWorld(t, supervising(runtime.Supervisor{}, runtime.Resume))
	w.spawn(ann)

	w.Post(ann, w.poison(), w.do(func(t *turn) { t.Stop(note{"report"}) }))

	w.RunUntilIdle()
	w.Equal([]string{"started", "report"}, w.notes(boss))
	w.Len(w.DeadLetters(), 1)
}

func TestRestartsBackOffAndThenGiveUp(t *testing.T) {
	w := newWorld(t, supervising(runtime.Supervisor{MaxRestarts: 2}, runtime.Restart))
	w.spawn(ann, amy)

	var tries []time.Duration

	w.Post(ann, w.do(func(t *turn) {
		tries = append(tries, t.Now().Sub(epoch))
		panic(errBoom)
	}), note{"behind"})
	w.Send(amy, note{"same group"})

	w.Equal([]string{"spawned", "same group"}, w.notes(amy), "the back-off delays no other")

	w.Advance(time.Minute)

	w.Equal([]time.Duration{0, time.Second, 3 * time.Second}, tries)
	w.Equal([]string{"spawned", "started", "started", "behind"}, w.notes(ann))
	w.Equal([]string{"started", "failed ann"}, w.notes(boss))
	w.EqualValues(2, w.Handle().Stats().Restarts)
	w.Len(w.DeadLetters(), 1)
}

func TestARestartRebuildsTransientState(t *testing.T) {
	w, tries := newWorld(t, supervising(runtime.Supervisor{}, runtime.Restart)), 0

	w.Send(boss, note{"forgotten"})
	w.run(boss, func(t *turn) {
		if tries++; tries == 1 {
			panic(errBoom)
		}

		write(t, "second try")
	})
	w.Advance(time.Second)

	w.Equal([]string{"started", "second try"}, w.notes(boss))
}

func TestAllForOneTakesTheSiblingsAlong(t *testing.T) {
	w := newWorld(t, supervising(runtime.Supervisor{AllForOne: true, MaxRestarts: 1}, runtime.Restart))
	w.spawn(ann, bob)

	w.Send(ann, w.poison())
	w.Equal([]string{"spawned", "started"}, w.notes(bob))

	w.Advance(time.Second)
	w.ElementsMatch([]string{"started", "failed ann", "failed bob"}, w.notes(boss), "two senders have no order between them")
}

func TestEscalationGoesToTheGrandparent(t *testing.T) {
	var decided []string

	deciding := func(directive runtime.Directive) runtime.Supervisor {
		return runtime.Supervisor{Decide: func(f runtime.Failure) runtime.Directive {
			decided = append(decided, fmt.Sprint(f.Actor.ID, " ", directive == runtime.Stop))

			return directive
		}}
	}
	w := newWorld(t, func(w *world) {
		w.resident.Supervisor, w.journaled.Supervisor = deciding(runtime.Stop), deciding(runtime.Escalate)
	})

	w.spawn(ann)
	w.run(bob, func(t *turn) { t.Watch(row("g", 2)) })
	w.run(ann, func(t *turn) {
		for id := range 2 {
			t.Spawn(row("g", id+1), note{strconv.Itoa(id)}, "")
		}
	})
	w.Send(row("g", 1), w.poison())

	w.Equal([]string{"1 false", "ann true"}, decided)
	w.Equal([]string{"started", "failed ann"}, w.notes(boss))
	w.Equal([]string{"terminated 2"}, w.notes(bob), "a failed parent's children stop with it")
}
