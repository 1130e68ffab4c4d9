package sim

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/domain/terms"
	"github.com/tranche-billing/tranche/internal/ops"
	"github.com/tranche-billing/tranche/internal/testkit/model"
	"github.com/tranche-billing/tranche/runtime"
)

// drift is a way in which a plan has left what the model follows. With none, the model judges it to the cent.
type drift int

const (
	// reshaped plans have other dates, or money tied to one installment. The model gives the most interest that they earn.
	reshaped drift = 1 << iota
	// diverted plans have had money go to a fee, to another plan or back to the payer, and forgiven plans have had a
	// debt given up. Neither earns more than its first table.
	diverted
	forgiven
	// rerated plans have a new rate, or more principal at the old. The model says nothing of their interest.
	rerated
)

// deal is what was agreed for a plan.
type deal struct {
	// loan has no money. It has no bills either, until the plan's making has been acknowledged.
	loan     model.Loan
	fees     ops.FeesInput
	schedule installment.ScheduleID

	drift               drift
	steady, owesRefunds bool
	// paidAhead is true once money has come while a charge was in flight. With no interest it goes to a later installment,
	// so a retry asks for as much as before.
	paidAhead bool
}

// noteMoney looks for that in a change to an installment. The charge may have ended later in the same commit.
func (w *world) noteMoney(before, after *installment.Installment, commit []runtime.Change) {
	if after.Balance >= before.Balance || before.OpenAttempt() != nil {
		return
	}

	book, inFlight := w.store.books(after.Plan)[0], func(i installment.Installment) bool { return i.OpenAttempt() != nil }
	wasInFlight := func(change runtime.Change) bool {
		was, _ := change.Before.(*installment.Installment)

		return was != nil && was.Plan == after.Plan && inFlight(*was)
	}

	if book.Plan.Interest == nil && (slices.ContainsFunc(book.Installments, inFlight) || slices.ContainsFunc(commit, wasInFlight)) {
		w.dealOf(after.Plan).paidAhead = true
	}
}

func (w *world) dealOf(id installment.PlanID) *deal {
	if w.deals[id] == nil {
		w.deals[id] = &deal{}
	}

	return w.deals[id]
}

// loosen comes before the request that calls for it, and no restore undoes it.
func (w *world) loosen(id installment.PlanID, by drift) { w.dealOf(id).drift |= by }

func dayOf(date calendar.Date) int { return model.Day(date.At(0, time.UTC)) }

// agree takes the terms from the request, and only the first table from the answer.
func (w *world) agree(book *installment.Book, total money.Amount, interest *ops.InterestInput, fees *ops.FeesInput) *deal {
	d := w.dealOf(book.Plan.ID)
	d.loan = model.Loan{Principal: int64(total), From: model.Day(beginning) - 10, Bills: map[int]int64{}}

	if interest != nil {
		d.loan.Percent, d.loan.ActualDays = int64(given(strconv.Atoi(interest.AnnualRate))), interest.DayCount == terms.ActualActual
		d.loan.From = model.Day(given(time.Parse(time.DateOnly, interest.From)))
	}

	if fees != nil {
		d.fees, d.drift = *fees, d.drift|diverted
	}

	for _, each := range book.Installments {
		if !each.IsFee() {
			d.loan.Bills[dayOf(each.DueDate)] += int64(each.Amount())
			d.loan.Last = max(d.loan.Last, dayOf(each.DueDate))
		}
	}

	return d
}

// pages works the plan out with that money.
func (d *deal) pages(money map[string]model.Receipt) func(day int) model.Page {
	loan := d.loan
	loan.Money = money

	return loan.Pages(loan.From)
}

func (d *deal) firstInterest() money.Amount { return money.Amount(d.pages(nil)(math.MaxInt32).Earned) }

