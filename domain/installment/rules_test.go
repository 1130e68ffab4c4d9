package installment

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/domain/terms"
)

var noAnswer = Result{Problem: "timed out"}

func TestAChargeThatTheGatewayCannotDecideIsNeverSentAgainAfterALookup(t *testing.T) {
	d := monthly(t, 5000, 1)
	d.act(1)
	d.finish(noAnswer)
	d.now = d.now.Add(48 * time.Hour)

	troubled := d.chargeOf(1, 1, ChargeTroubled)
	troubled.Problem = "requires action"

	for range 20 {
		d.act(1)
		require.Equal(t, CallLookup, d.finish(Result{Charges: []Charge{troubled}}).Kind)
		require.Empty(t, d.calls)
		require.True(t, d.number(1).Wake().At.After(d.now))
	}

	require.Equal(t, FlagUnresolved, d.number(1).Flag)
	require.Equal(t, time.Hour, d.number(1).Wake().At.Sub(d.now))
}

func TestAResendExpiresBeforeItsKeyDoes(t *testing.T) {
	d := monthly(t, 5000, 1)
	d.limits.Lookups = false
	d.act(1)
	forgotten := d.now.Add(d.limits.KeyLifetime)
	require.Zero(t, d.finish(noAnswer).Expires)

	d.now = d.now.Add(22*time.Hour + 59*time.Minute)
	d.act(1)

	require.Equal(t, CallCharge, d.calls[0].Kind)
	require.False(t, d.calls[0].Expired(d.now.Add(time.Minute)))
	require.True(t, d.calls[0].Expired(forgotten.Add(-d.limits.Timeout)))
}

func TestOnlyAFreshEmptyLookupLeadsToAResend(t *testing.T) {
	d := monthly(t, 5000, 1)
	d.act(1)
	d.finish(noAnswer)

	d.now = d.now.Add(48 * time.Hour)
	d.act(1)
	d.now = d.now.Add(48 * time.Hour)
	d.finish(Result{})
	require.Empty(t, d.calls)

	d.act(1)
	d.finish(Result{})
	require.Equal(t, CallCharge, d.calls[0].Kind)
}

func TestAnAttemptIsNotSentOnceALaterOneHasBeenAdopted(t *testing.T) {
	d := monthly(t, 5000, 1)
	d.act(1)
	d.finish(Result{Problem: "refused", NotSent: true})
	d.observe(d.chargeOf(1, 2, ChargePending))
	d.act(1)

	require.Empty(t, d.calls)
	require.Equal(t, AttemptVoid, d.number(1).Attempts[0].Status)
}

func TestTwoAdoptedChargesUnderOneKeyAreEachPolledInTurn(t *testing.T) {
	d := monthly(t, 5000, 1)
	first, twin := d.chargeOf(1, 1, ChargePending), d.chargeOf(1, 1, ChargePending)
	twin.ID = "ch_twin"
	d.observe(first)
	d.observe(twin)

	for range 2 {
		d.act(1)
		d.finish(Result{Charges: []Charge{first, twin}})
	}

	require.True(t, d.number(1).Wake().At.After(d.now))
}

func TestAnAdoptedPayoffPausesThePlanThatLostIt(t *testing.T) {
	for amount, want := range map[money.Amount]Status{5000: Scheduled, 15000: Paid, 12000: Paused, 2000: Paused} {
		d := monthly(t, 15000, 3)
		charge := d.chargeOf(1, 1, ChargeSucceeded)
		charge.Amount = amount
		d.observe(charge)

		require.Equal(t, want, d.number(3).Status(), amount)
	}
}

func TestAnUnmatchedDeclineHoldsNobodyAndItsKeyIsNotUsedAgain(t *testing.T) {
	d := monthly(t, 5000, 1)
	d.do(func(step *Step) {
		d.payer.NoteUnmatched(step, UnmatchedCharge{Gateway: acme, Charge: d.chargeOf(1, 1, ChargeDeclined), Holds: true})
		require.Empty(t, step.Events)
	})
	require.False(t, d.payer.WaitsForUnmatched())

	d.act(1)
	d.act(1)
	require.Equal(t, 2, d.calls[0].Request.Attempt)
}

