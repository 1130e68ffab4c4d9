package installment

import (
	"cmp"
	"slices"
	"time"
)

// Payer is the person or firm that owes. Everything of one payer changes in order, and together.
type Payer struct {
	ID         PayerID `json:"ID"`
	ExternalID string  `json:"ExternalID"`
	Name       string  `json:"Name"`
	Email      string  `json:"Email"`
	// Language is a BCP 47 tag. It is empty for the business's own.
	Language string    `json:"Language,omitempty"`
	ErasedAt time.Time `json:"ErasedAt"`
	// Forgetting is true from an erasure until the rest of it is done, even if a name is given meanwhile.
	Forgetting bool `json:"Forgetting"`
	// Unmatched are this payer's charges at a gateway that match no installment.
	Unmatched []UnmatchedCharge `json:"Strays"`
	CreatedAt time.Time         `json:"CreatedAt"`
}

// UnmatchedCharge is a charge that matches no installment.
type UnmatchedCharge struct {
	Gateway string    `json:"gateway"`
	Charge  Charge    `json:"charge"`
	SeenAt  time.Time `json:"seen_at"`
	// Holds is true when the charge may be one that a restore lost. Until a person has looked,
	// charging this payer could collect the same debt again.
	Holds bool `json:"holds,omitempty"`
	// Dismissed is set by that person. The charge is kept, so that a later listing does not raise it again.
	Dismissed bool `json:"dismissed,omitempty"`
}

// WaitsForUnmatched reports whether the payer's charges wait for a person.
func (p *Payer) WaitsForUnmatched() bool {
	return slices.ContainsFunc(p.Unmatched, func(s UnmatchedCharge) bool { return s.Holds && !s.Dismissed })
}

// HasUnmatchedFor reports whether one of the unmatched charges was made for that installment.
func (p *Payer) HasUnmatchedFor(id ID) bool {
	return slices.ContainsFunc(p.Unmatched, func(s UnmatchedCharge) bool { return s.Charge.Installment == id })
}

// NoteUnmatched keeps a charge that matches no installment, or the news about one.
// A decline moved no money and needs no person. It is kept only so that an installment made later
// with its id does not use its key again.
func (p *Payer) NoteUnmatched(step *Step, unmatched UnmatchedCharge) {
	p.Unmatched = slices.Clone(p.Unmatched)
	unmatched.SeenAt, unmatched.Dismissed = step.Now, unmatched.Charge.Status == ChargeDeclined

	index := slices.IndexFunc(p.Unmatched, func(s UnmatchedCharge) bool {
		return s.Gateway == unmatched.Gateway && s.Charge.ID == unmatched.Charge.ID
	})

	switch {
	case index < 0:
		p.Unmatched = append(p.Unmatched, unmatched)
	case p.Unmatched[index].Charge.Status == ChargeDeclined && unmatched.Charge.Status == ChargeSucceeded:
		unmatched.Holds = unmatched.Holds || p.Unmatched[index].Holds
		unmatched.Charge = unmatched.Charge.filledFrom(p.Unmatched[index].Charge)
		p.Unmatched[index] = unmatched
	default:
		p.Unmatched[index].update(unmatched)

		return
	}

	if !unmatched.Dismissed {
		step.tell(Event{
			Type: ChargeUnmatched, Payer: p.ID, Subject: string(p.ID),
			Amount: unmatched.Charge.Amount, Currency: unmatched.Charge.Currency, Detail: unmatched.Charge.ID,
		})
	}
}

// update takes an account that may be partial, or older than the one that it has. It keeps each status of a refund or
// a dispute, in the order heard, so that the installment which adopts the charge books what it would have booked live.
func (s *UnmatchedCharge) update(news UnmatchedCharge) {
	s.Holds = s.Holds || news.Holds

	refunds := withNew(s.Charge.Refunds, news.Charge.Refunds, func(a, b ChargeRefund) bool { return a.ID == b.ID && a.Status == b.Status })
	disputes := withNew(s.Charge.Disputes, news.Charge.Disputes, func(a, b ChargeDispute) bool { return a.ID == b.ID && a.Status == b.Status })

	switch was, now := s.Charge.Status, news.Charge.Status; {
	case now == ChargePending, was == ChargeReturned, was == ChargeSucceeded && now != ChargeReturned:
		s.Charge = s.Charge.filledFrom(news.Charge)
	default:
		s.Charge = news.Charge.filledFrom(s.Charge)
	}

	s.Charge.Refunds, s.Charge.Disputes = refunds, disputes
}

// filledFrom takes what the gateway left out of this account from another of the same charge.
func (c Charge) filledFrom(other Charge) Charge {
	c.Installment, c.Attempt, c.Payer = cmp.Or(c.Installment, other.Installment), cmp.Or(c.Attempt, other.Attempt), cmp.Or(c.Payer, other.Payer)
	c.Amount, c.Currency = cmp.Or(c.Amount, other.Amount), cmp.Or(c.Currency, other.Currency)

	return c
}

func withNew[T any](known, news []T, same func(a, b T) bool) []T {
	for _, each := range news {
		if !slices.ContainsFunc(known, func(old T) bool { return same(old, each) }) {
			known = append(slices.Clip(known), each)
		}
	}

	return known
}

// DismissUnmatched records that a person has dealt with an unmatched charge.
func (p *Payer) DismissUnmatched(chargeID string) error {
	index := slices.IndexFunc(p.Unmatched, func(s UnmatchedCharge) bool { return s.Charge.ID == chargeID && !s.Dismissed })
	if index < 0 {
		return Missing.Errorf("the payer has no such unmatched charge")
	}

	p.Unmatched = slices.Clone(p.Unmatched)
	p.Unmatched[index].Dismissed = true

	return nil
}

// DropUnmatched forgets the charges that an installment has adopted.
func (p *Payer) DropUnmatched(adopter ID) {
	p.Unmatched = slices.DeleteFunc(slices.Clone(p.Unmatched), func(s UnmatchedCharge) bool { return s.Charge.Installment == adopter })
}
