package installment

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/money"
)

func requireTrouble(t *testing.T, i *Installment, kind Trouble, amount money.Amount) {
	t.Helper()

	gotKind, gotAmount := i.Trouble()
	require.Equal(t, []any{kind, amount}, []any{gotKind, gotAmount})
}

// askRefund sends a refund through a gateway with no lookups, and gives the call that result.
func (d *desk) askRefund(amount money.Amount, result Result) Call {
	d.limits.Lookups, d.limits.KeyLifetime = false, 0
	d.must(func(step *Step) error { return d.number(1).Refund(step, amount, false) })
	d.act(1)

	return d.finish(result)
}

func (d *desk) resolve(word Resolution) error {
	return d.try(func(step *Step) error { return d.number(1).Resolve(step, d.setting(), word) })
}

func refusedRefund(id string) Result {
	return Result{Refund: ChargeRefund{ID: id, Status: RefundFailed}}
}

func TestAFailedRefundCountsForItsOwnAmountUntilItIsMadeGood(t *testing.T) {
	d := monthly(t, 2200, 1)
	d.collect(1)

	d.askRefund(500, refusedRefund("re_1"))
	requireTrouble(t, d.number(1), TroubleFlagged, 500)

	d.askRefund(500, refusedRefund("re_2"))
	requireTrouble(t, d.number(1), TroubleFlagged, 500)

	d.askRefund(200, Result{Refund: ChargeRefund{ID: "re_3", Status: RefundSucceeded}})
	requireTrouble(t, d.number(1), TroubleFlagged, 300)

	d.must(func(*Step) error { return d.number(1).ClearFlag() })
	d.askRefund(100, refusedRefund("re_4"))
	requireTrouble(t, d.number(1), TroubleFlagged, 100)

	d.askRefund(100, Result{Refund: ChargeRefund{ID: "re_5", Status: RefundPending}})
	requireTrouble(t, d.number(1), "", 0)
	require.Equal(t, []money.Amount{200, 100, 1900},
		[]money.Amount{d.number(1).Refunded(), d.number(1).Refunding(), d.number(1).Refundable()})
}

func TestAFailedRefundThatAnEarlierReleaseStoredKeepsItsAmount(t *testing.T) {
	d := monthly(t, 2200, 1)
	d.collect(1)
	d.askRefund(500, refusedRefund("re_1"))

	d.number(1).Attempts[0].Refunds[0].Unmet = 0
	requireTrouble(t, d.number(1), TroubleFlagged, 500)
}

func TestAnOutcomeSettlesTheRefundThatItNames(t *testing.T) {
	d := monthly(t, 2200, 1)
	d.collect(1)

	for _, amount := range []money.Amount{500, 300} {
		d.askRefund(amount, Result{Problem: "no answer"})
		d.act(1)
	}

	requireTrouble(t, d.number(1), TroubleUnknown, 800)
	require.ErrorContains(t, d.resolve(Resolution{Outcome: OutcomeSucceeded, Reference: "seen"}), "several refunds are open")
	require.ErrorContains(t, d.resolve(Resolution{Outcome: OutcomeSucceeded, Refund: "other"}), "not one of")

	require.NoError(t, d.resolve(Resolution{Outcome: OutcomeSucceeded, Reference: "seen", Refund: d.number(1).Refunds()[1].Refund}))
	require.EqualValues(t, 300, d.number(1).Refunded())
	requireTrouble(t, d.number(1), TroubleUnknown, 500)
}

func TestAFailedRefundIsNotLostBehindAnothersFlag(t *testing.T) {
	d := monthly(t, 2200, 1)
	d.collect(1)

	d.askRefund(500, Result{Refund: ChargeRefund{ID: "re_1", Status: RefundPending}})
	d.askRefund(300, Result{Problem: "no answer"})
	require.NoError(t, d.resolve(Resolution{Outcome: OutcomeDeclined, Refund: "re_1"}))

	d.act(1)
	require.Equal(t, FlagUnresolved, d.number(1).Flag)

	require.NoError(t, d.resolve(Resolution{Outcome: OutcomeSucceeded}))
	requireTrouble(t, d.number(1), TroubleFlagged, 500)
}

