package installment

import (
	"slices"
	"time"
)

// Payer is the person or firm that owes. Everything of one payer changes in order, and together.
type Payer struct {
	ID         PayerID
	ExternalID string
	Name       string
	Email      string
	ErasedAt   time.Time
	// Strays are this payer's charges at a gateway that match no installment.
	Strays    []Stray
	CreatedAt time.Time
}

// Stray is a charge that matches no installment.
type Stray struct {
	Gateway string    `json:"gateway"`
	Charge  Charge    `json:"charge"`
	SeenAt  time.Time `json:"seen_at"`
	// Holds is true when the charge may be one that a restore lost. Until a person has looked,
	// charging this payer could collect the same debt again.
	Holds bool `json:"holds,omitempty"`
	// Dismissed is set by that person. The stray is kept, so that a later listing does not raise it again.
	Dismissed bool `json:"dismissed,omitempty"`
}

// Held reports whether the payer's charges wait for a person.
func (p *Payer) Held() bool {
	return slices.ContainsFunc(p.Strays, func(s Stray) bool { return s.Holds && !s.Dismissed })
}

// NoteStray keeps a charge that matches no installment, or the news about one.
func (p *Payer) NoteStray(step *Step, stray Stray) {
	p.Strays = slices.Clone(p.Strays)

	index := slices.IndexFunc(p.Strays, func(s Stray) bool {
		return s.Gateway == stray.Gateway && s.Charge.ID == stray.Charge.ID
	})
	if index < 0 {
		stray.SeenAt = step.Now
		p.Strays = append(p.Strays, stray)
		step.tell(Event{
			Type: ChargeUnmatched, Payer: p.ID, Subject: string(p.ID),
			Amount: stray.Charge.Amount, Currency: stray.Charge.Currency, Detail: stray.Charge.ID,
		})

		return
	}

	known := &p.Strays[index]
	known.Holds = known.Holds || stray.Holds

	if stray.Charge.Status != ChargePending && known.Charge.Status != ChargeReturned {
		known.Charge = stray.Charge
	}
}

// DismissStray records that a person has dealt with an unmatched charge.
func (p *Payer) DismissStray(chargeID string) error {
	index := slices.IndexFunc(p.Strays, func(s Stray) bool { return s.Charge.ID == chargeID && !s.Dismissed })
	if index < 0 {
		return &Refusal{Kind: Missing, Reason: "the payer has no such unmatched charge"}
	}

	p.Strays = slices.Clone(p.Strays)
	p.Strays[index].Dismissed = true

	return nil
}

// DropStrays forgets the charges that an installment has adopted.
func (p *Payer) DropStrays(adopter ID) {
	p.Strays = slices.DeleteFunc(slices.Clone(p.Strays), func(s Stray) bool { return s.Charge.Installment == adopter })
}

// Erase removes the personal details. Ids, amounts and dates stay, so the books are whole.
func (p *Payer) Erase(step *Step) {
	p.Name, p.Email, p.ErasedAt = "", "", step.Now
	step.tell(Event{Type: PayerErased, Payer: p.ID, Subject: string(p.ID)})
}
