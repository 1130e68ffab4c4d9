package sim

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/ops"
)

// stuckAfter is how many calm steps may pass with work that is due and not done: many leases' worth.
const stuckAfter = 600

// windDown lets the gateways decide all that is open, and people work the exceptions, until nothing is left to do.
func (w *world) windDown() {
	w.passUntil(beginning.AddDate(1, 0, 0), w.tidyUp)

	if next, _ := w.nextWork(); w.err == nil {
		w.require(next.IsZero(), "the work goes on for ever")
		w.checkEnd()
	}
}

// passUntil does all that falls due up to a time. It ends early if nothing more ever does.
// Help is called whenever the nodes and threads are at rest.
func (w *world) passUntil(limit time.Time, help func()) {
	for idle := 0; w.err == nil; idle++ {
		w.step(idle > 8 && idle%2 == 0)

		next, busy := time.Time{}, "requests are open"

		if w.atRest() || idle%20 == 19 {
			help()

			if len(w.threads) == 0 {
				next, busy = w.nextWork()
			}
		}

		switch {
		case busy != "":
			w.require(idle < stuckAfter, "the work never ends: %s", busy)
			w.now = w.now.Add(5 * time.Second) // a breaker waits on business time
		case next.IsZero() || next.After(limit):
			return
		default:
			w.now, idle = next, 0
		}
	}
}

func (w *world) atRest() bool {
	return len(w.threads) == 0 && !slices.ContainsFunc(w.cluster, func(n *node) bool { return !n.alive() || len(n.io) > 0 })
}

// nextWork gives the next time at which there is work, and names something that needs it now, if anything does.
func (w *world) nextWork() (next time.Time, busy string) {
	switch {
	case !w.hasHeard():
		return next, "a gateway has not been heard"
	case w.store.paused:
		return next, "collection is stopped"
	}

	if w.bank && w.office.bank.Busy() {
		next = w.now.Add(3 * day)
	}

	for _, s := range w.store.schedules() {
		next = earlier(next, s.WakeAt())
		if !next.IsZero() && !next.After(w.now) {
			return next, fmt.Sprintf("%s does not fire", s.ID)
		}
	}

	for _, book := range w.store.allBooks() {
		next = earlier(next, book.Plan.ResumeAt())
		if !next.IsZero() && !next.After(w.now) {
			return next, fmt.Sprintf("%s does not resume", book.Plan.ID)
		}
	}

	for each := range w.store.installments {
		next = earlier(next, w.wakeOf(each))
		if each.Calling || !next.IsZero() && !next.After(w.now) {
			return next, fmt.Sprintf("%s stays %s", each.ID, each.Status())
		}
	}

	return next, ""
}

// wakeOf allows that a debit waits for the office, which works once a day at most.
func (w *world) wakeOf(i *installment.Installment) time.Time {
	wake, open := i.Wake(), i.OpenAttempt()

	switch {
	case open != nil && open.Gateway == euro:
		wake.At = w.now.Add(3 * day)
	case wake.Gateway == euro && !wake.At.IsZero() && wake.At.Before(w.now.Add(day)):
		wake.At = w.now.Add(day)
	}

	return earlier(wake.At, i.Chore().At)
}

func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}

	return a
}

// tidyUp is the gateways deciding what is open, and a person who works the exceptions.
func (w *world) tidyUp() {
	for _, g := range w.gateways {
		g.wrongAccount, g.downUntil = false, time.Time{}
		g.concludeAll()
	}

	switch {
	case len(w.threads) > 0:
	case w.store.paused:
		w.switchCollection(false)
	case !w.hasHeard():
	case w.crowd && w.liftHolds():
	default:
		w.dismissUnmatched()
		w.resumeAll()
		w.lookIntoAll()

		if w.bank && len(w.threads) == 0 {
			w.office.work()
		}
	}
}

