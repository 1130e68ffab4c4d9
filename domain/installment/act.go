package installment

import (
	"time"

	"github.com/tranche-billing/tranche/domain/money"
)

// payerHoldRecheck is how often an installment looks whether its payer is still held.
const payerHoldRecheck = time.Hour

// task is one thing that an installment waits to do. With no attempt it is a new charge.
type task struct {
	at      time.Time
	gateway string
	attempt *Attempt
	refund  *Refund
}

func (i *Installment) nextTask() task {
	if i.Calling {
		return task{}
	}

	var next task

	consider := func(candidate task) {
		if !candidate.at.IsZero() && (next.at.IsZero() || candidate.at.Before(next.at)) {
			next = candidate
		}
	}

	consider(task{at: i.NextAttemptAt(), gateway: i.Gateway})

	for index := range i.Attempts {
		attempt := &i.Attempts[index]
		consider(task{at: attempt.CheckAt, gateway: attempt.Gateway, attempt: attempt})

		for index := range attempt.Refunds {
			refund := &attempt.Refunds[index]
			consider(task{at: refund.CheckAt, gateway: attempt.Gateway, attempt: attempt, refund: refund})
		}
	}

	return next
}

// Act does the chores that are due, and then what is due at that gateway, which may be [NoGateway].
// It is the only way in which a charge starts.
// It either sets step.Call or moves the wake time on, except that under stop-all or a hold a new attempt stays due.
func (i *Installment) Act(step *Step, setting Setting, gateway string) {
	i.doChores(step, setting)

	next := i.nextTask()
	if next.at.IsZero() || next.at.After(step.Now) || next.gateway != gateway {
		return
	}

	switch {
	case next.refund != nil:
		i.pursueRefund(step, setting, next.attempt, next.refund)
	case next.attempt != nil:
		i.pursue(step, setting, next.attempt)
	case setting.AllStopped || setting.gatewayHeld():
		return
	default:
		i.start(step, setting)
	}

	i.touch()
}

// start opens an attempt, unless something stands in its way.
func (i *Installment) start(step *Step, setting Setting) {
	amount, ready := i.clearToStart(step, setting)
	if !ready || i.awaitNotice(step, setting) {
		return
	}

	attempt := i.openAttempt(step, setting, amount)
	i.send(step, setting.Limits(i.Gateway), attempt)

	if i.early(setting.Plan, attempt) {
		i.upsetLoan(step, setting.Plan, MoneyOrDateChanged)
	}
}

// clearToStart gives the amount to charge, or deals with whatever stands in the way.
func (i *Installment) clearToStart(step *Step, setting Setting) (_ money.Amount, ready bool) {
	if i.adoptUnmatched(step, setting) || i.putOff(step, setting) {
		return 0, false
	}

	if cause := i.obstacle(setting); cause != "" {
		i.stop(step, cause)
		i.endPayoff(step, setting.Plan)

		return 0, false
	}

	if setting.paidUnderFixedInterest() {
		i.upset(step, MoneyOrDateChanged)

		return 0, false
	}

	limits := setting.Limits(i.Gateway)
	amount := i.Balance - i.Balance%max(limits.Step, 1)

	switch {
	case amount < max(limits.Min, 1):
		step.notify(TooSmall{Installment: i.ID})

		return 0, false
	case limits.Max > 0 && amount > limits.Max:
		i.stop(step, StopTooLarge)
		i.endPayoff(step, setting.Plan)

		return 0, false
	}

	return amount, true
}

func (i *Installment) openAttempt(step *Step, setting Setting, amount money.Amount) *Attempt {
	if i.needsTurn(step, setting) {
		i.takeToday(step, setting)
	}

	method := setting.Method
	if method.Kind == Card && i.presentments(method.ID) > 0 {
		step.notify(Retried{Method: method.ID})
	}

	i.Forced, i.Delay = false, ""
	i.Attempts = append(i.Attempts, Attempt{
		Request: Request{
			Installment: i.ID, Attempt: i.lastNumber() + 1, Amount: amount, Currency: i.Currency,
			Token: method.Token, Payer: setting.Payer.ExternalID, Kind: method.Kind, Mandate: method.Mandate,
			StatementDescriptor: setting.Plan.Labels.StatementDescriptor,
		},
		Method: method.ID, Gateway: method.Gateway, Status: AttemptCharging, DespiteBlock: method.IsBlocked(),
		FollowUp: FollowUp{StartedAt: step.Now}, ChargedBefore: i.charged(),
	})

	return &i.Attempts[len(i.Attempts)-1]
}

