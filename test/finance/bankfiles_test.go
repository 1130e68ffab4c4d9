package finance

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/finance/bankfiles"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
)

type object = apptest.Object

const (
	// monday is a business day in both schemes, before the cut-off.
	monday   = "2027-03-01T08:00:00Z"
	noNotice = "notice_days: 0"
	sealEuro = "/v1/gateways/euro/files"
)

type office struct{ *apptest.Service }

func open(t testing.TB, settings string) office { return openOn(t, testdb.SQLite(t), settings) }

func openOn(t testing.TB, dsn, settings string) office {
	return office{apptest.Start(t, apptest.Options{DSN: dsn, Now: monday, Configure: apptest.Banks(t, settings)})}
}

// euros is a request for 49.00 from a member, under their mandate.
func euros(member int, due string) object {
	return object{
		"amount": 4900, "currency": "EUR", "due_date": due, "payer": object{"external_id": fmt.Sprint("member-", member)},
		"payment_method": apptest.SEPAMandate(object{"mandate": fmt.Sprint("M-", member)}),
	}
}

func (o office) status(i apptest.Installment) string { return o.Reread(i).Status }

func (o office) refusal(path string, body any) string {
	o.T.Helper()

	return o.Post(path, body).Problem(http.StatusConflict).Detail
}

func (o office) files() []apptest.BankFile {
	return apptest.Decode[apptest.List[apptest.BankFile]](o.Get("/v1/bank-files").Expect(http.StatusOK)).Data
}

// bounce has the bank return every debit of a file.
func (o office) bounce(file apptest.BankFile, code string, class installment.DeclineClass) {
	debits, err := o.App.Books.BankDebitsOfFile(o.T.Context(), file.ID, 0, 100)
	require.NoError(o.T, err)

	for _, debit := range debits {
		require.NoError(o.T, o.App.BankFiles.Apply(o.T.Context(), []bankfiles.Outcome{{
			Debit: debit, Status: installment.ChargeReturned, Decline: installment.Decline{Code: code, Retry: class},
		}}))
	}

	o.Settle()
}

// seen is a debit as a bank reads it.
type seen struct {
	ID      string `xml:"PmtId>EndToEndId"`
	Amount  string `xml:"InstdAmt"`
	Mandate string `xml:"DrctDbtTx>MndtRltdInf>MndtId"`
	Amended bool   `xml:"DrctDbtTx>MndtRltdInf>AmdmntInd"`
	IBAN    string `xml:"DbtrAcct>Id>IBAN"`
}

// send downloads a SEPA file, and reads it as the bank would.
func (o office) send(file apptest.BankFile) []seen {
	var message struct {
		Debits []seen `xml:"CstmrDrctDbtInitn>PmtInf>DrctDbtTxInf"`
	}

	require.NoError(o.T, xml.Unmarshal([]byte(o.Download(file)), &message))

	return message.Debits
}

func mandates(debits []seen) (references []string) {
	for _, debit := range debits {
		references = append(references, debit.Mandate)
	}

	return references
}
