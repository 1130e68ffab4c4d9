package finance

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tranche-billing/tranche/internal/testkit/apptest"
)

func TestARowOfTotalsMayAddUpCountsToo(t *testing.T) {
	s := apptest.Start(t, apptest.Options{})

	const (
		path = "/v1/imports/schedules?dry_run=true"
		two  = "schedule_id,payer_id,gateway,token,currency,amount,start_date,interval,count,late_fee,grace_days\n" +
			"a,c,acme,tok_1,USD,10,2027-03-01,month,12,1,5\nb,d,acme,tok_2,USD,15,2027-03-01,month,6,1,5\n"
	)

	assert.Equal(t, 2, upload(s, path, two+"Total,,,,,25,,,18,2,10\n").Rows)
	assert.Contains(t, s.Post(path, two+",,,,,30,,,18,,\n").Problem(http.StatusUnprocessableEntity).Detail, "row of totals")
}
