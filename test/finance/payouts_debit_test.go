package finance

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tranche-billing/tranche/internal/finance/payouts"
	"github.com/tranche-billing/tranche/internal/finance/reports"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/fakestripe"
)

func TestADebitInFlightIsNoDifferenceHoweverItEnds(t *testing.T) {
	s, stripe := apptest.StartWithStripe(t)
	stripe.Save("cus_2:pm_2", fakestripe.Method{})

	payOut := func(from, to string) outcomes {
		body := object{"gateway": "stripe", "gateway_payout_id": stripe.PayOut(), "from": from, "to": to}

		return apptest.Decode[payouts.Payout](s.Post("/v1/payouts/fetch", body).Expect(http.StatusOK)).Totals[0].Outcomes
	}

	account := object{"gateway": "stripe", "token": "cus_2:pm_2", "kind": "ach"}
	s.EnqueueMany(2, object{"payment_method": account})
	s.Settle()

	assert.Equal(t, reports.Sum{Count: 2, Amount: 2000}, payOut("2027-01-01", "2027-01-01")["in_flight"])
	assert.Empty(t, queue(s))

	s.Advance("2027-01-06")
	s.SendStripeEvents(stripe.Settle(stripe.Intents()[0].ID), stripe.Fail(stripe.Intents()[1].ID, "account_closed"))

	assert.Equal(t, reports.Sum{Count: 1, Amount: -1000}, payOut("2027-01-02", "2027-01-06")[payouts.Matched])
	assert.Empty(t, queue(s))
}
