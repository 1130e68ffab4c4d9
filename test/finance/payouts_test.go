package finance

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/finance/exceptions"
	"github.com/tranche-billing/tranche/internal/finance/payouts"
	"github.com/tranche-billing/tranche/internal/finance/reports"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
)

type outcomes = map[payouts.Outcome]reports.Sum

const columns = "reference,amount,currency,fee\n"

func match(s *apptest.Service, query, file string) payouts.Payout {
	s.T.Helper()

	return apptest.Decode[payouts.Payout](s.Post("/v1/payouts?"+query, file).Expect(http.StatusOK))
}

func queue(s *apptest.Service) []exceptions.Exception {
	return apptest.Decode[apptest.List[exceptions.Exception]](s.Get("/v1/exceptions?kind=payout_difference").Expect(http.StatusOK)).Data
}

func charged(s *apptest.Service, amount money.Amount) (charge string) {
	made := s.Enqueue(object{"amount": amount})
	s.Settle()

	return s.Reread(made).Attempts[0].ChargeID
}

func TestEachKindOfDifferenceIsShownAndQueuedUntilItsCauseIsGone(t *testing.T) {
	testdb.Each(t, func(t *testing.T, dsn string) {
		s := apptest.Start(t, apptest.Options{DSN: dsn})
		same, short, late := charged(s, 1000), charged(s, 2000), charged(s, 3000)
		cheque := s.Enqueue(object{"amount": 9000, "due_date": "2027-03-01"})
		s.Post("/v1/plans/"+cheque.PlanID+"/payments", object{"amount": 9000}).Expect(http.StatusCreated)

		file := columns + same + ",10.00,USD,0.30\n" + short + ",19.50,USD,0.40\nch_stranger,44.00,USD,0.50\n"

		match(s, "gateway=acme&dry_run=true", file)
		require.Empty(t, queue(s))

		payout := match(s, "gateway=acme", file)
		assert.Equal(t, []payouts.Total{{Currency: "USD", Gross: 7350, Fees: 120, Net: 7230, Outcomes: outcomes{
			payouts.Matched: {Count: 1, Amount: 1000}, payouts.Differs: {Count: 1, Amount: -50},
			payouts.OnlyThere: {Count: 1, Amount: 4400}, payouts.OnlyHere: {Count: 1, Amount: 3000},
		}}}, payout.Totals)
		assert.Equal(t, payout.ID, match(s, "gateway=acme", file).ID, "the same statement is the same payout")
		assert.Contains(t, string(s.Get("/v1/exports/payout-lines?outcome=only_here&payout_id="+payout.ID).Body), late+",2027-01-01,USD,30.00,0.00")
		require.Len(t, queue(s), 3)

		next := match(s, "gateway=acme", columns+late+",30.00,USD,\n")
		assert.Zero(t, next.Totals[0].Outcomes[payouts.OnlyHere].Count, "the first payout has the others")
		require.Len(t, queue(s), 2)

		s.Post("/v1/exceptions/actions", object{"action": "dismiss", "ids": []string{queue(s)[0].ID}}).Expect(http.StatusOK)
		assert.EqualValues(t, 50, queue(s)[0].Amount)

		s.Post("/v1/payouts/"+payout.ID+"/delete", nil).Expect(http.StatusOK)
		left := queue(s)
		require.Len(t, left, 2, "the next payout has the same day, and lacks the two charges that are now in none")
		assert.ElementsMatch(t, []money.Amount{1000, 2000}, []money.Amount{left[0].Amount, left[1].Amount})

		s.Post("/v1/payouts/"+next.ID+"/delete", nil).Expect(http.StatusOK)
		assert.Empty(t, queue(s))
	})
}

func TestStripesReportIsMatchedWithItsRefundsReturnsAndFees(t *testing.T) {
	s := apptest.Start(t, apptest.Options{})
	refunded, returned := charged(s, 5000), charged(s, 6000)
	refund := s.Gateway.Refund(refunded, 1500)
	s.SendEvent(refund)
	s.SendEvent(s.Gateway.Return(returned, "R02", installment.RetryNever))

	const report = "balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,source_id,payment_intent_id\n" +
		"txn_1,2027-01-01 00:00:00,usd,50.00,1.75,48.25,charge,py_1,%[1]s\n" +
		"txn_2,2027-01-01 00:00:00,usd,60.00,0.48,59.52,charge,py_2,%[2]s\n" +
		"txn_3,2027-01-01 00:00:00,usd,-15.00,0.00,-15.00,refund,%[3]s,%[1]s\n" +
		"txn_4,2027-01-01 00:00:00,usd,-60.00,4.00,-64.00,dispute,du_1,%[2]s\n" +
		"txn_5,2027-01-01 00:00:00,usd,20.00,0.00,20.00,charge,py_3,pi_failed\n" +
		"txn_6,2027-01-01 00:00:00,usd,-20.00,0.00,-20.00,charge_failure,pyr_1,pi_failed\n" +
		"txn_7,2027-01-01 00:00:00,usd,-2.00,0.00,-2.00,fee,,\n"

	total := match(s, "gateway=acme", fmt.Sprintf(report, refunded, returned, refund.Refunds[0].ID)).Totals[0]
	assert.Equal(t, []money.Amount{3500, 823, 2677}, []money.Amount{total.Gross, total.Fees, total.Net})
	assert.EqualValues(t, 6, total.Outcomes[payouts.Matched].Count)
	assert.Empty(t, queue(s))
}

