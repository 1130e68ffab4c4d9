package finance

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/finance/bankfiles"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
	"github.com/tranche-billing/tranche/persistence/books"
	"github.com/tranche-billing/tranche/runtime"
)

func TestAFileHoldsWhatIsReadyAndIsPaidAtTheEndOfItsWindow(t *testing.T) {
	t.Parallel()

	testdb.Each(t, func(t *testing.T, dsn string) {
		o := openOn(t, dsn, noNotice)
		due, later := o.Enqueue(euros(1, "2027-03-02")), o.Enqueue(euros(2, "2027-03-03"))
		cancelled, cheque := o.Enqueue(euros(3, "2027-03-01")), o.Enqueue(euros(4, "2027-03-01"))

		o.Advance("2027-03-01T10:00:00Z")
		o.Post(cancelled.Path("cancel"), nil).Expect(http.StatusOK)
		o.Post("/v1/plans/"+cheque.PlanID+"/payments", object{"amount": 900}).Expect(http.StatusCreated)

		trial := apptest.Decode[apptest.BankFile](o.Post(sealEuro, object{"dry_run": true}).Expect(http.StatusOK))
		assert.Equal(t, "scheduled", o.status(due))
		o.Post(sealEuro, object{"fingerprint": "another"}).Expect(http.StatusConflict)

		file := apptest.Decode[apptest.BankFile](o.Post(sealEuro, object{"fingerprint": trial.Fingerprint}).Expect(http.StatusCreated))
		assert.Equal(t, []any{2, 8900, "2027-03-02"}, []any{file.Count, int(file.Total), file.CollectOn})
		assert.Equal(t, []string{"pending", "scheduled"}, []string{o.status(due), o.status(later)})
		assert.Contains(t, o.refusal(sealEuro, nil), "no debit is ready")

		debits := o.send(file)
		assert.Equal(t, []string{"M-1", "M-4"}, mandates(debits))
		assert.Equal(t, seen{o.Reread(due).Attempts[0].ChargeID, "49.00", "M-1", false, apptest.PayerIBAN}, debits[0])

		content := o.Download(file)
		o.Restart("")
		assert.Equal(t, content, o.Download(file))
		o.As(o.MakeKey("viewer")).Get(file.Path("content")).Expect(http.StatusForbidden)
		assert.Equal(t, 3, strings.Count(string(o.Get("/v1/audit?subject="+file.ID).Body), `"bank_file.download"`))

		o.Post(due.Path("cancel"), nil).Expect(http.StatusAccepted)
		o.refusal(due.Path("resolve"), object{"outcome": "not_charged", "reference": "call"})

		o.Advance("2027-03-09T23:00:00Z")
		assert.Equal(t, "pending", o.status(cheque))
		o.Advance("2027-03-10")
		assert.Equal(t, []string{"paid", "paid", "scheduled"}, []string{o.status(due), o.status(cheque), o.status(later)})
		o.Verify()
	})
}

func TestAFileThatWasNeverDownloadedPaysNothingAndCanBeVoidedOnce(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice)
	due := o.Enqueue(euros(1, "2027-03-02"))
	first := o.Seal("euro")

	o.Advance("2027-03-15T08:00:00Z")
	assert.Equal(t, "pending", o.status(due))

	o.Post(first.Path("void"), nil).Expect(http.StatusOK)
	assert.Equal(t, "scheduled", o.status(due))
	o.refusal(first.Path("void"), nil)
	o.Get(first.Path("content")).Expect(http.StatusConflict)

	second := o.Seal("euro")
	o.send(second)
	o.Advance("2027-03-30T08:00:00Z")
	assert.Equal(t, "paid", o.status(due))

	assert.Contains(t, o.refusal(second.Path("void"), nil), "never_sent")
	o.Post(second.Path("void"), object{"never_sent": true}).Expect(http.StatusOK)
	assert.EqualValues(t, 4900, o.Reread(due).Balance, "what was only presumed is owed again")

	o.Advance("2027-04-07T08:00:00Z")
	third := o.Seal("euro")
	o.bounce(third, "AM04", installment.RetryLater)
	assert.Contains(t, o.refusal(third.Path("void"), object{"never_sent": true}), "it was sent")
	o.Verify()
}

func TestNoFileIsSealedWhoseDebitsTheBooksDisagreeWith(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice)
	due := o.Enqueue(euros(1, "2027-03-02"))
	o.Exec("CREATE TRIGGER meanwhile AFTER INSERT ON bank_debits BEGIN UPDATE bank_debits SET amount = amount + 1; END")

	assert.Contains(t, o.refusal(sealEuro, nil), "a debit changed")
	assert.Empty(t, o.files())
	assert.Equal(t, "scheduled", o.status(due))
}

