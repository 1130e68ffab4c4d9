package installment

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/domain/terms"
)

var lateBy5 = Fees{Late: LateFee{Amount: 300, GraceDays: 5}, Return: 150}

func february(day int) calendar.Date { return calendar.NewDate(2027, time.February, day) }

func (d *desk) waitThrough(day calendar.Date) { d.waitUntil(day.At(23*60, time.UTC)) }

func (d *desk) answer(n int, status ChargeStatus) {
	d.act(n)
	d.finish(Result{Charges: []Charge{d.chargeOf(n, d.calls[0].Request.Attempt, status)}})
	d.doChores()
}

func (d *desk) pay(amount money.Amount, on calendar.Date) {
	d.must(func(step *Step) error { return d.RecordPayment(step, Payment{Amount: amount, Date: on}, false) })
}

func (d *desk) balances() (all []money.Amount) {
	for _, each := range d.Installments {
		all = append(all, each.Balance)
	}

	return all
}

func TestALateFeeFollowsTheDaysOfGraceAndIsChargedAfterItsInstallment(t *testing.T) {
	d := monthlyWithFees(t, 2000, 2, lateBy5)
	for range 3 {
		d.answer(1, ChargeDeclined)
	}

	d.waitThrough(february(6))
	assert.Zero(t, d.FeesOwed())

	d.waitThrough(february(7))
	require.Equal(t, []money.Amount{1000, 1000, 300}, d.balances())
	assert.Equal(t, ID("inst_1L001"), d.number(3).ID)
	assert.EqualValues(t, 2000, d.Plan.Total)
	assert.Zero(t, d.number(3).Wake().At)

	d.collect(1)

	for range 4 {
		d.answer(3, ChargeDeclined)
	}

	d.waitThrough(february(28))
	assert.Len(t, d.Installments, 3, "no fee on a fee")
}

func TestLatenessThatIsOursCostsNothing(t *testing.T) {
	for name, ours := range map[string]func(*desk){
		"never tried":       func(*desk) {},
		"a retry not made":  func(d *desk) { d.answer(1, ChargeDeclined) },
		"a debit in flight": func(d *desk) { d.answer(1, ChargeDeclined); d.answer(1, ChargePending) },
		"no answer":         func(d *desk) { d.act(1); d.finish(noAnswer) },
		"stop-all":          func(d *desk) { d.Plan.RetryDays = nil; d.answer(1, ChargeDeclined); d.stopped = true },
		"a pause": func(d *desk) {
			d.Plan.RetryDays = nil
			d.answer(1, ChargeDeclined)
			d.must(func(step *Step) error { return d.Pause(step, 0) })
		},
		"downtime": func(d *desk) {
			d.Plan.RetryDays = nil
			d.answer(1, ChargeDeclined)
			d.now = february(17).At(0, time.UTC)
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := monthlyWithFees(t, 2000, 2, lateBy5)
			ours(d)
			d.waitThrough(february(20))
			assert.Zero(t, d.FeesOwed())
		})
	}
}

func TestTheDaysOfGraceStartAgainAfterAGatewaysHold(t *testing.T) {
	d := monthlyWithFees(t, 2000, 2, lateBy5)
	d.Plan.RetryDays = nil
	d.answer(1, ChargeDeclined)

	d.gatewayHeld = true
	d.waitThrough(february(20))

	d.gatewayHeld = false
	d.waitThrough(february(26))
	assert.Zero(t, d.FeesOwed())

	d.waitThrough(february(27))
	assert.EqualValues(t, 300, d.FeesOwed())
}

func TestAnInstallmentHasOneReturnFeeHoweverOftenItComesBack(t *testing.T) {
	d := monthlyWithFees(t, 2000, 2, Fees{Return: 150})
	d.answer(1, ChargeDeclined)
	assert.Zero(t, d.FeesOwed())

	for attempt := 2; attempt <= 3; attempt++ {
		d.collect(1)
		d.observe(d.chargeOf(1, attempt, ChargeReturned))
		assert.Equal(t, []money.Amount{1000, 1000, 150}, d.balances())
		assert.Zero(t, d.number(3).Wake().At)
	}
}

