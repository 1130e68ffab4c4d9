package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/finance/bulk"
	"github.com/tranche-billing/tranche/internal/secret"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/fakegateway"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
	"github.com/tranche-billing/tranche/runtime"
)

func previewJob(s *apptest.Service, action, filter string, input object) bulk.Job {
	s.T.Helper()

	asked := object{"action": action, "filter": filter, "input": input}

	return apptest.Decode[bulk.Job](s.Post("/v1/bulk-jobs", asked).Expect(http.StatusCreated))
}

func jobPath(job bulk.Job) string { return "/v1/bulk-jobs/" + string(job.ID) }

func runJob(s *apptest.Service, job bulk.Job) bulk.Job {
	s.T.Helper()
	s.Post(jobPath(job)+"/start", nil).Expect(http.StatusAccepted)

	return endOf(s, job)
}

func endOf(s *apptest.Service, job bulk.Job) bulk.Job {
	s.Settle()

	return apptest.Decode[bulk.Job](s.Get(jobPath(job)))
}

func TestAJobDoesJustWhatItsPreviewShowed(t *testing.T) {
	t.Parallel()

	testdb.Each(t, func(t *testing.T, dsn string) {
		s := apptest.Start(t, apptest.Options{DSN: dsn})
		north := func() apptest.Plan { return s.MakePlan(labelled(twoMonths(), "north")) }
		plain, paidSince, cancelled, south := north(), north(), north(), s.MakePlan(labelled(twoMonths(), "south"))
		s.Post(cancelled.Path("cancel"), nil).Expect(http.StatusOK)

		job := previewJob(s, "plan.write_off", "metadata[campus]=north", nil)
		assert.Equal(t, []int{3, 2, 1}, []int{job.Count, job.Ready, job.Refused})
		assert.Equal(t, []bulk.Sum{{Currency: "USD", Count: 2, Before: 40000}}, job.Preview)
		assert.EqualValues(t, 20000, s.RereadPlan(plain).Balance)

		madeSince := north()
		s.Post(paidSince.Path("payments"), object{"amount": 100}).Expect(http.StatusCreated)

		s.As(s.MakeKey("viewer")).Post(jobPath(job)+"/start", nil).Problem(http.StatusForbidden)
		s.As(s.MakeKey("operator")).Post(jobPath(job)+"/start", because("Campus closed")).Expect(http.StatusAccepted)
		s.Post(jobPath(job)+"/start", nil).Problem(http.StatusConflict)

		job = endOf(s, job)
		assert.Equal(t, bulk.Finished, job.Status)
		assert.Equal(t, []bulk.Sum{{Currency: "USD", Count: 1, Before: 20000}}, job.Totals)

		for want, plans := range map[money.Amount][]apptest.Plan{0: {plain}, 19900: {paidSince}, 20000: {south, madeSince}} {
			for _, plan := range plans {
				assert.EqualValues(t, want, s.RereadPlan(plan).Balance)
			}
		}

		assert.Equal(t, []string{paidSince.ID, cancelled.ID}, idsAt(s, jobPath(job)+"/items?status=refused"))
		assert.Contains(t, string(s.Get("/v1/exports/bulk-items?job_id="+string(job.ID)).Body), "changed since the preview")

		type line struct{ Action, Who, Reason string }

		lines := apptest.Decode[apptest.List[line]](s.Get("/v1/audit?limit=1")).Data
		assert.Equal(t, []line{{"plan.write_off", job.StartedBy, "Campus closed"}}, lines)
		assert.NotEqual(t, job.CreatedBy, job.StartedBy)
		s.Verify()
	})
}

