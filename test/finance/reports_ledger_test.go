package finance

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/finance/reports"
	"github.com/tranche-billing/tranche/internal/ops/request"
	"github.com/tranche-billing/tranche/internal/testkit/bookstest"
	"github.com/tranche-billing/tranche/internal/testkit/reportstest"
)

func TestTheLedgerIsInDateOrderWhateverTheSizeOfItsPages(t *testing.T) {
	reportstest.OnEachStore(t, func(t *testing.T, d *bookstest.Desk, s *reports.Service) {
		first := d.Plan("A", "USD", 100, "2026-02-01", "2026-03-01", "2026-04-01", "2026-05-01")
		d.At("2026-01-05")
		second := d.Plan("B", "EUR", 100, "2026-02-01")
		d.At("2026-01-20")
		d.Do(first, pay(10, day("2026-01-19"), "a"))
		d.Do(second, pay(10, day("2026-01-06"), "b"))
		d.Do(first, pay(300, day("2026-01-08"), "c"))

		plan := reportstest.Must(d.Store.Plan(t.Context(), first))
		all, err := d.Store.Entries(t.Context(), append(plan.Installments(), second.Installment(1)))
		require.NoError(t, err)
		slices.SortStableFunc(all, func(a, b installment.Entry) int { return cmp.Compare(a.Date, b.Date) })

		type place struct {
			id       installment.ID
			sequence int
		}

		for filter, picks := range map[reports.LedgerFilter]func(installment.Entry) bool{
			{}:                func(installment.Entry) bool { return true },
			{Plan: first}:     func(e installment.Entry) bool { return e.Currency == "USD" },
			{Currency: "EUR"}: func(e installment.Entry) bool { return e.Currency == "EUR" },
			{CashOnly: true}:  func(e installment.Entry) bool { return e.Cash != 0 },
			{Period: reports.Period{From: day("2026-01-05"), To: day("2026-01-08")}}: func(e installment.Entry) bool {
				return e.Date >= day("2026-01-05") && e.Date <= day("2026-01-08")
			},
		} {
			var want []place

			for _, entry := range all {
				if picks(entry) {
					want = append(want, place{entry.Installment, entry.Sequence})
				}
			}

			for _, size := range []int{1, 2, 3, 100} {
				var listed []place

				for paging, more := (request.Paging{Limit: size}), true; more; more = paging.Cursor != "" {
					page := reportstest.Must(s.Ledger(reportstest.Viewer, filter, paging))
					for _, entry := range page.Items {
						listed = append(listed, place{entry.Installment, entry.Sequence})
					}

					paging.Cursor = page.Next
				}

				assert.Equal(t, want, listed, "%+v in pages of %d", filter, size)
			}
		}
	})
}
