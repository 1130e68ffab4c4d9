package installment

import (
	"time"

	"github.com/tranche-billing/tranche/domain/calendar"
)

// Outcome is what a person found out at the gateway.
type Outcome string

// The outcomes that a person can give.
const (
	OutcomeSucceeded  Outcome = "succeeded"
	OutcomeDeclined   Outcome = "declined"
	OutcomeNotCharged Outcome = "not_charged"
)

// Resolution is a person's word on an attempt or a refund that no call could settle.
type Resolution struct {
	Outcome   Outcome `json:"Outcome"`
	Reference string  `json:"Reference"`
	Decline   Decline `json:"Decline"`
	// Date is the day of the outcome, in the plan's zone. Zero is today.
	Date calendar.Date `json:"Date"`
	// Refund is the key or the gateway's id of the refund that it settles.
	Refund string `json:"Refund,omitempty"`
}

// Resolve settles the refund that is named, or else the open attempt, or else the one open refund.
func (i *Installment) Resolve(step *Step, setting Setting, resolution Resolution) error {
	if i.Calling {
		return conflict("a call to the gateway is in flight: try again when it has ended")
	}

	plan := setting.Plan
	if resolution.Date > plan.today(step) {
		return invalid("date", "must not be in the future")
	}

	attempt := i.OpenAttempt()
	if attempt == nil || resolution.Refund != "" {
		return i.resolveRefund(step, plan, resolution)
	}

	if resolution.Outcome == OutcomeNotCharged && attempt.namedByFile() {
		return conflict("the debit is in a bank file: void the file if it was never sent, or else give the bank's decline")
	}

	at := resolution.moment(step, plan, attempt.StartedAt)
	attempt.Resolution = resolution.Reference
	i.unflag(FlagMismatch)

	switch resolution.Outcome {
	case OutcomeSucceeded:
		i.advance(step, setting, attempt, Charge{Status: ChargeSucceeded, ChangedAt: at}, true)
	case OutcomeDeclined:
		i.advance(step, setting, attempt, Charge{Status: ChargeDeclined, Decline: resolution.Decline, ChangedAt: at}, true)
	case OutcomeNotCharged:
		i.void(step, plan, attempt)
	default:
		return invalid("outcome", "must be succeeded, declined or not_charged")
	}

	i.touch()

	return nil
}

// moment is when the outcome came, for a request that was made at that time.
func (r Resolution) moment(step *Step, plan *Plan, started time.Time) time.Time {
	if r.Date.IsZero() || r.Date >= plan.today(step) {
		return step.Now
	}

	return later(r.Date.At(plan.Timing.At, plan.Timing.Zone.Location()), started)
}

func (i *Installment) resolveRefund(step *Step, plan *Plan, resolution Resolution) error {
	attempt, refund, err := i.openRefund(resolution.Refund)
	if err != nil {
		return err
	}

	status := RefundFailed
	if resolution.Outcome == OutcomeSucceeded {
		status = RefundSucceeded
	}

	refund.Sent, refund.CheckAt, refund.Resolution = true, time.Time{}, resolution.Reference
	i.advanceRefund(step, plan, attempt.Gateway, refund, status, resolution.moment(step, plan, refund.StartedAt))
	i.touch()

	return nil
}

// openRefund finds the open refund with that key or id. With no name there must be just one.
func (i *Installment) openRefund(name string) (on *Attempt, found *Refund, _ error) {
	for attempt, refund := range i.eachRefund {
		switch {
		case !refund.Open() || name != "" && name != refund.Key && name != refund.ID:
		case found != nil:
			return nil, nil, invalid("refund", "several refunds are open: say which one this settles")
		default:
			on, found = attempt, refund
		}
	}

	switch {
	case found != nil:
		return on, found, nil
	case name != "":
		return nil, nil, invalid("refund", "is not one of the installment's open refunds")
	default:
		return nil, nil, conflict("the installment is %s, with no outcome to resolve", i.Status())
	}
}