func TestARequestThatIsWrongForManyIsRefused(t *testing.T) {
	t.Parallel()

	s := apptest.Start(t, apptest.Options{})
	s.MakePlan(twoMonths())

	yen := twoMonths()
	yen["currency"] = "JPY"
	s.MakePlan(yen)

	for _, wrong := range []struct {
		field, action, filter string
		input                 object
	}{
		{"action", "plan.create", "", nil},
		{"action", "plan.reverse_payment", "", nil},
		{"filter.statsu", "plan.pause", "statsu=active", nil},
		{"filter", "plan.pause", "payer_id=", nil},
		{"filter", "plan.credit", "", object{"amount": 500}},
		{"input.amount", "plan.credit", "currency=USD", object{"amount": "5.00"}},
		{"input.amount", "plan.credit", "currency=USD", nil},
		{"input.dry_run", "plan.pause", "", object{"dry_run": false}},
		{"input.payment_method", "plan.change_method", "", object{"payment_method": apptest.Method("tok_2")}},
		{"input.email", "payer.update", "", object{"email": "payer@example.com"}},
	} {
		answer := s.Post("/v1/bulk-jobs", object{"action": wrong.action, "filter": wrong.filter, "input": wrong.input})
		assert.Equal(t, []string{wrong.field}, answer.Problem(http.StatusUnprocessableEntity).Fields(), wrong)
	}

	assert.Empty(t, idsAt(s, "/v1/bulk-jobs"))
	assert.Len(t, previewJob(s, "plan.pause", "", nil).Preview, 2)
	assert.Equal(t, 1, runJob(s, previewJob(s, "payer.update", "", object{"language": "de"})).Done)

	paid := runJob(s, previewJob(s, "payer.record_payment", "", object{"amount": 500, "currency": "JPY"}))
	assert.Equal(t, []bulk.Sum{{Currency: "JPY", Count: 1, Before: 20000, After: 19500}}, paid.Totals)
	assert.Equal(t, 4, runJob(s, previewJob(s, "installment.skip", "", nil)).Done)
}

// A node that dies has done items that it has not recorded. Forgetting the record of a finished job is the worst case.
func TestAJobThatIsTakenUpAgainRefundsEachOnce(t *testing.T) {
	t.Parallel()

	s := apptest.Start(t, apptest.Options{})
	s.EnqueueMany(5, object{"amount": 2000})
	s.Settle()

	job := runJob(s, previewJob(s, "installment.refund", "status=paid", object{"amount": 500}))
	assert.Equal(t, []bulk.Sum{{Currency: "USD", Count: 5, Refunded: 2500}}, job.Preview)

	for _, status := range []bulk.Status{bulk.Running, bulk.Stopping} {
		s.Exec("UPDATE bulk_items SET outcome = 'ready'")
		s.Exec("UPDATE bulk_jobs SET status = ?, ready = 5, done = 0, lease_ends = 0", status)

		assert.Equal(t, job, endOf(s, job))
		assert.Len(t, s.Gateway.Calls(fakegateway.RefundCall), 5)
	}
}

func TestAStoppedJobLeavesTheRestAlone(t *testing.T) {
	t.Parallel()

	s := apptest.Start(t, apptest.Options{})
	s.EnqueueMany(3, object{"amount": 2000, "due_date": "2027-06-01"})

	dropped, started := previewJob(s, "installment.cancel", "", nil), previewJob(s, "installment.cancel", "", nil)
	s.Post(jobPath(dropped)+"/stop", nil).Expect(http.StatusOK)
	s.Post(jobPath(dropped)+"/start", nil).Problem(http.StatusConflict)

	// Another node has the job, and dies.
	s.Exec("UPDATE bulk_jobs SET holder = 'other', lease_ends = ?", time.Now().Add(time.Hour).UnixMicro())
	s.Post(jobPath(started)+"/start", nil).Expect(http.StatusAccepted)
	s.Post(jobPath(started)+"/stop", nil).Expect(http.StatusOK)
	s.Exec("UPDATE bulk_jobs SET lease_ends = 0")

	started = endOf(s, started)
	assert.Equal(t, []any{bulk.Stopped, 3}, []any{started.Status, started.Skipped})
	assert.Equal(t, 3, s.Summary()["scheduled"])
}

