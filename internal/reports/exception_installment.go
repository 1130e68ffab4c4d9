package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/books"
)

// troubledQuery says in SQL what kindOf and exceptionOf say, so that the database can order the queue.
func (s *Service) troubledQuery() string {
	const columns = `SELECT id, currency, due_date AS since,
		CASE WHEN status = 'unknown' OR flag = 'unresolved' THEN 'unknown'
			WHEN stop IN ('disputed', 'dispute_lost') THEN 'disputed'
			WHEN flag = 'returned' THEN 'returned'
			WHEN status = 'failed' THEN 'failed'
			WHEN overpaid > 0 THEN 'overpaid'
			ELSE 'flagged' END AS kind,
		CASE WHEN overpaid > 0 AND status <> 'failed' THEN overpaid WHEN balance > 0 THEN balance ELSE face_value END AS amount
		FROM installments`

	return columns + s.index("installments_by_status") + "WHERE status IN ('failed', 'unknown') UNION ALL " +
		columns + s.index("installments_needing_attention") + "WHERE attention = 1 AND status NOT IN ('failed', 'unknown')"
}

// kindOf is empty for an installment that needs nobody.
func kindOf(i *installment.Installment) ExceptionKind {
	switch status := i.Status(); {
	case status != installment.Failed && status != installment.Unknown && i.Flag == "" && i.Overpaid == 0:
		return ""
	case status == installment.Unknown || i.Flag == installment.FlagUnresolved:
		return KindUnknown
	case i.Stop == installment.StopDisputed || i.Stop == installment.StopDisputeLost:
		return KindDisputed
	case i.Flag == installment.FlagReturned:
		return KindReturned
	case status == installment.Failed:
		return KindFailed
	case i.Overpaid > 0:
		return KindOverpaid
	default:
		return KindFlagged
	}
}

func exceptionOf(item books.Item) Exception {
	i := &item.Installment
	e := Exception{
		ID: string(i.ID), Kind: kindOf(i), Amount: cmp.Or(i.Balance, i.Amount()), Currency: i.Currency, Since: i.DueDate,
		Payer: Party{ID: i.Payer}, Plan: i.Plan, Installment: i.ID, Method: item.Terms.Method,
	}

	if i.Overpaid > 0 && i.Status() != installment.Failed {
		e.Amount = i.Overpaid
	}

	if count := len(i.Attempts); count > 0 {
		e.Charge = i.Attempts[count-1].ChargeID
	}

	advice := adviceFor(e.Kind, i)
	e.Reason, e.Next, e.Actions = advice.reason, advice.next, advice.actions

	if i.Flag != "" && i.Flag != installment.FlagUnresolved && !slices.Contains(e.Actions, ActionClearFlag) {
		e.Actions = append(slices.Clone(e.Actions), ActionClearFlag)
	}

	return e
}

type advice struct {
	reason, next string
	actions      []Action
}

func adviceFor(kind ExceptionKind, i *installment.Installment) advice {
	switch kind {
	case KindUnknown:
		return unknownAdvice(i)
	case KindReturned:
		return returnedAdvice(i)
	case KindOverpaid:
		return overpaidAdvice(i)
	case KindFlagged:
		return flagAdvice[i.Flag]
	default:
		advice := stopAdvice[cmp.Or(i.Stop, installment.StopCancelled)]
		advice.reason = strings.ReplaceAll(advice.reason, "{decline}", lastDecline(i))

		return advice
	}
}

func unknownAdvice(i *installment.Installment) advice {
	open, resolve := i.OpenAttempt(), []Action{ActionResolve}

	switch {
	case open == nil:
		return advice{"The gateway has not said whether a refund was made.", "Look the refund up at the gateway, and record what you find.", resolve}
	case open.Mismatched:
		return advice{"The gateway reports another amount or currency than was asked for.", "Check the charge at the gateway, and record the outcome.", resolve}
	case i.Flag == installment.FlagUnresolved:
		return advice{
			"The gateway has not said whether it charged, and asking again cannot settle it.",
			fmt.Sprintf("Look for %s at the gateway, and record what you find.", open.Request.Key()), resolve,
		}
	default:
		return advice{"The gateway gave no definite answer.", "Wait: it is being checked, and nothing else will charge it meanwhile.", resolve}
	}
}

func returnedAdvice(i *installment.Installment) advice {
	reason := fmt.Sprintf("The money came back after it had settled (%s).", lastDecline(i))

	switch i.Status() {
	case installment.Failed:
		stopped := adviceFor(KindFailed, i)

		return advice{reason, stopped.next, stopped.actions}
	case installment.Scheduled, installment.Retrying:
		return advice{reason, "Another attempt is set. Tell the payer, and mark this as seen.", nil}
	default:
		return advice{reason, "Mark this as seen.", nil}
	}
}

func overpaidAdvice(i *installment.Installment) advice {
	reason := fmt.Sprintf("%s more was received than was owed.", i.Currency.Format(i.Overpaid))

	if i.Refundable() == 0 {
		return advice{reason, "Apply it to what the payer still owes, or reverse the payment.", []Action{ActionApplyOverpaid}}
	}

	return advice{reason, "Refund it, or apply it to what the payer still owes.", []Action{ActionRefund, ActionApplyOverpaid}}
}

func lastDecline(i *installment.Installment) string {
	for _, attempt := range slices.Backward(i.Attempts) {
		if attempt.Decline.Code != "" {
			return inWords(attempt.Decline.Code)
		}
	}

	return "on another installment"
}

func inWords(code string) string { return strings.ReplaceAll(code, "_", " ") }
