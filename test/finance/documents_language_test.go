package finance

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tranche-billing/tranche/domain/installment"
)

func TestAPayersLanguageIsImportedKeptChangedAndErased(t *testing.T) {
	s := startWithLetterhead(t, "")
	payer := installment.PayerIDOf("m-1")
	path := "/v1/payers/" + string(payer)
	language := func() string { return statementOf(s, string(payer), "").Language }

	const header = "plan_id,payer_id,payer_language,gateway,token,currency,amount,due_date\n"

	assert.Contains(t, string(s.Post("/v1/imports", header+"a,m-1,German,acme,t,EUR,9.00,2027-09-01\n").Body), "must be one of de, en")

	s.Post("/v1/imports", header+"a,m-1,,acme,t,EUR,9.00,2027-09-01\na,m-1,DE,acme,t,EUR,9.00,2027-10-01\n")
	s.Settle()
	assert.Equal(t, "de", language())

	s.Enqueue(object{"amount": 100, "payer": object{"external_id": "m-1", "name": "Sample Payer"}})
	assert.Equal(t, "de", language(), "a create that gives none keeps it")

	s.Enqueue(object{"amount": 100, "payer": object{"external_id": "m-1", "language": "fr"}})
	assert.Equal(t, "fr", language())

	post(s, path, object{"language": ""})
	assert.Equal(t, "en", language())

	post(s, path, object{"language": "es"})
	assert.Contains(t, string(s.Get(path).Expect(http.StatusOK).Body), `"language":"es"`)

	post(s, path+"/erase", object{"reason": "They asked"})
	assert.NotContains(t, string(s.Get(path).Body), "language")
}