func TestAPersonsNameForAChargeIsUsedOnlyWhereTheGatewayCannotBeAsked(t *testing.T) {
	refund := func(lookups bool) *desk {
		d := monthly(t, 2200, 1)
		d.limits.Lookups = lookups
		d.act(1)
		d.finish(Result{Problem: "no answer"})
		require.NoError(t, d.resolve(Resolution{Outcome: OutcomeSucceeded, Reference: "ch_typed"}))

		d.must(func(step *Step) error { return d.number(1).Refund(step, 500, false) })
		d.act(1)

		return d
	}

	require.Equal(t, "ch_typed", refund(false).finish(Result{Problem: "no answer"}).Refund.Charge)

	found := refund(true)
	found.finish(Result{Charges: []Charge{{ID: "ch_real", Attempt: 1, Amount: 2200, Status: ChargeSucceeded}}})
	require.Equal(t, "ch_real", found.finish(Result{Problem: "no answer"}).Refund.Charge)

	absent := refund(true)
	require.Equal(t, CallLookup, absent.finish(Result{}).Kind)
	require.Empty(t, absent.calls)
	require.Equal(t, unlistedRefund, absent.number(1).Refunds()[0].Reason)
	requireTrouble(t, absent.number(1), TroubleFlagged, 500)
}

func TestADebitInABankFileIsRefundedOnlyByTransfer(t *testing.T) {
	d := monthly(t, 2200, 1)
	d.collect(1)

	byTransfer := func(amount money.Amount, owedAgain bool) error {
		return d.try(func(step *Step) error { return d.number(1).RefundByTransfer(step, d.setting().Plan, amount, owedAgain) })
	}
	require.ErrorContains(t, byTransfer(500, false), "through its gateway")

	d.number(1).Attempts[0].Request.CollectOn = d.number(1).DueDate
	require.ErrorContains(t, d.try(func(step *Step) error { return d.number(1).Refund(step, 500, false) }), "by transfer")

	require.NoError(t, byTransfer(500, false))
	require.NoError(t, byTransfer(500, true))
	require.ErrorContains(t, byTransfer(1201, false), "at most $12.00")
	require.Equal(t, []money.Amount{1000, 0, 500}, []money.Amount{d.number(1).Refunded(), d.number(1).Refunding(), d.number(1).Balance})
	require.Empty(t, d.calls)
}

func TestOnlyAChargeThatNeverLeftIsCalledNotSent(t *testing.T) {
	d := monthly(t, 2200, 1)
	d.limits.Lookups = false
	refused := Result{Problem: "refused", NotSent: true}

	for range 2 {
		d.act(1)
		require.Equal(t, Charging, d.number(1).Status())
		requireTrouble(t, d.number(1), "", 0)

		d.finish(refused)
		require.Equal(t, StageNotSent, d.number(1).LatestCharge(d.now).Stage)
		requireTrouble(t, d.number(1), "", 0)
	}

	// Once a send may have arrived, a later refusal proves nothing.
	for _, result := range []Result{{Problem: "no answer"}, refused} {
		d.act(1)
		d.finish(result)
		require.Equal(t, StageUnanswered, d.number(1).LatestCharge(d.now).Stage)
		requireTrouble(t, d.number(1), TroubleUnknown, 2200)
	}
}

func TestAnUnansweredRefundIsWhatIsInDoubtBesideAPendingCharge(t *testing.T) {
	d := monthly(t, 5000, 1)
	d.collect(1)
	d.askRefund(100, noAnswer)
	d.act(1)
	d.observe(d.chargeOf(1, 1, ChargeReturned))
	d.answer(1, ChargePending)

	require.Equal(t, Pending, d.number(1).Status())
	require.True(t, d.number(1).OnlyRefundInDoubt())
	requireTrouble(t, d.number(1), TroubleUnknown, 100)
}
