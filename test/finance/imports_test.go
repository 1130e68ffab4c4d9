package finance

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/finance/imports"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
)

const (
	header   = "plan_id,payer_id,payer_name,payer_email,gateway,token,currency,amount,due_date,paid\n"
	halfPaid = header +
		"007,cus-1,Zoë & Söhne,zoe@example.com,acme,tok_1,USD,\"1,234.50\",2026-11-15,\"1,234.50\"\n" +
		"order-2,cus-2,山田商店,,acme,tok_2,JPY,5000,2027-01-25,\n" +
		"007,cus-1,,,acme,tok_1,USD,100.00,2026-12-15,40\n" +
		"007,cus-1,,,acme,tok_1,USD,80.5,2026-12-25,\n" +
		"007,cus-1,,,acme,tok_1,USD,100.00,2027-01-15,0\n"
)

func upload(s *apptest.Service, path, file string) imports.Result {
	s.T.Helper()

	return apptest.Decode[imports.Result](s.Post(path, file).Expect(http.StatusOK))
}

func problems(s *apptest.Service, path, file string) (found []string) {
	s.T.Helper()

	for _, each := range s.Post(path, file).Problem(http.StatusUnprocessableEntity).Errors {
		found = append(found, fmt.Sprint(each.Line, " ", each.Column))
	}

	return found
}

func manyPlans(plans, each int) string {
	var file strings.Builder

	file.WriteString(header)

	for plan := range plans {
		for row := range each {
			fmt.Fprintf(&file, "p-%d,cus-%d,Payer %d,p%d@example.com,acme,tok_%d,USD,25.00,2027-%02d-10,\n", plan, plan, plan, plan, plan, 2+row)
		}
	}

	return file.String()
}

func TestHalfPaidPlansComeInOnceAndCatchUpOneADay(t *testing.T) {
	testdb.Each(t, func(t *testing.T, dsn string) {
		s := apptest.Start(t, apptest.Options{DSN: dsn})

		dry := upload(s, "/v1/imports?dry_run", halfPaid)
		assert.Equal(t, imports.Totals{"USD": 151500, "JPY": 5000}, dry.Totals)
		assert.Equal(t, imports.Totals{"USD": 6000}, dry.ChargedToday)
		assert.Equal(t, []int{5, 2, 1}, []int{dry.Rows, dry.PlansCreated, dry.DueToday})
		assert.Equal(t, "007", dry.Plans[0].ExternalID)
		assert.Empty(t, s.Summary())

		first := apptest.Decode[imports.Result](s.Keyed("go-live").Post("/v1/imports", halfPaid).Expect(http.StatusOK))
		assert.Equal(t, first, apptest.Decode[imports.Result](s.Keyed("go-live").Post("/v1/imports", halfPaid)), "a key replays the first answer")

		s.Advance("2027-01-01T23:00:00Z")
		assert.Equal(t, []money.Amount{6000}, s.Charged())

		again := upload(s, "/v1/imports", halfPaid)
		assert.Equal(t, []int{0, 2}, []int{again.PlansCreated, again.PlansUnchanged})

		s.Advance("2027-02-01")
		assert.Equal(t, []money.Amount{6000, 8050, 10000, 5000}, s.Charged())
		assert.Equal(t, map[string]int{"paid": 5}, s.Summary())
		assert.Contains(t, string(s.Get("/v1/reports/aging?as_of=2026-12-20").Body), `"not_due":18050,"days_1_30":6000`)
		assert.Equal(t, 4, strings.Count(string(s.Get("/v1/events").Body), "installment.paid"), "what was paid before is no news")
		s.Verify()
	})
}

