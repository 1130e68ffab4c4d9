package finance

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/internal/testkit/apptest"
)

func TestAFileBringsMandatesAndNoAccountIsKeptOrShownWhole(t *testing.T) {
	t.Parallel()

	const (
		columns = "plan_id,payer_id,gateway,currency,amount,due_date,mandate,holder,signed_on,IBAN,routing,account,account_type\n"
		gym     = "a,m-1,euro,EUR,49.00,2027-01-04,M-1,Sample Payer,2026-12-01,de02 1203 0000 0000 2020 51,,,\n"
		school  = "b,m-2,dollars,USD,80.00,2027-01-04,A-1,Sample Payer,2026-12-01,,231380104,8812345678,Savings\n"
	)

	s := apptest.Start(t, apptest.Options{Configure: apptest.Banks(t, "notice_days: 0")})

	var wrong []string

	for _, each := range s.Post("/v1/imports", columns+gym+
		"c,m-1,euro,EUR,49.00,2027-02-04,M-1,Sample Payer,2026-12-01,NL91ABNA0417164300,,,\n"+
		"d,m-3,euro,EUR,49.00,2027-02-04,M-3,Sample Payer,2026-12-01,NL91ABNA0417164301,,,\n"+
		"e,m-4,euro,USD,49.00,2027-02-04,M-4,Sample Payer,2026-12-01,NL91ABNA0417164300,,,\n"+
		"f,m-5,acme,USD,49.00,2027-02-04,,,,,,,\n").Problem(http.StatusUnprocessableEntity).Errors {
		wrong = append(wrong, each.Column)
	}

	assert.Equal(t, []string{"mandate", "iban", "currency", "token"}, wrong)

	held := apptest.Decode[struct{ ID string }](s.Post("/v1/imports?hold", columns+gym+school).Expect(http.StatusOK)).ID
	shown := string(s.Get("/v1/imports/"+held).Body) + string(s.Post("/v1/imports?dry_run", columns+gym+school).Body)

	var staged string

	require.NoError(t, s.App.DB.Read(t.Context()).Raw("SELECT items FROM import_chunks").Scan(&staged).Error)
	assert.Contains(t, staged, "M-1")
	assert.Contains(t, shown, "…2051")
	assert.NotRegexp(t, `1203 ?0000|8812345678`, staged+shown)

	s.Post("/v1/imports/"+held+"/confirm", nil).Expect(http.StatusAccepted)
	s.Await(map[string]int{"scheduled": 2})
	assert.Contains(t, string(s.Post("/v1/imports", columns+gym+school).Body), `"plans_unchanged":2`)
	assert.Contains(t, s.Download(s.Seal("euro")), apptest.PayerIBAN)
	assert.Contains(t, s.Download(s.Seal("dollars")), "637231380104"+apptest.PayerAccount)
}
