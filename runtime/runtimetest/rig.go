// Package runtimetest runs actors deterministically in tests, and holds the suites that every store must pass.
// It imports the runtime, its store in memory, and testify.
package runtimetest

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/runtime"
	"github.com/tranche-billing/tranche/runtime/memstore"
)

// ErrNoAnswer is what [Ask] returns when the node has gone idle and the ask is still waiting.
var ErrNoAnswer = errors.New("runtimetest: the node is idle, and the ask has no answer")

// Rig is a node that runs only when the test tells it to, on the test's goroutine.
type Rig struct {
	*runtime.Node

	Clock *Clock
	Store runtime.Store
	Tasks *Tasks

	t      testing.TB
	config runtime.Config
	probes []*Probe
}

// Start builds a node and lets it take its partitions. What the config leaves out is filled in with a store in
// memory, a [Clock] and the name "node". If it has a clock, that must be a *Clock. Its Schedule is replaced.
func Start(t testing.TB, config runtime.Config) *Rig {
	t.Helper()

	if config.Clock == nil {
		config.Clock = NewClock(time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC))
	}

	if config.Store == nil {
		config.Store = memstore.New(config.Clock)
	}

	if config.Name == "" {
		config.Name = "node"
	}

	clock, ok := config.Clock.(*Clock)
	require.True(t, ok, "a rig needs a *runtimetest.Clock")

	rig := &Rig{Clock: clock, Store: config.Store, t: t, config: config}
	rig.Restart()

	return rig
}

// Restart abandons the node, as a kill would, and starts another with its name, store and probes.
func (r *Rig) Restart() {
	r.t.Helper()

	// A node's message ids stem from its name and the real time of its start.
	r.Clock.AdvanceReal(time.Microsecond)
	r.Tasks = &Tasks{}
	r.config.Schedule = r.Tasks.schedule

	node, err := runtime.NewNode(r.config)
	require.NoError(r.t, err)

	r.Node = node
	for _, probe := range r.probes {
		node.Handle().RegisterResolver(probe.Address.Kind, probe.resolve)
	}

	r.RunUntilIdle()
}

// Send stores a message, and runs the node until it is idle.
func (r *Rig) Send(to runtime.Address, message runtime.Message) {
	r.t.Helper()
	r.Post(to, message)
	r.RunUntilIdle()
}

// Post stores messages and runs nothing, so that [runtime.Node.Step] can take them one at a time.
func (r *Rig) Post(to runtime.Address, messages ...runtime.Message) {
	r.t.Helper()

	for _, message := range messages {
		require.NoError(r.t, r.Handle().Send(r.t.Context(), to, message))
	}
}

// Advance moves business time on, and runs the node at each timer on the way and at the end.
func (r *Rig) Advance(span time.Duration) {
	until := r.Clock.Now().Add(span)
	r.RunUntilIdle()

	for r.Clock.Now().Before(until) {
		next, set := r.NextTimer()
		if !set || next.After(until) || !next.After(r.Clock.Now()) {
			next = until
		}

		r.Clock.Set(next)
		r.RunUntilIdle()
	}
}

// AdvanceReal moves real time on, in steps short enough for the node to keep its leases.
func (r *Rig) AdvanceReal(span time.Duration) {
	const step = 100 * time.Millisecond

	for r.RunUntilIdle(); span > 0; span -= step {
		r.Clock.AdvanceReal(min(span, step))
		r.RunUntilIdle()
	}
}

// DeadLetters lists the store's first thousand.
func (r *Rig) DeadLetters() []runtime.DeadLetter {
	r.t.Helper()

	letters, err := r.Handle().DeadLetters(r.t.Context(), 0, 1000)
	require.NoError(r.t, err)

	return letters
}

// Ask asks an actor, runs the node until it is idle, and returns the reply.
func Ask[R any](r *Rig, to runtime.Address, message runtime.Message) (R, error) {
	future := runtime.BeginAsk[R](context.Background(), r.Handle(), to, message)
	r.RunUntilIdle()

	select {
	case <-future.Done():
		return future.Result()
	default:
		var none R

		return none, ErrNoAnswer
	}
}
