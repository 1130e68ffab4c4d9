package finance

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/gateway/bank"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
)

const otherIBAN = "NL91ABNA0417164300"

func TestAMandateThatABankWouldRefuseIsRefusedWithItsField(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice)

	for _, each := range []struct {
		field, currency string
		method          object
	}{
		{"payment_method.iban", "EUR", apptest.SEPAMandate(object{"iban": "DE02120300000000202052"})},
		{"payment_method.holder", "EUR", apptest.SEPAMandate(object{"holder": " "})},
		{"payment_method.mandate", "EUR", apptest.SEPAMandate(object{"mandate": "M_1"})},
		{"payment_method.signed_on", "EUR", apptest.SEPAMandate(object{"signed_on": "2028-01-01"})},
		{"payment_method.signed_on", "EUR", apptest.SEPAMandate(object{"signed_on": "2024-02-01"})},
		{"payment_method.bic", "EUR", apptest.SEPAMandate(object{"iban": "CH9300762011623852957"})},
		{"payment_method.kind", "EUR", apptest.SEPAMandate(object{"kind": "ach"})},
		{"payment_method.token", "EUR", apptest.SEPAMandate(object{"token": "tok_1"})},
		{"payment_method.gateway", "EUR", apptest.SEPAMandate(object{"gateway": "acme", "token": "tok_1"})},
		{"payment_method.routing", "USD", apptest.ACHMandate(object{"routing": "231380105"})},
		{"payment_method.sec_code", "USD", apptest.ACHMandate(object{"sec_code": "TEL"})},
		{"currency", "USD", apptest.SEPAMandate(nil)},
	} {
		answer := o.Post("/v1/installments", apptest.With(object{"amount": 100, "currency": each.currency, "payment_method": each.method}))
		assert.Equal(t, []string{each.field}, answer.Problem(http.StatusUnprocessableEntity).Fields())
		assert.NotContains(t, string(answer.Body), "12030000")
	}

	inDollars := o.Enqueue(object{"amount": 100, "due_date": "2027-06-01"})
	o.Post("/v1/plans/"+inDollars.PlanID+"/payment-method", object{"payment_method": apptest.SEPAMandate(nil)}).
		Expect(http.StatusUnprocessableEntity)
}

func TestANewAccountGoesAsAnAmendmentUntilADebitIsPaid(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice)
	due := o.Enqueue(euros(1, "2027-03-02"))
	o.Enqueue(euros(1, "2027-04-01"))
	o.bounce(o.Seal("euro"), "AC04", installment.RetryNever)

	moved := euros(1, "2027-05-03")
	moved["payment_method"] = apptest.SEPAMandate(object{"iban": otherIBAN})
	assert.Contains(t, o.refusal("/v1/installments", moved), "ending 2051")

	o.Post("/v1/payers/"+due.PayerID+"/payment-method", object{"payment_method": moved["payment_method"]}).Expect(http.StatusOK)
	o.Settle()
	assert.Contains(t, string(o.Get("/v1/payment-methods/"+due.MethodID).Body), `"token_end":"4300"`)

	var amended []bool

	next := func(day string) apptest.BankFile {
		o.Advance(day + "T08:00:00Z")
		file := o.Seal("euro")
		debit := o.send(file)[0]
		assert.Equal(t, otherIBAN, debit.IBAN)
		amended = append(amended, debit.Amended)

		return file
	}

	o.bounce(next("2027-03-03"), "AM04", installment.RetryLater)
	next("2027-03-10")
	next("2027-03-31")
	assert.Equal(t, []bool{true, true, false}, amended)
}

func TestNoDebitIsMadeUnderAMandateThatHasEnded(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice)
	old := func(member int, due string) apptest.Installment {
		body := euros(member, due)
		body["payment_method"] = apptest.SEPAMandate(object{"signed_on": "2019-01-01", "last_debit_on": "2024-03-10"})

		return o.Enqueue(body)
	}
	revoked, lapsed := o.Enqueue(euros(1, "2027-03-02")), old(2, "2027-03-16")
	old(3, "2027-03-02")
	kept := old(3, "2027-03-16")

	o.Post("/v1/payment-methods/"+revoked.MethodID+"/revoke", nil).Expect(http.StatusOK)
	assert.Equal(t, 1, o.Seal("euro").Count)
	o.Advance("2027-03-15T08:00:00Z")
	assert.Equal(t, 1, o.Seal("euro").Count)
	assert.Equal(t, "pending", o.status(kept))

	for _, each := range []apptest.Installment{revoked, lapsed} {
		method := "/v1/payment-methods/" + each.MethodID

		assert.Equal(t, "method_blocked", o.Reread(each).StoppedBy)
		o.refusal(method+"/unblock", nil)
		o.refusal(method+"/amend", object{"iban": otherIBAN})
		o.Post(method+"/amend", object{"signed_on": "2027-03-15"}).Expect(http.StatusOK)
	}

	o.Settle()
	assert.Equal(t, 2, o.Seal("euro").Count, "both were signed again")
}

func TestANewCreditorGoesAsAnAmendmentUntilADebitIsPaid(t *testing.T) {
	t.Parallel()

	testdb.Each(t, func(t *testing.T, dsn string) {
		const former = "<OrgnlCdtrSchmeId><Nm>ExampleClub</Nm><Id><PrvtId><Othr><Id>DE98ZZZ09999999999</Id>"

		o := openOn(t, dsn, noNotice)
		next := func(day string) string {
			o.Restart(day + "T08:00:00Z")

			return strings.Join(strings.Fields(o.Download(o.Seal("euro"))), "")
		}

		for _, due := range []string{"2027-03-02", "2027-03-16", "2027-03-17", "2027-04-07"} {
			o.Enqueue(euros(1, due))
		}

		assert.NotContains(t, next("2027-03-01"), "AmdmntInd")

		euro := o.Options.Config.Gateways["euro"]
		renamed := *euro.Own.(*bank.Options)
		renamed.Creditor.Name, renamed.Creditor.ID = "Example Gym", "DE98ABC09999999999"
		euro.Own = &renamed
		o.Options.Config.Gateways["euro"] = euro

		assert.Contains(t, next("2027-03-15"), former)
		assert.Contains(t, next("2027-03-16"), former)
		assert.NotContains(t, next("2027-04-06"), "AmdmntInd")
	})
}
