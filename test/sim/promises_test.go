package sim

import (
	"slices"
	"time"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/persistence/books/verify"
	"github.com/tranche-billing/tranche/runtime"
)

// checkCall holds for every call, first or repeated: its key and exact request are on disk.
func (w *world) checkCall(request installment.Request) {
	stored := w.store.installment(request.Installment)

	w.require(stored != nil && slices.ContainsFunc(stored.Attempts, func(a installment.Attempt) bool { return a.Request == request }),
		"%s is sent, and is not on disk", request.Key())
}

// checkNewCharge judges by the gateways' own records, just before money moves. An earlier charge may stand only if the
// books had it as paid, and the amount has then been judged with it counted.
func (w *world) checkNewCharge(request installment.Request) {
	stored := w.store.installment(request.Installment)

	for _, c := range w.chargesOf(request.Installment) {
		// A gateway with no listing cannot tell a restored store which keys it has declined.
		w.require(c.key != request.Key() || c.gateway == mute && !c.stands(), "%s is charged twice", c.key)

		if c.stands() && stored != nil {
			booked := c.attemptIn(stored)
			w.require(booked != nil && booked.Status == installment.AttemptSucceeded && c.Attempt < request.Attempt,
				"%s is charged while %s stands, which the books do not have as paid", request.Key(), c.ID)
		}
	}

	for _, f := range factsOf(w, planOf(request.Installment), cancelled) {
		w.require(f.part != string(request.Installment), "%s is charged after its cancel answered 200", request.Key())
	}

	if request.Installment.FeeKind() != "" {
		w.note(string(request.Installment.FeeKind()) + " fee charged")
	}

	w.checkCount(request)
}

// checkTime holds that a clock that is ahead leaves no trace in the store.
func (w *world) checkTime(what string, at time.Time) {
	w.require(!at.After(w.now), "%s is dated %s, which is yet to come", what, at)
}

// checkCommit holds for every commit of the node's that has landed.
func (n *node) checkCommit(changes []runtime.Change) {
	for _, change := range changes {
		n.store.forget(change)
	}

	for _, change := range changes {
		if plan, is := change.After.(*installment.Plan); is && change.From == 0 {
			n.checkOccurrence(n.store.books(plan.ID)[0])
		}
	}

	for _, change := range changes {
		switch after := change.After.(type) {
		case *installment.Installment:
			known := 0
			if before, _ := change.Before.(*installment.Installment); before != nil && change.From > 0 {
				known = len(before.Attempts)
				n.noteMoney(before, after, changes)
			}

			for index := known; index < len(after.Attempts); index++ {
				n.checkAttempt(after, &after.Attempts[index])
			}
		case *installment.Schedule:
			// A bank file takes occurrences some days ahead, and so does money that a payer sends for the next one.
			before, _ := change.Before.(*installment.Schedule)
			if !n.bank && !after.Manual() && (before == nil || !before.LastAt.Equal(after.LastAt)) {
				n.checkTime(string(after.ID), after.LastAt)
			}
		}
	}
}

func (n *node) checkAttempt(of *installment.Installment, attempt *installment.Attempt) {
	request := attempt.Request
	n.checkTime(request.Key(), attempt.StartedAt)

	if request.Token == "" {
		n.note("attempt adopted", request.Key(), request.Amount, attempt.Status)

		return
	}

	n.note("attempt", request.Key(), request.Amount, attempt.Gateway, n.name)

	n.require(!n.store.paused, "%s starts under stop-all", request.Key())
	n.require(!slices.ContainsFunc(of.Attempts, func(a installment.Attempt) bool { return a.Open() && a.Request.Attempt < request.Attempt }),
		"%s starts while another attempt is open", request.Key())
	n.checkHold(attempt)

	// A copy from the middle of a sealing may yet add a debit to that file, which nobody then sends.
	if attempt.Gateway != euro || !n.catchingUp {
		n.checkAmount(of, attempt)
	}

	if attempt.Gateway == euro {
		n.office.noteFiled(request)
	}
}

// checkEnd holds once nothing is left to do.
func (w *world) checkEnd() {
	w.checkSchedulesEnd()

	for _, f := range w.facts {
		exists := slices.Contains(w.store.plans(), installment.PlanID(f.subject)) ||
			slices.ContainsFunc(w.store.schedules(), func(s installment.Schedule) bool { return string(s.ID) == f.subject })
		w.require(exists, "%s was acknowledged, and is lost", f.subject)
	}

	for _, book := range w.store.allBooks() {
		ledger := w.store.ledgerOf(book)

		for index := range book.Installments {
			w.checkSettled(book, &book.Installments[index], ledger)
		}

		w.checkPayments(book, ledger)
		w.checkCost(book, ledger)
	}

	for _, finding := range given(verify.Findings(background, w.store.db)) {
		w.require(false, "verify: %s", finding)
	}
}

// checkSettled holds that an installment has come to an end, and has all the money that the gateways have for it.
func (w *world) checkSettled(book *installment.Book, i *installment.Installment, ledger []installment.Entry) {
	ends := []installment.Status{installment.Paid, installment.Cancelled, installment.WrittenOff, installment.Failed, installment.Due}
	waitsForUnpaid := i.Delay == installment.DelayInstallmentFirst && book.Installments[i.Fee.For-1].Balance > 0

	w.require(waitsForUnpaid || slices.Contains(ends, i.Status()), "%s is left %s", i.ID, i.Status())

	var unbooked money.Amount

	for _, c := range w.chargesOf(i.ID) {
		unbooked += c.kept()
	}

	for _, entry := range ledger {
		if entry.Installment == i.ID && entry.Gateway != "" {
			unbooked -= entry.Cash
		}
	}

	if isMismatched(*i) {
		w.note("other amount left to a person", i.ID)
	} else {
		w.require(unbooked == 0, "the gateways have %d more for %s than the ledger", unbooked, i.ID)
	}
}

// isMismatched is true when a restored store has doubted one amount, and the gateway has reported another.
// Only a person can then put the books right.
func isMismatched(i installment.Installment) bool {
	return slices.ContainsFunc(i.Attempts, func(a installment.Attempt) bool { return a.Mismatched })
}

// checkPayments holds that the ledger has each acknowledged cheque, reversal and credit once, and no other.
func (w *world) checkPayments(book *installment.Book, ledger []installment.Entry) {
	var cash, credits money.Amount

	for _, entry := range ledger {
		if entry.Gateway == "" {
			cash += entry.Cash
		}

		if entry.Kind == installment.EntryCredit {
			credits -= entry.Owed
		}
	}

	id := book.Plan.ID
	w.require(cash == w.chequesOf(id), "%s has %d from cheques, and people were told of %d", id, cash, w.chequesOf(id))

	// A credit on a loan goes no further than today's quote.
	asked := w.sumOf(id, credited)
	w.require(credits == asked || credits < asked && book.Plan.Interest != nil, "%s is credited %d, and not %d", id, credits, asked)
}

func (w *world) chequesOf(id installment.PlanID) money.Amount {
	return w.sumOf(id, paid) - w.sumOf(id, reversed) - w.sumOf(id, paidBack)
}
