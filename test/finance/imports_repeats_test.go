package finance

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
)

const (
	plansPath      = "/v1/imports"
	paymentsPath   = "/v1/imports/payments"
	paymentsHeader = "plan_id,amount,date,reference\n"
)

func startWithOrder(t *testing.T) (*apptest.Service, apptest.Plan) {
	t.Helper()

	s := apptest.Start(t, apptest.Options{Now: "2027-01-27T00:00:00Z"})

	return s, s.MakePlan(apptest.Object{
		"external_id": "ORD-5", "total": 30000,
		"schedule": apptest.Object{"start": "2027-02-01", "count": 3, "interval": "month"},
	})
}

func planRow(plan, payer string) string {
	return plan + "," + payer + ",,,acme,tok_1,USD,10.00,2027-02-01,\n"
}

func TestAStandingOrderIsBookedEachMonth(t *testing.T) {
	s, _ := startWithOrder(t)

	const january, february = "ORD-5,100.00,2027-01-26,SO ORD-5\n", "ORD-5,100.00,2027-02-26,SO ORD-5\n"

	upload(s, paymentsPath, paymentsHeader+january)
	s.Advance("2027-02-27")

	both := upload(s, paymentsPath, paymentsHeader+january+february)
	assert.Equal(t, []int{1, 1}, []int{both.PaymentsPosted, both.PaymentsUnchanged})
	assert.Empty(t, both.Warnings)

	s.Advance("2027-05-01")
	assert.Equal(t, []money.Amount{10000}, s.Charged())
	s.Verify()
}

func TestAChequeIsOnePaymentByAnyRouteAndSpelling(t *testing.T) {
	s, plan := startWithOrder(t)
	cheque := func(reference string) string { return "ORD-5,100.00,2027-01-26," + reference + "\n" }

	assert.Equal(t, []string{"3 reference"}, problems(s, paymentsPath, paymentsHeader+cheque("001041")+cheque("1041")))
	assert.Equal(t, []string{"2 reference"}, problems(s, paymentsPath, paymentsHeader+cheque("")))
	upload(s, paymentsPath, paymentsHeader+cheque("001041"))

	for _, reference := range []string{"1041", "1041.0", `"1,041"`, "10 41"} {
		assert.Equal(t, 1, upload(s, paymentsPath, paymentsHeader+cheque(reference)).PaymentsUnchanged, reference)
	}

	byHand := apptest.Object{"amount": 10000, "date": "2027-01-26", "reference": "1041"}
	first := s.Post(plan.Path("payments"), byHand).Problem(http.StatusConflict).ExistingID
	assert.EqualValues(t, 20000, s.RereadPlan(plan).Balance)

	s.Post(plan.Path("payments", first, "reverse"), nil).Expect(http.StatusOK)

	bounced := upload(s, paymentsPath, paymentsHeader+cheque("1041"))
	require.Len(t, bounced.Warnings, 1)
	assert.Contains(t, bounced.Warnings[0].Text, "reversed")

	s.Advance("2027-05-01")
	assert.Equal(t, []money.Amount{10000, 10000, 10000}, s.Charged())
}

func TestAFileOfPaymentsUnderAKeyPostsThemAll(t *testing.T) {
	s, plan := startWithOrder(t)

	for range 2 {
		s.Keyed("monday").Post(paymentsPath, paymentsHeader+"ORD-5,10,2027-01-25,a\nORD-5,10,2027-01-26,a\n").Expect(http.StatusOK)
	}

	assert.EqualValues(t, 28000, s.RereadPlan(plan).Balance)
}

func TestAPaymentLongBeforeItsPlanIsAProblemOnItsLine(t *testing.T) {
	s, _ := startWithOrder(t)

	assert.Equal(t, []string{"3 date"},
		problems(s, paymentsPath, paymentsHeader+"ORD-5,10,2026-12-20,deposit\nORD-5,10,2007-01-26,1041\n"))
}

func TestAnIDWithAnExponentIsRefused(t *testing.T) {
	s := apptest.Start(t, apptest.Options{})

	for _, id := range []string{"4E+15", "4e+15", "4E+015", "4.10231E+15", `"4,1E+15"`, "4.1E15"} {
		assert.Equal(t, []string{"2 plan_id", "3 payer_id"}, problems(s, plansPath, header+planRow(id, "c")+planRow("p", id)), id)
	}

	assert.Equal(t, 1, upload(s, plansPath, header+planRow("4e15", "c")).PlansCreated)
}

func TestAnIDThatASpreadsheetChangedIsNotTakenForANewOne(t *testing.T) {
	testdb.Each(t, func(t *testing.T, dsn string) {
		s := apptest.Start(t, apptest.Options{DSN: dsn})
		upload(s, plansPath, header+planRow("007", "0042")+planRow("ORD-5", "0042")+planRow("4102310000000123", "0042"))

		for _, id := range []string{"7", "7.0", "ord-5", "ORD -5", "4102310000000120"} {
			assert.Equal(t, []string{"2 plan_id"}, problems(s, plansPath, header+planRow(id, "0042")), id)
		}

		assert.Equal(t, []string{"2 payer_id"}, problems(s, plansPath, header+planRow("8", "42")))
		assert.Equal(t, []string{"3 plan_id"}, problems(s, plansPath, header+planRow("08", "0042")+planRow("8", "0042")))

		held := upload(s, plansPath+"?hold=true", header+planRow("9", "0042"))
		upload(s, plansPath, header+planRow("009", "0042"))
		s.Post(plansPath+"/"+held.ID+"/confirm", nil).Problem(http.StatusConflict)

		other := header + planRow("ord-5", "0042")
		assert.Equal(t, 1, upload(s, plansPath+"?distinct_ids=true", other).PlansCreated)
		assert.Equal(t, 1, upload(s, plansPath, other).PlansUnchanged)

		s.Advance("2027-03-01")
		assert.Len(t, s.Charged(), 5)
	})
}

