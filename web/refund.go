package web

import (
	"slices"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/ops"
	"github.com/tranche-billing/tranche/web/internal/ui"
)

func refund(v *visit, item itemSubject) error {
	i := &item.state.Installment

	moving, err := v.inMotion([]installment.Installment{*i})
	if err != nil {
		return err
	}

	owedAgain := ui.Field{Name: "owed_again", Label: "The payer still owes it: collect it again from tomorrow", Kind: ui.CheckBox}
	if _, again := i.UnmetRefund(); again {
		owedAgain.Value = "yes"
	}

	byTransfer, most := refundRoute(i)

	amount := amountField("Amount", i.Currency, min(suggestedRefund(i), most))
	amount.Help = "At most " + i.Currency.Format(most) + "."

	asked := change{
		title: "Refund", lead: "The money goes back through the gateway that charged it.",
		above: append(moving, v.pastRefunds(i)...), fields: []ui.Field{amount, owedAgain},
		confirm: "Send refund", look: ui.Danger,
	}
	if byTransfer {
		asked.title, asked.confirm, asked.done = recordRefund, "Record refund", "The refund is recorded."
		asked.lead = "A bank file collected this money, and cannot send it back. " +
			"Pay it back by transfer from your bank, and then record that here. This moves no money."
	}

	return apply(v, item, asked, ops.Refund, func(f *form, intent ops.Intent) ops.RefundInput {
		return ops.RefundInput{
			Intent: intent, Amount: new(f.amount("amount", i.Currency)), OwedAgain: f.ticked("owed_again"), ByTransfer: byTransfer,
		}
	})
}

const recordRefund = "Record a refund"

// refundRoute says which way the money can go back, and how much. What a gateway can send back comes first.
func refundRoute(i *installment.Installment) (byTransfer bool, most money.Amount) {
	all, inFiles := i.Refundable(), i.RefundableByTransfer()
	if all > 0 && all == inFiles {
		return true, all
	}

	return false, all - inFiles
}

// suggestedRefund is zero while a refund is on its way, so that no second one is sent by a click alone.
func suggestedRefund(i *installment.Installment) money.Amount {
	switch unmet, _ := i.UnmetRefund(); {
	case unmet > 0:
		return unmet
	case i.Refunding() > 0:
		return 0
	case i.Overpaid > 0:
		return i.Overpaid
	default:
		return i.Refundable()
	}
}

func openRefunds(i *installment.Installment) []installment.Movement {
	return slices.DeleteFunc(i.Refunds(), func(m installment.Movement) bool { return !m.Stage.InMotion() })
}

// resolve gives the form for the charge or the refund that is in doubt. A form that was sent stays the one that it was.
func resolve(v *visit, item itemSubject) error {
	ofRefund := v.QueryParam("of") == "refund" || item.state.OnlyRefundInDoubt()
	if v.posted() {
		ofRefund = v.Request().PostForm.Has("refund")
	}

	if ofRefund {
		return resolveRefund(v, item)
	}

	return resolveCharge(v, item)
}

func resolveRefund(v *visit, item itemSubject) error {
	which := ui.Field{Name: "refund", Label: "Which refund", Required: true}

	for _, m := range item.state.Refunds() {
		if m.Stage.InMotion() || m.Refund == v.sent(which.Name) {
			which.Options = append(which.Options, ui.Option{Value: m.Refund, Label: v.refundChoice(m)})
		}
	}

	lead := "Look it up at the gateway first. A wrong “failed” can refund the payer twice."
	if open := openRefunds(&item.state.Installment); len(open) == 1 {
		lead, which.Value = "This settles the "+movementName(open[0])+". "+lead, open[0].Refund
	} else {
		which.Options = slices.Insert(which.Options, 0, ui.Option{Label: "Choose…"})
	}

	return apply(v, item, change{
		title: "Give the outcome of a refund", lead: lead,
		fields: []ui.Field{
			which,
			{Name: "outcome", Label: "What the gateway shows", Required: true, Options: []ui.Option{
				{Label: "Choose…"},
				{Value: string(installment.OutcomeSucceeded), Label: "It succeeded"},
				{Value: string(installment.OutcomeDeclined), Label: "It failed, or was never made"},
			}},
			{Name: "reference", Label: "Reference", Help: "The gateway's id for it, or other evidence.", Required: true, Half: true},
			{Name: "date", Label: "Date", Kind: ui.Date, Help: "Today, if left empty.", Half: true},
		},
		confirm: "Record outcome",
	}, ops.Resolve, func(f *form, intent ops.Intent) ops.ResolveInput {
		return ops.ResolveInput{
			Intent: intent, Refund: f.text("refund"), Outcome: installment.Outcome(f.text("outcome")),
			Reference: f.text("reference"), Date: f.day("date"),
		}
	})
}
