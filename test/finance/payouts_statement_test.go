package finance

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/finance/payouts"
	"github.com/tranche-billing/tranche/internal/finance/reports"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
)

const tryOnly = "gateway=acme&dry_run=true"

func sums(total payouts.Total) []money.Amount {
	return []money.Amount{total.Gross, total.Fees, total.Net}
}

func TestFeesComeOffUnderEitherHeadingAndSign(t *testing.T) {
	s := apptest.Start(t, apptest.Options{})

	for _, file := range []string{
		"reference,amount,currency,Fees\nch_1,500.00,USD,14.80\n",
		"reference,amount,currency,Processing Fee\nch_1,500.00,USD,14.80\n",
		"reference;amount;currency;Gebühren\nch_1;500,00;USD;-14,80\n",
		columns + "ch_1,500.00,USD,-14.80\n",
		columns + "ch_1,300.00,USD,-9.00\nch_2,200.00,USD,5.80\n",
		columns + "ch_1,500.00,USD,\nmonthly,0.00,USD,-14.80\n",
		columns + "ch_1,600.00,USD,17.70\nre_1,-100.00,USD,-2.90\n",
		columns + "ch_1,600.00,USD,(17.70)\nre_1,-100.00,USD,2.90\n",
	} {
		assert.Equal(t, []money.Amount{50000, 1480, 48520}, sums(match(s, tryOnly, file).Totals[0]), file)
	}

	refusal := s.Post("/v1/payouts?"+tryOnly, "reference,amount,currency,Scheme fee\nch_1,500.00,USD,14.80\n")
	assert.Equal(t, []string{"fee"}, refusal.Problem(http.StatusUnprocessableEntity).Fields())
}

func TestAFeeThatComesBackWithADisputeIsNoCost(t *testing.T) {
	s := apptest.Start(t, apptest.Options{})
	opened := s.Gateway.Dispute(charged(s, 5000), 5000)
	s.SendEvent(opened)
	s.SendEvent(s.Gateway.CloseDispute(opened.ID, installment.DisputeWon))

	won := opened.Disputes[0].ID + ",50.00,USD,-15.00\n"
	total := match(s, tryOnly, columns+won+"ch_1,500.00,USD,14.80\nch_2,100.00,USD,3.20\n").Totals[0]

	assert.Equal(t, []money.Amount{65000, 300, 64700}, sums(total))
}

func TestAStatementsRowOfTotalsIsCheckedAndIsNoMovement(t *testing.T) {
	s := apptest.Start(t, apptest.Options{})
	file := columns + charged(s, 1000) + ",10.00,USD,-0.30\n" + charged(s, 2000) + ",20.00,USD,-0.40\n"

	for _, totals := range []string{"Total,30.00,USD,-0.70\n", ",30.00,,\n"} {
		total := match(s, tryOnly, file+totals).Totals[0]
		assert.Equal(t, []money.Amount{3000, 70, 2930}, sums(total))
		assert.Zero(t, total.Outcomes[payouts.OnlyThere])
	}

	assert.Contains(t, s.Post("/v1/payouts?"+tryOnly, file+"Total,35.00,USD,\n").Problem(http.StatusUnprocessableEntity).Detail,
		"says $35.00, but the rows above it add up to $30.00")
}

func TestWhatAReportConvertedIsComparedAsItWasCharged(t *testing.T) {
	s := apptest.Start(t, apptest.Options{})
	whole, short := charged(s, 5000), charged(s, 6000)
	refund := s.Gateway.Refund(whole, 1500)
	s.SendEvent(refund)

	const heading = "balance_transaction_id,currency,gross,fee,reporting_category,source_id,payment_intent_id"

	payout := match(s, tryOnly, fmt.Sprintf(heading+",customer_facing_amount,customer_facing_currency\n"+
		"txn_1,eur,45.00,1.50,charge,py_1,%[1]s,50.00,usd\n"+
		"txn_2,eur,53.10,1.70,charge,py_2,%[2]s,59.00,usd\n"+
		"txn_3,eur,-13.50,0,refund,%[3]s,%[1]s,15.00,usd\n", whole, short, refund.Refunds[0].ID))

	require.Len(t, payout.Totals, 2)
	assert.Equal(t, []money.Amount{8460, 320, 8140}, sums(payout.Totals[0]))
	assert.Equal(t, payouts.Total{Currency: "USD", Outcomes: outcomes{
		payouts.Matched: {Count: 2, Amount: 3500}, payouts.Differs: {Count: 1, Amount: -100}, payouts.OnlyHere: {}, payouts.OnlyThere: {},
	}}, payout.Totals[1])

	unsaid := s.Post("/v1/payouts?"+tryOnly, heading+"\ntxn_1,eur,45.00,1.50,charge,py_1,"+whole+"\n")
	assert.Equal(t, []string{"customer_facing_amount"}, unsaid.Problem(http.StatusUnprocessableEntity).Fields())
}

func TestWhatStripeConvertedIsFetchedAsItWasCharged(t *testing.T) {
	s, stripe := apptest.StartWithStripe(t)
	s.EnqueueMany(2, object{"payment_method": apptest.StripeCard})
	s.Settle()
	stripe.Convert("eur", 90)

	fetched := s.Post("/v1/payouts/fetch", object{"gateway": "stripe", "gateway_payout_id": stripe.PayOut()}).Expect(http.StatusOK)
	totals := apptest.Decode[payouts.Payout](fetched).Totals

	require.Len(t, totals, 2)
	assert.Equal(t, []money.Amount{1800, 200, 1600}, sums(totals[0]))
	assert.Equal(t, reports.Sum{Count: 2, Amount: 2000}, totals[1].Outcomes[payouts.Matched])
	assert.Empty(t, queue(s))
}
