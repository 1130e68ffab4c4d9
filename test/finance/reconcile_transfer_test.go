package finance

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/finance/reconcile"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	bank "github.com/tranche-billing/tranche/internal/testkit/bankfiles"
)

const today = "2027-02-01"

// debt is a plan of €1,000 that its payer pays by transfer.
type debt struct {
	apptest.Plan
	reference string
}

func (o reconciler) owes(name string) debt {
	plan := apptest.Decode[apptest.Plan](o.Post("/v1/plans", object{
		"total": 100000, "currency": "EUR", "collection": "manual", "external_id": "INV-" + strings.Fields(name)[0],
		"payer": object{"external_id": name, "name": name}, "schedule": object{"start": today, "count": 10, "interval": "month"},
	}).Expect(http.StatusCreated))

	return debt{plan, string(installment.ReferenceOf(installment.PlanID(plan.ID)))}
}

func (o reconciler) paid(d debt) money.Amount { return 100000 - o.RereadPlan(d.Plan).Balance }

func row(amount, name, text string) string {
	return fmt.Sprintf("date,amount,currency,name,description\n%s,%s,EUR,%s,%s\n", today, amount, name, text)
}

func TestTransfers(t *testing.T) {
	t.Parallel()

	stories(t, func(story func(string, func(*testing.T)), o reconciler) {
		story("one transfer is posted once, whatever reports it", func(t *testing.T) {
			d := o.owes("Ada")
			typed := "rent " + strings.ToLower(installment.PaymentReference(d.reference).Printed())

			o.load(matched, bank.Notification(bank.Transfer(today, 5000, "Ada", typed, "N1")))
			o.load(known, bank.Statement(bank.Transfer(today, 5000, "ADA", d.reference, "S1")))
			o.load(known, row("50.00", "", d.reference))
			assert.EqualValues(t, 5000, o.paid(d))
		})

		story("two like transfers are two payments, and overlapping statements are not", func(t *testing.T) {
			d := o.owes("Ben")
			like := bank.Transfer(today, 5000, "Ben", d.reference, "")

			o.load(matched, bank.Statement(like))
			o.load(counts{2, 0, 0, 1}, bank.Statement(like, like, like))
			o.load(counts{0, 0, 0, 2}, bank.Statement(like, like))
			assert.EqualValues(t, 15000, o.paid(d))
		})

		story("like transfers in notifications of their own are told apart by the bank's ids", func(t *testing.T) {
			d := o.owes("Cy")
			first, second := bank.Transfer(today, 5000, "Cy", d.reference, "A"), bank.Transfer(today, 5000, "Cy", d.reference, "B")

			o.load(matched, bank.Notification(first))
			o.load(matched, bank.Notification(second))
			o.load(counts{0, 0, 0, 2}, bank.Statement(second, first))
			assert.EqualValues(t, 10000, o.paid(d))
		})

		story("loads at the same moment post once", func(t *testing.T) {
			d := o.owes("Di")

			var loads sync.WaitGroup
			for range 4 {
				loads.Go(func() { o.Post("/v1/bank-reports", row("50.00", "", d.reference)) })
			}

			loads.Wait()
			assert.EqualValues(t, 5000, o.paid(d))
		})

		story("a load that was cut short is finished by the next, and can go to no other plan", func(t *testing.T) {
			d, other := o.owes("Eve"), o.owes("Fay")
			o.load(matched, row("50.00", "", d.reference))
			line := o.newest()
			o.Exec("UPDATE bank_lines SET state = 'posting' WHERE id = ?", line.ID)

			assert.True(t, o.queued(line))
			o.match(line, object{"plan_id": other.ID}).Problem(http.StatusConflict)
			o.load(known, row("50.00", "", d.reference))
			assert.False(t, o.queued(line))
			assert.EqualValues(t, 5000, o.paid(d))
		})

		story("a likely match is offered, and posted only on a person's word", func(t *testing.T) {
			named, cited := o.owes("Jörg Müller"), o.owes("Gus")

			o.load(unmatched, bank.Statement(bank.Transfer(today, 6100, "MUELLER, JOERG", "inv-Gus or INV-Gus.", "")))
			o.load(known, row("61.00", "Jörg Müller", "SEPA credit"))

			line := o.newest()
			require.Len(t, line.Likely, 2)
			assert.Equal(t, []string{cited.ID, named.ID}, []string{string(line.Likely[0].Plan), string(line.Likely[1].Plan)})
			assert.True(t, o.queued(line))

			o.match(line, object{"plan_id": named.ID, "dry_run": true}).Expect(http.StatusOK)
			assert.Zero(t, o.paid(named)+o.paid(cited))

			o.match(line, object{"payer_id": named.PayerID}).Expect(http.StatusOK)
			o.match(line, object{"plan_id": cited.ID}).Problem(http.StatusConflict)
			assert.Equal(t, []money.Amount{6100, 0}, []money.Amount{o.paid(named), o.paid(cited)})
			assert.False(t, o.queued(line))
		})

		story("what is not ours stays dismissed", func(t *testing.T) {
			o.load(unmatched, row("62.00", "Tax office", "refund"))
			line := o.newest()
			o.Post("/v1/exceptions/actions", object{"action": "dismiss", "ids": []string{line.ID}}).Expect(http.StatusOK)

			o.load(known, row("62.00", "Tax office", "refund"))
			assert.Equal(t, reconcile.Dismissed, o.newest().State)
			o.load(unmatched, row("62.00", "Someone else", "a gift"))

			nameAfter := func(days int) string {
				require.NoError(t, o.App.Reconcile.ForgetStrangers(t.Context(), time.Now().AddDate(0, 0, days)))

				return apptest.Decode[reconcile.BankLine](o.Get("/v1/bank-lines/" + line.ID)).Name
			}

			assert.Equal(t, []string{"Tax office", ""}, []string{nameAfter(89), nameAfter(91)})
			assert.Equal(t, "Someone else", o.newest().Name, "a line that waits keeps its name")
			o.load(known, row("62.00", "Tax office", "refund"))
		})

		story("nothing is guessed", func(t *testing.T) {
			d, other := o.owes("Hal"), o.owes("Ivy")

			o.load(unmatched, row("63.00", "", d.reference+" "+other.reference))
			o.load(unmatched, strings.Replace(row("63.00", "", d.reference), "EUR", "USD", 1))
			o.match(o.newest(), object{"plan_id": d.ID}).Problem(http.StatusUnprocessableEntity)
			o.load(unmatched, strings.Replace(row("63.00", "", d.reference), today, "2027-03-01", 1))
			assert.Contains(t, o.newest().Why, "future")
			o.load(counts{0, 0, 2, 0}, bank.Statement(bank.Entry(today, -6300, "ICDT", bank.At("TxDtls/RmtInf/Ustrd", d.reference)),
				strings.Replace(bank.Transfer(today, 6300, "", d.reference, ""), "BOOK", "PDNG", 1)))
			assert.Zero(t, o.paid(d)+o.paid(other))
		})

		story("money that a clerk has recorded is not posted again", func(t *testing.T) {
			d := o.owes("Jo")
			record := func(amount int, reference string) string {
				return apptest.Decode[struct{ ID string }](
					o.Post(d.Path("payments"), object{"amount": amount, "reference": reference}).Expect(http.StatusCreated),
				).ID
			}

			o.Post(d.Path("payments", record(3000, d.reference), "reverse"), nil).Expect(http.StatusOK)
			o.load(matched, row("30.00", "", d.reference))

			record(1000, d.reference)
			o.load(known, row("10.00", "", d.reference))

			record(2000, "wire")
			o.load(unmatched, row("20.00", "", d.reference))
			assert.Equal(t, []string{"duplicate"}, o.match(o.newest(), object{"plan_id": d.ID}).Problem(http.StatusConflict).Fields())
			assert.EqualValues(t, 6000, o.paid(d))

			o.match(o.newest(), object{"plan_id": d.ID, "duplicate": true}).Expect(http.StatusOK)
			assert.EqualValues(t, 8000, o.paid(d))
		})

		story("one transfer that two formats give differently is not posted twice unasked", func(t *testing.T) {
			d := o.owes("Ned")
			early := bank.Transfer("2027-01-29", 4100, "", d.reference, "")

			o.load(matched, bank.Statement(strings.Replace(early, "<BkTxCd>", bank.At("ValDt/Dt", today)+"<BkTxCd>", 1)))
			o.load(unmatched, row("41.00", "", d.reference))

			o.load(unmatched, bank.Statement(bank.Transfer(today, 4200, "Ned", "dues", "")))
			o.match(o.newest(), object{"plan_id": d.ID}).Expect(http.StatusOK)
			o.load(unmatched, row("42.00", "", "SEPA credit from Ned: dues"))
			o.match(o.newest(), object{"plan_id": d.ID}).Problem(http.StatusConflict)
			assert.EqualValues(t, 8300, o.paid(d))
		})

		story("one transfer that a notification and a statement date differently is not posted twice unasked", func(t *testing.T) {
			d := o.owes("Olga")

			o.load(matched, bank.Notification(bank.Transfer("2027-01-29", 4300, "Olga", d.reference, "B-43")))
			o.load(unmatched, bank.Statement(bank.Transfer(today, 4300, "Olga", d.reference, "B-43")))
			o.load(matched, bank.Statement(bank.Transfer("2027-01-28", 4400, "Olga", d.reference, "B-44")))
			o.load(matched, bank.Notification(bank.Transfer(today, 4400, "Olga", d.reference, "B-45")))
			assert.EqualValues(t, 13100, o.paid(d))
		})

		story("a transfer that the bank takes back waits for a person", func(t *testing.T) {
			d := o.owes("Pia")
			undone := bank.Entry(today, -4500, "RCDT", bank.At("TxDtls/RmtInf/Ustrd", d.reference))

			for _, file := range []string{
				bank.Statement(strings.Replace(undone, "<Sts>", bank.At("RvslInd", "true")+"<Sts>", 1)),
				row("-46.00", "Pia", "Reversal of "+d.reference),
			} {
				o.load(unmatched, file)
				assert.Contains(t, o.newest().Why, "reverse that payment")
			}
		})

		story("a workbook is read as its CSV would be", func(t *testing.T) {
			d, book := o.owes("Quin"), excelize.NewFile()

			require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]string{"Booking date", "Amount", "Currency", "Reference"}))
			require.NoError(t, book.SetSheetRow("Sheet1", "A2", &[]any{apptest.Time(t, today), 47.1, "EUR", d.reference}))
			require.NoError(t, book.SetSheetRow("Sheet1", "A3", &[]any{apptest.Time(t, today), -3, "EUR", "Account fee"}))

			file, err := book.WriteToBuffer()
			require.NoError(t, err)

			o.load(counts{1, 0, 1, 0}, file.String())
			o.load(known, row("47.10", "", d.reference))
			assert.EqualValues(t, 4710, o.paid(d))
		})

		story("more than is owed is held as overpaid", func(t *testing.T) {
			d := o.owes("Kit")
			o.load(matched, row("1000.01", "", d.reference))
			assert.EqualValues(t, 1, o.RereadPlan(d.Plan).Overpaid)
		})

		story("a file for another account changes nothing", func(t *testing.T) {
			d := o.owes("Lou")
			file := strings.Replace(bank.Statement(bank.Transfer(today, 5000, "", d.reference, "")), bank.Account, "BE68539007547034", 1)

			assert.Contains(t, o.Post("/v1/bank-reports", file).Problem(http.StatusUnprocessableEntity).Detail, "account, ending 7034")
			o.Post("/v1/bank-reports", strings.ReplaceAll(bank.Returns("270201", bank.Return("X", 5, "R01")), bank.Company, "9999999999")).
				Problem(http.StatusUnprocessableEntity)
			assert.Zero(t, o.paid(d))
		})

		story("account numbers are not kept, and an erasure takes the name", func(t *testing.T) {
			d := o.owes("Max Mustermann")
			o.load(unmatched, row("64.00", "Max Mustermann",
				"2027-02-01 /IBAN/NL46ABNA0499998748/ DE02 1203 0000 0000 2020 51 from 8812345678 or 744-5678-99 no. 1042"))
			assert.Equal(t, "2027-02-01 /IBAN/…8748/ …2051 from …5678 or …7899 no. 1042", o.newest().Text)

			o.Post(d.Path("cancel"), nil).Expect(http.StatusOK)
			o.Post("/v1/payers/"+d.PayerID+"/erase", object{"reason": "asked"}).Expect(http.StatusOK)
			assert.Empty(t, o.newest().Name+o.newest().Text)
		})

		story("a schedule's reference pays its occurrence", func(t *testing.T) {
			schedule := apptest.Decode[struct{ ID installment.ScheduleID }](o.Post("/v1/schedules", object{
				"amount": 2900, "currency": "EUR", "collection": "manual", "cron": "0 9 * * *", "payer": object{"external_id": "gym"},
			}).Expect(http.StatusCreated))
			file := row("15.00", "", string(installment.ReferenceOf(schedule.ID))) // a part cannot be paid ahead

			o.load(unmatched, file)
			o.Advance("2027-02-01T10:00:00Z")
			assert.Equal(t, matched, o.send(file, ""), "a line that waits has another chance")
			assert.Equal(t, known, o.send(file, ""))
		})
	})
}
