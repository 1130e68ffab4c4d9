package finance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/finance/reports"
	"github.com/tranche-billing/tranche/internal/ops/request"
	"github.com/tranche-billing/tranche/internal/testkit/bookstest"
	"github.com/tranche-billing/tranche/internal/testkit/reportstest"
)

func TestTodayAddsUpAndEachFigureListsItsRows(t *testing.T) {
	reportstest.OnEachStore(t, func(t *testing.T, d *bookstest.Desk, s *reports.Service) {
		const today = "2026-01-15"

		retried, exhausted := d.Plan("Retried", "USD", 1, "2026-01-13"), d.Plan("Exhausted", "USD", 2, "2026-01-13")
		yesterdays, partly := d.Plan("Yesterday", "USD", 9000, "2026-01-13"), d.Plan("Partly", "USD", 1004, today)
		d.Plan("Missed", "USD", 8, "2026-01-12")
		d.Plan("Waiting", "USD", 16, today, "2026-01-16", "2026-01-17")
		d.Plan("Abroad", "EUR", 700, today)

		d.At("2026-01-13")
		d.Do(retried, charge(1, bookstest.Declines("insufficient_funds")))
		d.Do(exhausted, charge(1, bookstest.Declines("insufficient_funds")))
		d.Do(yesterdays, charge(1, bookstest.Succeeds))
		d.Do(partly, pay(1000, 0, ""))
		d.Do(d.Plan("Early", "USD", 9000, today), pay(9000, 0, ""))
		d.Do(d.Plan("Cancelled", "USD", 9000, today), func(s scene) error { return s.Book.Cancel(s.Step) })
		d.Do(d.Plan("Paused", "USD", 32, today), func(s scene) error { return s.Book.Pause(s.Step, 0) })

		d.At(today)
		d.Do(retried, charge(1, bookstest.Succeeds))
		d.Do(exhausted, charge(1, bookstest.Declines("insufficient_funds")))
		d.Do(partly, charge(1, bookstest.Succeeds))
		d.Do(d.Plan("Pending", "USD", 64, today), charge(1, bookstest.Pends))
		d.Do(d.Plan("Unknown", "USD", 128, today), charge(1, bookstest.Silence))
		d.Do(d.Plan("Declined", "USD", 256, today), charge(1, bookstest.Declines("do_not_honor")))

		bounced := d.Plan("Bounced", "USD", 512, today)
		d.Do(bounced, charge(1, bookstest.Succeeds))
		d.Do(bounced, hear(1, bookstest.Returns))
		reportstest.Schedule(t, d, installment.Schedule{ID: "sched_1", Cron: "0 9,23 * * *", Amount: 300, Currency: "USD"})

		got := reportstest.Must(s.Today(reportstest.Viewer, 0))
		require.Equal(t, []reports.TodayLine{
			{Currency: "EUR", Due: sum(1, 700), NotAttempted: sum(1, 700)},
			{
				Currency: "USD", Due: sum(10, 1023), Collected: sum(2, 1+4), Pending: sum(1, 64), Retrying: sum(2, 256+512),
				Failed: sum(1, 2), Unknown: sum(1, 128), Held: sum(1, 32), NotAttempted: sum(2, 8+16),
			},
		}, got.Lines)
		assert.Equal(t, reports.Progress{Total: 11, Done: 8, Waiting: 3}, got.Progress)
		assert.Equal(t, []reports.TomorrowLine{{Currency: "USD", Total: sum(3, 616), Installments: sum(1, 16), Recurring: sum(2, 600)}}, got.Tomorrow)

		for _, line := range got.Lines {
			for _, figure := range append(reports.Parts(), reports.Due) {
				assert.Equal(t, line.Of(figure), sumOf(reportstest.All(s.TodayRows, reports.TodayFilter{Figure: figure, Currency: line.Currency})), figure)
			}
		}

		tomorrow := reportstest.All(s.TodayRows, reports.TodayFilter{Figure: reports.Tomorrow})
		require.Len(t, tomorrow, 1)
		assert.Equal(t, "Waiting", tomorrow[0].Payer.Name)

		_, err := s.TodayRows(reportstest.Viewer, reports.TodayFilter{Figure: "other"}, request.Paging{})
		reportstest.AssertRefused(t, err, installment.Invalid, "figure")
	})
}

func TestTheForecastCountsInstallmentsAndOccurrencesToCome(t *testing.T) {
	reportstest.OnEachStore(t, func(t *testing.T, d *bookstest.Desk, s *reports.Service) {
		d.Plan("Late", "USD", 1, "2025-12-31")
		d.Plan("Edges", "USD", 10, "2026-01-07", "2026-01-08", "2026-04-01", "2026-04-02")
		d.Do(d.Plan("Pending", "USD", 100, "2026-01-01"), charge(1, bookstest.Pends))
		d.Do(d.Plan("Paused", "USD", 9000, "2026-01-05"), func(s scene) error { return s.Book.Pause(s.Step, 0) })
		reportstest.Schedule(t, d, installment.Schedule{ID: "sched_1", Cron: "0 9 * * *", Amount: 5, Currency: "EUR", Count: 8})
		reportstest.Schedule(t, d, installment.Schedule{ID: "sched_2", Cron: "0 9 * * *", Amount: 7, Currency: "GBP", EndAt: d.Now.AddDate(0, 0, 2)})

		lines := reportstest.Must(s.Forecast(reportstest.Viewer)).Lines
		require.Len(t, lines, 3)

		euros, pounds, dollars := lines[0], lines[1], lines[2]
		assert.Equal(t, reports.Expected{Installments: sum(5, 131), Amount: 131}, dollars.Total)
		assert.Equal(t, sum(3, 111), dollars.Weeks[0].Installments)
		assert.Equal(t, reports.Period{From: day("2026-03-26"), To: day("2026-04-01")}, dollars.Weeks[12].Period)
		assert.Equal(t, sum(1, 10), dollars.Weeks[12].Installments)
		assert.Equal(t, []reports.Sum{sum(6, 30), sum(2, 10), {}}, []reports.Sum{euros.Weeks[0].Recurring, euros.Weeks[1].Recurring, euros.Weeks[2].Recurring})
		assert.Equal(t, sum(2, 14), pounds.Total.Recurring)
	})
}
