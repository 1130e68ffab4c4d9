package finance

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tranche-billing/tranche/domain/disclosure"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/pdftest"
)

func disclosed(answer apptest.Response) disclosure.Disclosure {
	return apptest.Decode[struct{ Disclosure disclosure.Disclosure }](answer).Disclosure
}

func TestAPlansDisclosureAndAgreementAreWhatWasAgreed(t *testing.T) {
	s := startWithLetterhead(t, "")

	for name, each := range map[string]struct {
		terms object
		want  disclosure.Disclosure
	}{
		"free": {object{"total": 2000_00, "schedule": monthly("2027-02-01", 4)}, disclosure.Free(2000_00)},
		"a fee and a down payment": {
			object{"total": 2300_00, "down_payment": 300_00, "fees": object{"setup": 25_00}, "schedule": monthly("2027-02-01", 4)},
			disclosure.Disclosure{AmountFinanced: 1975_00, FinanceCharge: 25_00, TotalOfPayments: 2000_00, US: "6.06", EU: "6.2"},
		},
		"interest": {
			object{"total": 10000_00, "interest": object{"annual_rate": "12"}, "schedule": monthly("2027-02-01", 3)},
			disclosure.Disclosure{AmountFinanced: 10000_00, FinanceCharge: 200_67, TotalOfPayments: 10200_67, US: "12.00", EU: "12.7"},
		},
	} {
		each.terms["currency"] = "USD"
		assert.Equal(t, each.want, disclosed(post(s, "/v1/plans/preview", each.terms)), name)

		plan := s.MakePlan(each.terms)
		s.Settle()

		agreed := s.Get(plan.Path("agreement")).Expect(http.StatusOK)
		assert.Equal(t, each.want, disclosed(agreed), name)

		post(s, plan.Path("payments"), object{"amount": 700_00})
		post(s, plan.Path("increase"), object{"amount": 100_00})
		post(s, plan.Path("spread"), object{"count": 7, "annual_rate": "20"})

		assert.Equal(t, each.want, disclosed(s.Get(plan.Path())), name)
		assert.JSONEq(t, string(agreed.Body), string(s.Get(plan.Path("agreement")).Body), name)
	}
}

func TestAnAgreementStatesThePartiesTheScheduleTheCostAndTheTerms(t *testing.T) {
	s := startWithLetterhead(t, "")
	plan := s.MakePlan(object{
		"payer": object{"external_id": "b-1", "name": "Ada 山"}, "description": "Piano", "total": 10500_00, "down_payment": 500_00,
		"interest": object{"annual_rate": "12"}, "schedule": monthly("2027-02-01", 3),
		"fees": object{"setup": 25_00, "return": 15_00, "late": object{"percent": "1.5", "cap": 30_00, "grace_days": 1}},
	})

	text := pdftest.Text(t, s.Get(plan.Path("agreement")+"?format=pdf").Expect(http.StatusOK).Body)
	for _, want := range []string{
		"From Sample School To Ada [U+5C71]", "For Piano Made on 1 January 2027 Amount $10,500.00",
		"Amount financed $9,975.00", "Finance charge $225.67", "Total of payments $10,200.67",
		"Set-up fee 1 Jan 2027 $0.00 $25.00 Down payment 1 Jan 2027 $0.00 $500.00 2 1 Feb 2027 $100.00 $3,400.22",
		"In all $200.67 $10,725.67", "Interest is 12% a year from 1 January 2027", "you owe a fee of $15.00",
		"one fee of 1.5% of its unpaid part, and at most $30.00. There is no fee if you pay within 1 day after",
		"at any time and with no penalty", "that character's Unicode number",
	} {
		assert.Contains(t, text, want)
	}

	for _, language := range []string{"en", "de", "fr", "es"} {
		text := pdftest.Text(t, s.Get(plan.Path("agreement")+"?format=pdf&language="+language).Body)
		assert.NotRegexp(t, `(agreement|document|page)\.\w`, text, "no message is missing")
	}

	// A plan that is older than disclosures has one in its agreement, from the ledger.
	agreed := disclosed(s.Get(plan.Path()))
	s.Exec(`UPDATE plans SET terms = json_remove(terms, '$.disclosure')`)
	assert.Zero(t, disclosed(s.Get(plan.Path())))
	assert.Equal(t, agreed, disclosed(s.Get(plan.Path("agreement"))))
}
