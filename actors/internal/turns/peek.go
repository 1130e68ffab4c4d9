package turns

import (
	"fmt"

	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/runtime"
)

// Need reads an actor of the same payer that must exist. If it is only not loaded yet, the runtime
// ignores the error and runs the turn again.
func Need[P, S any](t *runtime.Turn[S], actor runtime.Address) (*P, error) {
	state, found := runtime.Peek[P](t, actor)
	if !found {
		return nil, fmt.Errorf("%w: %s", runtime.ErrNotFound, actor)
	}

	return state, nil
}

// Method reads a payment method. That of a manual plan or schedule has no id, and is the zero method.
func Method[S any](t *runtime.Turn[S], payer installment.PayerID, id installment.MethodID) (*installment.Method, error) {
	if id == "" {
		return &installment.Method{}, nil
	}

	return Need[installment.Method](t, protocol.Method(payer, id))
}

// MustExist fails a turn on an actor that has no row.
func MustExist[S any](t *runtime.Turn[S]) error {
	if !t.Exists() {
		return fmt.Errorf("%w: %s", runtime.ErrNotFound, t.Self())
	}

	return nil
}

// Book reads a plan's installments as they are now. Clone it before changing it.
func Book[S any](t *runtime.Turn[S], plan *installment.Plan) (installment.Book, error) {
	book := installment.Book{Plan: *plan, Installments: make([]installment.Installment, 0, plan.Count)}

	// Ask for every one before giving up, so that those not in memory come in one load.
	var missing error

	for _, id := range plan.Installments() {
		each, err := Need[installment.Installment](t, protocol.Billing(plan.Payer, id))
		if err != nil {
			missing = err

			continue
		}

		book.Installments = append(book.Installments, *each)
	}

	return book, missing
}

// Books reads several plans of one payer.
func Books[S any](t *runtime.Turn[S], payer installment.PayerID, ids []installment.PlanID) ([]installment.Book, error) {
	books := make([]installment.Book, len(ids))

	var missing error

	for index, id := range ids {
		plan, err := Need[installment.Plan](t, protocol.Plan(payer, id))
		if err == nil {
			books[index], err = Book(t, plan)
		}

		if err != nil {
			missing = err
		}
	}

	return books, missing
}

// Unpaid reads the books of a schedule's occurrences that owe, and has the schedule forget the others.
func Unpaid[S any](t *runtime.Turn[S], schedule *installment.Schedule) ([]installment.Book, error) {
	books, err := Books(t, schedule.Payer, schedule.Unpaid)
	if err != nil {
		return nil, err
	}

	return schedule.KeepUnpaid(books), nil
}

// Clones copies books so that they can be changed.
func Clones(books []installment.Book) []installment.Book {
	clones := make([]installment.Book, len(books))
	for index := range books {
		clones[index] = books[index].Clone()
	}

	return clones
}

// Amend hands each changed part of a book to its own actor. A part counts as changed only if its revision differs.
// They go first in this turn's unit, so no other message comes between, and all commit together.
// For a new book, pass a zero book as the state before.
func Amend[S any](t *runtime.Turn[S], before, after installment.Book) {
	t.GoFirst()

	plan := after.Plan
	if plan.Revision != before.Plan.Revision {
		t.Send(protocol.Plan(plan.Payer, plan.ID), protocol.SetPlan{Plan: plan})
	}

	for index, each := range after.Installments {
		var was int64
		if index < len(before.Installments) {
			was = before.Installments[index].Revision
		}

		if each.Revision != was {
			t.Send(protocol.Billing(plan.Payer, each.ID), protocol.Amend{Installment: each, Revision: was})
		}
	}
}

// Adopt follows [Amend]. A new installment that a lost store has charged takes that charge in the same commit, so that
// nobody can cancel it or pay it first.
func Adopt[S any](t *runtime.Turn[S], payer *installment.Payer, added []installment.Installment) {
	for index := range added {
		if id := added[index].ID; payer.HasUnmatchedFor(id) {
			t.Send(protocol.Billing(payer.ID, id), protocol.AdoptUnmatched{})
		}
	}
}

// AddMethod makes a payment method in this turn's unit, unless it exists.
func AddMethod[S any](t *runtime.Turn[S], method installment.Method) {
	if method.ID != "" {
		t.Send(protocol.Method(method.Payer, method.ID), protocol.AddMethod{Method: method})
	}
}
