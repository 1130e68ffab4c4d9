package installment

import (
	"slices"
	"time"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/money"
)

// Relief is a change to what an installment owes that no charge or payment explains: a credit, a
// write-off, a cancellation, or overpaid money from another plan. It is negative when it is undone.
type Relief struct {
	Kind   EntryKind    `json:"kind"`
	Amount money.Amount `json:"amount"`
	At     time.Time    `json:"at"`
	// For is a later day until which the amount still bears interest.
	For calendar.Date `json:"for,omitzero"`
}

// note copies what the interest rules need from a ledger entry onto the installment, since
// those rules cannot read the ledger.
func (i *Installment) note(step *Step, entry Entry) {
	amount := entry.Overpaid - entry.Owed

	switch kind := entry.Kind; {
	case kind == EntryApplied && entry.Reference == string(i.Plan):
		i.Shared += amount
	case entry.Cash == 0 && (kind.Effect() == Forgives && kind != EntryRefund || kind == EntryApplied || kind == EntryRecovery):
		// Under a wrong clock, time may stand still at a moment before the installment was made.
		i.Relief = append(slices.Clip(i.Relief), Relief{Kind: kind, Amount: amount, At: later(step.Now, i.CreatedAt)})
	}
}

// received is all that the installment has received or been let off.
func (i *Installment) received() money.Amount { return i.Amount() - i.Balance + i.Overpaid }

// charged is what the installment's own charges have brought in and still count for.
func (i *Installment) charged() money.Amount {
	var total money.Amount
	for index := range i.Attempts {
		total += i.Attempts[index].kept()
	}

	return total
}

// kept is how much of the debt a charge still covers, after disputes and refunds.
// A refund that was forgiven does not lower it, since the payer does not owe that money again.
func (a *Attempt) kept() money.Amount {
	var kept money.Amount
	if a.Status == AttemptSucceeded {
		kept = a.Request.Amount - a.disputed()
	}

	for _, refund := range a.Refunds {
		if refund.Status == RefundSucceeded {
			kept -= refund.Amount - refund.Forgiven
		}
	}

	return kept
}

// givenUp reports whether the installment was cancelled or written off, and has an amount above zero.
func (i *Installment) givenUp() bool { return i.Ended != "" && i.Amount() > 0 }

func endingKind(how Status) EntryKind {
	if how == WrittenOff {
		return EntryWriteOff
	}

	return EntryCancellation
}

// relieved adds up the installment's relief of those kinds.
func (i *Installment) relieved(kinds ...EntryKind) money.Amount {
	var total money.Amount

	for _, relief := range i.Relief {
		if slices.Contains(kinds, relief.Kind) {
			total += relief.Amount
		}
	}

	return total
}

// undated gives, for each installment, the relief that its balance reflects but that has no [Relief] record, and so no
// date. Format 1 of the store kept the date of a write-off or a cancellation only in the ledger.
func (b *Book) undated() []money.Amount {
	amounts := make([]money.Amount, len(b.Installments))

	for index := range b.Installments {
		each := &b.Installments[index]
		amounts[index] = each.received() - each.charged() - each.Shared

		for _, relief := range each.Relief {
			amounts[index] -= relief.Amount
		}
	}

	for payment := range b.Plan.standingPayments {
		for _, part := range payment.Parts {
			if !part.Recovered {
				amounts[part.Number-1] -= part.Amount
			}
		}
	}

	return amounts
}

// dateUndated gives such relief a date for good: today, or the installment's own if that was earlier.
func (b *Book) dateUndated(step *Step) {
	for index, amount := range b.undated() {
		if amount == 0 {
			continue
		}

		each := &b.Installments[index]
		relief := Relief{Kind: EntryCredit, Amount: amount, At: step.Now}

		if each.givenUp() {
			relief.Kind = endingKind(each.Ended)
		}

		if each.DueDate < b.Plan.today(step) {
			relief.At = each.DueDate.At(0, b.Plan.Timing.Zone.Location())
		}

		each.Relief = append(slices.Clip(each.Relief), relief)
		each.touch()
	}
}

// Recoverable is what was written off and has not come in since.
func (b *Book) Recoverable() money.Amount {
	var total money.Amount

	for index, undated := range b.undated() {
		each := &b.Installments[index]

		total += each.relieved(EntryWriteOff, EntryRecovery)
		if each.Ended == WrittenOff {
			total += undated
		}
	}

	for payment := range b.Plan.standingPayments {
		for _, part := range payment.Parts {
			if part.Recovered {
				total -= part.Amount
			}
		}
	}

	return max(total, 0)
}

// standingPayments yields the payments that have not been reversed.
func (p *Plan) standingPayments(yield func(Payment) bool) {
	for _, payment := range p.Payments {
		if payment.ReversedAt.IsZero() && !yield(payment) {
			return
		}
	}
}

// paidUnderFixedInterest reports whether a loan has had a payment that its installments do not yet reflect,
// as in format 1 of the store. It must be worked out afresh before it is charged, or it could take more than is owed.
func (s Setting) paidUnderFixedInterest() bool {
	if len(s.Plan.Timetables) > 0 || len(s.Plan.Payments) == 0 || !s.Plan.hasHadRate() {
		return false
	}

	book := Book{Plan: *s.Plan, Installments: s.Siblings()}

	return book.bearsInterest()
}