func TestSealingsAtOncePutEachDebitInOneFile(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice)
	o.EnqueueMany(40, object{"currency": "EUR", "payment_method": apptest.SEPAMandate(nil)})

	var sealings sync.WaitGroup
	for range 4 {
		sealings.Go(func() { _, _ = o.Try(o.Request(http.MethodPost, sealEuro, nil)) })
	}

	sealings.Wait()
	require.Len(t, o.files(), 1)
	assert.Len(t, o.send(o.files()[0]), 40)
}

func TestStopAllStopsSealingByAPersonAndByTheCronLine(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice+`, cron: "0 14 * * 1-5"`)
	o.Enqueue(euros(1, "2027-03-02"))
	o.Enqueue(euros(2, "2027-03-27"))

	o.Post("/v1/collection/pause", nil).Expect(http.StatusOK)
	assert.Contains(t, o.refusal(sealEuro, nil), "stopped")
	o.Advance("2027-03-02")
	assert.Empty(t, o.files())

	o.Post("/v1/collection/resume", nil).Expect(http.StatusOK)
	o.Advance("2027-04-01")

	files := o.files()
	require.Len(t, files, 2)
	assert.Equal(t, []string{"2027-03-30", "2027-03-03"}, []string{files[0].CollectOn, files[1].CollectOn}, "Easter is passed over")
}

func TestAHeldGatewayMakesNoFileUntilItIsResumed(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice+`, cron: "0 9 * * *"`)
	due := o.Enqueue(euros(1, "2027-03-02"))
	require.NoError(t, o.App.Books.PlaceHold(t.Context(), "euro", books.Hold{Code: "AG02", At: o.Clock.Now()}))

	assert.Contains(t, o.refusal(sealEuro, nil), "held")
	o.Advance("2027-03-01T10:00:00Z")
	assert.Equal(t, "scheduled", o.status(due))

	o.Post("/v1/gateways/euro/resume", nil).Expect(http.StatusOK)
	assert.Equal(t, 1, o.Seal("euro").Count)
}

func TestASEPADebitWaitsForItsDaysOfNotice(t *testing.T) {
	t.Parallel()

	o := open(t, "lead_days: 1")
	due := o.Enqueue(euros(1, "2027-03-02"))

	o.refusal(sealEuro, nil)
	assert.Equal(t, "notice", o.Reread(due).DelayedBy)
	o.Advance("2027-03-11T08:00:00Z")
	o.refusal(sealEuro, nil)
	o.Advance("2027-03-12T08:00:00Z")
	assert.Equal(t, "2027-03-15", o.Seal("euro").CollectOn)
}

func TestACHRetriesFollowNachasRules(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice)
	enqueue := func(payer string, fields object) apptest.Installment {
		fields["amount"], fields["payer"], fields["payment_method"] = 5000, object{"external_id": payer}, apptest.ACHMandate(nil)

		return o.Enqueue(fields)
	}
	descriptions := func(file apptest.BankFile) (all []string) {
		for line := range strings.Lines(o.Download(file)) {
			if line[0] == '5' {
				all = append(all, strings.TrimSpace(line[53:63]))
			}
		}

		return all
	}

	whole, part := enqueue("whole", object{"fees": object{"return": 1500}}), enqueue("part", object{})
	late := enqueue("late", object{"retry_days": []int{180}})

	first := o.Seal("dollars")
	assert.Equal(t, []string{"PAYMENT"}, descriptions(first))
	assert.Contains(t, o.Download(first), "091000010000003\n")

	o.Advance("2027-03-03T08:00:00Z")
	o.bounce(first, "R01", installment.RetryLater)
	o.Post("/v1/plans/"+part.PlanID+"/payments", object{"amount": 1000}).Expect(http.StatusCreated)

	var sent []string

	for day := range 8 {
		o.Advance(apptest.Time(t, "2027-03-04T08:00:00Z").AddDate(0, 0, day).Format("2006-01-02T15:04:05Z"))

		if answer := o.Post("/v1/gateways/dollars/files", nil); answer.Status == http.StatusCreated {
			file := apptest.Decode[apptest.BankFile](answer)
			sent = append(sent, descriptions(file)...)
			o.bounce(file, "R01", installment.RetryLater)
		}
	}

	assert.Equal(t, []string{"RETRY PYMT", "RETRY PYMT"}, sent)
	assert.Len(t, o.Reread(whole).Attempts, 3)
	assert.Len(t, o.Reread(part).Attempts, 1)

	o.Restart("2027-09-01")

	for _, each := range []apptest.Installment{whole, part, late} {
		assert.Equal(t, "network_cap", o.Reread(each).StoppedBy)
	}

	o.Post("/v1/plans/"+whole.PlanID+"/payments", object{"amount": 5000}).Expect(http.StatusCreated)
	o.Advance("2027-09-02T10:00:00Z")
	assert.Equal(t, []string{"RETURN FEE"}, descriptions(o.Seal("dollars")))

	o.Verify()
}