func TestAFeeThatIsRescheduledStillWaitsForItsInstallment(t *testing.T) {
	d := monthlyWithFees(t, 2000, 2, Fees{Return: 150})
	d.collect(1)
	d.observe(d.chargeOf(1, 1, ChargeReturned))

	d.must(func(step *Step) error { return d.number(3).Reschedule(step, &d.Plan, step.today().AddDays(30)) })
	assert.Zero(t, d.number(3).Wake().At)

	d.collect(1)
	assert.Equal(t, d.number(3).CollectAt, d.number(3).Wake().At)
}

func TestAFeeThatAnUnblockReleasesStillWaitsForItsInstallment(t *testing.T) {
	d := monthlyWithFees(t, 2000, 2, Fees{Return: 150})
	d.collect(1)
	d.observe(d.chargeOf(1, 1, ChargeReturned))

	d.do(func(step *Step) {
		d.number(3).stop(step, StopMethodBlocked)
		d.Release(step, d.Plan.Method)
	})
	assert.Empty(t, d.number(3).Stop)
	assert.Zero(t, d.number(3).Wake().At)
}

func TestAFeeWaitsForAnotherFeesChargeWhoseSurplusWouldPayIt(t *testing.T) {
	for outcome, owed := range map[ChargeStatus]money.Amount{ChargeSucceeded: 0, ChargeDeclined: 150} {
		d := monthlyWithFees(t, 1000, 1, Fees{Setup: 200, Return: 150})
		d.answer(2, ChargePending)
		d.collect(1)
		d.observe(d.chargeOf(1, 1, ChargeReturned))
		d.collect(1)
		d.collect(3)
		d.must(func(step *Step) error { return d.RecordPayment(step, Payment{Amount: 200}, true) })
		d.observe(d.chargeOf(3, 1, ChargeReturned))
		require.Equal(t, []money.Amount{0, 0, 150}, d.balances())
		assert.Zero(t, d.number(3).Wake().At)

		d.observe(d.chargeOf(2, 1, outcome))
		assert.Equal(t, owed, d.Balance())
		assert.Equal(t, owed == 0, d.number(3).Wake().At.IsZero())
	}
}

func TestMoneyGoesToInstallmentsBeforeFeesUnlessItIsPlainlyForThem(t *testing.T) {
	for amount, want := range map[money.Amount][]money.Amount{
		300: {700, 1000, 300}, 1000: {0, 1000, 300}, 1200: {0, 800, 300}, 1300: {0, 1000, 0}, 2000: {0, 0, 300}, 2100: {0, 0, 200},
	} {
		d := manualWithFees(t, 2000, 2, lateBy5)
		d.waitThrough(february(10))
		d.pay(amount, february(10))
		assert.Equal(t, want, d.balances(), amount)
	}
}

func TestABackdatedPaymentWithdrawsItsShareOfALateFeeUntilItBounces(t *testing.T) {
	d := manualWithFees(t, 2000, 2, Fees{Late: LateFee{Percent: 10_000_000, Cap: 80, GraceDays: 5}})
	d.waitThrough(february(10))
	assert.EqualValues(t, 80, d.FeesOwed())

	d.pay(600, february(5))
	assert.EqualValues(t, 40, d.FeesOwed())

	d.pay(400, february(6))
	assert.Equal(t, Cancelled, d.number(3).Status())

	d.must(func(step *Step) error { return d.ReversePayment(step, d.Plan.Payments[1].ID) })
	assert.Equal(t, []money.Amount{400, 1000, 40}, d.balances())
}

func TestAFeeOutlastsChangesOfDatesAndEndsWithItsInstallment(t *testing.T) {
	d := manualWithFees(t, 3000, 3, lateBy5)
	d.waitThrough(february(10))
	require.Error(t, d.try(func(step *Step) error { return d.Skip(step, d.number(4).ID) }))

	d.must(func(step *Step) error { return d.CancelFrom(step, february(3)) })
	assert.Equal(t, []money.Amount{1000, 0, 0, 300}, d.balances())

	d.must(func(step *Step) error { return d.Spread(step, Spreading{Count: 2}) })
	assert.Equal(t, []money.Amount{500, 0, 0, 300, 500}, d.balances())

	d.must(func(step *Step) error { return d.number(1).WriteOff(step, &d.Plan) })
	assert.Equal(t, WrittenOff, d.number(4).Status())
}

