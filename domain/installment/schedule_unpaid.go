package installment

import "slices"

// Halted reports whether the installment's schedule was cancelled. Only a person then starts an attempt.
func (i *Installment) Halted() bool { return i.ScheduleStatus == PlanCancelled }

// errHalted refuses a new date for such an installment, since nothing would be charged on it.
func errHalted() error {
	return conflict("its schedule is cancelled: charge it now, record a payment or write it off")
}

// paused reports whether the installment's plan or its schedule is paused.
func (i *Installment) paused() bool { return i.InPause || i.ScheduleStatus == PlanPaused }

// Follow makes the installment obey its schedule's pause or cancel, or the end of the pause.
// The schedule is nil for an installment that has none.
func (i *Installment) Follow(step *Step, schedule *Schedule) {
	if schedule == nil || i.ScheduleStatus == schedule.restraint() {
		return
	}

	i.ScheduleStatus = schedule.restraint()

	if i.awaitsHalt() {
		i.stop(step, StopScheduleCancelled)
	}

	i.touch()
}

// awaitsHalt reports whether a halted installment is set to be tried, or would be after an unblock.
func (i *Installment) awaitsHalt() bool {
	return i.Halted() && !i.Manual() && i.collectable() && !i.Forced && (i.Stop == "" || i.Stop == StopMethodBlocked)
}

// restraint is the schedule's status if it is paused or cancelled, since that stops its installments.
// Otherwise it is empty.
func (s *Schedule) restraint() PlanStatus {
	if s.Status == PlanPaused || s.Status == PlanCancelled {
		return s.Status
	}

	return ""
}

// Reach passes a pause, a resume or a cancel on to the books of the unpaid occurrences.
// A charge that a person asked for earlier, and that has not started, is called off too.
func (s *Schedule) Reach(step *Step, unpaid []Book) {
	for index := range unpaid {
		book := &unpaid[index]

		for _, each := range book.oldestFirst(func(i *Installment) bool { return i.ScheduleStatus != s.restraint() }) {
			each.Forced = each.Forced && s.restraint() == ""
			each.Follow(step, s)
		}

		s.cancelAhead(step, book)

		if book.Plan.Payoff != nil {
			book.rework(step, reworking{})
		}
	}
}

// KeepUnpaid takes the books that Unpaid names. It forgets those that owe nothing, and returns the others.
func (s *Schedule) KeepUnpaid(books []Book) []Book {
	books = slices.DeleteFunc(books, func(book Book) bool { return book.Balance() == 0 })

	s.Unpaid = make([]PlanID, len(books))
	for index := range books {
		s.Unpaid[index] = books[index].Plan.ID
	}

	return books
}

// Reclaim notes that an occurrence is owed again. It reports whether the occurrence is on a payment
// method that the schedule has left since, and so must move to the present one. One that it already has as unpaid
// is on the method that was last chosen for it.
func (s *Schedule) Reclaim(plan *Plan) (moves bool) {
	known := slices.Contains(s.Unpaid, plan.ID)
	s.Unpaid = including(s.Unpaid, plan.ID)

	return !known && plan.Method != s.Method && plan.Status != PlanCancelled && slices.Contains(s.Replaced, plan.Method)
}

// NoteCatchUp records that an overdue installment of that occurrence is being tried today.
func (s *Schedule) NoteCatchUp(step *Step, plan PlanID) {
	if today := s.today(step); s.CaughtUpOn != today {
		s.CaughtUpOn, s.CaughtUp = today, nil
	}

	s.CaughtUp = including(s.CaughtUp, plan)
}

// Contenders are the occurrences that may want, or have used, the day's one try at the arrears.
func (s *Schedule) Contenders() []PlanID {
	contenders := s.Unpaid
	for _, plan := range s.CaughtUp {
		contenders = including(contenders, plan)
	}

	return contenders
}

// including adds an item that the list lacks. It never writes to the list, which copies may share.
func including[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}

	return append(slices.Clip(list), item)
}
