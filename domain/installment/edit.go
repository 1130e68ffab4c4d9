package installment

import (
	"time"

	"github.com/tranche-billing/tranche/domain/calendar"
)

// Cancel makes sure that no charge starts. With an attempt open it can only ask: the attempt's
// outcome then decides between paid and cancelled.
func (i *Installment) Cancel(step *Step, plan *Plan) error {
	switch status := i.Status(); {
	case status == Paid || status == WrittenOff:
		return conflict("the installment is %s, so there is nothing to cancel", status)
	case i.CancelRequested && status != Failed:
		return nil
	}

	i.CancelRequested = true

	switch open := i.OpenAttempt(); {
	case open == nil:
		i.end(step, Cancelled)
	case !open.Sent && !i.Calling:
		i.void(step, plan, open)
	}

	i.upsetLoan(step, plan, GivenUp)
	i.touch()

	return nil
}

// WriteOff gives up on what is still owed.
func (i *Installment) WriteOff(step *Step, plan *Plan) error {
	if err := i.mustBeEditable(); err != nil {
		return err
	}

	i.end(step, WrittenOff)
	i.upsetLoan(step, plan, GivenUp)
	i.touch()

	return nil
}

// end empties the balance without money.
func (i *Installment) end(step *Step, how Status) {
	if i.Balance == 0 {
		return
	}

	what := InstallmentCancelled
	if how == WrittenOff {
		what = InstallmentWrittenOff
	}

	i.giveUpDisputed(how)
	i.tell(step, what, i.Balance, "")
	i.post(step, Entry{Kind: endingKind(how), Owed: -i.Balance})
	i.Ended = how
}

// ChargeNow asks for an attempt at once. It overrides a pause and the catch-up policy, but not the
// rules of a card or bank network.
func (i *Installment) ChargeNow(step *Step, setting Setting) error {
	if err := i.mustBeCollectable(); err != nil {
		return err
	}

	if i.Manual() {
		return conflict("the payer sends the money, so nothing can be charged: record a payment, or give a payment method")
	}

	i.Forced = true
	method := setting.Method

	switch cause := i.obstacle(setting); {
	case cause == StopCancelled:
		return conflict("the plan is cancelled")
	case cause == StopMethodBlocked:
		return conflict("the payment method is blocked (%s): replace or unblock it first", method.Blocked.Code)
	case cause == StopNetworkCap:
		return conflict("an ACH debit may be presented three times at most: replace the payment method")
	case i.presentments(method.ID) > 0 && method.retryAllowedAt().After(step.Now):
		return conflict("a card gets %d retries a day and %d in 30 days: the next is allowed at %s",
			cardRetriesADay, cardRetries, method.retryAllowedAt().Format(time.RFC3339))
	case setting.Payer.WaitsForUnmatched():
		return conflict("the payer has an unmatched charge that may be for this debt: deal with it first")
	}

	i.Stop, i.Delay, i.TryAt = "", "", step.Now
	i.touch()

	return nil
}

// Reschedule moves the due date, and starts the retries afresh from it.
func (i *Installment) Reschedule(step *Step, plan *Plan, due calendar.Date) error {
	if err := i.mustBeCollectable(); err != nil {
		return err
	}

	if plan.Status == PlanCancelled {
		return conflict("the plan is cancelled")
	}

	if i.Halted() {
		return errHalted()
	}

	if due < plan.today(step) {
		return invalid("due_date", "%s has passed: give today or a later day", due)
	}

	i.moveTo(step, due, plan.Timing.CollectAt(due))
	i.upsetLoan(step, plan, MoneyOrDateChanged)
	i.touch()

	if i.IsFee() {
		i.upset(step, FeeAffected) // it may still have to wait for its installment
	}

	return nil
}

func (i *Installment) moveTo(step *Step, due calendar.Date, collectAt time.Time) {
	if due != i.DueDate {
		move := Move{On: max(step.today(), i.OwedSince), From: i.DueDate, To: due}
		i.writeMove(step, move, i.Balance)
		i.Moves, i.DueDate = append(i.Moves, move), due

		if i.Balance > 0 {
			i.tell(step, InstallmentRescheduled, i.Balance, move.From.String()+" to "+due.String())
		}
	}

	i.CollectAt, i.Forced = collectAt, false
	i.Grace.restart()
	i.restart(collectAt)
	i.await(step)
}

func (i *Installment) mustBeEditable() error {
	switch {
	case i.OpenAttempt() != nil:
		return conflict("installment %d is %s: wait for the outcome of its attempt", i.Number, i.Status())
	case i.Balance == 0:
		return conflict("installment %d is %s, and nothing is owed", i.Number, i.Status())
	default:
		return nil
	}
}

func (i *Installment) mustBeCollectable() error {
	switch err := i.mustBeEditable(); {
	case err != nil:
		return err
	case i.CancelRequested:
		return conflict("installment %d was cancelled, and is never charged again", i.Number)
	case i.inDispute():
		return conflict("installment %d has an open dispute", i.Number)
	default:
		return nil
	}
}

func (i *Installment) collectable() bool { return i.editable() && !i.CancelRequested && !i.inDispute() }
