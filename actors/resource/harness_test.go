package resource_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/actors/resource"
	"github.com/tranche-billing/tranche/runtime"
	"github.com/tranche-billing/tranche/runtime/memstore"
)

const (
	role    = "printer"
	allowed = 10 * time.Minute
)

var opening = time.Date(2027, time.January, 4, 9, 0, 0, 0, time.UTC)

// office is a running node with a manager, and remote actors that answer as told.
type office struct {
	*resource.Manager

	t      *testing.T
	store  runtime.Store
	clock  *runtime.ManualClock
	handle *runtime.Handle
	stop   func()

	mutex   sync.Mutex
	answers map[string]error
	sent    chan delivery
}

type delivery struct {
	actor string
	job   resource.Job
}

func open(t *testing.T) *office {
	t.Helper()

	o := &office{
		t: t, store: memstore.New(runtime.SystemClock{}), clock: runtime.NewManualClock(opening),
		answers: map[string]error{}, sent: make(chan delivery, 100),
	}
	o.start()

	return o
}

func (o *office) start() {
	o.Manager = resource.New(resource.Options{})

	config := runtime.Config{Store: o.store, Clock: o.clock, Kinds: []runtime.AnyKind{clerkKind()}}
	o.Install(&config)

	node, err := runtime.NewNode(config)
	require.NoError(o.t, err)

	o.handle = node.Handle()
	o.Attach(o.handle, o.send)

	ctx, cancel := context.WithCancel(o.t.Context())
	ended := make(chan error, 1)

	go func() { ended <- node.Run(ctx) }()

	o.stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(o.t, <-ended)
	})
	o.t.Cleanup(o.stop)
}

func (o *office) send(_ context.Context, to resource.Actor, job resource.Job) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()

	if o.answers[to.Key] == nil {
		o.sent <- delivery{actor: to.Key, job: job}
	}

	return o.answers[to.Key]
}

func (o *office) answer(key string, err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()

	o.answers[key] = err
}

func (o *office) hire(key string, lease resource.Period) {
	o.t.Helper()
	require.NoError(o.t, o.Register(o.t.Context(), resource.Actor{Key: key, Roles: []string{role}, Lease: lease}))
}

func (o *office) try(id string) (*resource.Report, error) {
	job := resource.Job{ID: id, Role: role, Label: "front desk", Request: resource.Request{Within: allowed}}
	return o.Dispatch(o.t.Context(), job, o.send)
}

// give returns the actor that got the job, or "" if none could.
func (o *office) give(id string) string {
	o.t.Helper()

	if _, err := o.try(id); err != nil {
		require.ErrorIs(o.t, err, resource.ErrNotSent)
		return ""
	}

	require.Len(o.t, o.sent, 1)

	return (<-o.sent).actor
}

func (o *office) complete(actor, id string) resource.Receipt {
	o.t.Helper()

	receipt, err := o.Report(o.t.Context(), resource.Report{Actor: actor, Request: id, Outcome: resource.Completed})
	require.NoError(o.t, err)

	return receipt
}

func (o *office) advance(sinceOpening time.Duration) {
	o.t.Helper()
	require.NoError(o.t, o.handle.AdvanceTo(o.t.Context(), opening.Add(sinceOpening)))
}