func TestAGatewayIsKnownInAnyCase(t *testing.T) {
	s := apptest.Start(t, apptest.Options{})

	assert.Equal(t, 2, upload(s, plansPath, strings.Replace(halfPaid, "acme", "ACME", 2)).PlansCreated)
	assert.Equal(t, 2, upload(s, plansPath, halfPaid).PlansUnchanged)
}

func TestARowOfTotalsIsCheckedAgainstTheRowsAboveIt(t *testing.T) {
	s, _ := startWithOrder(t)
	two := header + planRow("a", "c") + planRow("b", "c")

	for _, file := range []string{
		two + ",,,,,,,20.00,,\n", two + "Total,,,,,,USD,20,,0\n", two + ",,,,,,Grand total:,$20.00,,\n",
	} {
		read := upload(s, plansPath+"?dry_run", file)
		assert.Equal(t, []int{2, 2, 2000}, []int{read.Rows, read.PlansCreated, int(read.Totals["USD"])}, file)
	}

	refusal := func(file string) string {
		return s.Post(plansPath, file).Problem(http.StatusUnprocessableEntity).Detail
	}

	assert.Contains(t, refusal(two+"Total,,,,,,,30.00,,\n"), "totals, which says $30.00, but the rows above it add up to $20.00")
	assert.Contains(t, refusal(halfPaid+"Total,,,,,,,6515.00,,\n"), "not in one currency")
	assert.Equal(t, []string{"4 paid"}, problems(s, plansPath, two+"Total,,,,,,,20.00,,5.00\n"))
	assert.Equal(t, 2, upload(s, plansPath, halfPaid+"Total,,,,,,USD,1515.00,,\nTotal,,,,,,JPY,5000,,\n").PlansCreated)

	cheques := paymentsHeader + "ORD-5,10,2027-01-25,a\nORD-5,15,2027-01-26,b\n"
	assert.Equal(t, []string{"4 amount"}, problems(s, paymentsPath, cheques+"TOTAL,35,,\n"))
	assert.Equal(t, 2, upload(s, paymentsPath, cheques+"TOTAL,25,,\n").PaymentsPosted)
}

func TestAPayersRowsAgreeAndUpdateAKnownPayer(t *testing.T) {
	s := apptest.Start(t, apptest.Options{})

	const columns = "plan_id,payer_id,payer_name,payer_email,method_kind,mandate,gateway,token,currency,amount,due_date\n"

	row := func(plan, details string) string { return plan + ",c," + details + ",acme,tok_1,EUR,10,2027-02-01\n" }
	payer := func() string { return string(s.Get("/v1/payers/" + string(installment.PayerIDOf("c"))).Body) }

	assert.Equal(t, []string{"3 payer_name", "4 payer_email", "5 mandate"}, problems(s, plansPath, columns+
		row("a", "Birch,a@example.com,sepa,M-1")+row("b", "Alder,,,")+row("a2", ",b@example.com,,")+row("a3", ",,sepa,M-2")))

	first := columns + row("a", ",,,") + row("b", "Birch,,sepa,M-1") + row("d", "BIRCH,a@example.com,,")
	upload(s, plansPath, first)
	assert.Contains(t, payer(), `"name":"Birch","email":"a@example.com"`)

	assert.Equal(t, []string{"2 method_kind"}, problems(s, plansPath, columns+row("e", ",,card,")))
	assert.Len(t, upload(s, plansPath, columns+row("e", "Birch Cycles,,,")).Warnings, 1)

	upload(s, plansPath, first)
	assert.Contains(t, payer(), `"name":"Birch Cycles","email":"a@example.com"`, "an old file changes nothing")
}

func TestWhatIsPaidIsNotChargedAgainUnderAnotherHeading(t *testing.T) {
	s := apptest.Start(t, apptest.Options{})
	file := func(headings, cells string) string {
		return "plan_id,payer_id,gateway,token,currency,amount,due_date," + headings + "\na,c,acme,tok_1,USD,10.00,2026-12-01," + cells + "\n"
	}

	for _, heading := range []string{"Payed", "paid so far", "Paid (USD)", "paid_on", "Unpaid"} {
		assert.Equal(t, []string{"1 paid"}, problems(s, plansPath, file(heading, "4.00")), heading)
	}

	assert.Equal(t, []string{"paid_on"}, upload(s, plansPath+"?dry_run", file("paid,paid_on", ",")).Ignored)
	assert.Equal(t, []string{"sepa_id"}, upload(s, plansPath+"?dry_run", file("sepa_id", "7")).Ignored)

	upload(s, plansPath, file("Amount Paid", "4.00"))
	s.Advance("2027-01-05")
	assert.Equal(t, []money.Amount{600}, s.Charged())
}
