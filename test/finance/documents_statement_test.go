package finance

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/app"
	"github.com/tranche-billing/tranche/internal/finance/reports"
	"github.com/tranche-billing/tranche/internal/notify/document"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/pdftest"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
)

func startWithLetterhead(t *testing.T, dsn string) *apptest.Service {
	return apptest.Start(t, apptest.Options{DSN: dsn, Configure: func(o *app.Options) { o.Config.PayerPage.Name = "Sample School" }})
}

func monthly(from string, count int) object {
	return object{"start": from, "count": count, "interval": "month"}
}

func post(s *apptest.Service, path string, body object) apptest.Response {
	s.T.Helper()

	answer := s.Post(path, body)
	require.Less(s.T, answer.Status, http.StatusMultipleChoices, "%s", answer.Body)
	s.Settle()

	return answer
}

// eventfulYear has a card plan in dollars and a cheque plan in euros, to which most things happen.
func eventfulYear(s *apptest.Service) (payer string) {
	who := object{"external_id": "fam-9", "name": "Zoë Sample"}
	bus := s.MakePlan(object{"payer": who, "description": "Bus", "total": 300_00, "schedule": monthly("2027-01-10", 3)})
	tuition := apptest.Decode[apptest.Plan](post(s, "/v1/plans", object{
		"payer": who, "description": "Tuition", "total": 900_00, "currency": "EUR", "collection": "manual",
		"schedule": monthly("2027-01-15", 3), "fees": object{"setup": 25_00, "late": object{"amount": 10_00, "grace_days": 5}},
	}))
	s.MakePlan(object{"payer": object{"external_id": "other"}, "total": 7_00, "schedule": monthly("2027-09-01", 1)})

	s.Advance("2027-01-12")
	post(s, bus.Installments[0].Path("refund"), object{"amount": 30_00})
	post(s, tuition.Path("payments"), object{"amount": 325_00, "reference": "cheque 1"})

	s.Advance("2027-02-12")
	post(s, bus.Path("credit"), object{"amount": 20_00})
	post(s, bus.Path("spread"), object{"count": 2})
	bounced := apptest.Decode[struct{ ID string }](post(s, tuition.Path("payments"), object{"amount": 50_00, "reference": "cheque 2"}))

	s.Advance("2027-02-14")
	post(s, tuition.Path("payments", bounced.ID, "reverse"), object{"reason": "Bounced"})

	s.Advance("2027-03-02")
	post(s, bus.Path("payments"), object{"amount": 85_00, "overpay": true})
	post(s, tuition.Path("write-off"), object{"reason": "Left"})

	s.Advance("2027-03-05")
	post(s, tuition.Path("payments"), object{"amount": 40_00, "reference": "cheque 3"})

	return bus.PayerID
}

func statementOf(s *apptest.Service, payer, query string) document.Statement {
	s.T.Helper()

	return apptest.Decode[document.Statement](s.Get("/v1/payers/" + payer + "/statement?" + query).Expect(http.StatusOK))
}

func told(account document.StatementAccount) (lines []string) {
	for _, line := range account.Lines {
		lines = append(lines, fmt.Sprint(line.Date.Format("Jan 2 "), line.Description, " ", line.Amount, " = ", line.Balance))
	}

	return lines
}

