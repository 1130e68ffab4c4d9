package runtimetest

import (
	"context"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/runtime"
)

// CrashPoints lists every crash point, in the order that a turn passes them.
func CrashPoints() []runtime.CrashPoint {
	return []runtime.CrashPoint{
		runtime.CrashBeforeTurn, runtime.CrashAfterTurn, runtime.CrashBeforeCommit,
		runtime.CrashAfterCommit, runtime.CrashAfterDispatch, runtime.CrashAfterEffect,
	}
}

// TestCrashes runs a small workload on a store again and again, and kills the node each time that it passes each
// crash point. After a restart, no turn may be lost or repeated. open returns an empty store.
func TestCrashes(t *testing.T, open func(*testing.T) runtime.Store) {
	t.Helper()

	store, clock := open(t), NewClock(instant)

	for _, point := range CrashPoints() {
		t.Run(string(point), func(t *testing.T) {
			passes := 1
			for runWorkload(t, store, clock, point, passes) {
				passes++
			}

			require.Greater(t, passes, 2, "the workload must pass the point more than once")
		})
	}
}

// The workload's orders each cause one of everything that a turn can do, and each of those comes back as a note.
type (
	order struct{ Number int }
	note  struct {
		From   string
		Number int
	}
	shipment struct{ Number int }
	payment  struct{ Number int }
	survey   struct{ Number int }

	// notes has, for each source, the numbers in the order that they came.
	notes map[string][]int
)

func (order) MessageName() string    { return "order" }
func (note) MessageName() string     { return "note" }
func (shipment) MessageName() string { return "shipment" }
func (payment) MessageName() string  { return "payment" }
func (survey) MessageName() string   { return "survey" }

// runWorkload crashes on the given pass of a point, and reports whether it got that far.
func runWorkload(t *testing.T, store runtime.Store, clock *Clock, point runtime.CrashPoint, pass int) bool {
	t.Helper()

	run := fmt.Sprintf("%s %d", point, pass)
	desk := runtime.Address{Kind: "desk", Group: run, ID: "front"}
	payments := map[int]int{}

	rig := Start(t, runtime.Config{
		Store: store, Clock: clock, Partitions: suitePartitions,
		Kinds: []runtime.AnyKind{deskKind()}, Workers: deskWorkers(payments),
		CrashAt: func(passing runtime.CrashPoint) bool {
			if passing == point {
				pass--
			}

			return passing == point && pass == 0
		},
	})

	rig.Post(desk, order{1}, order{2})
	rig.Advance(time.Hour)

	crashed, _ := rig.Stopped()
	if crashed {
		rig.Restart()
		rig.Advance(time.Hour)
	}

	got := notesOf(t, rig, desk)
	require.Equal(t, []int{1, 2}, got["order"], run)
	require.Equal(t, []int{1, 2}, notesOf(t, rig, neighbour(desk))["group"], run)
	require.Equal(t, []int{1, 2}, notesOf(t, rig, stranger(desk))["inbox"], run)

	for _, source := range []string{"timer", "shipment", "payment", "survey"} {
		require.ElementsMatch(t, []int{1, 2}, got[source], "%s: %s", run, source)
	}

	require.LessOrEqual(t, max(payments[1], payments[2]), 1, "%s: an effect with Unknown ran twice", run)
	requireNothingLeft(t, rig)

	return crashed
}

func neighbour(of runtime.Address) runtime.Address {
	return runtime.Address{Kind: of.Kind, Group: of.Group, ID: "back"}
}

func stranger(of runtime.Address) runtime.Address {
	return runtime.Address{Kind: of.Kind, Group: of.Group + " elsewhere"}
}

func deskKind() *runtime.Kind[notes] {
	keep := func(t *runtime.Turn[notes], n note) error {
		(*t.State)[n.From] = append((*t.State)[n.From], n.Number)

		return nil
	}

	take := func(t *runtime.Turn[notes], o order) error {
		key := strconv.Itoa(o.Number)

		t.Send(neighbour(t.Self()), note{"group", o.Number})
		t.Send(stranger(t.Self()), note{"inbox", o.Number})
		t.SetTimer(key, t.Now().Add(time.Minute), note{"timer", o.Number})
		t.Emit("shipment "+key, shipment(o))
		t.Emit("payment "+key, payment(o))
		t.Invoke(key, survey(o))

		return keep(t, note{"order", o.Number})
	}

	return &runtime.Kind[notes]{
		Name:          "desk",
		Initial:       func(runtime.Address) notes { return notes{} },
		SnapshotEvery: 3,
		Handlers:      []runtime.Handler[notes]{runtime.On(keep), runtime.On(take)},
	}
}

func deskWorkers(payments map[int]int) []runtime.Worker {
	return []runtime.Worker{
		runtime.Effect[shipment]{Run: func(_ context.Context, _ runtime.Call, s shipment) runtime.Message {
			return note{"shipment", s.Number}
		}},
		runtime.Effect[payment]{
			Run: func(_ context.Context, _ runtime.Call, p payment) runtime.Message {
				payments[p.Number]++

				return note{"payment", p.Number}
			},
			Unknown: func(_ runtime.Call, p payment) runtime.Message { return note{"payment", p.Number} },
		},
		runtime.Invocation[survey]{Run: func(_ context.Context, s survey) (runtime.Message, error) {
			return note{"survey", s.Number}, nil
		}},
	}
}

func notesOf(t *testing.T, rig *Rig, of runtime.Address) notes {
	t.Helper()

	latest, err := runtime.StateAt[notes](t.Context(), rig.Handle(), of, 0)
	require.NoError(t, err)

	return latest.State
}

func requireNothingLeft(t *testing.T, rig *Rig) {
	t.Helper()

	c := &storeCase{Assertions: require.New(t), t: t, store: rig.Store}
	recovery := c.recover(0, 1, 2, 3)

	c.Empty(recovery.Timers)
	c.Empty(recovery.Outbox)
	c.Empty(c.read(runtime.InboxQuery{}))
	c.Empty(rig.DeadLetters())
}
