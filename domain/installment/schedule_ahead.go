package installment

import (
	"slices"

	"github.com/tranche-billing/tranche/domain/money"
)

// aheadDays is how long before its time an occurrence of a manual schedule can be paid.
const aheadDays = 14

// OpenAhead makes a manual schedule's next occurrence now, if it is near and that much money pays it whole after all
// the installments in the books. Otherwise the money would go to fees, or be overpaid, and leave the payer late.
func (s *Schedule) OpenAhead(step *Step, amount money.Amount, books []Book) ([]Book, error) {
	if !s.Manual() || !s.FiresAt().After(step.Now) || s.dayOf(s.NextAt) > s.today(step).AddDays(aheadDays) {
		return nil, nil
	}

	var owed, fees money.Amount
	for index := range books {
		owed, fees = owed+books[index].Balance(), fees+books[index].FeesOwed()
	}

	if amount == owed || amount < owed-fees+s.amountAt(s.NextAt) {
		return nil, nil
	}

	c, err := s.course()
	if err != nil {
		return nil, err
	}

	return []Book{s.openNext(step, c, NoGateway)}, nil
}

// openNext makes the next occurrence, whether or not its time has come.
func (s *Schedule) openNext(step *Step, c course, gateway string) Book {
	book := s.open(step, gateway, s.NextAt)
	s.aim(c, s.NextAt)
	s.Revision++

	return book
}

// cancelAhead ends an occurrence that was made early and still owes, if its schedule is cancelled before its day.
func (s *Schedule) cancelAhead(step *Step, book *Book) {
	// Under a wrong clock, time may stand still at a moment before the occurrence was made.
	today := s.dayOf(later(step.Now, book.Plan.CreatedAt))

	if s.Status == PlanCancelled && book.Plan.Manual() && book.Installments[0].firstDueDate() > today {
		_ = book.Cancel(step) // if that is refused, the occurrence stays owed as any other does
	}
}

// NoteOverpaid records that an occurrence holds money for the ones to come.
func (s *Schedule) NoteOverpaid(plan PlanID) { s.Overpaid = including(s.Overpaid, plan) }

// SpendOverpaid pays new occurrences from the books that Overpaid names, and forgets those that hold no more.
func (s *Schedule) SpendOverpaid(step *Step, holders, made []Book) error {
	s.Overpaid = nil

	for index := range holders {
		holder := &holders[index]

		// A refund may be about to send the money back.
		refunding := slices.ContainsFunc(holder.Installments, func(i Installment) bool { return i.overpaidOnItsWay() > 0 })

		for place := range made {
			if refunding || holder.Overpaid() == 0 || made[place].Balance() == 0 {
				continue
			}

			if err := holder.ApplyOverpaid(step, &made[place]); err != nil {
				return err
			}
		}

		if holder.Overpaid() > 0 {
			s.NoteOverpaid(holder.Plan.ID)
		}
	}

	return nil
}
