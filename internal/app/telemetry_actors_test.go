package app_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/actors/resource"
	"github.com/tranche-billing/tranche/actors/resource/humhttp"
	"github.com/tranche-billing/tranche/internal/app"
	"github.com/tranche-billing/tranche/internal/config"
	"github.com/tranche-billing/tranche/internal/gateway/remote"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/fakegateway"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
	"github.com/tranche-billing/tranche/runtime"
)

type (
	begin  struct{}
	errand struct{}
	flaw   struct{}
)

func (begin) MessageName() string  { return "begin" }
func (errand) MessageName() string { return "errand" }
func (flaw) MessageName() string   { return "flaw" }

// withClumsyKind adds a kind that never takes its effect's result, and that is restarted after a flaw.
func withClumsyKind(settings *runtime.Config) {
	settings.Workers = append(settings.Workers, runtime.Effect[errand]{
		Run: func(context.Context, runtime.Call, errand) runtime.Message { return protocol.Result{} },
	})
	settings.Kinds = append(settings.Kinds, &runtime.Kind[int]{
		Name:       "clumsy",
		Supervisor: runtime.Supervisor{Decide: func(runtime.Failure) runtime.Directive { return runtime.Restart }},
		Handlers: []runtime.Handler[int]{
			runtime.On(func(t *runtime.Turn[int], _ begin) error {
				t.Emit("errand", errand{})

				return nil
			}),
			runtime.On(func(*runtime.Turn[int], flaw) error { return assert.AnError }),
			runtime.OnIf(func(*runtime.Turn[int], protocol.Result) bool { return false }, nil),
		},
	})
}

func requireMetrics(s *apptest.Service, lines ...string) {
	s.T.Helper()

	metrics := string(s.Get("/metrics").Expect(http.StatusOK).Body)
	for _, line := range lines {
		require.Regexp(s.T, `(?m)^tranche_`+line+`$`, metrics)
	}
}

func TestTheRuntimesTroublesAreCountedAndAnUnhandledResultOutlastsARestart(t *testing.T) {
	s := apptest.Start(t, apptest.Options{Configure: func(o *app.Options) { o.Tune = withClumsyKind }})
	requireMetrics(s, "restarts_total 0", "rejections_total 0", "failed_turns_total 0", "mailbox_depth [0-9]+", "unhandled_results_total 0")

	require.NoError(t, s.App.Node.Send(t.Context(), runtime.Address{Kind: "clumsy", ID: "1"}, flaw{}))
	s.Settle()
	requireMetrics(s, "restarts_total 1", "failed_turns_total 1", `turn_seconds_total [0-9.e-]*[1-9][0-9.e-]*`)
	requireMetrics(s, "slow_turns_total [0-9]+", `slowest_turn_seconds [0-9.e-]*[1-9][0-9.e-]*`)

	require.NoError(t, s.App.Node.Send(t.Context(), runtime.Address{Kind: "clumsy", ID: "2"}, begin{}))
	s.Settle()
	requireMetrics(s, "unhandled_results_total 1", "gateway_results_waiting 1", "dead_letters_waiting 1")

	s.Restart("")
	requireMetrics(s, "unhandled_results_total 0", "gateway_results_waiting 1")
}

func TestAChargeThatARemoteActorHoldsIsALongCharging(t *testing.T) {
	testdb.Each(t, func(t *testing.T, dsn string) {
		s := apptest.Start(t, apptest.Options{DSN: dsn, Configure: func(o *app.Options) {
			o.Config.Gateways["floor"] = config.Gateway{
				Type: "remote", Own: &remote.Options{Role: "charger", Secret: fakegateway.Secret}, Concurrency: 8, Timeout: time.Hour,
			}
		}})

		silent := apptest.Serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		manager := humhttp.Client{URL: s.URL + "/v1/resource-manager", Key: apptest.AdminKey}
		require.NoError(t, manager.Register(t.Context(), resource.Actor{Roles: []string{"charger"}, Address: silent}))

		s.Enqueue(apptest.Object{"amount": 100, "payment_method": apptest.Object{"gateway": "floor", "token": "tok_1"}})
		s.Wait(20 * time.Minute)
		requireMetrics(s, "oldest_charging_seconds 1200")

		s.Wait(time.Hour)
		requireMetrics(s, "oldest_charging_seconds 0")
	})
}