func TestAnUnmatchedChargeIsAdoptedWithAllThatWasHeardOfItInAnyOrder(t *testing.T) {
	news := []Charge{
		{Amount: 5000},
		{Refunds: []ChargeRefund{{ID: "re_1", Amount: 1000, Status: RefundPending}}},
		{Refunds: []ChargeRefund{{ID: "re_1", Amount: 1000, Status: RefundSucceeded}}},
		{Disputes: []ChargeDispute{{ID: "dp_1", Amount: 2000, Status: DisputeOpen}}},
		{Disputes: []ChargeDispute{{ID: "dp_1", Amount: 2000, Status: DisputeWon}}},
	}

	for seed := range uint64(30) {
		d := monthly(t, 5000, 1)

		for _, index := range rand.New(rand.NewPCG(seed, 0)).Perm(len(news)) {
			charge := d.chargeOf(1, 1, ChargeSucceeded)
			charge.Amount, charge.Refunds, charge.Disputes = news[index].Amount, news[index].Refunds, news[index].Disputes
			d.do(func(step *Step) { d.payer.NoteUnmatched(step, UnmatchedCharge{Gateway: acme, Charge: charge}) })
		}

		require.EqualValues(t, 5000, d.payer.Unmatched[0].Charge.Amount)
		d.do(func(step *Step) { d.number(1).AdoptUnmatched(step, d.setting()) })

		attempt := d.number(1).Attempts[0]
		require.Len(t, attempt.Refunds, 1)
		require.Equal(t, RefundSucceeded, attempt.Refunds[0].Status)
		require.Len(t, attempt.Disputes, 1)
		require.Equal(t, DisputeWon, attempt.Disputes[0].Status)
		require.Equal(t, Paid, d.number(1).Status())
	}
}

func refunding(t *testing.T) *desk {
	d := monthly(t, 5000, 1)
	d.collect(1)
	d.must(func(step *Step) error { return d.number(1).Refund(step, 2000, false) })

	return d
}

func TestARefundThatTheGatewayDoesNotOfferFailsWithItsCause(t *testing.T) {
	d := refunding(t)
	d.act(1)
	d.finish(Result{}) // the reading that comes before a refund
	d.finish(Result{Problem: "no such call", Unsupported: true})

	require.Contains(t, d.number(1).Attempts[0].Refunds[0].Problem, "takes no refunds")
	require.Equal(t, FlagRefundFailed, d.number(1).Flag)
	require.Zero(t, d.number(1).Wake().At)
	require.EqualValues(t, 5000, d.number(1).Refundable())
}

func TestARefundFromBeforeARestoreIsLookedUpBeforeItIsSent(t *testing.T) {
	d := refunding(t)
	d.now = d.now.Add(48 * time.Hour)
	d.act(1)

	charge := d.chargeOf(1, 1, ChargeSucceeded)
	charge.Refunds = []ChargeRefund{{ID: "re_1", Amount: 2000, Status: RefundSucceeded}}

	require.Equal(t, CallLookup, d.finish(Result{Charges: []Charge{charge}}).Kind)
	require.Empty(t, d.calls)
	require.EqualValues(t, 3000, d.number(1).Refundable())
}

func TestARefundThatAPersonGaveUpIsBookedIfItWasMade(t *testing.T) {
	d := refunding(t)
	d.act(1)
	key := d.finish(noAnswer).Refund.Key
	d.must(func(step *Step) error {
		return d.number(1).Resolve(step, d.setting(), Resolution{Outcome: OutcomeNotCharged, Reference: "a mistake"})
	})

	charge := d.chargeOf(1, 1, ChargeSucceeded)
	charge.Refunds = []ChargeRefund{{ID: "re_1", Key: key, Amount: 2000, Status: RefundSucceeded}}
	d.observe(charge)

	require.EqualValues(t, -2000, d.ledger[len(d.ledger)-1].Cash)
}

