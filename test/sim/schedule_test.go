package sim

import (
	"cmp"
	"slices"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/ops"
)

// Every schedule begins with this count and price.
const (
	occurrences              = 3
	firstPrice  money.Amount = 1000
)

// series is what people know of a schedule.
type series struct {
	// retimed is true once somebody has asked to pause it or to change its line. A restore can then lose an occurrence
	// whose time is no longer on the schedule's course, and its charge is left to a person.
	retimed bool
	// changed is true once somebody has asked for any change. One that is made before a restored store has heard from its
	// gateway may pass over a lost occurrence, which is not made again if it was declined.
	changed bool
	// cancelled is true once somebody has asked to cancel it.
	cancelled bool
	// unpriced is true once a change of price was made on or after its date, so that its first occurrence is in doubt,
	// or two for one date may have been under way together, so that their order is.
	unpriced bool
	dates    []calendar.Date
}

// askPrice comes before a request to change the price from a date, or to withdraw such a change.
func (w *world) askPrice(s installment.Schedule, from calendar.Date) {
	known := w.seriesOf(s.ID)
	known.unpriced = known.unpriced || slices.Contains(known.dates, from) && w.inDoubt(s.Payer)
	known.dates = append(known.dates, from)
}

func (w *world) seriesOf(id installment.ScheduleID) *series {
	if w.series[id] == nil {
		w.series[id] = &series{}
	}

	return w.series[id]
}

func (w *world) someSchedule(payer *ops.PayerInput, method *ops.MethodInput) ops.ScheduleInput {
	input := daily(payer, method)
	input.CatchUp, input.Fees = pick(w, installment.All, installment.OneADay, installment.Latest, installment.None), w.someFees()

	return input
}

func daily(payer *ops.PayerInput, method *ops.MethodInput) ops.ScheduleInput {
	return ops.ScheduleInput{
		Cron: "0 9 * * *", Amount: firstPrice, Currency: currency, Count: new(occurrences), RetryDays: []int{1},
		Payer: payer, Method: method,
	}
}

func (w *world) createSchedule(input ops.ScheduleInput) {
	ask(w, idOf(input.Payer), ops.CreateSchedule, "", input, func(schedule installment.Schedule) {
		w.seriesOf(schedule.ID)
		w.learn(fact{kind: made, subject: string(schedule.ID)})
	})
}

func (w *world) changeSchedule() {
	if len(w.store.schedules()) == 0 {
		return
	}

	s := pick(w, w.store.schedules()...)
	known, from := w.seriesOf(s.ID), w.today().AddDays(1+w.dice.IntN(2))
	known.changed = true

	switch roll := w.dice.IntN(12); {
	case len(s.Amendments) > 0 && w.oneIn(2):
		from = s.Amendments[0].From
		w.askPrice(s, from)
		ask(w, s.Payer, ops.WithdrawScheduleChange, s.ID, ops.ScheduleWithdrawal{From: from.String()}, func(ops.ScheduleChange) {
			known.unpriced = known.unpriced || w.today() >= from
			w.learn(fact{kind: repricingWithdrawn, subject: string(s.ID), date: from})
		})
	case s.Status == installment.PlanPaused && w.oneIn(2):
		ask(w, s.Payer, ops.ResumeSchedule, s.ID, ops.Intent{}, nil)
	case roll < 4:
		price := firstPrice + money.Amount(1+w.dice.IntN(500))
		w.askPrice(s, from)
		ask(w, s.Payer, ops.UpdateSchedule, s.ID, ops.ScheduleUpdate{Amount: &price, From: from.String()}, func(c ops.ScheduleChange) {
			known.unpriced = known.unpriced || max(w.today(), dateOf(c.After.LastAt)) >= from
			w.learn(fact{kind: repriced, subject: string(s.ID), amount: price, date: from})
		})
	case roll < 6:
		known.retimed = true
		ask(w, s.Payer, ops.UpdateSchedule, s.ID, ops.ScheduleUpdate{Cron: "0 15 * * *", From: from.String()}, nil)
	case roll < 9:
		known.retimed = true
		ask(w, s.Payer, ops.PauseSchedule, s.ID, ops.SchedulePause{Until: pick(w, "", from.String())}, nil)
	case roll < 11:
		how := w.someCollection(s.Payer)
		ask(w, s.Payer, ops.UpdateSchedule, s.ID, ops.ScheduleUpdate{Method: how.Method, Collection: how.Collection}, nil)
	default:
		known.cancelled = true
		ask(w, s.Payer, ops.CancelSchedule, s.ID, ops.Intent{}, nil)
	}
}