func (w *world) dismissUnmatched() {
	for _, payer := range w.store.payers() {
		for _, each := range payer.Unmatched {
			if !each.Holds || each.Dismissed {
				continue
			}

			// A debit is not yet among the charges while its file is unsent.
			c := &charge{Charge: each.Charge}
			if index := slices.IndexFunc(w.charges, func(c *charge) bool { return c.ID == each.Charge.ID }); index >= 0 {
				c = w.charges[index]
			}

			w.require(w.mayBeLost(c), "%s is left to a person, though its schedule could take it", c.ID)
			c.dismissed = true
			ask(w, payer.ID, ops.DismissUnmatched, payer.ID, ops.DismissInput{Charge: c.ID}, nil)
		}
	}
}

func (w *world) resumeAll() {
	for _, s := range w.store.schedules() {
		if s.Status == installment.PlanPaused && s.ResumeAt.IsZero() {
			ask(w, s.Payer, ops.ResumeSchedule, s.ID, ops.Intent{}, nil)
		}
	}

	for _, book := range w.store.allBooks() {
		if plan := &book.Plan; plan.Status == installment.PlanPaused && plan.ResumeOn.IsZero() && book.Balance() > 0 {
			w.loosen(plan.ID, reshaped)
			ask(w, plan.Payer, ops.ResumePlan, plan.ID, ops.Intent{}, nil)
		}
	}
}

func (w *world) lookIntoAll() {
	for each := range w.store.installments {
		switch {
		case needsPerson(each):
			w.send(&request{payer: each.Payer, run: func(ctx context.Context) { w.lookInto(ctx, each.ID) }})
		case each.Flag == "" || each.Calling:
		case each.Status() == installment.Unknown || unansweredRefund(each) != "":
			ask(w, each.Payer, ops.ClearFlag, each.ID, ops.Intent{}, nil) // it may hide that of the unknown outcome
		}
	}
}

func needsPerson(i *installment.Installment) bool {
	open := i.OpenAttempt()

	return !i.Calling && (i.Flag == installment.FlagUnresolved || open != nil && open.Mismatched)
}

// lookInto is a person who reads the gateways' own records. They give the outcome of a plain charge themselves, or
// have the gateway send its events again. Only what no gateway has is resolved as not charged.
func (w *world) lookInto(ctx context.Context, id installment.ID) {
	if c := w.chargeBehind(w.store.installment(id)); c == nil || len(c.Refunds)+len(c.Disputes) > 0 || w.oneIn(2) {
		for _, c := range w.chargesOf(id) {
			if c.debit == nil {
				w.report(ctx, c.gateway, c.Charge)
			}
		}
	}

	waiting := w.store.installment(id)
	if !needsPerson(waiting) {
		return
	}

	input := ops.ResolveInput{
		Intent: ops.Intent{Revision: waiting.Revision}, Outcome: installment.OutcomeNotCharged, Reference: "looked",
		Refund: unansweredRefund(waiting),
	}

	if c := w.chargeBehind(waiting); c != nil && input.Refund == "" {
		input.Reference, input.Outcome = c.ID, installment.OutcomeDeclined
		if c.stands() {
			input.Outcome = installment.OutcomeSucceeded
		}
	}

	if _, accepted := call(ctx, w, w.newKey(), ops.Resolve, id, input); accepted {
		w.note("resolved as " + string(input.Outcome))
	}
}

// unansweredRefund is the key of one, unless an attempt with no outcome comes first.
func unansweredRefund(i *installment.Installment) string {
	for _, attempt := range i.Attempts {
		for _, refund := range attempt.Refunds {
			if refund.Status == installment.RefundRequested && i.OnlyRefundInDoubt() {
				return refund.Key
			}
		}
	}

	return ""
}

// chargeBehind is the gateway's charge for the open attempt, if it has one that a person can answer for.
func (w *world) chargeBehind(i *installment.Installment) *charge {
	open := i.OpenAttempt()

	for _, c := range w.chargesOf(i.ID) {
		plain := c.Status == installment.ChargeSucceeded || c.Status == installment.ChargeDeclined
		if open != nil && c.attemptIn(i) == open && (open.Mismatched || plain && c.Amount == open.Request.Amount) {
			return c
		}
	}

	return nil
}