// moneyOf is what has come for a plan, by the gateways' records and by what people were told. The books give only the
// days on which charges were asked for, and the credits, whose sum [world.checkPayments] judges.
func (w *world) moneyOf(book *installment.Book, ledger []installment.Entry, count func(*charge) money.Amount) map[string]model.Receipt {
	came := map[string]model.Receipt{}

	for _, f := range factsOf(w, book.Plan.ID, paid) {
		came[f.part] = model.Receipt{Day: dayOf(f.date), Amount: int64(f.amount)}
	}

	for _, f := range factsOf(w, book.Plan.ID, reversed) {
		delete(came, f.part)
	}

	for index, entry := range ledger {
		if entry.Kind == installment.EntryCredit {
			came[fmt.Sprint("credit ", index)] = model.Receipt{Day: dayOf(entry.Date), Amount: int64(-entry.Owed)}
		}
	}

	for index := range book.Installments {
		for _, c := range w.chargesOf(book.Installments[index].ID) {
			asked := c.made
			if attempt := c.attemptIn(&book.Installments[index]); attempt != nil {
				asked = attempt.StartedAt
			}

			came[c.ID] = model.Receipt{Day: dayOf(max(dateOf(asked), c.collectOn)), Amount: int64(count(c))}
		}
	}

	return came
}

// surelyKept leaves out a dispute that has been won, since the books may not have heard yet.
func surelyKept(c *charge) money.Amount {
	if len(c.Disputes) > 0 {
		return -c.refunded()
	}

	return c.kept()
}

func total(ledger []installment.Entry, of func(installment.Entry) money.Amount, kinds ...installment.EntryKind) (sum money.Amount) {
	for _, entry := range ledger {
		if slices.Contains(kinds, entry.Kind) {
			sum += of(entry)
		}
	}

	return sum
}

func owed(e installment.Entry) money.Amount { return e.Owed }

// passedOn is what a plan has given to others of what it was overpaid, less what it has had from them.
func passedOn(ledger []installment.Entry) money.Amount {
	return total(ledger, func(e installment.Entry) money.Amount { return e.Owed - e.Overpaid }, installment.EntryApplied)
}

// checkAmount holds that an attempt asks for no more than its plan can owe, and on a plan that has kept to its terms,
// for no more than has fallen due.
func (w *world) checkAmount(of *installment.Installment, attempt *installment.Attempt) {
	d, book, request := w.dealOf(of.Plan), w.store.books(of.Plan)[0], attempt.Request
	if d.loan.Bills == nil || d.drift&rerated != 0 || w.inDoubt(of.Payer) || slices.ContainsFunc(book.Installments, isMismatched) {
		w.note("attempt that the model cannot judge")

		return
	}

	ledger := w.store.ledgerOf(book)
	came := w.moneyOf(book, ledger, surelyKept)

	most := money.Amount(d.loan.Principal) + w.sumOf(of.Plan, raised) + d.firstInterest() + w.checkFees(book) +
		w.sumOf(of.Plan, paidBack) + passedOn(ledger)
	for _, each := range came {
		most -= money.Amount(each.Amount)
	}

	// Money that crossed with a charge in flight is spare only once that succeeds. Only a fee for arrears waits to see.
	for _, each := range book.Installments {
		if open := each.OpenAttempt(); open != nil && each.ID != of.ID && of.Fee.For == 0 {
			most += max(open.Request.Amount-each.Balance, 0)
		}

		most += beingGivenBack(&each)
	}

	w.require(request.Amount <= most, "%s asks for %d, and its plan owes %d at most", request.Key(), request.Amount, most)

	if d.drift != 0 || d.paidAhead || passedOn(ledger) != 0 {
		w.note("attempt held to the model's total")

		return
	}

	overdue := d.pages(came)(dayOf(max(dateOf(attempt.StartedAt), request.CollectOn))).Overdue
	w.note("attempt held to what the model has due")
	w.require(int64(request.Amount) <= overdue, "%s asks for %d, and %d has fallen due", request.Key(), request.Amount, overdue)
}

// beingGivenBack is the overpaid money that is set aside for refunds which the gateway has not answered.
func beingGivenBack(i *installment.Installment) (sum money.Amount) {
	for _, attempt := range i.Attempts {
		for _, refund := range attempt.Refunds {
			if refund.Status == installment.RefundRequested {
				sum += refund.Overpaid
			}
		}
	}

	return sum
}

