package finance

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/finance/reports"
	"github.com/tranche-billing/tranche/internal/testkit/bookstest"
	"github.com/tranche-billing/tranche/internal/testkit/reportstest"
	"github.com/tranche-billing/tranche/persistence/books/verify"
)

func TestAgingAsOfAPastDayIsTheSameWheneverItIsAsked(t *testing.T) {
	reportstest.OnEachStore(t, func(t *testing.T, d *bookstest.Desk, s *reports.Service) {
		plan := d.Plan("Payer", "USD", 10000, "2026-01-15", "2026-02-15", "2026-03-15")
		want := []reports.AgingLine{{Currency: "USD", Days1To30: 10000, Days31To60: 6000, Total: 16000}}

		d.At("2026-01-15")
		d.Do(plan, pay(10000, 0, ""))
		d.At("2026-03-20")
		d.Do(plan, pay(4000, 0, ""))

		d.At("2026-03-31")
		assert.Equal(t, want, reportstest.Must(s.Aging(reportstest.Viewer, 0)).Lines)

		d.At("2026-04-02")
		d.Do(plan, func(s scene) error { return s.Of(2).Reschedule(s.Step, s.Plan, day("2026-06-01")) })
		d.At("2026-04-05")
		d.Do(plan, pay(16000, 0, ""))
		assert.Equal(t, want, reportstest.Must(s.Aging(reportstest.Viewer, day("2026-03-31"))).Lines)
		assert.Equal(t, []reports.AgingLine{{Currency: "USD"}}, reportstest.Must(s.Aging(reportstest.Viewer, 0)).Lines)

		rows := reportstest.All(s.AgingRows, reports.AgingFilter{AsOf: day("2026-03-31"), Bucket: reports.Days31To60})
		require.Len(t, rows, 1)
		assert.Equal(t, plan.Installment(2), rows[0].ID)
		assert.Equal(t, money.Amount(6000), rows[0].Amount)
		assert.Equal(t, day("2026-02-15"), rows[0].DueDate)
	})
}

func TestEachBucketEndsOnItsLastDay(t *testing.T) {
	reportstest.OnEachStore(t, func(t *testing.T, d *bookstest.Desk, s *reports.Service) {
		for index, late := range []int{0, 1, 30, 31, 60, 61, 90, 91} {
			d.Plan("Payer", "JPY", 1<<index, s.Date().AddDays(-late).String())
		}

		want := reports.AgingLine{Currency: "JPY", NotDue: 1, Days1To30: 2 + 4, Days31To60: 8 + 16, Days61To90: 32 + 64, DaysOver90: 128, Total: 255}
		assert.Equal(t, []reports.AgingLine{want}, reportstest.Must(s.Aging(reportstest.Viewer, 0)).Lines)

		for _, bucket := range append(reports.Buckets(), reports.AllBuckets) {
			assert.Equal(t, want.Of(bucket), sumOf(reportstest.All(s.AgingRows, reports.AgingFilter{Bucket: bucket})).Amount, bucket)
		}
	})
}

func TestATotalThatIsTooLargeIsRefusedAndStopsNoWrite(t *testing.T) {
	reportstest.OnEachStore(t, func(t *testing.T, d *bookstest.Desk, s *reports.Service) {
		d.Plan("Payer", "USD", money.MaxAmount, slices.Repeat([]string{"2026-01-01"}, 9000)...)
		assert.Equal(t, 9000*money.MaxAmount, reportstest.Must(s.Aging(reportstest.Viewer, 0)).Lines[0].Total)

		d.Plan("Payer", "USD", money.MaxAmount, slices.Repeat([]string{"2026-01-01"}, 300)...)

		_, err := s.Aging(reportstest.Viewer, 0)
		reportstest.AssertRefused(t, err, installment.Conflict, "cannot be shown")
		_, err = s.Today(reportstest.Viewer, 0)
		reportstest.AssertRefused(t, err, installment.Conflict, "cannot be shown")
		assert.Empty(t, reportstest.Must(verify.Findings(t.Context(), d.DB)))
	})
}