func TestEveryBadRowIsNamedAndNothingIsStored(t *testing.T) {
	s := apptest.Start(t, apptest.Options{})
	upload(s, "/v1/imports", header+"known,cus-9,,,acme,tok_9,USD,10.00,2027-03-01,\n")
	s.Enqueue(apptest.Object{"external_id": "by-api", "amount": 1000, "due_date": "2027-03-01"})

	assert.Equal(t, []string{
		"3 amount", "4 gateway", "5 token", "6 paid", "7 due_date", "8 currency", "9 payer_id", "10 due_date", "11 plan_id", "12 plan_id", "13 payer_email",
	}, problems(s, "/v1/imports", header+
		"a,cus-1,,,acme,tok_1,USD,10.00,2027-02-01,\n"+
		"b,cus-1,,,acme,tok_1,USD,-5.00,2027-02-01,\n"+
		"c,cus-1,,,nowhere,tok_1,USD,10.00,2027-02-01,\n"+
		"d,cus-1,,,acme,4242 4242 4242 4242,USD,10.00,2027-02-01,\n"+
		"e,cus-1,,,acme,tok_1,USD,10.00,2027-02-01,10.01\n"+
		"f,cus-1,,,acme,tok_1,USD,10.00,2027-02-30,\n"+
		"g,cus-1,,,acme,tok_1,XXX,10.00,2027-02-01,\n"+
		"a,cus-2,,,acme,tok_1,USD,10.00,2027-03-01,\n"+
		"a,cus-1,,,acme,tok_1,USD,10.00,2027-02-01,\n"+
		"known,cus-9,,,acme,tok_9,USD,11.00,2027-03-01,\n"+
		"by-api,cus-1,,,acme,tok_1,USD,10.00,2027-03-01,\n"+
		"h,cus-1,,no address,acme,tok_1,USD,10.00,2027-02-01,\n"))
	assert.Equal(t, map[string]int{"scheduled": 2}, s.Summary())

	s.Post("/v1/imports?dryrun", halfPaid).Problem(http.StatusUnprocessableEntity)
	s.Post("/v1/imports", "").Problem(http.StatusUnprocessableEntity)
	assert.Equal(t, map[string]int{"scheduled": 2}, s.Summary(), "a misspelt dry run imports nothing")
}

func TestWhatCanBeReadTwoWaysIsNeverGuessed(t *testing.T) {
	s := apptest.Start(t, apptest.Options{})

	const columns = "plan_id;payer_id;gateway;token;currency;amount;due_date\n"

	row := func(amount, date string) string { return "p;c;acme;tok_1;EUR;" + amount + ";" + date + "\n" }
	first := func(query, rows string) string {
		read := upload(s, "/v1/imports?dry_run=true"+query, columns+rows).Plans[0].Installments[0]

		return fmt.Sprint(int64(read.Amount), " ", read.DueDate)
	}
	refusal := func(rows string) string {
		return s.Post("/v1/imports", columns+rows).Problem(http.StatusUnprocessableEntity).Detail
	}

	assert.Equal(t, "245075 2027-04-03", first("", row("2.450,75", "2027-04-03")))
	assert.Equal(t, "8050 2027-04-03", first("", row("80.5", "03/04/2027")+row("1", "25/04/2027")))
	assert.Contains(t, refusal(row("1,234", "2027-04-03")), "decimal")
	assert.Contains(t, refusal(row("10", "03/04/2027")), "date_order")
	assert.Equal(t, "123400 2027-03-04", first("&decimal=point&date_order=mdy", row("1,234", "03/04/2027")))
}

func TestAWorkbookGivesWhatItsCSVDoes(t *testing.T) {
	s := apptest.Start(t, apptest.Options{})
	book := excelize.NewFile()

	for index, row := range [][]any{
		{"Open plans"}, {},
		{"Due Date", "Amount", "Plan ID", "Payer ID", "Gateway", "Token", "Currency", "Notes"},
		{apptest.Time(t, "2027-02-03"), 1234.5, "007", "cus-1", "acme", "tok_1", "usd", "rang twice"},
	} {
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", index+1), &row))
	}

	var file bytes.Buffer
	require.NoError(t, book.Write(&file))

	assert.Equal(t, []string{"Notes"}, upload(s, "/v1/imports", file.String()).Ignored)
	assert.Equal(t, 1, upload(s, "/v1/imports", header+"007,cus-1,,,acme,tok_1,USD,1234.50,2027-02-03,\n").PlansUnchanged)
}

func TestAnAcceptedImportIsFinishedByTheNextStart(t *testing.T) {
	testdb.Each(t, func(t *testing.T, dsn string) {
		s := apptest.Start(t, apptest.Options{DSN: dsn})
		held := upload(s, "/v1/imports?hold=true", manyPlans(500, 5))

		s.Restart("")
		assert.Empty(t, s.Summary(), "a held import waits")

		// The flag is turned as a node would have, just before it died.
		s.Exec("UPDATE imports SET status = 'running' WHERE id = ?", held.ID)
		s.Restart("")

		assert.Equal(t, 500, upload(s, "/v1/imports?dry_run=true", manyPlans(500, 5)).PlansUnchanged)
		assert.Equal(t, map[string]int{"scheduled": 2500}, s.Summary())
		assert.Contains(t, string(s.Get("/v1/imports/"+held.ID).Body), `"status":"finished","items":500,"done":500,"overtaken":0`)
		s.Verify()
	})
}