// checkFees holds that each fee is within the terms and has a cause, and that none is there twice. It gives their sum.
func (w *world) checkFees(book *installment.Book) (sum money.Amount) {
	agreed, seen := w.dealOf(book.Plan.ID).fees, map[installment.Fee]bool{}

	for _, each := range book.Installments {
		fee, fits := installment.Fee{Kind: each.Fee.Kind, For: each.Fee.For}, false

		switch fee.Kind {
		case "":
			continue
		case installment.FeeSetup:
			fits = each.Amount() == agreed.Setup
		case installment.FeeReturn:
			fits = each.Amount() == agreed.Return &&
				slices.ContainsFunc(w.chargesOf(book.Installments[fee.For-1].ID), func(c *charge) bool { return !c.stands() })
		case installment.FeeLate:
			fits = agreed.Late != nil && each.Amount() <= max(agreed.Late.Amount, agreed.Late.Cap)
		}

		w.require(fits && !seen[fee], "%s is a %s fee of %d, which is not owed", each.ID, fee.Kind, each.Amount())
		seen[fee], sum = true, sum+each.Amount()
	}

	return sum
}

// checkCost holds, once a plan is at rest, that it has cost what was agreed, and that nothing was given up unasked.
func (w *world) checkCost(book *installment.Book, ledger []installment.Entry) {
	id, d := book.Plan.ID, w.dealOf(book.Plan.ID)

	principal, agreed := total(ledger, owed, installment.EntryPrincipal), money.Amount(d.loan.Principal)+w.sumOf(id, raised)
	givenUp := total(ledger, owed, installment.EntryWriteOff, installment.EntryCancellation, installment.EntryWaiver)

	w.require(principal == agreed, "%s has %d of principal, and %d was agreed", id, principal, agreed)
	w.require(total(ledger, owed, installment.EntryFee) == w.checkFees(book), "%s has other fees in its ledger", id)

	// A schedule's cancel takes a manual occurrence that was made ahead of its day.
	early := book.Plan.Manual() && book.Plan.CreatedAt.Before(book.Installments[0].CollectAt)
	if early && givenUp != 0 && d.schedule != "" && w.seriesOf(d.schedule).cancelled || givenUp != 0 && w.gaveWay(book) {
		w.loosen(id, forgiven)
	}

	w.require(givenUp == 0 || d.drift&forgiven != 0, "%s has given up %d, and nobody asked", id, -givenUp)

	// A refund of the payer's own money is owed again if that money has gone to pay something else.
	overpaid := slices.ContainsFunc(ledger, func(e installment.Entry) bool { return e.Overpaid > 0 })
	w.require(d.owesRefunds || overpaid || total(ledger, owed, installment.EntryRefund) == 0, "%s owes a refund again", id)

	if d.drift&rerated == 0 && !slices.ContainsFunc(book.Installments, isMismatched) {
		w.checkInterest(book, ledger)
	}
}

func (w *world) checkInterest(book *installment.Book, ledger []installment.Entry) {
	id, d, booked := book.Plan.ID, w.dealOf(book.Plan.ID), total(ledger, owed, installment.EntryInterest)

	if d.drift&^reshaped != 0 || passedOn(ledger) != 0 {
		w.require(booked <= d.firstInterest(), "%s has earned %d, and its first table %d", id, booked, d.firstInterest())

		return
	}

	end := d.pages(w.moneyOf(book, ledger, (*charge).kept))(math.MaxInt32)
	w.require(int64(booked) <= end.Earned, "%s has earned %d, and by the model %d at most", id, booked, end.Earned)

	if left := int64(book.Balance() - book.Overpaid()); d.drift == 0 {
		w.note(map[bool]string{false: "plan", true: "loan"}[d.loan.Percent > 0] + " judged to the cent")
		w.require(int64(booked) == end.Earned && left == end.Quote(),
			"%s has earned %d and owes %d, and by the model %d and %d", id, booked, left, end.Earned, end.Quote())
	}
}
