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
	// WrittenOff and Cancelled are the parts that were given up while it was open.
	WrittenOff money.Amount `json:"written_off,omitempty"`
	Cancelled  money.Amount `json:"cancelled,omitempty"`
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

// giveUpDisputed notes how much of the balance, which is about to be ended, open disputes may yet bring back.
func (i *Installment) giveUpDisputed(how Status) {
	left := i.Balance

	for _, attempt := range i.Attempts {
		for index := range attempt.Disputes {
			dispute := &attempt.Disputes[index]
			if dispute.Status != DisputeOpen {
				continue
			}

			part := min(left, dispute.Amount-dispute.WrittenOff-dispute.Cancelled)
			if left -= part; how == WrittenOff {
				dispute.WrittenOff += part
			} else {
				dispute.Cancelled += part
			}
		}
	}
}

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
		i.reverse(step, dispute.Amount, step.dayOf(at), source{attempt.Gateway, dispute.ID})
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
		won := step.dayOf(dispute.ClosedAt)

		// What was given up is owed again first, or the payer would seem to have paid it twice.
		i.post(step, Entry{Kind: EntryWriteOff, Owed: dispute.WrittenOff, Date: won, Reference: dispute.ID})
		i.post(step, Entry{Kind: EntryCancellation, Owed: dispute.Cancelled, Date: won, Reference: dispute.ID})
		i.receive(step, EntryReversal, dispute.Amount, won, source{attempt.Gateway, dispute.ID})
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
