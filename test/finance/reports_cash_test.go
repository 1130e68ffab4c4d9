package finance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/terms"
	"github.com/tranche-billing/tranche/internal/finance/reports"
	"github.com/tranche-billing/tranche/internal/testkit/bookstest"
	"github.com/tranche-billing/tranche/internal/testkit/reportstest"
)

// february has one entry of every sort, each for an amount that shows where it went.
func february(d *bookstest.Desk) {
	d.Plan("Opening", "USD", 100_000, "2026-06-01")
	d.At("2026-02-02")
	d.PlanOf("Borrower", installment.Plan{Currency: "USD", Total: 5000}, []terms.Row{{DueDate: day("2026-03-02"), Amount: 5050, Interest: 50}})

	refunded, returned := d.Plan("Refunded", "USD", 400, "2026-02-02"), d.Plan("Returned", "USD", 300, "2026-02-02")
	cheque := d.Plan("Cheque", "USD", 200, "2026-02-20")

	d.Do(refunded, charge(1, bookstest.Succeeds))
	d.Do(returned, charge(1, bookstest.Succeeds))
	d.Do(cheque, pay(20, 0, "1041"))
	d.Do(cheque, pay(250, 0, "1042"))

	d.At("2026-02-03")
	d.Do(returned, hear(1, bookstest.Returns))
	d.Do(cheque, func(s scene) error { return s.Book.ReversePayment(s.Step, s.Plan.Payments[0].ID) })
	d.Do(refunded, func(s scene) error { return s.Of(1).Refund(s.Step, 40, true) })
	d.Do(refunded, charge(1, bookstest.Succeeds))
	d.Do(refunded, func(s scene) error { return s.Book.Credit(s.Step, 7) })
	d.Do(refunded, func(s scene) error { return s.Book.WriteOff(s.Step) })
	d.Do(returned, func(s scene) error { return s.Book.Cancel(s.Step) })
	d.At("2026-03-01")
}

func TestTheMonthRollsForwardAndItsJournalBalances(t *testing.T) {
	reportstest.OnEachStore(t, func(t *testing.T, d *bookstest.Desk, s *reports.Service) {
		february(d)
		month := reportstest.Must(reports.ParseMonth("2026-02"))

		assert.Equal(t, []reports.RollForwardLine{{
			Currency: "USD", Opening: 100_000, New: 5900, Interest: 50, Cash: 900, Credits: 307, Cancelled: 300,
			WriteOffs: 33, Reversals: 300, RefundsOwedAgain: 40, Closing: 105_050, Overpaid: 50,
		}}, reportstest.Must(s.RollForward(reportstest.Viewer, month)).Lines)

		assert.ElementsMatch(t, []reports.Posting{
			{Account: "Accounts receivable", Debit: 5950 + 300 + 40, Credit: 900 + 307 + 33},
			{Account: "Revenue", Credit: 5900},
			{Account: "Interest income", Credit: 50},
			{Account: "Gateway clearing", Debit: 700, Credit: 340},
			{Account: "Bank", Debit: 270, Credit: 20},
			{Account: "Payer overpayments", Debit: 20, Credit: 70},
			{Account: "Credits given", Debit: 7},
			{Account: "Cancellations", Debit: 300},
			{Account: "Bad debt", Debit: 33},
		}, reportstest.Must(s.Journal(reportstest.Viewer, month)).Totals[0].Accounts)

		cash := reportstest.Must(s.Collections(reportstest.Viewer, month)).Lines[0]
		require.Len(t, cash.Days, 28)
		assert.Equal(t, reports.Cash{Charges: sum(2, 700), Payments: sum(2, 270), Net: 970}, cash.Days[1].Cash)
		assert.Equal(t, reports.Cash{Reversals: sum(2, 320), Refunds: sum(1, 40), Net: -360}, cash.Days[2].Cash)
		assert.EqualValues(t, 610, cash.Total.Net)

		entries := reportstest.All(s.Ledger, reports.LedgerFilter{Period: reports.Period{From: day("2026-02-03"), To: day("2026-02-03")}, CashOnly: true})
		require.Len(t, entries, 3)
		assert.Equal(t, "Refunded", entries[0].Payer.Name)
		assert.EqualValues(t, -40, entries[0].Cash)

		_, err := s.Collections(reportstest.Viewer, reports.Period{From: day("2026-02-03"), To: day("2026-02-02")})
		reportstest.AssertRefused(t, err, installment.Invalid, "from: 2026-02-03 is after")
	})
}

func TestRecoveryCountsAnInstallmentOnceUnderItsFirstDecline(t *testing.T) {
	reportstest.OnEachStore(t, func(t *testing.T, d *bookstest.Desk, s *reports.Service) {
		recovered, lost := d.Plan("A", "USD", 100, "2026-01-01"), d.Plan("B", "USD", 20, "2026-01-01")
		d.Do(recovered, charge(1, bookstest.Declines("insufficient_funds")))
		d.Do(lost, charge(1, bookstest.Declines("insufficient_funds")))
		d.Do(d.Plan("C", "USD", 3, "2026-01-01"), charge(1, bookstest.Blocks("expired_card")))
		d.Do(d.Plan("D", "USD", 9000, "2026-01-01"), charge(1, bookstest.Succeeds))

		d.At("2026-01-03")
		d.Do(recovered, charge(1, bookstest.Succeeds))
		d.Do(lost, charge(1, bookstest.Declines("do_not_honor")))
		d.Do(lost, func(s scene) error { return s.Book.WriteOff(s.Step) })

		assert.Equal(t, []reports.RecoveryReason{
			{Code: "insufficient_funds", Outcomes: reports.Outcomes{Declined: sum(2, 120), Recovered: sum(1, 100), Lost: sum(1, 20)}},
			{Code: "expired_card", Outcomes: reports.Outcomes{Declined: sum(1, 3), Open: sum(1, 3)}},
		}, reportstest.Must(s.Recovery(reportstest.Viewer, reports.Period{})).Lines[0].Reasons)
		assert.Empty(t, reportstest.Must(s.Recovery(reportstest.Viewer, reports.Period{From: day("2026-01-02")})).Lines)
	})
}