func TestAHeldImportIsCheckedAgainWhenItIsConfirmed(t *testing.T) {
	s := apptest.Start(t, apptest.Options{})
	held := upload(s, "/v1/imports?hold=true", manyPlans(3, 1))
	assert.NotContains(t, string(s.Get("/v1/imports/"+held.ID).Body), "tok_1")

	s.Enqueue(apptest.Object{"external_id": "p-2", "amount": 1000, "due_date": "2027-03-01"})
	s.Post("/v1/imports/"+held.ID+"/confirm", nil).Problem(http.StatusConflict)
	assert.Equal(t, map[string]int{"scheduled": 1}, s.Summary())
}

func TestOneFileSentToTwoNodesAtOnceMakesEachPlanOnce(t *testing.T) {
	testdb.EachServer(t, func(t *testing.T, dsn string) {
		nodes := []*apptest.Service{apptest.Start(t, apptest.Options{DSN: dsn, RealTime: true}), apptest.Start(t, apptest.Options{DSN: dsn, RealTime: true})}
		file := strings.ReplaceAll(manyPlans(600, 5), "2027-", "2090-")

		var uploads sync.WaitGroup
		for _, node := range nodes {
			uploads.Go(func() { assert.Equal(t, http.StatusOK, node.Post("/v1/imports", file).Status) })
		}

		uploads.Wait()
		assert.Equal(t, map[string]int{"scheduled": 3000}, nodes[0].Summary())
		nodes[1].Verify()
	})
}

func TestChequesArePostedOnceAndAllOrNothing(t *testing.T) {
	s := apptest.Start(t, apptest.Options{Now: "2027-01-20T00:00:00Z"})
	plan := s.MakePlan(apptest.Object{"external_id": "order-1", "total": 30000, "schedule": apptest.Object{"start": "2027-02-01", "count": 3, "interval": "month"}})

	const (
		path    = "/v1/imports/payments"
		columns = "Plan ID,Amount,Value date,Reference\n"
	)

	cheques := columns + "order-1,100.00,2027-01-18,0041\n" + plan.ID + ",50.00,2027-01-19,0042\n"

	assert.Equal(t, []string{"4 plan_id", "5 date", "6 reference", "7 amount"}, problems(s, path, cheques+
		"order-9,1.00,2027-01-19,a\norder-1,1.00,2027-01-21,b\norder-1,100.00,2027-01-18,41\norder-1,150.01,2027-01-19,c\n"))
	assert.EqualValues(t, 30000, s.RereadPlan(plan).Balance)

	assert.Equal(t, 2, upload(s, path, cheques).PaymentsPosted)
	assert.Equal(t, 2, upload(s, path, cheques).PaymentsUnchanged)

	s.Advance("2027-05-01")
	assert.Equal(t, []money.Amount{5000, 10000}, s.Charged())

	upload(s, path+"?overpay=true", columns+"order-1,7.00,2027-04-30,wire 7\n")
	assert.Equal(t, 1, upload(s, path+"?overpay=true", columns+"order-1,7.00,2027-04-30,Wire\u00a07\n").PaymentsUnchanged)
	assert.EqualValues(t, 700, s.RereadPlan(plan).Overpaid)
	s.Verify()
}

func TestAChequeRecordedByHandWhileItsFileIsHeldIsNotPostedTwice(t *testing.T) {
	s := apptest.Start(t, apptest.Options{Now: "2027-01-20T00:00:00Z"})
	plan := s.MakePlan(apptest.Object{"total": 30000, "schedule": apptest.Object{"start": "2027-02-01", "count": 3, "interval": "month"}})
	file := "plan_id,amount,date,reference\n" + plan.ID + ",100.00,2027-01-18,1042\n"
	held := upload(s, "/v1/imports/payments?hold=true", file)

	s.Post("/v1/plans/"+plan.ID+"/payments", apptest.Object{"amount": 10000, "reference": "1042"}).Expect(http.StatusCreated)
	assert.Contains(t, s.Post("/v1/imports/"+held.ID+"/confirm", nil).Problem(http.StatusConflict).Detail, "1042")

	again := upload(s, "/v1/imports/payments?hold=true", file)
	require.Len(t, again.Warnings, 1, "the person who confirms is told")
	assert.Contains(t, again.Warnings[0].Text, "$100.00 on 2027-01-20")

	// The clerk records the file's own payment just after the confirmation.
	s.Post(plan.Path("payments"), apptest.Object{"amount": 10000, "date": "2027-01-18", "reference": "01042"}).Expect(http.StatusCreated)
	s.Exec("UPDATE imports SET status = 'running' WHERE id = ?", again.ID)
	upload(s, "/v1/imports?dry_run=true", manyPlans(1, 1))
	assert.Contains(t, string(s.Get("/v1/imports/"+again.ID).Body), `"done":1,"overtaken":0`)
	assert.EqualValues(t, 10000, s.RereadPlan(plan).Balance)
}