// obstacle is why no attempt may start on the plan's payment method.
func (i *Installment) obstacle(setting Setting) Stop {
	method := setting.Method

	switch {
	case setting.Plan.Status == PlanCancelled:
		return StopCancelled
	case i.inDispute():
		return StopDisputed
	case method.Bars(i.Forced):
		return StopMethodBlocked
	case method.Kind == ACH && i.presentments(method.ID) >= achPresentments:
		return StopNetworkCap
	default:
		return ""
	}
}

// putOff moves the attempt to a later time if it must wait, and reports whether it did.
func (i *Installment) putOff(step *Step, setting Setting) bool {
	if setting.Payer.WaitsForUnmatched() {
		return i.delay(step, DelayPayerHeld, step.Now.Add(payerHoldRecheck))
	}

	if i.obstacle(setting) != "" {
		return false
	}

	if allowed := setting.Method.retryAllowedAt(); allowed.After(step.Now) && i.presentments(setting.Method.ID) > 0 {
		return i.delay(step, DelayNetworkCap, allowed)
	}

	return i.catchUp(step, setting)
}

func (i *Installment) delay(step *Step, cause Delay, until time.Time) bool {
	if i.Delay != cause {
		i.tell(step, InstallmentDelayed, i.Balance, string(cause))
	}

	i.Delay = cause
	i.tryFrom(until)

	return true
}

// tryFrom never brings an attempt before its installment's time, unless a person has asked for it. A bank file meets
// delays some days ahead, and the plan may have moved to a card by the time that they end.
func (i *Installment) tryFrom(at time.Time) {
	if i.TryAt = at; !i.Forced {
		i.TryAt = later(at, i.CollectAt)
	}
}

// adoptUnmatched takes the charges that were made for this installment before a restore lost it.
func (i *Installment) adoptUnmatched(step *Step, setting Setting) bool {
	if !setting.Payer.HasUnmatchedFor(i.ID) {
		return false
	}

	for _, unmatched := range setting.Payer.Unmatched {
		if unmatched.Charge.Installment == i.ID {
			i.observe(step, setting, unmatched.Gateway, unmatched.Charge)
		}
	}

	step.notify(UnmatchedAdopted{Installment: i.ID})

	return true
}

// presentments counts the attempts on a method that reached its network.
func (i *Installment) presentments(method MethodID) int {
	count := 0

	for index := range i.Attempts {
		if attempt := &i.Attempts[index]; attempt.Method == method && attempt.presented() {
			count++
		}
	}

	return count
}

// IsRetry reports whether an open attempt follows another that was presented on its payment method.
func (i *Installment) IsRetry(open *Attempt) bool { return i.presentments(open.Method) > 1 }

func (i *Installment) send(step *Step, limits Limits, attempt *Attempt) {
	if attempt.NotSent() {
		// Nothing has left before, so this is a first send, with no outcome in doubt.
		attempt.Status, attempt.CheckAt = AttemptCharging, time.Time{}
	}

	i.call(step, limits, Call{
		Kind: CallCharge, Gateway: attempt.Gateway, Request: attempt.Request,
		First: !attempt.Sent, Retry: i.IsRetry(attempt),
	})
	attempt.Sent = true
}

func (i *Installment) lookUp(step *Step, limits Limits, attempt *Attempt) {
	i.call(step, limits, Call{Kind: CallLookup, Gateway: attempt.Gateway, Request: attempt.Request})
}

func (i *Installment) call(step *Step, limits Limits, call Call) {
	if !call.First {
		call.Expires = limits.expiry(step.Now)
	}

	i.Calling, step.Call = true, &call
}
