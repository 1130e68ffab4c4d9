package installment

import (
	"slices"
	"time"

	"github.com/tranche-billing/tranche/domain/money"
)

// Dispute is a payer's challenge to a charge. The money is gone until it is won.
type Dispute struct {
	ID     string        `json:"id"`
	Amount money.Amount  `json:"amount"`
	Status DisputeStatus `json:"status"`
	// OpenedAt is zero while we have heard only that it was won.
	OpenedAt time.Time `json:"opened_at,omitzero"`
	ClosedAt time.Time `json:"closed_at,omitzero"`
}

// disputed is the part of the charge that disputes have taken back.
func (a *Attempt) disputed() money.Amount {
	var total money.Amount

	for _, dispute := range a.Disputes {
		if dispute.Status != DisputeWon {
			total += dispute.Amount
		}
	}

	return total
}

func (i *Installment) hasDispute(status DisputeStatus) bool {
	return slices.ContainsFunc(i.Attempts, func(a Attempt) bool {
		return slices.ContainsFunc(a.Disputes, func(d Dispute) bool { return d.Status == status })
	})
}

func (i *Installment) inDispute() bool { return i.hasDispute(DisputeOpen) }

func (i *Installment) observeDispute(step *Step, attempt *Attempt, seen ChargeDispute) {
	index := slices.IndexFunc(attempt.Disputes, func(d Dispute) bool { return d.ID == seen.ID })
	if index < 0 {
		if attempt.Status == AttemptReturned {
			return // the return took the money already
		}

		amount := attempt.Request.Amount - attempt.disputed()
		if seen.Amount > 0 {
			amount = min(amount, seen.Amount)
		}

		index = len(attempt.Disputes)
		attempt.Disputes = append(attempt.Disputes, Dispute{ID: seen.ID, Amount: amount, Status: DisputeOpen})
	}

	dispute := &attempt.Disputes[index]
	at := step.happened(seen.ChangedAt, attempt.StartedAt)
	before := *dispute

	if dispute.OpenedAt.IsZero() && seen.Status != DisputeWon {
		dispute.OpenedAt = at
		i.reverse(step, dispute.Amount, step.dayOf(at), dispute.ID)
		i.tell(step, DisputeOpened, dispute.Amount, dispute.ID)
	}

	if dispute.Status == DisputeOpen && seen.Status != DisputeOpen {
		dispute.Status, dispute.ClosedAt = seen.Status, at
		i.tell(step, DisputeClosed, dispute.Amount, string(seen.Status))
	}

	if *dispute == before {
		return
	}

	// Whichever of the opening and the win is heard second books the money's way back.
	if dispute.Status == DisputeWon && !dispute.OpenedAt.IsZero() {
		i.receive(step, EntryReversal, dispute.Amount, step.dayOf(dispute.ClosedAt), dispute.ID)
	}

	switch {
	case i.inDispute():
		i.stop(step, StopDisputed)
	case i.hasDispute(DisputeLost):
		i.stop(step, StopDisputeLost)
	case i.Stop == StopDisputed:
		i.Stop = ""
	}
}