func TestStripesBalanceIsFetchedByPayout(t *testing.T) {
	s, stripe := apptest.StartWithStripe(t)
	s.EnqueueMany(120, object{"payment_method": apptest.StripeCard})
	s.Settle()
	stripe.Sell("cus_1", 777)

	payout := apptest.Decode[payouts.Payout](s.Post("/v1/payouts/fetch", object{"gateway": "stripe", "gateway_payout_id": stripe.PayOut()}).Expect(http.StatusOK))
	assert.Equal(t, outcomes{
		payouts.Matched: {Count: 120, Amount: 120_000}, payouts.OnlyThere: {Count: 1, Amount: 777}, payouts.OnlyHere: {}, payouts.Differs: {},
	}, payout.Totals[0].Outcomes)
	assert.EqualValues(t, 12_100, payout.Totals[0].Fees)
}

func TestABadRequestOrFileMatchesNothing(t *testing.T) {
	s := apptest.Start(t, apptest.Options{})
	good := columns + "ch_1,1.00,USD,\n"

	assert.Equal(t, []string{"to", "gateway"}, s.Post("/v1/payouts?from=2027-02-01&to=2027-01-01", good).Problem(http.StatusUnprocessableEntity).Fields())
	assert.Equal(t, []string{"amount"}, s.Post("/v1/payouts?gateway=acme", good+"ch_2,lots,USD,\n").Problem(http.StatusUnprocessableEntity).Fields())
	assert.Equal(t, []string{"gateway"}, s.Post("/v1/payouts/fetch", object{"gateway": "acme"}).Problem(http.StatusUnprocessableEntity).Fields())
	assert.JSONEq(t, `{"data": [], "next_cursor": null}`, string(s.Get("/v1/payouts").Body))
}

func TestAChargeBelongsToTheGatewayThatTookItWhateverItsID(t *testing.T) {
	s := apptest.Start(t, apptest.Options{})
	moved := s.Enqueue(object{"amount": 1000, "payment_method": object{"gateway": "sandbox", "token": "tok_decline"}})
	s.Settle()
	s.Post("/v1/plans/"+moved.PlanID+"/payment-method", object{"payment_method": apptest.Method("tok_1")}).Expect(http.StatusOK)
	s.Settle()

	wired := s.Enqueue(object{"amount": 700, "due_date": "2027-03-01"})
	s.SendEvent(installment.Charge{ID: "pay_1", Installment: wired.ID, Attempt: 1, Amount: 700, Currency: "USD", Status: installment.ChargeSucceeded})

	const days = "&from=2027-01-01&to=2027-01-01&dry_run=true"

	assert.Equal(t, outcomes{payouts.Matched: {Count: 1, Amount: 700}, payouts.OnlyHere: {Count: 1, Amount: 1000}, payouts.OnlyThere: {}, payouts.Differs: {}},
		match(s, "gateway=acme"+days, columns+"pay_1,7.00,USD,\n").Totals[0].Outcomes)
	assert.Zero(t, match(s, "gateway=sandbox"+days, columns+"ch_x,1.00,USD,\n").Totals[0].Outcomes[payouts.OnlyHere])
}

func TestAStatementIsNotTakenForMatchedWithOtherDays(t *testing.T) {
	s, _ := apptest.StartWithStripe(t)
	file := columns + "ch_1,1.00,USD,\n"
	first := match(s, "gateway=stripe&from=2027-01-01&to=2027-01-01", file)

	assert.Equal(t, first.ID, match(s, "gateway=stripe", file).ID)
	assert.Contains(t, s.Post("/v1/payouts?gateway=stripe&from=2026-12-01&to=2027-01-01", file).Problem(http.StatusConflict).Detail, first.ID)

	empty := func(day string) string {
		return apptest.Decode[payouts.Payout](s.Post("/v1/payouts/fetch", object{"gateway": "stripe", "from": day, "to": day}).Expect(http.StatusOK)).ID
	}
	assert.NotEqual(t, empty("2026-12-01"), empty("2026-12-02"))
}
