package finance

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/internal/app"
	"github.com/tranche-billing/tranche/internal/config"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	bank "github.com/tranche-billing/tranche/internal/testkit/bankfiles"
)

func TestOnlyTheAccountsInTheSettingsAreTaken(t *testing.T) {
	t.Parallel()

	read, err := config.Parse([]byte("bank_accounts: [be68 5390 0754 7034, 0012345678]"), nil)
	require.NoError(t, err)

	o := reconciler{apptest.Start(t, apptest.Options{
		Now: today, Configure: func(o *app.Options) { o.Config.BankAccounts = read.BankAccounts },
	})}
	statementOf := func(account string) string {
		return strings.Replace(bank.Statement(bank.Transfer(today, 5000, "A sender", "A gift", "")), bank.Account, account, 1)
	}

	o.load(unmatched, statementOf("BE68539007547034"))
	o.load(known, statementOf("539007547034"))
	o.load(unmatched, statementOf("12345678"))
	o.Post("/v1/bank-reports", statementOf(bank.Account)).Problem(http.StatusUnprocessableEntity)
}
