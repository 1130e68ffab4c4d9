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
		i.lookUp(step, attempt)
	case refund.Status == RefundPending:
		refund.CheckAt = time.Time{}
	case !refund.Sent && (attempt.Status != AttemptSucceeded || i.inDispute()):
		i.advanceRefund(step, setting.Plan, refund, RefundFailed, step.Now) // the money went back another way
	default:
		i.followRefund(step, limits, attempt, refund, refund.next(step.Now, limits, true, setting.AllStopped))
	}
}

func (i *Installment) followRefund(step *Step, limits Limits, attempt *Attempt, refund *Refund, move pursuit) {
	switch move {
	case resend:
		i.call(step, Call{
			Kind: CallRefund, Gateway: attempt.Gateway, Request: attempt.Request, First: !refund.Sent,
			Refund: RefundRequest{Key: refund.Key, Charge: attempt.ChargeID, Amount: refund.Amount, Currency: i.Currency},
		})
		refund.Sent = true
	case lookUp:
		i.lookUp(step, attempt)
	case wait:
		refund.backOff(step.Now, unknownBackoff)
	case askPerson:
		i.leaveToPerson(step, limits, &refund.FollowUp)
	}
}

func (i *Installment) finishRefund(step *Step, setting Setting, asked *Attempt, result Result) {
	// Two charges can share a request, so the key says which one was refunded.
	for index := range i.Attempts {
		if i.Attempts[index].refundWithKey(result.Call.Refund.Key) != nil {
			asked = &i.Attempts[index]
		}
	}

	refund := asked.refundWithKey(result.Call.Refund.Key)

	switch {
	case refund == nil:
	case result.Problem == "":
		answer := result.Refund
		answer.Key, answer.Amount = refund.Key, refund.Amount
		i.observeRefund(step, setting.Plan, asked, answer)
	case refund.Status == RefundRequested:
		refund.unanswered(step, result)
	}
}

// finishRefundLookup moves on the refunds that a lookup was to settle and did not.
func (i *Installment) finishRefundLookup(step *Step, setting Setting, asked *Attempt, result Result) {
	if result.Call.Kind != CallLookup {
		return
	}

	limits := setting.Limits(asked.Gateway)

	for index := range i.Attempts {
		attempt := &i.Attempts[index]

		for index := range attempt.Refunds {
			switch refund := &attempt.Refunds[index]; {
			case attempt.Gateway != asked.Gateway || refund.CheckAt.IsZero() || refund.CheckAt.After(step.Now) || !refund.Sent:
			case refund.Status == RefundPending:
				refund.backOff(step.Now, pendingBackoff)
			case result.Problem != "" || i.Calling:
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
