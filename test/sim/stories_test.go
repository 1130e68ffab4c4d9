package sim

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/ops"
	"github.com/tranche-billing/tranche/persistence/books"
	"github.com/tranche-billing/tranche/runtime"
)

// Each story here is a fault that a seed once found. A fee that did not take its lost charge is in test/scenario, as
// TestAFeeThatIsLeviedAgainAfterARestoreTakesItsLostCharge.

func TestAnUnsentAttemptGivesWayToThePendingOneThatARestoreLost(t *testing.T) {
	tell(t, func(s *story) {
		s.gateway(acme).downUntil = time.Now().Add(time.Hour)
		one := s.enqueue()
		s.until(func() bool { return len(s.reread(one).Attempts) == 1 && !s.reread(one).Calling })
		require.False(s.t, s.reread(one).Attempts[0].Sent)
		s.backUp(marked)

		s.gateway(other).script = []installment.ChargeStatus{installment.ChargePending}
		do(s, ops.ChangePlanMethod, planOf(one), ops.MethodChangeInput{Method: card(other)})
		s.pass(time.Minute)
		require.Len(s.t, s.charges, 1)

		s.gateway(acme).downUntil = time.Time{}
		s.restore()
		s.stopAll(false)
		s.pass(time.Minute)

		assert.Equal(s.t, installment.Pending, s.reread(one).Status())
		assert.Equal(s.t, installment.AttemptVoid, s.reread(one).Attempts[0].Status)
	})
}

func TestAScheduleThatIsChangedBeforeItsGatewayIsHeardStillTakesItsLostCharge(t *testing.T) {
	tell(t, func(s *story) {
		id := s.loseAnOccurrence(installment.ChargeSucceeded)
		do(s, ops.UpdateSchedule, id, ops.ScheduleUpdate{Cron: "0 15 * * *", From: s.today().AddDays(1).String()})
		s.gateway(acme).downUntil = time.Time{}
		s.windDown()

		assert.Zero(s.t, s.seen[ops.DismissUnmatched.Name], "nothing is left to a person")
		assert.Len(s.t, s.charges, occurrences)
	})
}

func TestAnOccurrenceThatAChangeHasMadeGivesWayToTheLostOnesThatFillTheCount(t *testing.T) {
	tell(t, func(s *story) {
		input := daily(s.payerNamed("payer"), card(acme))
		input.CatchUp = installment.Latest

		s.createSchedule(input)
		s.pass(time.Minute)
		s.backUp(marked)

		for range occurrences {
			s.pass(2 * time.Hour)
			s.now = s.now.Add(22 * time.Hour)
		}

		require.Len(s.t, s.charges, occurrences)

		s.restore()
		s.now, s.gateway(acme).downUntil = s.now.Add(day), time.Now().Add(time.Hour)
		s.until(func() bool { return len(s.store.schedules()[0].Waits) > 0 })

		do(s, ops.UpdateSchedule, s.store.schedules()[0].ID, ops.ScheduleUpdate{Method: card(acme)})
		require.Len(s.t, s.store.plans(), 1)

		s.gateway(acme).downUntil = time.Time{}
		s.windDown()

		assert.Zero(s.t, s.seen[ops.DismissUnmatched.Name], "nothing is left to a person")
		assert.Len(s.t, s.charges, occurrences)
	})
}

func TestALostDeclineThatAChangedScheduleHasPassedOverHoldsNobody(t *testing.T) {
	tell(t, func(s *story) {
		id := s.loseAnOccurrence(installment.ChargeDeclined)
		s.seriesOf(id).changed = true
		do(s, ops.UpdateSchedule, id, ops.ScheduleUpdate{Method: card(other)})
		s.gateway(acme).downUntil = time.Time{}
		s.windDown()

		assert.Zero(s.t, s.seen[ops.DismissUnmatched.Name])
		assert.Len(s.t, s.charges, 1+occurrences)
	})
}

