package installment

import (
	"cmp"

	"github.com/tranche-billing/tranche/domain/money"
)

// Trouble is why an installment needs a person. It is stored, so that an index can order the queue.
type Trouble string

// The troubles. An installment has the first that fits.
const (
	TroubleUnknown  Trouble = "unknown"
	TroubleDisputed Trouble = "disputed"
	TroubleReturned Trouble = "returned"
	TroubleFailed   Trouble = "failed"
	TroubleOverdue  Trouble = "overdue"
	TroubleOverpaid Trouble = "overpaid"
	TroubleFlagged  Trouble = "flagged"
)

// Trouble gives the reason and the money at stake. Both are zero for an installment that needs nobody.
func (i *Installment) Trouble() (Trouble, money.Amount) {
	status, amount := i.Status(), cmp.Or(i.Balance, i.Amount())
	if i.Overpaid > 0 && status != Failed && !i.Overdue() {
		amount = i.Overpaid
	}

	// A charge that was not sent needs nobody: it is tried again, and its gateway's state shows the outage.
	unknown := status == Unknown && !i.NotSent()
	unresolved := i.unresolved()

	switch {
	case status != Failed && !unknown && !unresolved && i.Flag == "" && i.Overpaid == 0 && !i.Overdue():
		return "", 0
	case unresolved && i.OnlyRefundInDoubt():
		return TroubleUnknown, cmp.Or(i.sumRefunds(Refund.requested), amount)
	case unknown || unresolved:
		return TroubleUnknown, amount
	case i.Stop == StopDisputed || i.Stop == StopDisputeLost:
		return TroubleDisputed, amount
	case i.Flag == FlagReturned:
		return TroubleReturned, amount
	case status == Failed:
		return TroubleFailed, amount
	case i.Overdue():
		return TroubleOverdue, amount
	case i.Overpaid > 0:
		return TroubleOverpaid, amount
	case i.Flag == FlagRefundFailed:
		unmet, _ := i.UnmetRefund()

		return TroubleFlagged, unmet
	default:
		return TroubleFlagged, amount
	}
}

// unresolved looks at the refunds too: there is one flag, so a later one can take the place of theirs.
func (i *Installment) unresolved() bool {
	return i.Flag == FlagUnresolved || i.sumRefunds(Refund.awaitsPerson) > 0
}

// OnlyRefundInDoubt reports whether what a person may have to look up is a refund. A charge that is open beside it
// takes its ordinary course.
func (i *Installment) OnlyRefundInDoubt() bool {
	open := i.OpenAttempt()
	if open == nil {
		return i.Refunding() > 0
	}

	return i.unresolved() && i.sumRefunds(Refund.requested) > 0 && (open.Status != AttemptUnknown || open.NotSent())
}
