package finance

import (
	"fmt"
	"maps"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
)

// subscribe makes a member's schedule of 49.00, and gives its path.
func (o office) subscribe(member int, cron string, fields object) string {
	maps.Copy(fields, euros(member, ""))
	delete(fields, "due_date")
	fields["cron"] = cron

	return "/v1/schedules/" + apptest.Decode[struct{ ID string }](o.Post("/v1/schedules", fields).Expect(http.StatusCreated)).ID
}

func TestAnOccurrenceIsMadeWhenItsFileIsSealedAndCollectedOnItsDay(t *testing.T) {
	t.Parallel()

	testdb.Each(t, func(t *testing.T, dsn string) {
		o := openOn(t, dsn, noNotice+", lead_days: 2")
		o.subscribe(1, "0 9 3 * *", object{"fees": object{"setup": 1000}})
		o.subscribe(2, "0 9 4 * *", object{})
		leaver := o.subscribe(3, "0 9 3 * *", object{})

		assert.Equal(t, 3, apptest.Decode[apptest.BankFile](o.Post(sealEuro, object{"dry_run": true})).Count)
		assert.Empty(t, o.Summary(), "a dry run makes no occurrence")
		o.Post(leaver+"/cancel", nil).Expect(http.StatusOK)

		trial := apptest.Decode[apptest.BankFile](o.Post(sealEuro, object{"dry_run": true}).Expect(http.StatusOK))
		file := apptest.Decode[apptest.BankFile](o.Post(sealEuro, object{"fingerprint": trial.Fingerprint}).Expect(http.StatusCreated))
		assert.Equal(t, "2027-03-03 5900", fmt.Sprint(file.CollectOn, " ", int(file.Total)))
		assert.Equal(t, []string{"M-1", "M-1"}, mandates(o.send(file)))
		assert.Equal(t, map[string]int{"pending": 2}, o.Summary())

		o.Advance("2027-03-03T10:00:00Z")
		assert.Equal(t, []string{"M-2"}, mandates(o.send(o.Seal("euro"))), "its own time makes it no second time")
		o.Verify()
	})
}

func TestAnOccurrenceThatMustWaitForItsNoticeIsNotMadeAhead(t *testing.T) {
	t.Parallel()

	o := open(t, "lead_days: 1")
	o.subscribe(1, "0 9 2 * *", object{})
	o.Enqueue(euros(2, "2027-03-02"))

	o.refusal(sealEuro, nil)
	assert.Equal(t, map[string]int{"scheduled": 1}, o.Summary())
}

func TestARestoreMakesAgainAnOccurrenceThatWasSealedAhead(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice)
	o.subscribe(1, "0 9 2 * *", object{})
	backup := o.snapshot()
	require.Len(t, o.send(o.Seal("euro")), 1)

	o.swap(backup)
	assert.Equal(t, map[string]int{"pending": 1}, o.Summary())

	o.Post(reconcileEuro, nil).Expect(http.StatusOK)
	o.Post("/v1/collection/resume", nil).Expect(http.StatusOK)
	o.Advance("2027-03-02T10:00:00Z")
	assert.Contains(t, o.refusal(sealEuro, nil), "no debit is ready")
	o.Verify()
}