// loseAnOccurrence restores a copy from before a schedule's first charge, on the day of its second occurrence.
// The gateway is down, so that the schedule waits to hear which it may skip.
func (s *story) loseAnOccurrence(outcome installment.ChargeStatus) installment.ScheduleID {
	input := daily(s.payerNamed("payer"), card(acme))
	input.CatchUp, s.gateway(acme).script = installment.Latest, []installment.ChargeStatus{outcome}

	s.createSchedule(input)
	s.pass(time.Minute)
	s.backUp(marked)
	s.pass(2 * time.Hour)
	require.Len(s.t, s.charges, 1)

	s.restore()
	s.now, s.gateway(acme).downUntil = s.now.Add(day), time.Now().Add(time.Hour)
	s.until(func() bool { return len(s.store.schedules()[0].Waits) > 0 })

	return s.store.schedules()[0].ID
}

func TestAChargeOnALineThatARestoreLostHoldsItsPayerForAPerson(t *testing.T) {
	tell(t, func(s *story) {
		s.createSchedule(daily(s.payerNamed("payer"), card(acme)))
		s.pass(time.Minute)
		s.backUp(marked)

		id := s.store.schedules()[0].ID
		s.seriesOf(id).retimed = true
		do(s, ops.UpdateSchedule, id, ops.ScheduleUpdate{Cron: "0 15 * * *"})
		s.pass(8 * time.Hour)
		require.Len(s.t, s.charges, 1)

		s.restore()
		s.stopAll(false)
		s.pass(3 * time.Hour)

		assert.Len(s.t, s.charges, 1, "the day is not charged again at its old hour")
		assert.True(s.t, s.store.payers()[0].WaitsForUnmatched())
	})
}

func TestASecondChargeThatIsHeardBeforeTheReturnOfTheFirstIsNoOverpayment(t *testing.T) {
	tell(t, func(s *story) {
		s.gateway(acme).limits.NewestFirst = true
		s.planWithDownPayment(2000, 9, nil)
		s.backUp(marked)

		s.gateway(acme).takeBack(s.charges[0])
		s.pass(3 * day)
		require.Len(s.t, s.charges, 2)

		s.restore()
		s.windDown()

		var kept money.Amount
		for _, c := range s.charges {
			kept += c.kept()
		}

		assert.EqualValues(s.t, 2000, kept)
		assert.Zero(s.t, s.store.allBooks()[0].Overpaid())
	})
}

func TestAnInstallmentThatWasLetInBeforeAHoldStartsNoAttemptUnderIt(t *testing.T) {
	tell(t, func(s *story) {
		n := s.cluster[0]
		s.crowd, s.withheld = true, runtime.TaskLoad
		s.enqueue()
		s.until(func() bool {
			return slices.ContainsFunc(n.io, func(t *task) bool { return t.Kind == runtime.TaskLoad })
		})

		must(s.store.PlaceHold(background, acme, books.Hold{Code: "no_such_token", At: s.now}))
		must(n.board.SyncHolds(background))

		s.withheld = ""
		s.step(false)
		s.step(false)
		assert.Empty(s.t, s.charges)

		do(s, ops.ResumeGateway, acme, ops.ResumeGatewayInput{})
		s.pass(time.Minute)
		assert.Len(s.t, s.charges, 1)
	})
}

func TestAnUnknownOutcomeWhoseFlagAReturnHasTakenHoldsUpNoLaterInstallment(t *testing.T) {
	tellWith(t, setup{mute: true}, func(s *story) {
		plan := s.planWithDownPayment(2000, 1, nil)
		first, second := plan.Installment(1), plan.Installment(2)

		s.refund(first, 250, true)
		s.backUp(marked)

		s.now = s.now.Add(4 * day)
		s.restore()
		s.stopAll(false)
		require.Equal(s.t, installment.FlagUnresolved, s.reread(first).Flag)

		s.gateway(acme).takeBack(s.charges[0])
		do(s, ops.Resolve, second, ops.ResolveInput{Outcome: installment.OutcomeNotCharged, Reference: "looked"})
		s.pass(2 * day)
		require.Equal(s.t, installment.FlagReturned, s.reread(first).Flag)
		assert.Equal(s.t, installment.Paid, s.reread(second).Status())

		do(s, ops.ClearFlag, first, ops.Intent{})
		assert.Equal(s.t, installment.FlagUnresolved, s.reread(first).Flag)
	})
}

