package installment

import (
	"slices"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/money"
)

// Cancel cancels every installment that still owes. One with an open attempt is only marked for cancelling: the
// attempt's outcome decides whether it ends as paid or cancelled.
func (b *Book) Cancel(step *Step) error {
	switch status := b.Status(); {
	case status == PlanCancelled && b.Balance() == 0:
		return nil
	case status == PlanCompleted && b.mustHaveNoOpenAttempt() == nil:
		return conflict("the plan is completed, so there is nothing to cancel")
	}

	b.dropPayoff(step)

	owed, err := b.cancelFrom(step, 0)
	if b.Plan.Status == PlanPaused {
		b.hold(false) // nobody could end the pause, and what is owed again must come to a person
	}

	b.Plan.Status, b.Plan.ResumeOn = PlanCancelled, 0
	b.changed(step, PlanWasCancelled, owed, "")

	return err
}

// CancelFrom cancels what falls due on or after a date. What is due before it stays owed, and is collected as before.
// With nothing of that kind, the whole plan is cancelled.
func (b *Book) CancelFrom(step *Step, from calendar.Date) error {
	if err := b.mustBeLive(); err != nil {
		return err
	}

	b.dropPayoff(step)

	live := b.oldestFirst((*Installment).live)
	kept := b.oldestFirst(func(i *Installment) bool { return i.live() && b.dueFrom(i) < from })

	switch {
	case b.Plan.Payoff != nil:
		return conflict("the charge for a payoff is in flight: wait for its outcome")
	case len(kept) == 0:
		return b.Cancel(step)
	case len(kept) == len(live):
		return invalid("from", "nothing that is owed falls due on or after %s", from)
	}

	owed, err := b.cancelFrom(step, from)
	b.Plan.CancelledFrom = from
	b.changed(step, PlanChanged, owed, "cancel_from")
	b.tendFees(step) // a fee from before the date may be for an installment that was moved past it

	return err
}

// cancelFrom returns the amount that it has cancelled or asked to.
func (b *Book) cancelFrom(step *Step, from calendar.Date) (money.Amount, error) {
	until := b.stopInterest(step, from)

	var owed money.Amount

	for _, each := range b.oldestFirst(func(i *Installment) bool { return b.dueFrom(i) >= from && i.live() }) {
		owed += each.Balance
		known := len(each.Relief)

		if err := each.Cancel(step, &b.Plan); err != nil {
			return 0, err
		}

		if len(each.Relief) > known && b.bearsInterest() {
			each.Relief[known].For = until
		}
	}

	return owed, nil
}

// WriteOff gives up on all that the plan still owes. Interest that was never earned is no loss.
func (b *Book) WriteOff(step *Step) error {
	if err := b.mustHaveNoOpenAttempt(); err != nil {
		return err
	}

	if b.Balance() == 0 {
		return conflict("nothing is owed")
	}

	b.dropPayoff(step)
	b.stopInterest(step, 0)
	owed := b.Balance()

	for _, each := range b.oldestFirst((*Installment).editable) {
		each.end(step, WrittenOff)
		each.touch()
	}

	b.changed(step, PlanChanged, owed, "write_off")

	return nil
}

// stopInterest prepares to give up the installments due from a date on, by taking off the interest that will
// never be earned. Interest runs until today, or until the due date of the last installment that is kept if that
// is later. It returns that day.
func (b *Book) stopInterest(step *Step, from calendar.Date) calendar.Date {
	today := b.Plan.today(step)

	until := b.QuoteDay(step.Now)
	for _, kept := range b.agreed(func(i *Installment) bool { return i.DueDate < from && i.Balance > 0 }) {
		until = max(until, kept.DueDate)
	}

	loan, account := b.bearsInterest(), b.account(today)
	dateOf := func(i *Installment) calendar.Date { return min(i.DueDate, until) }

	b.Plan.Payoff, b.Plan.PaidOff, b.Plan.Timetables = nil, nil, nil
	if !loan {
		return until
	}

	b.layOut(&account, reworking{})
	b.dropInterest(step, from, b.interest()-account.On(until).Earned)
	b.Plan.Timetables = withTimetable(account.Timetables, b.restated(today, dateOf))

	return until
}

// dropInterest takes that much off the installments from a date on, latest first: of each its own
// interest, and then whatever it owes.
func (b *Book) dropInterest(step *Step, from calendar.Date, unearned money.Amount) {
	rest := b.agreed(func(i *Installment) bool { return i.DueDate >= from && i.editable() })

	for _, each := range slices.Backward(rest) {
		if part := min(unearned, each.Interest, each.Balance); part > 0 {
			unearned -= part
			each.resize(step, EntryInterest, 0, -part, step.today())
			each.touch()
		}
	}

	// Any unearned interest that is left sits in installments that were paid ahead. Relabel it as principal there, and
	// take the same amount of principal off the installments that are being given up.
	for _, shown := range slices.Backward(b.oldestFirst(func(i *Installment) bool { return i.Interest > 0 })) {
		for _, each := range slices.Backward(rest) {
			if part := min(unearned, shown.Interest, each.Balance, each.Principal); part > 0 {
				unearned -= part
				shown.Principal, shown.Interest = shown.Principal+part, shown.Interest-part
				each.resize(step, EntryInterest, -part, 0, step.today())
				shown.touch()
				each.touch()
			}
		}
	}

	for _, each := range rest {
		if each.Amount() == 0 && each.Balance == 0 {
			each.Ended = Cancelled
		}
	}
}

// stopIfWrittenOff stops automatic collection of installments that are owed again because money went back, if they or
// the rest of the plan had been written off.
// A person decides what happens to them.
func (b *Book) stopIfWrittenOff(step *Step, reopened ...*Installment) {
	var writtenOff, collecting bool

	for _, each := range b.agreed(every) {
		writtenOff = writtenOff || each.everWrittenOff()
		collecting = collecting || each.Balance > 0 && !each.leftToPerson() && !slices.Contains(reopened, each)
	}

	for _, each := range reopened {
		if (each.everWrittenOff() || writtenOff && !collecting) && each.editable() && !each.leftToPerson() {
			each.stop(step, StopWrittenOff)
			each.touch()
		}
	}
}

// everWrittenOff stays true after money has come for the installment, since that money may go back.
func (i *Installment) everWrittenOff() bool {
	return i.Ended == WrittenOff || slices.ContainsFunc(i.Relief, func(r Relief) bool { return r.Kind == EntryWriteOff })
}

// leftToPerson reports whether collection has stopped for a cause that no new method or unblock lifts.
func (i *Installment) leftToPerson() bool {
	return i.inDispute() || slices.Contains([]Stop{StopDisputeLost, StopCancelled, StopWrittenOff}, i.Stop)
}

// live reports whether the installment owes something or may still be charged.
func (i *Installment) live() bool { return i.Balance > 0 || i.OpenAttempt() != nil }
