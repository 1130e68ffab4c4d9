package finance

import (
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/finance/reports"
	"github.com/tranche-billing/tranche/internal/testkit/bookstest"
)

var (
	day    = bookstest.Day
	charge = bookstest.Charge
	hear   = bookstest.Hear
	pay    = bookstest.Pay
)

type scene = bookstest.Scene

func sumOf(rows []reports.Row) (sum reports.Sum) {
	for _, row := range rows {
		sum.Count, sum.Amount = sum.Count+1, sum.Amount+row.Amount
	}

	return sum
}

func sum(count int64, amount money.Amount) reports.Sum {
	return reports.Sum{Count: count, Amount: amount}
}
