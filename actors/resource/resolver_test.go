package resource_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/actors/resource"
	"github.com/tranche-billing/tranche/runtime"
)

// A clerk knows nothing of billing. It has letters printed, and notes what it hears.
type (
	clerk struct{ Heard []string }

	printLetter struct{ Key string }
	recount     struct{}
)

func (printLetter) MessageName() string { return "print_letter" }
func (recount) MessageName() string     { return "recount" }

func clerkKind() *runtime.Kind[clerk] {
	return &runtime.Kind[clerk]{
		Name: "clerk",
		Handlers: []runtime.Handler[clerk]{
			runtime.On(func(t *runtime.Turn[clerk], message printLetter) error {
				t.EmitTo(resource.Role(role), message.Key, resource.Request{Action: resource.Action{Statement: "Print letter"}, Within: allowed})
				return nil
			}),
			runtime.On(func(t *runtime.Turn[clerk], report resource.Report) error {
				t.State.Heard = append(t.State.Heard, report.Request+" "+string(report.Outcome))
				return nil
			}),
			runtime.On(func(t *runtime.Turn[clerk], _ recount) error {
				t.Reply(t.State.Heard)
				return nil
			}),
		},
	}
}

func (o *office) order(clerkID string) delivery {
	o.t.Helper()
	require.NoError(o.t, o.handle.Send(o.t.Context(), runtime.Address{Kind: "clerk", ID: clerkID}, printLetter{Key: "letter"}))

	return <-o.sent
}

func (o *office) heardBy(clerkID string) []string {
	o.t.Helper()
	require.NoError(o.t, o.handle.Settle(o.t.Context()))

	heard, err := runtime.Ask[[]string](o.t.Context(), o.handle, runtime.Address{Kind: "clerk", ID: clerkID}, recount{})
	require.NoError(o.t, err)

	return heard
}

func TestAnyKindGetsWorkDoneAndHearsOnce(t *testing.T) {
	o := open(t)
	o.hire("a", always)

	first, second := o.order("1"), o.order("2")
	assert.Equal(t, "Print letter", first.job.Statement)
	assert.NotEqual(t, first.job.ID, second.job.ID, "two clerks may use one key")

	o.complete("a", first.job.ID)
	o.complete("a", first.job.ID)

	assert.Equal(t, []string{"letter completed"}, o.heardBy("1"))
	assert.Empty(t, o.heardBy("2"))
}

func TestSilenceAndTroubleGiveWayToALateCompletion(t *testing.T) {
	o := open(t)
	o.hire("a", always)
	id := o.order("1").job.ID
	o.advance(allowed)

	for _, outcome := range []resource.Outcome{resource.Troubled, resource.Troubled, resource.Completed, resource.Troubled} {
		_, err := o.Report(t.Context(), resource.Report{Actor: "a", Request: id, Outcome: outcome})
		require.NoError(t, err)
	}

	assert.Equal(t, []string{"letter silent", "letter troubled", "letter completed"}, o.heardBy("1"))
}
