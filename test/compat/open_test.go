package compat

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
)

type object = apptest.Object

const (
	frozenAt = "2027-02-10T12:00:00Z"
	password = "a password from the past"
	plans    = "plan_id,payer_id,gateway,token,currency,amount,due_date\n"
	imported = plans + "imported,cus-9,sandbox,tok_ok,USD,7.00,2027-09-01\n"
)

func TestEveryReleasedStoreOpensWholeAndItsWorkIsFinished(t *testing.T) {
	formats, err := filepath.Glob("testdata/format-*")
	require.NoError(t, err)
	require.NotEmpty(t, formats)

	for _, folder := range formats {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			testdb.Each(t, func(t *testing.T, dsn string) { reopen(t, filepath.Join(folder, filepath.Base(t.Name())+".gz"), dsn) })
		})
	}
}

func TestAReleasedChargeThatWaitsForItsEventAloneGetsItsThirtyDays(t *testing.T) {
	testdb.Each(t, func(t *testing.T, dsn string) {
		apptest.Thaw(t, filepath.Join("testdata/format-1", filepath.Base(t.Name())+".gz"), dsn)

		db := open(t, dsn)
		require.NoError(t, db.Write(t.Context(), func(_ context.Context, tx *gorm.DB) error {
			return errors.Join(
				tx.Exec("UPDATE installments SET wake_at = NULL WHERE status = 'pending'").Error,
				tx.Exec("UPDATE attempts SET details = '{}' WHERE status = 'pending'").Error,
			)
		}))
		require.NoError(t, db.Close())

		s := apptest.Start(t, apptest.Options{DSN: dsn, Now: frozenAt})
		s.Advance("2027-02-11")
		require.Equal(t, 1, s.Summary()[string(installment.Pending)])

		s.Advance("2027-03-13")
		assert.Zero(t, s.Summary()[string(installment.Pending)])
	})
}

// reopen serves a frozen store.
func reopen(t *testing.T, path, dsn string) {
	apptest.Thaw(t, path, dsn)

	options, first := apptest.Options{DSN: dsn, Now: frozenAt}, filepath.Base(filepath.Dir(path)) == "format-1"
	if !first {
		options.Configure = withBanks(t)

		forgetPlace(t, dsn)
	}

	carryOn(t, apptest.Start(t, options), first)
}

// forgetPlace makes a thawed store stand for one that is upgraded where it ran. A copy would stop collection.
func forgetPlace(t *testing.T, dsn string) {
	db := open(t, dsn)

	require.NoError(t, db.Write(t.Context(), func(_ context.Context, tx *gorm.DB) error {
		return tx.Exec("UPDATE last_run SET bookmark = '', database_name = '', database_at = 0, tables_at = 0").Error
	}))
	require.NoError(t, db.Close())
}

func shows(s *apptest.Service, path, text string) {
	s.T.Helper()
	assert.Contains(s.T, string(s.Get(path).Expect(http.StatusOK).Body), text, path)
}

func carryOn(t *testing.T, s *apptest.Service, firstFormat bool) {
	// The call in the outbox is made under its old key, the wake-up in the inbox is heard, and the accepted import ends.
	assert.Contains(t, string(s.Post("/v1/imports?dry_run", imported+"accepted,cus-9,sandbox,tok_ok,USD,8.00,2027-09-01\n").Body), `"plans_unchanged":2`)
	require.Equal(t, []money.Amount{4200}, s.Charged())
	assert.Equal(t, 1, s.Gateway.Charges()[0].Attempt)

	want := map[string]int{"paid": 4, "scheduled": 4}
	for _, status := range []installment.Status{
		installment.Paused, installment.Pending, installment.Unknown, installment.Retrying, installment.Failed, installment.Cancelled, installment.WrittenOff,
	} {
		want[string(status)] = 1
	}

	owedInJanuary := `"total":20927`

	if !firstFormat {
		owedInJanuary = `"total":20899` // a cheque that comes early now saves interest
		want["paid"], want["scheduled"], want["due"] = 5, 5, 1

		carryOnFromFormat2(t, s)
	}

	assert.Equal(t, want, s.Summary())
	s.Verify()

	shows(s, "/v1/reports/roll-forward?month=2027-01", `"closed":true`)
	shows(s, "/v1/reports/aging?as_of=2027-01-31", owedInJanuary)
	shows(s, "/v1/search?q=cheque+1041", `"external_id":"loan"`)
	shows(s, "/v1/search?q=01041", `"external_id":"loan"`)
	shows(s, "/v1/search?q=LOAN", `"external_id":"loan"`)
	shows(s, "/v1/search?q=ZO%C3%8B", `"match":"name"`)
	shows(s, "/v1/audit?action=plan.pause", "Status: active → paused")
	shows(s, "/v1/exceptions", "Rang the payer")
	shows(s, "/v1/exceptions", "payout_difference")
	shows(s, "/v1/exceptions", "unmatched")
	shows(s, "/v1/audit?action=plan.pause", "Hardship")
	shows(s, "/v1/events?limit=1", `"sequence":1,`)
	shows(s, "/v1/webhook-endpoints", `"status":"disabled"`)
	shows(s, "/v1/system/dead-letters", "unheard_of")
	shows(s, "/v1/system/journal?kind=resource.manager&group=resource-manager", `"position":1`)

	_, err := s.App.Auth.CheckPassword(t.Context(), "ops@example.com", password, "test")
	assert.NoError(t, err)

	// Its timers still ring: the schedule fires, the pause ends, the loan is paid off.
	s.Advance("2027-04-02")
	shows(s, "/v1/plans?external_id=loan", `"status":"completed"`)
	shows(s, "/v1/plans?external_id=paused", `"status":"completed"`)
	shows(s, "/v1/reports/collections?month=2027-04", `"net":900`)
	s.Verify()
}