func TestOccurrencesThatAreOnlyDoubtedLeaveTheCountToOneThatWasCharged(t *testing.T) {
	tellWith(t, setup{mute: true}, func(s *story) {
		s.createSchedule(daily(s.payerNamed("payer"), card(acme)))
		s.pass(time.Minute)
		s.backUp(marked)

		s.now = s.now.Add(6 * day)
		s.pass(time.Minute)
		require.Len(s.t, s.charges, 1)

		s.restore()
		s.windDown()

		assert.Zero(s.t, s.seen[ops.DismissUnmatched.Name])
		assert.Len(s.t, s.charges, occurrences)
	})
}

func TestAFeeWaitsForAChargeInFlightWhoseSurplusWouldPayIt(t *testing.T) {
	tell(t, func(s *story) {
		g := s.gateway(acme)
		g.script = []installment.ChargeStatus{installment.ChargeSucceeded, installment.ChargePending}

		plan := s.planWithDownPayment(6000, 1, &ops.FeesInput{Return: 150})
		s.pass(26 * time.Hour)
		s.subjectOf(s.store.books(plan)[0]).pay(3000, nil)
		s.pass(time.Minute)

		g.takeBack(s.charges[0])
		s.pass(2 * day)
		require.EqualValues(s.t, 150, s.store.books(plan)[0].FeesOwed())

		g.become(s.charges[1], installment.ChargeSucceeded)
		g.announce(s.charges[1])
		s.pass(2 * day)

		assert.Len(s.t, s.charges, 2)
		assert.Zero(s.t, s.store.books(plan)[0].Balance())
	})
}

func TestARefundsOutcomeLeavesTheFlagOfAChargeThatIsStillInDoubt(t *testing.T) {
	tellWith(t, setup{mute: true}, func(s *story) {
		one := s.enqueue()
		s.pass(time.Minute)

		s.refund(one, 400, true)
		s.backUp(marked)

		s.now = s.now.Add(2 * day)
		s.restore()
		s.stopAll(false)
		s.pass(time.Minute)
		require.Equal(s.t, installment.FlagUnresolved, s.reread(one).Flag)

		s.refund(one, 100, false)

		require.EqualValues(s.t, 500, s.charges[0].refunded())
		assert.Equal(s.t, installment.FlagUnresolved, s.reread(one).Flag)
	})
}

func TestAPausedPlanIsDoubtedAfterARestoreBesideAGatewayWithNoLookups(t *testing.T) {
	tellWith(t, setup{mute: true}, func(s *story) {
		plan := s.planWithDownPayment(3000, 1, nil)
		s.loosen(plan, reshaped)
		do(s, ops.ChangePlanMethod, plan, ops.MethodChangeInput{Method: card(mute)})
		do(s, ops.PausePlan, plan, ops.PauseInput{})
		s.backUp(marked)

		do(s, ops.ResumePlan, plan, ops.Intent{})
		s.pass(2 * day)
		require.Len(s.t, s.charges, 2)

		// Nobody looks the charge up before they resume.
		s.charges[1].touched = beginning
		s.restore()
		s.stopAll(false)
		do(s, ops.ResumePlan, plan, ops.Intent{})
		s.pass(40 * day)

		assert.Equal(s.t, installment.Unknown, s.reread(plan.Installment(2)).Status())
		assert.Len(s.t, s.charges, 2)
	})
}

func TestANodeWhoseTimeStandsStillDoubtsWhatIsDueByTheTimeOfTheNodeThatHeardTheGateways(t *testing.T) {
	tellWith(t, setup{mute: true}, func(s *story) {
		second := s.planWithDownPayment(3000, 1, nil).Installment(2)
		message := protocol.Reckon{Noticed: s.now, Heard: s.now.Add(2 * day), Unlisted: []string{mute}}

		runtime.BeginAsk[protocol.Outcome](background, s.cluster[0].handle, protocol.Billing(s.reread(second).Payer, second), message)
		s.pass(time.Minute)

		assert.Equal(s.t, installment.Unknown, s.reread(second).Status())
	})
}