func TestWhatAStoppedJobHasSkippedIsNotDoneByARequestThatComesLate(t *testing.T) {
	t.Parallel()

	testdb.Each(t, func(t *testing.T, dsn string) {
		s := apptest.Start(t, apptest.Options{DSN: dsn})
		one := s.Enqueue(object{"amount": 2000, "due_date": "2027-06-01"})
		job := previewJob(s, "installment.cancel", "", nil)

		s.Exec("UPDATE bulk_jobs SET holder = 'other', lease_ends = ?", time.Now().Add(time.Hour).UnixMicro())
		s.Post(jobPath(job)+"/start", nil).Expect(http.StatusAccepted)
		s.Post(jobPath(job)+"/stop", nil).Expect(http.StatusOK)
		s.Exec("UPDATE bulk_jobs SET lease_ends = 0")
		require.Equal(t, 1, endOf(s, job).Skipped)

		require.Error(t, cancelLate(s, job, one))
		assert.Equal(t, "scheduled", s.Reread(one).Status)
	})
}

func TestWhatAJobHasRefusedIsNotDoneByARequestThatComesLate(t *testing.T) {
	t.Parallel()

	testdb.Each(t, func(t *testing.T, dsn string) {
		s := apptest.Start(t, apptest.Options{DSN: dsn})
		one := s.Enqueue(object{"amount": 2000, "due_date": "2027-06-01"})
		job := previewJob(s, "installment.cancel", "", nil)

		s.Post("/v1/plans/"+one.PlanID+"/payments", object{"amount": 100}).Expect(http.StatusCreated)
		s.Post(jobPath(job)+"/start", nil).Expect(http.StatusAccepted)
		require.Equal(t, 1, endOf(s, job).Refused)

		require.Error(t, cancelLate(s, job, one))
		assert.EqualValues(t, 1900, s.Reread(one).Balance)
	})
}

// cancelLate brings to the actor what another node had sent for a job's first item.
func cancelLate(s *apptest.Service, job bulk.Job, one apptest.Installment) error {
	claim := protocol.Claim{Key: secret.Digest(string(job.ID) + " 1"), Request: secret.Digest("the cancel")}
	late := protocol.Cancel{Command: protocol.Command{Action: "installment.cancel", Claim: claim}}
	_, err := runtime.Ask[protocol.Outcome](s.T.Context(), s.App.Node, protocol.Billing(installment.PayerID(one.PayerID), one.ID), late)

	return err
}

// BenchmarkRaisingThePriceOf5000Schedules is a gym's move, on a store that syncs each commit. It imports its members,
// and raises the price from a date in one action. It ends when each has been told so in German.
func BenchmarkRaisingThePriceOf5000Schedules(b *testing.B) {
	const members = 5000

	var file strings.Builder

	file.WriteString("schedule_id,payer_id,payer_email,payer_language,gateway,token,currency,amount,interval,start\n")

	for member := range members {
		fmt.Fprintf(&file, "M-%d,%[1]d,member%[1]d@example.com,de,acme,tok_%[1]d,EUR,30.00,month,2027-02-01\n", member+1)
	}

	for range b.N {
		b.StopTimer()

		inbox := &apptest.Inbox{Wanted: "Ab dem 1. April 2027 beträgt die Zahlung 35,00"}
		s := apptest.Start(b, apptest.Options{Configure: inbox.Listen(b)})

		b.StartTimer()
		s.Post("/v1/imports/schedules", file.String()).Expect(http.StatusOK)
		b.ReportMetric(b.Elapsed().Seconds(), "s-to-import")

		job := previewJob(s, "schedule.update", "status=active", object{"amount": 3500, "from": "2027-04-01"})
		require.Equal(b, members, runJob(s, job).Done)
		require.EqualValues(b, members, inbox.All.Load())
		require.EqualValues(b, members, inbox.Right.Load())
	}
}
