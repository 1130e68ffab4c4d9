package finance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/terms"
	"github.com/tranche-billing/tranche/internal/finance/reports"
	"github.com/tranche-billing/tranche/internal/finance/search"
	"github.com/tranche-billing/tranche/internal/ops/request"
	"github.com/tranche-billing/tranche/internal/testkit/bookstest"
	"github.com/tranche-billing/tranche/internal/testkit/reportstest"
	"github.com/tranche-billing/tranche/persistence/books"
	"github.com/tranche-billing/tranche/persistence/books/query"
)

func TestOneBoxFindsEverything(t *testing.T) {
	reportstest.OnEachStore(t, func(t *testing.T, d *bookstest.Desk, r *reports.Service) {
		s := search.New(d.Store, query.New(d.DB), r)

		d.Trouble()

		plan := d.PlanOf("Émilie O'Sample", installment.Plan{Currency: "USD", ExternalID: "Order-7"}, []terms.Row{
			{DueDate: bookstest.Day("2026-01-01"), Amount: 123450, Interest: 50}, {DueDate: bookstest.Day("2026-01-01"), Amount: 8050},
		})
		d.Do(plan, bookstest.Charge(1, bookstest.Succeeds))
		d.Do(plan, bookstest.Charge(2, bookstest.Declines("do_not_honor")))
		d.Do(plan, bookstest.Pay(1, 0, "CHQ 0042"))
		d.Exec("UPDATE payers SET words = ? WHERE name LIKE '%Sample'", books.Fold("Émilie O'Sample\nemilie@example.com"))
		reportstest.Schedule(t, d, installment.Schedule{ID: "sched_1", ExternalID: "sub-1", Cron: "0 9 * * *", Amount: 5, Currency: "EUR"})

		party, method := d.Party("Émilie O'Sample")
		payer, first, second := string(party.ID), string(plan.Installment(1)), string(plan.Installment(2))
		payment := string(reportstest.Must(d.Store.Plan(t.Context(), plan)).Payments[0].ID)

		for text, want := range map[string]string{
			"émilie": payer, "o'sample, ÉMILIE": payer, "EMILIE@example": payer, party.ExternalID: payer, payer: payer,
			"Order-7": string(plan), " " + string(plan): string(plan), "chq 0042": string(plan), payment: string(plan),
			strings.ToLower(first): first, first + "-1": first, "ch_" + first + "-1": first, "ch_" + second + "-1": second,
			"1,234.50": first, "1.234,50": first, "$80.5": second, "sub-1": "sched_1", string(method.ID): string(method.ID),
			"$0.01": string(plan), "order-7": string(plan), "42": string(plan), "CHQ42": string(plan), "O’Sample": payer, "osample": payer,
			"ch_lost": string(installment.PayerIDOf("cus Stray")),
		} {
			if hits := reportstest.Must(s.Find(reportstest.Viewer, text, request.Paging{})).Hits; assert.NotEmpty(t, hits, text) {
				assert.Equal(t, want, hits[0].ID, text)
				assert.NotEmpty(t, hits[0].Payer.Name, text)
			}
		}

		for _, text := range []string{"", "%", "_", "!", ",", "' OR 1=1 --", "@day ?", "plan_", "order-", "80.51", "0.02", "😀"} {
			assert.Empty(t, reportstest.Must(s.Find(reportstest.Viewer, text, request.Paging{})).Hits, text)
		}

		_, err := s.Find(reportstest.Viewer, strings.Repeat("a", 256), request.Paging{})
		reportstest.AssertRefused(t, err, installment.Invalid, "at most 255")
	})
}

func TestANameIsFoundInAnyCaseWithOrWithoutItsAccents(t *testing.T) {
	reportstest.OnEachStore(t, func(t *testing.T, d *bookstest.Desk, r *reports.Service) {
		s := search.New(d.Store, query.New(d.DB), r)

		for _, name := range []string{"Jörg Müller", "Ann Muller", "Łukasz Nguyễn [B*]", "Ирина 山田"} {
			d.PlanOf(name, installment.Plan{Currency: "USD"}, []terms.Row{{DueDate: bookstest.Day("2026-01-01"), Amount: 100}})
		}

		for text, want := range map[string][]string{
			"muller":        {"Jörg Müller", "Ann Muller"},
			"MÜLLER":        {"Jörg Müller", "Ann Muller"},
			"jorg muller":   {"Jörg Müller"},
			"łukasz NGUYEN": {"Łukasz Nguyễn [B*]"},
			"lukasz":        {"Łukasz Nguyễn [B*]"},
			"[b*]":          {"Łukasz Nguyễn [B*]"},
			"иРИНа 山":       {"Ирина 山田"},
			"m?ller":        nil,
			"j*g":           nil,
			"jorg ann":      nil,
		} {
			var names []string
			for _, hit := range reportstest.Must(s.Find(reportstest.Viewer, text, request.Paging{})).Hits {
				names = append(names, hit.Payer.Name)
			}

			assert.ElementsMatch(t, want, names, text)
		}
	})
}
