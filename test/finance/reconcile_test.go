package finance

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/internal/finance/reconcile"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
)

// counts are those of matched, unmatched, ignored and already here.
type counts [4]int

var (
	matched   = counts{1, 0, 0, 0}
	unmatched = counts{0, 1, 0, 0}
	known     = counts{0, 0, 0, 1}
)

// reconciler is a service with both bank gateways, on Monday 1 February 2027.
type reconciler struct{ *apptest.Service }

func openReconciler(t testing.TB, dsn string) reconciler {
	return reconciler{apptest.Start(t, apptest.Options{
		DSN: dsn, Now: "2027-02-01T06:00:00Z", Configure: apptest.Banks(t, "notice_days: 0"),
	})}
}

// stories runs each story on every database. They share a service, so each has payers and amounts of its own.
func stories(t *testing.T, run func(story func(string, func(*testing.T)), o reconciler)) {
	testdb.Each(t, func(t *testing.T, dsn string) {
		o := openReconciler(t, dsn)

		run(func(name string, tell func(*testing.T)) {
			t.Run(name, func(t *testing.T) {
				o.ReportTo(t)
				tell(t)
			})
		}, o)

		o.ReportTo(t)
		o.Verify()
	})
}

func (o reconciler) send(file, query string) counts {
	o.T.Helper()

	report := apptest.Decode[reconcile.BankReport](o.Post("/v1/bank-reports"+query, file).Expect(http.StatusOK))
	o.Settle()

	return counts{report.Matched, report.Unmatched, report.Ignored, report.AlreadyHere}
}

// load holds every file to the same promises: its dry run says what it does, and a second loading does nothing.
func (o reconciler) load(want counts, file string) {
	o.T.Helper()

	before := o.ledger()
	require.Equal(o.T, want, o.send(file, "?dry_run=true"), "the dry run")
	require.Equal(o.T, before, o.ledger())
	require.Equal(o.T, want, o.send(file, ""))

	after := o.ledger()
	require.Equal(o.T, counts{0, 0, want[2], want[0] + want[1] + want[3]}, o.send(file, ""), "the second time")
	require.Equal(o.T, after, o.ledger())
}

func (o reconciler) ledger() (entries int64) {
	require.NoError(o.T, o.App.DB.Read(o.T.Context()).Table("ledger").Count(&entries).Error)

	return entries
}

// newest is the last line that was stored.
func (o reconciler) newest() reconcile.BankLine {
	return apptest.Decode[apptest.List[reconcile.BankLine]](o.Get("/v1/bank-lines?limit=1").Expect(http.StatusOK)).Data[0]
}

func (o reconciler) match(line reconcile.BankLine, input object) apptest.Response {
	defer o.Settle()

	return o.Post("/v1/bank-lines/"+line.ID+"/match", input)
}

func (o reconciler) queued(line reconcile.BankLine) bool {
	return strings.Contains(string(o.Get("/v1/exceptions?kind=bank_line").Expect(http.StatusOK).Body), line.ID)
}