func TestAStatementAndTheAgingOfAnEventfulYear(t *testing.T) {
	testdb.Each(t, func(t *testing.T, dsn string) {
		s := startWithLetterhead(t, dsn)
		payer := eventfulYear(s)
		path := "/v1/payers/" + payer + "/statement"

		t.Run("says what happened in a payer's words", func(t *testing.T) {
			whole := statementOf(s, payer, "")
			require.Len(t, whole.Accounts, 2)
			assert.Equal(t, "2027-01-01 2027-03-05", fmt.Sprint(whole.From, whole.To))

			assert.Equal(t, []string{
				"Jan 1 Billed: Tuition 90000 = 90000",
				"Jan 1 Set-up fee: Tuition 2500 = 92500",
				"Jan 12 Payment received (cheque 1): Tuition -32500 = 60000",
				"Feb 12 Payment received (cheque 2): Tuition -5000 = 55000",
				"Feb 14 Payment returned or reversed (cheque 2): Tuition 5000 = 60000",
				"Feb 21 Late fee: Tuition 1000 = 61000",
				"Mar 2 Written off: Tuition -61000 = 0",
				"Mar 5 Payment received (cheque 3): Tuition -4000 = -4000",
				"Mar 5 Amount reinstated: Tuition 4000 = 0",
			}, told(whole.Accounts[0]))

			assert.Equal(t, []string{
				"Jan 1 Billed: Bus 30000 = 30000",
				"Jan 10 Payment collected: Bus -10000 = 20000",
				"Jan 12 Refund paid to you: Bus 3000 = 23000",
				"Jan 12 Credit for the refund: Bus -3000 = 20000",
				"Feb 10 Payment collected: Bus -10000 = 10000",
				"Feb 12 Credit: Bus -2000 = 8000",
				"Mar 2 Payment received: Bus -8500 = -500",
			}, told(whole.Accounts[1]))
		})

		t.Run("closes each day where the next opens, and where the aging stands", func(t *testing.T) {
			closed := map[money.Currency]money.Amount{}

			for day := calendar.NewDate(2026, 12, 31); day <= calendar.NewDate(2027, 3, 1); day++ {
				for _, account := range statementOf(s, payer, fmt.Sprintf("from=%s&to=%s", day, day)).Accounts {
					require.Equal(t, closed[account.Currency], account.Opening, day)
					closed[account.Currency] = account.Closing

					aged := agingOf(s, fmt.Sprintf("as_of=%s&payer_id=%s&currency=%s", day, payer, account.Currency))
					require.Len(t, aged, 1)
					require.Equal(t, []money.Amount{aged[0].Total, aged[0].PastDue}, []money.Amount{account.Closing, account.PastDue}, day)
				}
			}

			assert.Equal(t, map[money.Currency]money.Amount{"EUR": 610_00, "USD": 80_00}, closed)
		})

		t.Run("is a PDF in any language", func(t *testing.T) {
			file := s.Get(path + "?from=2027-02-01&to=2027-02-28&format=pdf&language=de").Expect(http.StatusOK)
			assert.Equal(t, "application/pdf", file.Header.Get("Content-Type"))

			text := pdftest.Text(t, file.Body)
			for _, want := range []string{
				"Sample School Kontoauszug", "An Zoë Sample", "Zeitraum 1. Februar 2027 bis 28. Februar 2027", "Anfangssaldo 600,00 €",
				"21. Feb. 2027 Verzugsgebühr: Tuition 10,00 € 610,00 €", "überfällig: 310,00 €", "Endsaldo 80,00 $",
			} {
				assert.Contains(t, text, want)
			}
		})

		t.Run("refuses what it cannot mean", func(t *testing.T) {
			for query, field := range map[string]string{
				"from=2027-02-02&to=2027-02-01": "from", "to=2027-02-30": "to", "format=csv": "format", "language=xx": "language",
			} {
				assert.Equal(t, []string{field}, s.Get(path+"?"+query).Problem(http.StatusUnprocessableEntity).Fields())
			}

			s.Get("/v1/payers/payer_absent/statement?format=pdf").Problem(http.StatusNotFound)
			assert.Contains(t, string(s.Get(path+"?to=2020-01-01").Body), `"data":[]`)
		})

		t.Run("ages each plan", func(t *testing.T) { checkAgingByPlan(t, s) })
	})
}

func agingOf(s *apptest.Service, query string) []reports.PlanAging {
	s.T.Helper()

	return apptest.Decode[struct{ Data []reports.PlanAging }](s.Get("/v1/reports/aging/plans?" + query).Expect(http.StatusOK)).Data
}

func checkAgingByPlan(t *testing.T, s *apptest.Service) {
	late := agingOf(s, "as_of=2027-03-01&min_days_past_due=14")
	require.Len(t, late, 1)
	assert.Equal(t, "Tuition Zoë Sample 2027-02-15 14", fmt.Sprint(late[0].Description, " ", late[0].Payer.Name, " ", late[0].OldestDue, late[0].DaysPastDue))
	assert.Equal(t, reports.AgingLine{Currency: "EUR", NotDue: 300_00, Days1To30: 310_00, Total: 610_00}, late[0].AgingLine)

	assert.Empty(t, agingOf(s, "as_of=2027-03-01&min_days_past_due=15"))
	assert.Zero(t, agingOf(s, "as_of=2027-02-15&currency=EUR")[0].DaysPastDue, "on its due date nothing is overdue")

	all := agingOf(s, "as_of=2027-03-01")
	require.Len(t, all, 3)
	assert.Equal(t, all[1:2], agingOf(s, "as_of=2027-03-01&limit=1&cursor="+string(all[0].Plan)))

	assert.Contains(t, string(s.Get("/v1/exports/aging-plans?as_of=2027-03-01").Expect(http.StatusOK).Body),
		"2027-02-15,14,EUR,310.00,300.00,310.00,0.00,0.00,0.00,610.00")
}
