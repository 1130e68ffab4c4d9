package installment

import (
	"slices"
	"time"
)

// pursueRefund makes the next call for a refund, by the same rules as for a charge.
func (i *Installment) pursueRefund(step *Step, setting Setting, attempt *Attempt, refund *Refund) {
	limits := setting.Limits(attempt.Gateway)

	switch {
	case refund.Status == RefundPending && limits.Lookups:
		i.lookUp(step, limits, attempt)
	case refund.Status == RefundPending:
		refund.CheckAt = time.Time{}
	case !refund.Sent && (attempt.Status != AttemptSucceeded || i.inDispute()):
		refund.Problem = "the money has gone back another way"
		i.advanceRefund(step, setting.Plan, attempt.Gateway, refund, RefundFailed, step.Now)
	case !refund.Sent && limits.Lookups && limits.KeyLifetime > 0 && !limits.remembers(refund.FollowUp, step.Now):
		// These books may be a restored copy, and the listing after a restore passes over older charges.
		refund.Sent = true
		i.lookUp(step, limits, attempt)
	default:
		i.followRefund(step, limits, attempt, refund, refund.next(step.Now, limits, true, setting.AllStopped))
	}
}

func (i *Installment) followRefund(step *Step, limits Limits, attempt *Attempt, refund *Refund, move pursuit) {
	switch move {
	case resend:
		i.call(step, limits, Call{
			Kind: CallRefund, Gateway: attempt.Gateway, Request: attempt.Request, First: !refund.Sent,
			Refund: RefundRequest{Key: refund.Key, Charge: attempt.ChargeID, Amount: refund.Amount, Currency: i.Currency},
		})
		refund.Sent = true
	case lookUp:
		i.lookUp(step, limits, attempt)
	case wait:
		refund.backOff(step.Now, unknownBackoff)
	case askPerson:
		i.leaveToPerson(step, limits, &refund.FollowUp)
	}
}

// finishRefund goes by the refund's key, since two charges can share a request.
func (i *Installment) finishRefund(step *Step, plan *Plan, result Result) {
	for index := range i.Attempts {
		attempt := &i.Attempts[index]

		switch refund := attempt.refundWithKey(result.Call.Refund.Key); {
		case refund == nil:
		case result.Problem == "":
			answer := result.Refund
			answer.Key, answer.Amount = refund.Key, refund.Amount
			i.observeRefund(step, plan, attempt, answer)
		case refund.Status != RefundRequested:
		case result.Unsupported:
			refund.Problem = "the gateway takes no refunds through this service: make the refund there"
			i.advanceRefund(step, plan, attempt.Gateway, refund, RefundFailed, step.Now)
		default:
			refund.unanswered(step, result)
		}
	}
}

// finishRefundLookup moves on the refunds that a lookup was to settle and did not.
func (i *Installment) finishRefundLookup(step *Step, setting Setting, result Result) {
	gateway := result.Call.Gateway
	limits := setting.Limits(gateway)

	for index := range i.Attempts {
		attempt := &i.Attempts[index]

		for index := range attempt.Refunds {
			switch refund := &attempt.Refunds[index]; {
			case attempt.Gateway != gateway || refund.CheckAt.IsZero() || refund.CheckAt.After(step.Now) || !refund.Sent:
			case refund.Status == RefundPending:
				refund.backOff(step.Now, pendingBackoff)
			case result.Problem != "" || result.Call.Expired(step.Now) || i.Calling:
				refund.backOff(step.Now, unknownBackoff)
			default:
				i.followRefund(step, limits, attempt, refund, afterEmptyLookup(limits, true, setting.AllStopped))
			}
		}
	}
}

func (a *Attempt) refundWithKey(key string) *Refund {
	if index := slices.IndexFunc(a.Refunds, func(r Refund) bool { return r.Key == key }); index >= 0 {
		return &a.Refunds[index]
	}

	return nil
}
