package bankfiles

import (
	"context"
	"maps"
	"slices"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/persistence/books"
)

// Outcome is what a bank has said of a debit.
type Outcome struct {
	Debit books.BankDebit
	// Status is pending for an acceptance, declined for a reject, and otherwise succeeded or returned.
	Status  installment.ChargeStatus
	Decline installment.Decline
	// Unpresented is true of a reject that never reached the payer's bank, so that the next debit is no retry.
	Unpresented bool
	// On is the day on which it happened, if the bank tells.
	On calendar.Date
}

// Apply brings outcomes to their installments, and returns once they are on disk. They may repeat, and come in any
// order. The files that they are about can no longer be voided.
func (s *Service) Apply(ctx context.Context, outcomes []Outcome) error {
	charges, files := map[string][]installment.Charge{}, map[string]bool{}

	for _, outcome := range outcomes {
		charge, err := s.chargeOf(ctx, outcome)
		if err != nil {
			return err
		}

		debit := outcome.Debit
		charges[debit.Gateway], files[debit.File] = append(charges[debit.Gateway], charge), true
	}

	for _, id := range slices.Sorted(maps.Keys(files)) {
		if err := s.set(ctx, &books.BankFile{ID: id}, func(file *books.BankFile) { file.Reported = true }); err != nil {
			return err
		}
	}

	for _, name := range slices.Sorted(maps.Keys(charges)) {
		if err := s.Board.Observe(ctx, name, charges[name]); err != nil {
			return err
		}
	}

	return nil
}

func (s *Service) chargeOf(ctx context.Context, outcome Outcome) (installment.Charge, error) {
	charge := outcome.Debit.Charge(outcome.Debit.Currency)
	charge.Status, charge.Decline, charge.Unpresented = outcome.Status, outcome.Decline, outcome.Unpresented

	if !outcome.On.IsZero() {
		charge.ChangedAt = outcome.On.At(12*60, s.Ops.Zone())
	}

	if charge.Status != installment.ChargeDeclined {
		return charge, nil
	}

	// A reject may be loaded after its debit was booked, by a statement of the whole batch or by its return window.
	collected, err := s.collected(ctx, outcome.Debit)
	if collected {
		charge.Status = installment.ChargeReturned
	}

	return charge, err
}

// collected reports whether a debit counts as paid. If a restore has lost its installment, its payer knows.
func (s *Service) collected(ctx context.Context, debit books.BankDebit) (bool, error) {
	if debit.Status != "" {
		return debit.Status == installment.AttemptSucceeded, nil
	}

	payers, err := s.Books.Payers(ctx, []installment.PayerID{installment.PayerIDOf(debit.Payer)})
	if len(payers) == 0 {
		return false, err
	}

	return slices.ContainsFunc(payers[0].Unmatched, func(u installment.UnmatchedCharge) bool {
		return u.Charge.ID == debit.Reference && u.Charge.Status == installment.ChargeSucceeded
	}), err
}