// priceOf is that of the latest change which holds by the occurrence's day, and was not withdrawn.
func (w *world) priceOf(id installment.ScheduleID, occurrence *installment.Installment) money.Amount {
	var changes []fact

	for _, f := range factsOf(w, id, repriced, repricingWithdrawn) {
		changes = slices.DeleteFunc(changes, func(earlier fact) bool { return earlier.date == f.date })
		if f.kind == repriced {
			changes = append(changes, f)
		}
	}

	changes = slices.DeleteFunc(changes, func(f fact) bool { return f.date > occurrence.DueDate })
	if len(changes) == 0 {
		return firstPrice
	}

	return slices.MaxFunc(changes, func(a, b fact) int { return cmp.Compare(a.date, b.date) }).amount
}

// checkOccurrence judges the price of one that has just been made, which is from then on a deal like any plan's.
func (w *world) checkOccurrence(book *installment.Book) {
	plan, known := &book.Plan, w.seriesOf(book.Plan.Schedule)

	// One that is made up after a restore may have the price that the lost store charged.
	asCharged := slices.ContainsFunc(w.chargesOf(plan.ID.Installment(1)), func(c *charge) bool { return c.Amount == plan.Total })

	if !known.unpriced && !asCharged && !w.inDoubt(plan.Payer) {
		want := w.priceOf(plan.Schedule, &book.Installments[0])
		w.note("occurrence priced by the model", plan.ID, want)
		w.require(plan.Total == want, "%s is made for %d, and its price is %d", plan.ID, plan.Total, want)
	}

	w.agree(book, plan.Total, nil, ops.ShowFees(plan.Fees)).schedule = plan.Schedule
}

// scheduleOf is empty unless the charge is for an occurrence itself, and not for a fee.
func (w *world) scheduleOf(id installment.ID) installment.ScheduleID {
	if plan := planOf(id); id == plan.Installment(1) {
		return w.dealOf(plan).schedule
	}

	return ""
}

// checkCount holds that a schedule has no more occurrences charged than its count, whatever was restored.
// One that was lost for good does not count if it took nothing, or once a person has dismissed its charge
// or found it in a gateway's own records.
func (w *world) checkCount(request installment.Request) {
	schedule := w.scheduleOf(request.Installment)
	if schedule == "" {
		return
	}

	charged := []installment.ID{request.Installment}

	for _, c := range w.charges {
		if w.scheduleOf(c.Installment) != schedule || slices.Contains(charged, c.Installment) {
			continue
		}

		withPerson := c.dismissed || c.gateway == mute
		if w.store.installment(c.Installment) != nil || !w.mayBeLost(c) || c.stands() && !withPerson {
			charged = append(charged, c.Installment)
		}
	}

	w.require(len(charged) <= occurrences, "%s is occurrence %d of %d", request.Key(), len(charged), occurrences)
}

// gaveWay reports whether an occurrence was never charged, and earlier ones fill its schedule's count.
func (w *world) gaveWay(book *installment.Book) bool {
	earlier := slices.DeleteFunc(w.store.allBooks(), func(other *installment.Book) bool {
		return other.Plan.Schedule != book.Plan.Schedule || other.Plan.ID >= book.Plan.ID
	})

	return book.Plan.Schedule != "" && len(earlier) >= occurrences && len(w.chargesOf(book.Plan.ID.Installment(1))) == 0
}

// mayBeLost is false if the books must find the charge's occurrence by themselves. They cannot tell which ones a lost
// store skipped, if it charged the others at a gateway with no listing.
func (w *world) mayBeLost(c *charge) bool {
	for _, s := range w.store.schedules() {
		if s.ID == w.scheduleOf(c.Installment) {
			known, skips := w.seriesOf(s.ID), s.CatchUp == installment.Latest || s.CatchUp == installment.None

			return known.retimed || skips && c.gateway == mute ||
				known.changed && (c.Status == installment.ChargeDeclined || c.dismissed || w.placeIsTaken(s, c))
		}
	}

	return true
}

// placeIsTaken reports whether a schedule's count is full, with a later occurrence that a person has put money on.
func (w *world) placeIsTaken(s installment.Schedule, c *charge) bool {
	return s.Made == occurrences && slices.ContainsFunc(w.store.allBooks(), func(book *installment.Book) bool {
		first := &book.Installments[0]

		return book.Plan.Schedule == s.ID && first.ID > c.Installment && len(first.Attempts) == 0 &&
			first.Ended == "" && first.Balance < book.Plan.Total
	})
}

// checkSchedulesEnd holds that each schedule has made its count, and has all that was charged for it.
func (w *world) checkSchedulesEnd() {
	for _, s := range w.store.schedules() {
		w.require(s.Made == occurrences || s.Made < occurrences && s.Status == installment.PlanCancelled,
			"%s made %d of %d", s.ID, s.Made, occurrences)
	}

	for _, c := range w.charges {
		w.require(w.store.installment(c.Installment) != nil || w.mayBeLost(c), "%s of %s is unmatched", c.ID, c.key)
	}
}
