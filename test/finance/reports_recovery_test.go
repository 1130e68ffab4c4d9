package finance

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/finance/reports"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/fakegateway"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
)

func TestRecoveryFollowsTheMoneyAndNotTheStatus(t *testing.T) {
	type object = apptest.Object

	testdb.Each(t, func(t *testing.T, dsn string) {
		s := apptest.Start(t, apptest.Options{DSN: dsn})
		s.Gateway.Always("tok_1", fakegateway.Declined("insufficient_funds", installment.RetryLater))

		do := func(plan apptest.Plan, action string, body any) {
			t.Helper()

			answer := s.Post(plan.Path(action), body)
			assert.Less(t, answer.Status, http.StatusMultipleChoices, "%s", answer.Body)
		}
		planOf := func(total money.Amount) apptest.Plan {
			return s.MakePlan(object{"total": total, "schedule": object{"start": "2027-01-02", "count": 1, "interval": "month"}})
		}
		stands := func(recovered, open, lost money.Amount) {
			t.Helper()

			total := apptest.Decode[reports.Recovery](s.Get("/v1/reports/recovery").Expect(http.StatusOK)).Lines[0].Total
			assert.Equal(t, []money.Amount{150000, recovered, open, lost},
				[]money.Amount{total.Declined.Amount, total.Recovered.Amount, total.Open.Amount, total.Lost.Amount})
		}

		large, small := planOf(120000), planOf(50000)
		do(large, "credit", object{"amount": 20000})
		s.Advance("2027-01-02T12:00:00Z")
		stands(0, 150000, 0)

		do(large, "payments", object{"amount": 90000, "reference": "1041"})
		do(small, "credit", object{"amount": 50000})
		stands(90000, 10000, 50000)

		do(large, "spread", object{"count": 4, "start": "2027-02-01"})
		stands(90000, 10000, 50000)

		do(large, "payments", object{"amount": 3000, "reference": "1042"})
		stands(93000, 7000, 50000)

		do(large, "write-off", nil)
		stands(93000, 0, 57000)

		do(large, "payments", object{"amount": 2500, "reference": "1043"})
		stands(95500, 0, 54500)
	})
}
