package web_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/app"
	"github.com/tranche-billing/tranche/internal/gateway/sandbox"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/browser"
	"github.com/tranche-billing/tranche/internal/testkit/pdftest"
)

// Tuition is 6,000.00, in ten payments from September. It rises by 360.00 in December, so the last six are 660.00.
//
//	Family Online  pays it all by card: 4 × 600 + 6 × 660 = 6,360
//	Family Cheque  is late in October, and pays a fee of 30 too
//	Family Leaving is declined in February, and leaves owing 660 + 30
func TestASchoolsYear(t *testing.T) {
	t.Parallel()
	pdftest.Need(t)

	var cards *sandbox.Gateway

	s := beginStory(t, apptest.Options{Now: "2027-08-20T08:00:00Z", Configure: func(o *app.Options) {
		cards = sandbox.New(sandbox.Options{Now: o.Clock.Now})
		o.Sandbox, o.Config.PayerPage.Name = cards, "Example School"
		o.Config.PayerPage.Instructions = "Cheques go to the office."
	}})
	page := s.page

	postCheque := func(day string, amount money.Amount) {
		s.Advance(day)
		s.Post(s.planOf("fam-2").Path("payments"), object{"amount": amount, "reference": "cheque of " + day}).Expect(http.StatusCreated)
	}

	s.chapter("the bursar sets out the terms", func(*testing.T) {
		s.click("Plans", "Offers", "New offer")
		page.Expand("Fees")
		s.fill(values{
			"Name": "Tuition", "Currency": "USD", "Numbers of installments": "5", "Days of the month": "1, last",
			"Nothing due before": "2027-09-01", "Counts as revenue": "As each installment falls due",
			"Late fee": "30", "Days of grace": "10", "Wording to agree to": "Tuition is owed until the day of leaving.",
		})

		for _, way := range []string{"By transfer or cheque", "Through sandbox", "Through acme"} {
			page.Tick(way)
		}

		s.click("Create offer", "Edit")
		page.Fill("Numbers of installments", "5, 10")
		s.click("Save offer")
		s.shows("5, 10, every month", "1, last", "$30.00, after 10 days of grace", "until the day of leaving")
	})

	s.chapter("a family enrols on a phone", func(*testing.T) {
		send := func(total string) {
			s.click("Plans", "Offers", "Tuition", "Send to a payer")
			s.fill(values{"Your id for the payer": "fam-1", "Name": "Family Online", "Total": total})
			s.click("Preview", "Make link")
		}

		send("60000")
		s.click("Done", "Family Online", "Withdraw", "Withdraw link")
		s.shows("Withdrawn")

		send("6000")
		page.Go(s.shownLink())
		page.Resize(browser.Phone)
		page.Tick("10 payments")
		page.Tick("Test card")
		s.click("See the schedule", "Use a test card")
		s.shows("1 Sep 2027 $600.00", "1 Jun 2028 $600.00", "one fee of $30.00", "The first payment is due on 1 September 2027.")
		page.Inspect("school-agree")
		page.Resize(browser.Phone)
		page.Tick("I have read the above")
		s.click("Agree and commit to pay")
		s.shows("Your plan is set up")
		page.Resize(browser.Desktop)
	})

	s.chapter("the office enters two more", func(*testing.T) {
		enter := func(family values) {
			s.click("Plans", "Offers", "Tuition", "Make a plan")
			s.fill(values{"Total": "6000", "Number of installments": "10"})
			s.fill(family)
			s.click("Preview", "Create plan")
			s.shows("Still owed $6,000.00")
		}

		s.click("Payers", "New payer")
		s.fill(values{"Your id for the payer": "fam-2", "Name": "Family Cheque"})
		s.click("Create payer")

		enter(values{"Your id for the payer": "fam-2", "How it is paid": "The payer sends the money"})
		enter(values{"Your id for the payer": "fam-3", "Name": "Family Leaving", "Gateway": "acme", "Saved card or account": "tok_3"})
		s.click("Plans", "Offers", "Tuition")
	})

	s.chapter("October's cheque is late", func(t *testing.T) {
		postCheque("2027-09-01", 600_00)
		s.Advance("2027-10-15")

		s.click("Exceptions")
		s.shows("The payer sends the money themselves, and it has not come.")

		s.visitAsPayer("Family Cheque")
		s.shows("Please quote this reference with your payment: RF", "Cheques go to the office.", "Late fee 12 Oct 2027")
		page.Inspect("school-payer-late")

		s.openPayer("Family Cheque")
		s.click("Record payment")
		s.fill(values{"Amount": "630", "Reference": "cheque 1042"})
		s.click("Preview", "Record payment")
		assert.EqualValues(t, 4800_00, s.planOf("fam-2").Balance)

		postCheque("2027-11-01", 600_00)
		postCheque("2027-12-01", 600_00)
	})

	s.chapter("tuition rises in December", func(*testing.T) {
		s.Advance("2027-12-15")
		s.click("Plans", "Act on all")
		s.click("Plans: raise the total")
		s.fill(values{"Amount": "360", "Currency": "USD"})
		s.click("Preview")
		s.shows("USD 3 $10,800.00 $11,880.00")
		s.click("Carry it out for 3")
		page.Await("What was done")
	})

	s.chapter("a family withdraws with arrears", func(*testing.T) {
		postCheque("2028-01-02", 660_00)
		s.Gateway.Always("tok_3", stolen)
		postCheque("2028-02-01", 660_00)
		s.Advance("2028-02-20")

		s.openPayer("Family Leaving")
		s.shows("Of which overdue $690.00 Next charge –")
		s.click("Tuition")
		page.Expand("More")
		s.click("Cancel plan")
		s.shows("$690.00 is overdue, and stays owed")
		s.click("Cancel plan")
		s.shows("Still owed $690.00")
		page.Inspect("school-withdrawn")
	})

	s.chapter("one cheque for the rest is too large", func(t *testing.T) {
		s.openPayer("Family Cheque")
		s.click("Record payment")
		s.fill(values{"Amount": "2650", "Reference": "cheque 1077"})
		page.Tick("Accept more than is owed")
		s.click("Preview", "Record payment", "Tuition", "Pay back")
		assert.Equal(t, "10.00", page.Value("Amount paid back"))
		s.click("Record as paid back")
		s.shows("$10.00 paid back")
	})

	s.chapter("each gets a statement", func(t *testing.T) {
		s.Advance("2028-06-30")

		for family, lines := range map[string][]string{
			"Family Online":  {"Billed: Tuition $360.00 $3,960.00", "-$660.00 $0.00", "Closing balance $0.00"},
			"Family Cheque":  {"Payment received (cheque 1042): Tuition -$630.00 $4,800.00", "Closing balance $0.00"},
			"Family Leaving": {"Cancelled: Tuition -$2,640.00 $690.00", "Overdue at the end of this period: $690.00."},
		} {
			s.openPayer(family)
			s.click("Statement")
			s.shows(lines...)
			assert.Contains(t, pdftest.Text(t, page.DownloadFile("Download PDF")), family)
		}

		s.visitAsPayer("Family Leaving")
		s.shows("$3,060.00 paid · $690.00 left", "Late fee 12 Feb 2028 Overdue")
		page.Inspect("school-payer-left")
		s.click("Statement")
		s.shows("Closing balance $690.00")
		page.Inspect("school-statement")
	})

	year := slices.Concat(slices.Repeat([]money.Amount{600_00}, 4), slices.Repeat([]money.Amount{660_00}, 6))
	assert.Equal(t, year, chargedAt(t, cards))
	assert.Equal(t, year[:6], s.Charged(), "nothing is tried after February's decline")
	s.Verify()
}

func chargedAt(t *testing.T, cards *sandbox.Gateway) (amounts []money.Amount) {
	record, err := cards.List(t.Context(), time.Time{}, "")
	require.NoError(t, err)

	for _, charge := range record.Charges {
		amounts = append(amounts, charge.Amount)
	}

	return amounts
}