func TestANodeWhoseTimeStandsStillMakesTheOccurrencesThatAreInDoubt(t *testing.T) {
	tellWith(t, setup{mute: true}, func(s *story) {
		s.createSchedule(daily(s.payerNamed("payer"), card(mute)))
		s.pass(time.Minute)

		behind, schedule := s.cluster[0], s.store.schedules()[0]
		s.now, behind.wrongBy = s.now.Add(2*day), -2*day
		message := protocol.Replay{Heard: []string{mute}, Doubted: []string{mute}, DoubtedUntil: s.now}

		runtime.BeginAsk[protocol.Outcome](background, behind.handle, protocol.Schedule(schedule.Payer, schedule.ID), message)
		s.until(func() bool { return s.store.schedules()[0].Made == 2 })

		s.killNodes()
	})
}

func TestAnUnmatchedDebitThatIsThenDeclinedIsNotKeptAsPending(t *testing.T) {
	tell(t, func(s *story) {
		s.enqueue()

		for _, news := range []installment.Charge{
			{ID: "ch_lost", Status: installment.ChargePending},
			{ID: "ch_lost", Status: installment.ChargeDeclined},
			{ID: "ch_foreign", Status: installment.ChargeDeclined},
		} {
			news.Payer = "payer"
			s.gateway(acme).deliver(news)
			s.pass(time.Minute)
		}

		unmatched := s.store.payers()[0].Unmatched
		require.Len(s.t, unmatched, 1)
		assert.Equal(s.t, installment.ChargeDeclined, unmatched[0].Charge.Status)
	})
}

func TestAnOccurrenceAndItsFeeAdoptTheirLostChargesInOneCommit(t *testing.T) {
	tell(t, func(s *story) {
		input := daily(s.payerNamed("payer"), card(acme))
		input.Fees = &ops.FeesInput{Setup: 200}
		s.createSchedule(input)
		s.pass(time.Minute)
		s.backUp(marked)

		id := s.store.schedules()[0].ID
		s.seriesOf(id).unpriced = true
		do(s, ops.UpdateSchedule, id, ops.ScheduleUpdate{Amount: new(firstPrice + 100)})

		s.gateway(acme).script = []installment.ChargeStatus{installment.ChargeSucceeded, installment.ChargeDeclined}
		s.pass(2 * time.Hour)
		require.Len(s.t, s.charges, 2)

		s.now = s.now.Add(3 * day) // so that the schedule makes nothing before it has heard the gateway
		s.restore()
		s.stopAll(false)
		s.pass(time.Minute)

		// Each asks the plan for a rework, and only the first finds the surplus that goes to the fee.
		assert.EqualValues(s.t, 100, s.store.allBooks()[0].FeesOwed())
	})
}

func TestAnOldEventAfterARestoreLeavesNoChargePendingForEver(t *testing.T) {
	tellWith(t, setup{mute: true}, func(s *story) {
		s.createPlan(ops.PlanInput{
			Total: 1000, Currency: currency, Payer: s.payerNamed("payer"), Method: card(mute),
			Schedule: ops.DatesInput{Start: s.today().AddDays(1).String(), Count: new(1)},
		}, true)
		s.pass(time.Minute)
		s.backUp(marked)
		s.pass(2 * day)
		require.Len(s.t, s.charges, 1)

		s.restore()
		s.until(s.hasHeard)
		s.stopAll(false)

		old := s.charges[0].Charge
		old.Status = installment.ChargePending
		s.gateway(mute).deliver(old)
		s.pass(time.Minute)
		require.Equal(s.t, installment.Pending, s.reread(old.Installment).Status())

		s.windDown()
		assert.Equal(s.t, installment.Paid, s.reread(old.Installment).Status())
	})
}
