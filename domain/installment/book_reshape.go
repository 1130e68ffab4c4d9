package installment

import (
	"slices"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/domain/terms"
)

// Skip moves one installment to the plan's next date after its last.
func (b *Book) Skip(step *Step, id ID) error {
	skipped, err := b.find(id)
	if err != nil {
		return err
	}

	last := b.Plan.today(step)
	for _, each := range b.oldestFirst(func(i *Installment) bool { return i.Amount() > 0 }) {
		last = max(last, each.DueDate)
	}

	return skipped.Reschedule(step, &b.Plan, b.Plan.dateAfter(last))
}

// Spread divides what can still be collected evenly over count installments, on the plan's dates
// from start on. With no start it begins at the plan's next date. No interest is added or dropped.
func (b *Book) Spread(step *Step, count int, start calendar.Date) error {
	if err := b.mustBeLive(); err != nil {
		return err
	}

	rest := b.oldestFirst((*Installment).collectable)
	if len(rest) == 0 {
		return conflict("all that is owed is in flight or in dispute")
	}

	if err := mustBeMovable(rest); err != nil {
		return err
	}

	var owed, interest money.Amount

	for _, each := range rest {
		_, part := each.owedParts()
		owed, interest = owed+each.Balance, interest+part
	}

	switch {
	case count < 1 || count > terms.MaxInstallments || b.Plan.Count+count > maxNumber:
		return invalid("count", "must be from 1 to %d", min(terms.MaxInstallments, maxNumber-b.Plan.Count))
	case money.Amount(count) > owed:
		return invalid("count", "%s cannot be spread over %d installments", b.Plan.Currency.Format(owed), count)
	case !start.IsZero() && start < b.Plan.today(step):
		return invalid("start", "%s has passed: give today or a later day", start)
	}

	dates := b.spreadDates(step, rest, count, start)
	if slices.ContainsFunc(dates, calendar.Date.IsZero) {
		return invalid("count", "the plan's dates run out")
	}

	numbers := make([]int, 0, count)
	for _, each := range rest {
		numbers = append(numbers, each.Number)
	}

	for gateway := rest[0].Gateway; len(numbers) < count; {
		numbers = append(numbers, b.add(step, gateway, dates[len(numbers)]).Number)
	}

	for index, number := range numbers {
		each := &b.Installments[number-1]
		if index < count {
			each.moveTo(step, dates[index], b.Plan.Timing.CollectAt(dates[index]))
		}

		each.owe(step, share(owed, count, index), share(interest, count, index))
	}

	b.Plan.Payoff = nil
	b.changed(step, PlanChanged, owed, "spread")

	return nil
}

// share is one of count even parts, with the spare minor units on the earliest. Past count it is zero.
func share(total money.Amount, count, index int) money.Amount {
	switch parts := money.Amount(count); {
	case index >= count:
		return 0
	case money.Amount(index) < total%parts:
		return total/parts + 1
	default:
		return total / parts
	}
}

func (b *Book) spreadDates(step *Step, rest []*Installment, count int, start calendar.Date) []calendar.Date {
	plan := &b.Plan

	if start.IsZero() {
		start = plan.nextDate(step.Now)

		if index := slices.IndexFunc(rest, func(i *Installment) bool { return !i.CollectAt.Before(step.Now) }); index >= 0 {
			start = rest[index].DueDate
		}
	}

	dates := []calendar.Date{start}
	for len(dates) < count {
		if plan.Rule.Start.IsZero() {
			dates = append(dates, start.AddMonths(len(dates)))
		} else {
			dates = append(dates, plan.Rule.After(dates[len(dates)-1]))
		}
	}

	return dates
}

// movable is false once more money has come back than the installment is for, as when an
// overpayment was spent elsewhere and then reversed. Moving that debt would leave a negative amount.
func (i *Installment) movable() bool { return i.Balance <= i.Amount() }

func mustBeMovable(installments []*Installment) error {
	for _, each := range installments {
		if !each.movable() {
			return conflict("installment %d owes more than it is for, since money came back: collect it or write it off first", each.Number)
		}
	}

	return nil
}

// owe sets the balance by moving debt to or from the plan's other installments.
// An installment left for nothing is cancelled.
func (i *Installment) owe(step *Step, total, interest money.Amount) {
	hadPrincipal, hadInterest := i.owedParts()
	i.resize(step, EntryMove, total-interest-hadPrincipal, interest-hadInterest)

	if i.Ended = ""; i.Amount() == 0 {
		i.Ended = Cancelled
	}

	i.touch()
}

// Carry adds a balance that is too small to charge to the next installment.
// With no next one it stops collection, for a person to decide.
func (b *Book) Carry(step *Step, id ID) error {
	small, err := b.find(id)
	if err != nil {
		return err
	}

	open := b.oldestFirst(func(i *Installment) bool { return i == small || i.collectable() && i.Stop == "" })

	position := slices.Index(open, small)
	if position == len(open)-1 || !small.movable() {
		small.stop(step, StopTooSmall)
		small.touch()

		return nil
	}

	next, carried := open[position+1], small.Balance
	_, carriedInterest := small.owedParts()
	_, nextInterest := next.owedParts()

	small.owe(step, 0, 0)
	next.owe(step, next.Balance+carried, nextInterest+carriedInterest)
	b.changed(step, PlanChanged, carried, "carried")

	return nil
}
