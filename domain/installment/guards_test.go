package installment

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/money"
)

func TestNoAttemptStartsUnderAStopOrAHold(t *testing.T) {
	for name, hold := range map[string]func(d *desk, on bool){
		"stop-all":       func(d *desk, on bool) { d.stopped = on },
		"a held gateway": func(d *desk, on bool) { d.gatewayHeld = on },
		"a held payer": func(d *desk, on bool) {
			d.payer.Unmatched = []UnmatchedCharge{{Charge: Charge{Installment: "inst_lost"}, Holds: true, Dismissed: !on}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := monthly(t, 5000, 1)
			hold(d, true)
			d.act(1)
			require.Empty(t, d.calls)

			hold(d, false)
			d.act(1)
			require.Len(t, d.calls, 1)
		})
	}
}

// unanswered is a plan of one whose charge has left, and got no answer.
func unanswered(t *testing.T) *desk {
	d := monthly(t, 5000, 1)
	d.act(1)
	d.finish(noAnswer)

	return d
}

func TestALostChargeIsLookedUpAndNotSentAgainUnderStopAll(t *testing.T) {
	d := unanswered(t)
	d.act(1)
	d.stopped = true
	require.Equal(t, CallLookup, d.finish(Result{}).Kind, "though its key is still remembered")
	require.Empty(t, d.calls)

	d.stopped = false
	d.act(1)
	d.finish(Result{})
	require.Equal(t, CallCharge, d.calls[0].Kind)
}

func TestWithNoLookupsAChargeIsNotSentAgainNearTheEndOfItsKey(t *testing.T) {
	d := unanswered(t)
	d.limits.Lookups = false
	d.now = d.now.Add(d.limits.KeyLifetime - time.Minute)
	d.act(1)

	assert.Empty(t, d.calls)
	assert.Equal(t, FlagUnresolved, d.number(1).Flag)
}

func TestACancelLeavesALostChargeOpenAndNeverSendsItAgain(t *testing.T) {
	d := unanswered(t)
	d.must(d.Cancel)
	require.NotNil(t, d.number(1).OpenAttempt(), "the gateway may have charged")

	d.act(1)
	d.finish(Result{})
	assert.Empty(t, d.calls)
}

func TestAChargeForMoreOrLessThanWasAskedPaysNothing(t *testing.T) {
	for _, amount := range []money.Amount{4999, 5001} {
		d := unanswered(t)
		charge := d.chargeOf(1, 1, ChargeSucceeded)
		charge.Amount = amount
		d.observe(charge)

		assert.EqualValues(t, 5000, d.Balance(), amount)
		assert.Equal(t, FlagMismatch, d.number(1).Flag, amount)
	}
}

func TestARetryHasAKeyOfItsOwn(t *testing.T) {
	d := monthly(t, 5000, 1)
	d.answer(1, ChargeDeclined)
	d.act(1)

	assert.NotEqual(t, d.number(1).Attempts[0].Request.Key(), d.calls[0].Request.Key())
}

func TestARestoredStoreRepeatsARefundsKeyOnlyForTheSameAmount(t *testing.T) {
	keyFor := func(amount money.Amount) string {
		d := monthly(t, 5000, 1)
		d.collect(1)
		d.must(func(step *Step) error { return d.number(1).Refund(step, amount, false) })

		return d.number(1).Attempts[0].Refunds[0].Key
	}

	lost := keyFor(2000)
	assert.Equal(t, lost, keyFor(2000))
	assert.NotEqual(t, lost, keyFor(1000))
}

func TestNothingOfAChargeIsRefundedWhilePartOfItIsDisputed(t *testing.T) {
	d := monthly(t, 5000, 1)
	d.collect(1)

	disputed := d.chargeOf(1, 1, ChargeSucceeded)
	disputed.Disputes = []ChargeDispute{{ID: "dp_1", Amount: 2000, Status: DisputeOpen}}
	d.observe(disputed)

	assert.ErrorContains(t, d.try(func(step *Step) error { return d.number(1).Refund(step, 1000, false) }), "a dispute is open")
}

func TestAChequeIsPostedOnceAndBouncesOnce(t *testing.T) {
	d := monthly(t, 5000, 1)
	post := func(step *Step) error {
		return d.RecordPayment(step, Payment{Amount: 1000, Reference: "cheque 7"}, false)
	}
	bounce := func(step *Step) error { return d.ReversePayment(step, d.Plan.Payments[0].ID) }

	d.must(post)
	assert.True(t, IsRepeat(d.try(post)))
	assert.EqualValues(t, 4000, d.Balance())

	d.must(bounce)
	assert.ErrorContains(t, d.try(bounce), "already reversed")
	assert.EqualValues(t, 5000, d.Balance())
}

func TestAPendingChargeThatCannotBeLookedUpIsLeftToAPersonAfterThirtyDays(t *testing.T) {
	d := monthly(t, 5000, 1)
	d.limits.Lookups, d.limits.KeyLifetime = false, 90*24*time.Hour
	d.answer(1, ChargePending)
	d.act(1)

	one := d.number(1)
	require.Equal(t, Pending, one.Status())
	require.Equal(t, one.Attempts[0].StartedAt.AddDate(0, 0, 30), one.Chore().At)

	d.now = one.Chore().At
	d.do(func(step *Step) { one.Act(step, d.settingOf(one), NoGateway) })

	assert.Equal(t, Unknown, one.Status())
	assert.Equal(t, FlagUnresolved, one.Flag)
	assert.Zero(t, one.Wake().At, "it is not sent again, though its key is remembered")
	assert.Zero(t, one.Chore().At)

	d.observe(d.chargeOf(1, 1, ChargeSucceeded))
	assert.Equal(t, Paid, one.Status())
	assert.Empty(t, one.Flag)
}
