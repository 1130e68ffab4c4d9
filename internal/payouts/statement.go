package payouts

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/gateway"
	"github.com/tranche-billing/tranche/internal/ops"
	"github.com/tranche-billing/tranche/internal/sheet"
)

// entry is a line of a gateway's statement.
type entry struct {
	// reference is empty on a line that is only a fee. charge is the charge behind a refund or a dispute, if known.
	reference, charge string
	currency          money.Currency
	amount, fee       money.Amount
}

var (
	reference = sheet.Column{Name: "reference", Aliases: []string{"charge_id"}}
	amount    = sheet.Column{Name: "amount", Kind: sheet.Amount}
	currency  = sheet.Column{Name: "currency"}
	fee       = sheet.Column{Name: "fee", Kind: sheet.Amount, Optional: true}

	category = sheet.Column{Name: "reporting_category"}
	gross    = sheet.Column{Name: "gross", Kind: sheet.Amount}
	rowID    = sheet.Column{Name: "balance_transaction_id"}
	source   = sheet.Column{Name: "source_id", Optional: true}
	intent   = sheet.Column{Name: "payment_intent_id", Optional: true}

	stripeLayout = sheet.Layout{rowID, category, gross, currency, fee, source, intent}
	ownLayout    = sheet.Layout{reference, amount, currency, fee}
)

func readFile(ctx context.Context, file io.Reader, options sheet.Options) (entries []entry, err error) {
	rows, err := sheet.Open(ctx, file, options, stripeLayout, ownLayout)
	if err != nil {
		return nil, err
	}
	defer rows.Close()

	fromStripe := rows.Layout() == 0

	err = rows.Each(ctx, func(row *sheet.Row) error {
		var e entry

		in, named := row.Currency(currency), reference

		if fromStripe {
			e, named = stripeRow(row, in), source
		} else {
			e = entry{reference: row.Text(reference), currency: in, amount: row.Amount(amount, in), fee: row.Amount(fee, in)}
		}

		for _, problem := range ops.CheckText(e.reference) {
			row.Reject(named, problem.Reason)
		}

		entries = append(entries, e)

		return nil
	})

	return entries, err
}

func stripeRow(row *sheet.Row, in money.Currency) entry {
	t := gateway.BalanceTransaction{
		ID: row.Text(rowID), Category: strings.ToLower(row.Text(category)), Source: row.Text(source), Charge: row.Text(intent),
		Currency: in, Amount: row.Amount(gross, in), Fee: row.Amount(fee, in),
	}
	if t.Category == "charge" && t.Charge == "" {
		row.Reject(intent, "a charge is known by this: download the report again with that column")
	}

	return entryOf(t)
}

func entryOf(t gateway.BalanceTransaction) entry {
	e := entry{reference: cmp.Or(t.Source, t.ID), charge: t.Charge, currency: t.Currency, amount: t.Amount, fee: t.Fee}

	switch t.Category {
	case "charge", "charge_failure":
		e.reference = cmp.Or(t.Charge, e.reference)
	case "fee", "tax":
		e = entry{currency: t.Currency, fee: t.Fee - t.Amount}
	case "payout": // the money's way to the bank, which the rest adds up to
		e = entry{currency: t.Currency}
	}

	return e
}

func fetch(ctx context.Context, from gateway.BalanceLister, query gateway.BalanceQuery) (entries []entry, _ error) {
	for {
		page, err := from.ListBalance(ctx, query)
		if err != nil {
			return nil, &installment.Refusal{Kind: installment.Conflict, Reason: "the gateway did not list it: " + err.Error()}
		}

		for _, transaction := range page.Transactions {
			entries = append(entries, entryOf(transaction))
		}

		if len(entries) > sheet.MaxRows {
			return nil, ops.Invalid{{Field: "to", Reason: fmt.Sprintf("that is over %d transactions: fetch fewer days", sheet.MaxRows)}}
		}

		if query.Cursor = page.Next; page.Next == "" {
			return entries, nil
		}
	}
}
