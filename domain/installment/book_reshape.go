package installment

import (
	"slices"

	"github.com/tranche-billing/tranche/domain/terms"
)

// Skip moves one installment to the plan's next date after its last.
func (b *Book) Skip(step *Step, id ID) error {
	skipped, err := b.find(id)
	if err != nil {
		return err
	}

	if skipped.IsFee() {
		return conflict("a fee has no turn to skip: reschedule it or waive it")
	}

	last := b.Plan.today(step)
	for _, each := range b.agreed(func(i *Installment) bool { return i.Amount() > 0 }) {
		last = max(last, each.DueDate)
	}

	if err := skipped.Reschedule(step, &b.Plan, b.Plan.dateAfter(last)); err != nil {
		return err
	}

	b.rework(step, reworking{})

	return nil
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

// Carry adds a balance that is too small to charge to the next installment.
// With no next one it stops collection, for a person to decide.
func (b *Book) Carry(step *Step, id ID) error {
	small, err := b.find(id)
	if err != nil {
		return err
	}

	open := b.agreed(func(i *Installment) bool { return i == small || i.collectable() && i.Stop == "" })

	position := slices.Index(open, small)
	if small.IsFee() || position == len(open)-1 || !small.movable() {
		b.stopTooSmall(step, small)

		return nil
	}

	next, carried, today := open[position+1], small.Balance, b.Plan.today(step)
	known := b.timetables(today)

	dues := slices.Clone(known[len(known)-1].Dues)
	dues = append(dues, terms.Due{Number: next.Number, Date: next.DueDate, Amount: carried})

	for index, left := len(dues)-1, carried; index >= 0; index-- {
		if due := &dues[index]; due.Number == small.Number {
			part := min(left, due.Amount)
			left, due.Amount = left-part, due.Amount-part
		}
	}

	before := b.Plan.Timetables
	b.keepTimetables(withTimetable(known, timetableOf(today, dues)))
	b.rework(step, reworking{})

	// A rework can put the balance back, as it does for a payoff. The installment would then ask again without end.
	if small.Balance >= carried {
		b.Plan.Timetables = before
		b.stopTooSmall(step, small)

		return nil
	}

	b.changed(step, PlanChanged, carried, "carried")

	return nil
}

func (b *Book) stopTooSmall(step *Step, small *Installment) {
	small.stop(step, StopTooSmall)
	small.touch()
	b.rework(step, reworking{})
}
