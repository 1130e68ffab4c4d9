package web_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/pdftest"
)

// The loan is 10,000.00 at 1% a month, in twelve payments of 888.49, with a set-up fee of 200.00.
//
//	         paid      interest                          principal left
//	 1 Feb    888.49   100.00                            9,211.51
//	16 Feb  3,000.00    46.06                            6,257.57
//	 1 Mar              31.29, left for April
//	 1 Apr    888.49    62.58                            5,462.95
//	16 Apr  5,490.26    27.31                                0.00
func TestALoanFromItsDisclosureToItsPayoff(t *testing.T) {
	t.Parallel()
	pdftest.Need(t)

	s := beginStory(t, apptest.Options{Now: "2027-01-01T08:00:00Z"})
	page := s.page

	openLoan := func() {
		s.openPayer("Birch Cycles")
		s.click("Workshop loan")
	}

	s.chapter("the loan is made, and its cost disclosed", func(t *testing.T) {
		s.click("Plans", "New plan")

		for _, group := range []string{"Description and tags", "Fees", "Down payment and interest"} {
			page.Expand(group)
		}

		s.fill(values{
			"Your id for the payer": "cus-1", "Name": "Birch Cycles", "Gateway": "acme", "Saved card or account": "tok_1",
			"Total": "10,000.00", "Currency": "USD", "First due date": "2027-02-01", "Number of installments": "12",
			"Counts as revenue": "it is a loan", "Description": "Workshop loan", "Set-up fee": "200", "Interest a year": "12",
		})
		s.click("Preview")

		// The rates are those at which the twelve payments are worth 9,800.00: 1.3212% a month.
		cost := []string{
			"Amount financed $9,800.00", "Finance charge $861.86", "Total of payments $10,661.86", "(US) 15.85%", "(EU, UK) 17.1%",
		}
		s.shows(cost...)

		s.click("Create plan", "Agreement")
		s.shows(cost...)
		assert.Contains(t, pdftest.Text(t, page.DownloadFile("Download PDF")), "A set-up fee of $200.00")
	})

	s.chapter("a prepayment shortens it", func(*testing.T) {
		s.Advance("2027-02-16T12:00:00Z")
		openLoan()
		s.shows("To pay off today $9,257.57")

		s.click("Record payment")
		s.fill(values{"Amount": "3000", "Reference": "wire 77"})
		s.click("Preview")
		s.click("Record payment")
		s.shows("To pay off today $6,257.57")
		page.Inspect("loan")
	})

	s.chapter("the borrower reads the quote, and sends it by transfer", func(t *testing.T) {
		s.Advance("2027-04-16T12:00:00Z")
		s.visitAsPayer("Birch Cycles")
		s.shows("Paying it all off today would cost $5,490.26")
		assert.NotContains(t, page.Text("main"), "Cancelled")
		page.Inspect("loan-payer")

		openLoan()
		reference := regexp.MustCompile(`RF\d\d( \w{4}){5}`).FindString(page.Text("main"))

		// The bank's statement comes three days later, and the money counts from its own day.
		s.Advance("2027-04-19T12:00:00Z")
		s.click("Bank and payouts", "Bank reports", "Load a file")
		s.previewBankReport("date,amount,currency,name,reference\n2027-04-16,5490.26,USD,Birch Cycles," + reference + "\n")
		s.shows("Matched 1 Needs a person 0")
		s.click("Load this file")

		openLoan()
		s.shows("Completed", "Still owed $0.00", "1 Jun 2027 Not needed")
	})

	s.chapter("nothing more is charged", func(t *testing.T) {
		s.Advance("2028-02-01")
		assert.Equal(t, []money.Amount{200_00, 888_49, 888_49}, s.Charged())
		assert.Zero(t, s.planOf("cus-1").Overpaid)

		s.openPayer("Birch Cycles")
		s.click("Statement")
		s.shows("-$5,490.26", "Closing balance $0.00")
	})

	s.Verify()
}