func TestALoanThatIsSealedAheadOfItsDayKeepsItsAmounts(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice+", lead_days: 3")
	plan := o.MakePlan(object{
		"total": 1000000, "payment_method": apptest.ACHMandate(nil), "interest": object{"annual_rate": "12"},
		"schedule": object{"start": "2027-04-01", "count": 3, "interval": "month"},
	})

	o.Advance("2027-03-29T08:00:00Z")
	o.Download(o.Seal("dollars"))
	o.Advance("2027-04-08")

	after := o.RereadPlan(plan)
	assert.Equal(t, "paid", after.Installments[0].Status)
	assert.Equal(t, plan.Balance-plan.Installments[0].Amount, after.Balance)
	o.Verify()
}

func TestAPlaceInAVoidFileThatIsOfferedLateIsWithdrawnOrRefused(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice)
	o.Enqueue(euros(1, "2027-03-02"))
	file := o.Seal("euro")
	o.Post(file.Path("void"), nil).Expect(http.StatusOK)

	late, until := o.Enqueue(euros(2, "2027-03-02")), o.Clock.Now().Add(12*time.Hour)
	offer := func(serial int) {
		message := protocol.Present{
			Filing: installment.Filing{Gateway: "euro", On: calendar.DateOf(until, time.UTC).AddDays(2)},
			File:   file.ID, Serial: serial, Until: until,
		}
		_, err := runtime.Ask[protocol.Presented](t.Context(), o.App.Node, protocol.Billing(installment.PayerIDOf("member-2"), late.ID), message)
		require.NoError(t, err)
	}

	offer(2)
	require.NoError(t, o.App.BankFiles.Tend(t.Context()))
	require.Len(t, o.Reread(late).Attempts, 1)
	assert.Equal(t, "scheduled", o.status(late))

	o.Wait(25 * time.Hour)
	offer(3)
	assert.Len(t, o.Reread(late).Attempts, 1)
}

func TestWhatTheBankCollectsOfAVoidFileStaysPaid(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice)
	due := o.Enqueue(euros(1, "2027-03-02"))
	file := o.Seal("euro")
	o.Post(file.Path("void"), nil).Expect(http.StatusOK)

	debits, err := o.App.Books.BankDebitsOfFile(t.Context(), file.ID, 0, 1)
	require.NoError(t, err)
	require.NoError(t, o.App.BankFiles.Apply(t.Context(), []bankfiles.Outcome{{Debit: debits[0], Status: installment.ChargeSucceeded}}))
	require.NoError(t, o.App.BankFiles.Tend(t.Context()))

	assert.Equal(t, "paid", o.status(due))
}

func TestALateRejectTakesBackADebitWhoseInstallmentARestoreLost(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice)
	o.Enqueue(euros(1, "2027-03-02"))

	debits, err := o.App.Books.BankDebitsOfFile(t.Context(), o.Seal("euro").ID, 0, 1)
	require.NoError(t, err)

	lost := debits[0]
	lost.Installment, lost.Reference, lost.Status = "inst_01MBN3M0M0G6C7QF28GGDPDRS60001", "01MBN3M0M0G6C7QF28GGDPDRS60001-1", ""

	for _, status := range []installment.ChargeStatus{installment.ChargeSucceeded, installment.ChargeDeclined} {
		require.NoError(t, o.App.BankFiles.Apply(t.Context(), []bankfiles.Outcome{{Debit: lost, Status: status}}))
	}

	payer, err := o.App.Books.Payer(t.Context(), installment.PayerIDOf(lost.Payer))
	require.NoError(t, err)
	require.Len(t, payer.Unmatched, 1)
	assert.Equal(t, installment.ChargeReturned, payer.Unmatched[0].Charge.Status)
}
