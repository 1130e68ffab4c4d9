package finance

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/internal/finance/search"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
)

func find(s *apptest.Service, text, more string) search.Found {
	return apptest.Decode[search.Found](s.Get("/v1/search?q=" + url.QueryEscape(text) + more).Expect(http.StatusOK))
}

func TestAnotherSpellingFindsTheSameUntilThePayerIsErased(t *testing.T) {
	testdb.Each(t, func(t *testing.T, dsn string) {
		s := apptest.Start(t, apptest.Options{DSN: dsn})
		made := s.Enqueue(object{
			"external_id": "ORDER-77", "amount": 5000, "due_date": "2027-06-01",
			"payer":          object{"external_id": "Fam-Nine", "name": "Seán O'Brien-Müller", "email": "Sean@example.com"},
			"payment_method": object{"gateway": "acme", "token": "tok_1", "kind": "sepa", "mandate": "MNDT-0081"},
		})
		s.Post("/v1/plans/"+made.PlanID+"/payments", object{"amount": 5000, "reference": "00452"}).Expect(http.StatusCreated)
		schedule := apptest.Decode[struct{ ID string }](s.Post("/v1/schedules", apptest.With(object{
			"external_id": "SUB-1", "amount": 900, "cron": "0 9 1 6 *",
		})).Expect(http.StatusCreated))

		check := func() {
			for text, want := range map[string][2]string{
				"order-77": {"plan", "external_id"}, "Order–77": {"plan", "external_id"}, "sub-1": {"schedule", "external_id"},
				"452": {"plan", "reference"}, "0452": {"plan", "reference"}, "fam-nine": {"payer", "external_id"},
				"O’Brien": {"payer", "name"}, "muller, SEAN": {"payer", "name"}, "sean@EXAMPLE": {"payer", "name"},
				"mndt-0081": {"payment_method", "mandate"}, "MNDT-81": {"payment_method", "mandate"},
			} {
				if hits := find(s, text, "").Hits; assert.Len(t, hits, 1, text) {
					assert.Equal(t, want, [2]string{string(hits[0].Type), hits[0].Match}, text)
					assert.True(t, hits[0].ID == schedule.ID || string(hits[0].Payer.ID) == made.PayerID, text)
				}
			}
		}
		check()

		// This is how the migration leaves a store that had no keys.
		s.Exec("UPDATE payers SET words = '', external_key = ''")
		s.Exec("DELETE FROM mentions")
		s.Exec("INSERT INTO settings (name, value) VALUES ('search_keys', '')")
		s.Restart("")
		check()

		s.Post("/v1/payers/"+made.PayerID+"/erase", nil).Expect(http.StatusOK)
		s.Settle()
		require.NoError(t, s.App.Tidy(t.Context()))

		for _, text := range []string{"muller", "sean@example.com", "MNDT-0081"} {
			assert.Empty(t, find(s, text, "").Hits, text)
		}
	})
}

func TestPagesOfResultsHaveEachOnce(t *testing.T) {
	testdb.Each(t, func(t *testing.T, dsn string) {
		s := apptest.Start(t, apptest.Options{DSN: dsn})
		s.EnqueueMany(20, object{"due_date": "2027-02-01"})
		s.EnqueueMany(40, object{"due_date": "2027-03-01"})
		s.Enqueue(object{"amount": 7, "due_date": "2027-03-01", "description": "Was 10.00"})

		var listed []search.Hit

		for cursor := new(""); cursor != nil; {
			page := find(s, "10.00", "&limit=25&cursor="+*cursor)
			assert.Equal(t, page.Next != nil, page.More)
			listed, cursor = append(listed, page.Hits...), page.Next
		}

		assert.Len(t, listed, 61)
		assert.Equal(t, find(s, "10.00", "").Hits, listed)
		s.Get("/v1/search?q=a&cursor=x").Problem(http.StatusUnprocessableEntity)
	})
}