func TestAFeeEndsWithAnInstallmentThatWasMovedPastTheDateOfACancel(t *testing.T) {
	d := manualWithFees(t, 1000, 1, lateBy5)
	d.waitThrough(february(10))
	d.must(func(step *Step) error { return d.Spread(step, Spreading{Count: 1, Start: february(20)}) })

	step := &Step{Now: d.now, Zone: time.UTC} // a plan's own change is followed by no rework
	require.NoError(t, d.CancelFrom(step, february(15)))
	assert.Equal(t, []money.Amount{0, 0}, d.balances())
}

func loanWithFees(t *testing.T, fees Fees) *desk {
	return openDesk(t, terms.Terms{
		Total: 1_000_000, Count: 3, Rule: terms.Rule{Start: february(1)}, Interest: &terms.Interest{AnnualRate: 12_000_000, From: newYear},
	}, Plan{Fees: fees})
}

func TestAPayoffCollectsFeesAndTheyBearNoInterest(t *testing.T) {
	d := loanWithFees(t, Fees{Setup: 2500})
	d.now = newYear.AddDays(15).At(0, time.UTC)

	quote := d.Quote(newYear.AddDays(15))
	assert.EqualValues(t, 1_000_000+5000+2500, quote.Amount)

	d.must(d.payOff)
	assert.Equal(t, quote.Amount, d.Balance())
	d.collect(1)
	assert.Equal(t, PlanActive, d.Status())
	d.collect(4)
	assert.Equal(t, PlanCompleted, d.Status())
}

func TestAnIncreaseIsDividedOverWhatIsNotYetDue(t *testing.T) {
	d := monthlyWithFees(t, 4000, 4, Fees{Setup: 50})
	d.waitThrough(february(1))
	d.must(func(step *Step) error { return d.Increase(step, 100) })
	assert.Equal(t, []money.Amount{1000, 1034, 1033, 1033, 50}, d.balances())
	assert.EqualValues(t, 4100, d.Plan.Total)

	// 2,000.00 over two months at 1% a month is about 1,015.02 a month.
	d = loanWithFees(t, Fees{})
	d.collect(1)
	d.must(func(step *Step) error { return d.Increase(step, 200_000) })
	assert.InDelta(t, 340_022+101_502, int64(d.number(2).Balance), 0)
	assert.InDelta(t, 340_023+101_503, int64(d.number(3).Balance), 1)
}

func TestANewPayDayMovesOnlyWhatIsNotYetDue(t *testing.T) {
	dates := func(d *desk) (all []string) {
		for _, each := range d.Installments {
			all = append(all, each.DueDate.Format("2 Jan"))
		}

		return all
	}

	d := monthly(t, 3000, 3)
	d.waitThrough(february(10))
	d.must(func(step *Step) error { return d.ChangePayDay(step, PayDay{OfMonth: -1}) })
	assert.Equal(t, []string{"1 Feb", "31 Mar", "30 Apr"}, dates(d))

	d.waitThrough(february(1).AddMonths(1).AddDays(9))
	d.must(func(step *Step) error { return d.ChangePayDay(step, PayDay{OfMonth: 10}) })
	d.must(func(step *Step) error { return d.Skip(step, d.number(1).ID) })
	assert.Equal(t, []string{"10 Jun", "10 Apr", "10 May"}, dates(d))

	require.Error(t, d.try(func(step *Step) error { return d.ChangePayDay(step, PayDay{OfWeek: new(time.Friday)}) }))
}

func TestADebitThatFailsThroughOurBankFileDrawsNoFee(t *testing.T) {
	for code, want := range map[Decline]money.Amount{
		{Code: "AM04", Retry: RetryLater}:    450,
		{Code: "MD06", Retry: RetryCustomer}: 300,
		{Code: "AM05", Retry: RetryStop}:     0,
		voidedFile:                           0,
	} {
		d := monthlyWithFees(t, 2000, 2, lateBy5)
		d.Plan.RetryDays = nil
		d.collect(1)

		attempt := &d.number(1).Attempts[0]
		attempt.Request.CollectOn = february(1)

		if returned := d.chargeOf(1, 1, ChargeReturned); code == voidedFile {
			d.do(func(step *Step) { d.number(1).Withdraw(step, d.setting(), attempt.ChargeID) })
		} else {
			returned.Decline = code
			d.observe(returned)
		}

		d.waitThrough(february(20))
		assert.Equal(t, want, d.FeesOwed(), code.Code)
	}
}
