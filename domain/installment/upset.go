package installment

import "slices"

// Upset is what has happened to one installment that may change the plan's others.
type Upset string

// The upsets.
const (
	// MoneyOrDateChanged is money that came early or in excess, or a new date.
	MoneyOrDateChanged Upset = "changed"
	// GivenUp is a cancel or a write-off.
	GivenUp Upset = "given_up"
	// CancelledInFlight is a cancel that took effect because the charge in flight failed.
	CancelledInFlight Upset = "cancelled_in_flight"
	// ChargeFailed is a charge that the plan had counted on, and that did not come.
	ChargeFailed Upset = "failed"
	// MoneyWentBack is a return, a dispute, a reversal or a refund that is owed again.
	MoneyWentBack Upset = "went_back"
	// Refunded is a refund that is not owed again.
	Refunded Upset = "refunded"
	// FoundLate is an installment that is unpaid after its days of grace, and Bounced a debit that the bank sent back.
	FoundLate Upset = "late"
	Bounced   Upset = "bounced"
	// FeeAffected is a change to a fee, or an installment with one that has been settled or is owed again.
	FeeAffected Upset = "fee_affected"
)

// upset asks the plan for a rework, in the same commit.
func (i *Installment) upset(step *Step, upset Upset) {
	if notice := (Upsets{Installment: i.ID, By: upset}); !slices.Contains(step.Notices, Notice(notice)) {
		step.notify(notice)
	}
}

// upsetLoan asks for a rework only on a plan with interest, where one installment's amount depends on the others.
func (i *Installment) upsetLoan(step *Step, plan *Plan, upset Upset) {
	if plan.Interest != nil || plan.lastPayoff() != nil {
		i.upset(step, upset)
	}
}

// upsetByOutcome follows an attempt that has closed. While a plan keeps its first timetable, a charge on its day
// changes nothing else, so the plan is not woken for it.
func (i *Installment) upsetByOutcome(step *Step, plan *Plan, attempt *Attempt) {
	paidMeanwhile := slices.ContainsFunc(plan.Payments, func(p Payment) bool { return !p.RecordedAt.Before(attempt.StartedAt) })

	// A fee could take no money, nor follow its installment, while the attempt was open.
	if len(plan.FeeIDs) > 0 && (i.IsFee() || attempt.Status != AttemptSucceeded) {
		defer i.upset(step, FeeAffected)
	}

	switch {
	case i.CancelRequested && plan.Interest != nil && (attempt.Status == AttemptDeclined || attempt.Status == AttemptVoid):
		i.upset(step, CancelledInFlight)
	case i.CancelRequested && plan.Interest != nil:
		i.upset(step, GivenUp)
	case attempt.Status != AttemptSucceeded && (len(plan.Timetables) > 0 || plan.Payoff != nil || paidMeanwhile):
		i.upset(step, ChargeFailed)
	case plan.Payoff != nil || attempt.Status == AttemptSucceeded && (i.early(plan, attempt) || len(plan.Timetables) > 1):
		i.upsetLoan(step, plan, MoneyOrDateChanged)
	}
}
