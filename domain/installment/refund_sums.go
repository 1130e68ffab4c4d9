package installment

import (
	"cmp"

	"github.com/tranche-billing/tranche/domain/money"
)

// Name is the refund's key, or the gateway's id for one that was made there.
func (r Refund) Name() string { return cmp.Or(r.Key, r.ID) }

// Open reports whether the refund's outcome is still to come.
func (r Refund) Open() bool { return r.Status == RefundRequested || r.Status == RefundPending }

func (r Refund) requested() bool { return r.Status == RefundRequested }

// awaitsPerson reports whether the refund has had no answer, and no call will follow it up.
func (r Refund) awaitsPerson() bool { return r.requested() && r.CheckAt.IsZero() }

func (i *Installment) eachRefund(yield func(*Attempt, *Refund) bool) {
	for place := range i.Attempts {
		attempt := &i.Attempts[place]

		for index := range attempt.Refunds {
			if !yield(attempt, &attempt.Refunds[index]) {
				return
			}
		}
	}
}

func (i *Installment) sumRefunds(counts func(Refund) bool) (total money.Amount) {
	for _, refund := range i.eachRefund {
		if counts(*refund) {
			total += refund.Amount
		}
	}

	return total
}

// Refunded is what has gone back on the installment's charges.
func (i *Installment) Refunded() money.Amount {
	return i.sumRefunds(func(r Refund) bool { return r.Status == RefundSucceeded })
}

// Refunding is what open refunds are sending back. It is not [Installment.Refundable].
func (i *Installment) Refunding() money.Amount { return i.sumRefunds(Refund.Open) }

// Refunded is what has gone back on the plan's charges, and of its payments.
func (b *Book) Refunded() (total money.Amount) {
	for index := range b.Installments {
		total += b.Installments[index].Refunded()
	}

	for _, payment := range b.Plan.Payments {
		total += payment.Refunded()
	}

	return total
}

// Refunding is what the plan's open refunds are sending back.
func (b *Book) Refunding() (total money.Amount) {
	for index := range b.Installments {
		total += b.Installments[index].Refunding()
	}

	return total
}

// UnmetRefund is what failed refunds were to send back, and nobody has asked for again or dealt with.
// It also says whether the latest of them was to be owed again.
func (i *Installment) UnmetRefund() (total money.Amount, owedAgain bool) {
	var last Refund

	for _, refund := range i.eachRefund {
		if refund.Status == RefundFailed {
			total, last = total+refund.Unmet, *refund
		}
	}

	// An earlier release stored only the flag.
	if total == 0 && i.Flag == FlagRefundFailed {
		total = last.Amount
	}

	return total, total > 0 && last.OwedAgain
}

// meetRefunds sets a new refund against those that failed, and clears their flag once it covers them.
func (i *Installment) meetRefunds(amount money.Amount) {
	if unmet, _ := i.UnmetRefund(); amount >= unmet {
		i.unflag(FlagRefundFailed)
	}

	for _, refund := range i.eachRefund {
		part := min(amount, refund.Unmet)
		refund.Unmet, amount = refund.Unmet-part, amount-part
	}
}
