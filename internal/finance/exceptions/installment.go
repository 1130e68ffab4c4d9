package exceptions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/finance/reports"
	"github.com/tranche-billing/tranche/persistence/books"
)

// exceptionOf has no kind for an installment that needs nobody.
func exceptionOf(item books.Item) Exception {
	i := &item.Installment
	trouble, amount := i.Trouble()
	e := Exception{
		ID: string(i.ID), Kind: Kind(trouble), Amount: amount, Currency: i.Currency, Since: i.DueDate,
		Payer: reports.Party{ID: i.Payer}, Plan: i.Plan, Installment: i.ID, Method: item.Parent.Method,
	}

	if count := len(i.Attempts); count > 0 {
		e.Charge = i.Attempts[count-1].ChargeID
	}

	advice := adviceFor(e.Kind, i)
	e.Reason, e.Next, e.Actions = advice.reason, advice.next, advice.actions

	if i.Manual() {
		e.Actions = slices.DeleteFunc(slices.Clone(e.Actions), func(a Action) bool { return a == ActionCharge })
	}

	if i.Fits().ClearFlag && !slices.Contains(e.Actions, ActionClearFlag) {
		e.Actions = append(slices.Clone(e.Actions), ActionClearFlag)
	}

	return e
}

type advice struct {
	reason, next string
	actions      []Action
}

func (a advice) about(i *installment.Installment) advice {
	unmet, _ := i.UnmetRefund()
	a.reason = strings.NewReplacer(
		"{decline}", lastDecline(i), "{reason}", lastRefundProblem(i), "{refund}", " of "+i.Currency.Format(unmet),
	).Replace(a.reason)

	return a
}

func adviceFor(kind Kind, i *installment.Installment) advice {
	switch kind {
	case KindUnknown:
		return unknownAdvice(i)
	case KindReturned:
		return returnedAdvice(i)
	case KindOverdue:
		return advice{
			"The payer sends the money themselves, and it has not come.",
			"Check the bank for it, and then ask the payer or agree on another day.",
			[]Action{ActionRecordPayment, ActionReschedule, ActionWriteOff},
		}
	case KindOverpaid:
		return overpaidAdvice(i)
	case KindFlagged:
		return causes[i.Flag].about(i)
	default:
		return causes[cmp.Or(i.Stop, installment.StopCancelled)].about(i)
	}
}

func unknownAdvice(i *installment.Installment) advice {
	open, resolve := i.OpenAttempt(), []Action{ActionResolve}

	switch {
	case open == nil || i.OnlyRefundInDoubt():
		_, amount := i.Trouble()

		return advice{
			"The gateway has not said whether a refund of " + i.Currency.Format(amount) + " was made.",
			"Look the refund up at the gateway, and give the outcome.", resolve,
		}
	case open.Mismatched:
		return advice{Explain(installment.FlagMismatch), "Check the charge at the gateway, and give the outcome.", resolve}
	case i.Flag == installment.FlagUnresolved:
		return advice{
			Explain(i.Flag),
			fmt.Sprintf("Look for %s at the gateway, and give the outcome.", open.Request.Key()), resolve,
		}
	default:
		return advice{
			"The gateway gave no definite answer.",
			"Wait: it is being checked, and nothing else will charge it meanwhile.", resolve,
		}
	}
}

func returnedAdvice(i *installment.Installment) advice {
	reason := causes[installment.FlagReturned].about(i).reason

	switch status := i.Status(); {
	case status == installment.Failed:
		stopped := adviceFor(KindFailed, i)

		return advice{reason, stopped.next, stopped.actions}
	case i.Manual() && i.Balance > 0:
		return advice{reason, "Ask the payer to send it, and mark this as seen.", []Action{ActionRecordPayment}}
	case status == installment.Scheduled || status == installment.Retrying:
		return advice{reason, "Another attempt is set. Tell the payer, and mark this as seen.", nil}
	case status == installment.Paid:
		return advice{reason, "It has since been paid, so nothing is owed. Mark this as seen.", nil}
	default:
		return advice{reason, "Mark this as seen.", nil}
	}
}

func overpaidAdvice(i *installment.Installment) advice {
	reason := fmt.Sprintf("%s more was received than was owed.", i.Currency.Format(i.Overpaid))

	if refunding := i.Refunding(); refunding >= i.Overpaid {
		return advice{reason, "Wait: a refund of " + i.Currency.Format(refunding) + " is on its way.", nil}
	}

	if i.Refundable() == 0 {
		return advice{reason, "Apply it to what the payer still owes, or pay it back and record that on the plan.", []Action{ActionApplyOverpaid}}
	}

	return advice{reason, "Refund it, or apply it to what the payer still owes.", []Action{ActionRefund, ActionApplyOverpaid}}
}

func lastDecline(i *installment.Installment) string {
	for _, attempt := range slices.Backward(i.Attempts) {
		if attempt.Decline.Code != "" {
			return DeclineReason(attempt.Decline.Code)
		}
	}

	return "on another installment"
}

// lastRefundProblem is empty if the gateway gave no reason.
func lastRefundProblem(i *installment.Installment) string {
	for _, attempt := range slices.Backward(i.Attempts) {
		for _, refund := range slices.Backward(attempt.Refunds) {
			switch {
			case refund.Status != installment.RefundFailed:
			case refund.Problem == "":
				return ""
			default:
				return " The reason: " + strings.TrimSuffix(refund.Problem, ".") + "."
			}
		}
	}

	return ""
}

func inWords(code string) string { return strings.ReplaceAll(code, "_", " ") }