func TestAPayoffOwesTheInterestCarriedFromALongFirstPeriod(t *testing.T) {
	rate, err := terms.ParseRate("12")
	require.NoError(t, err)

	// 10,000.00 earns 100.00 a month for two years before the first payment, which is less than that.
	first := newYear.AddMonths(24)
	d := openDesk(t, terms.Terms{
		Total: 1000000, Count: 24, Rule: terms.Rule{Start: first}, Interest: &terms.Interest{AnnualRate: rate, From: newYear},
	}, Plan{})
	payment := d.number(1).Amount()

	require.Zero(t, d.number(2).Principal)
	require.EqualValues(t, 1000000+12*10000, d.Quote(newYear.AddMonths(12)).Amount)

	d.collect(1)
	require.Equal(t, 1000000+24*10000+5000-payment, d.Quote(first.AddDays(15)).Amount)
}

func TestAPayoffTooLargeForTheGatewayPutsThePlanBack(t *testing.T) {
	d := monthly(t, 15000, 3)
	d.limits.Max = 10000
	d.must(d.payOff)
	d.act(1)

	for _, each := range d.Installments {
		require.EqualValues(t, 5000, each.Balance)
		require.Equal(t, Scheduled, each.Status())
	}
}

func TestNothingIsDebitedDuringADisputeThatAnOverpaymentCovered(t *testing.T) {
	d := monthly(t, 5000, 1)
	d.collect(1)
	d.must(func(step *Step) error { return d.RecordPayment(step, Payment{Amount: 5000}, true) })

	disputed := d.chargeOf(1, 1, ChargeSucceeded)
	disputed.Disputes = []ChargeDispute{{ID: "dp_1", Status: DisputeOpen}}
	d.observe(disputed)
	d.must(func(step *Step) error { return d.ReversePayment(step, d.Plan.Payments[0].ID) })
	d.act(1)

	require.Empty(t, d.calls)
	require.Equal(t, StopDisputed, d.number(1).Stop)
}

func TestACreditCountsFromNoEarlierThanItsLoanWasMade(t *testing.T) {
	interestAfterCredit := func(behind time.Duration) money.Amount {
		d := openDesk(t, terms.Terms{
			Total: 1_000_000, Count: 1, Rule: terms.Rule{Start: february(1)},
			Interest: &terms.Interest{AnnualRate: 12_000_000, From: newYear.AddDays(-30)},
		}, Plan{})

		d.now = d.now.Add(-behind)
		d.must(func(step *Step) error { return d.Credit(step, 500_000) })

		return d.interest()
	}

	require.Equal(t, interestAfterCredit(0), interestAfterCredit(72*time.Hour))
}

func TestAPayoffThatIsTooSmallToChargeIsUndoneAndNotCarriedForEver(t *testing.T) {
	d := monthly(t, 48, 3)
	d.collect(1)
	d.must(func(step *Step) error { return d.Credit(step, 1) })
	d.must(d.payOff)

	// The return takes the credit, which leaves a cent on the last installment, and so gives the payoff a next one.
	d.observe(d.chargeOf(1, 1, ChargeReturned))
	require.Equal(t, []money.Amount{15, 31, 1}, d.balances())

	d.limits.Min = 50
	d.act(2)
	require.Nil(t, d.Plan.Payoff)
	require.Equal(t, []money.Amount{15, 16, 16}, d.balances())
	require.True(t, d.number(2).Wake().At.After(d.now))
}

func TestWhatAPlanThatWasCancelledInAPauseOwesAfterAWonDisputeComesToAPerson(t *testing.T) {
	d := monthly(t, 2000, 2)
	d.pay(100, newYear)
	d.collect(1)
	d.must(func(step *Step) error { return d.Pause(step, 0) })
	d.must(d.Cancel)
	d.must(func(step *Step) error { return d.ReversePayment(step, d.Plan.Payments[0].ID) })

	for _, status := range []DisputeStatus{DisputeOpen, DisputeWon} {
		charge := d.chargeOf(1, 1, ChargeSucceeded)
		charge.Disputes = []ChargeDispute{{ID: "dp_1", Status: status}}
		d.observe(charge)
	}

	d.act(1)
	require.Empty(t, d.calls)
	require.Equal(t, StopCancelled, d.number(1).Stop)
}
