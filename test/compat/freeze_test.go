package compat

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"flag"
	"io"
	"net/http"
	"net/mail"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/app"
	"github.com/tranche-billing/tranche/internal/config"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/fakegateway"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
	"github.com/tranche-billing/tranche/persistence"
	"github.com/tranche-billing/tranche/persistence/books"
	"github.com/tranche-billing/tranche/persistence/books/transfer"
)

var freeze = flag.String("freeze", "", "a new folder for today's format, such as testdata/format-3")

// It also keeps the recipe working, for the next format: what it makes is moved to each database, and opened again.
func TestTodaysStoreHasEveryTableAndStatusInUse(t *testing.T) {
	file := filepath.Join(t.TempDir(), "frozen.db")
	require.NoError(t, live(t).App.DB.Backup(t.Context(), file))

	db := open(t, file)

	// As its node left it a moment before dying: with an import accepted, a wake-up unread and an answer uncollected.
	require.NoError(t, db.Write(t.Context(), func(_ context.Context, tx *gorm.DB) error {
		return tx.Exec(`UPDATE imports SET status = 'running' WHERE status = 'held';
			INSERT INTO runtime_inbox (part, actor, message_id, message, payload) VALUES (0, 'monitor//0', 'wake', 'monitor.wake', '{}');
			INSERT INTO runtime_outbox VALUES (16, 0, 'monitor//0', 'k', 'unheard_of', '{}', '{}');
			INSERT INTO runtime_answers VALUES ('asked', 1, '{}'); INSERT INTO feed_gaps VALUES (1000000, 1000000, 1);
			UPDATE runtime_partitions SET expires_at = 0; INSERT INTO runtime_nodes VALUES ('gone', 0);
			INSERT INTO self_stops VALUES ('restored', 1, 'resumed', 'the store is a backup', 1, 1, TRUE, FALSE);
			INSERT INTO gateway_holds VALUES ('former', 'no_merchant', 1); INSERT INTO gateway_hold_attempts VALUES ('former', 'inst_other', 1);
			INSERT INTO restore_findings VALUES (1, 'charge', 'acme', 'ch_lost', 'payer_lost', '', 100, 'USD')`).Error
	}))

	tables, err := db.Read(t.Context()).Migrator().GetTables()
	require.NoError(t, err)

	for _, table := range tables {
		var count int64

		require.NoError(t, db.Read(t.Context()).Table(table).Count(&count).Error)
		assert.NotZero(t, count, table)
	}

	var statuses []installment.Status

	require.NoError(t, db.Read(t.Context()).Raw("SELECT DISTINCT "+books.StatusNow+" FROM installments i").Scan(&statuses).Error)
	require.ElementsMatch(t, installment.Statuses(), statuses)

	require.False(t, t.Failed())

	folder := cmp.Or(*freeze, filepath.Join(t.TempDir(), "today"))
	require.NoError(t, os.Mkdir(folder, 0o755))

	t.Run("frozen", func(t *testing.T) { testdb.Each(t, func(t *testing.T, dsn string) { keep(t, db, dsn, folder) }) })
	t.Run("opened", func(t *testing.T) { reopen(t, filepath.Join(folder, "sqlite.gz"), testdb.SQLite(t)) })
}

func open(t testing.TB, dsn string) *persistence.DB {
	db, err := persistence.Open(t.Context(), dsn, persistence.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })

	return db
}

// live runs a service until it has one of everything, and leaves it with a charge in flight.
func live(t *testing.T) *apptest.Service {
	refusing := apptest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	s := apptest.Start(t, apptest.Options{Configure: func(o *app.Options) {
		o.Config.PublicURL, o.Config.SMTP = "https://billing.example", &config.SMTP{Host: "127.0.0.1", Port: apptest.Deaf(t).Port, TLS: config.NoEncryption, From: &mail.Address{Address: "billing@example.com"}, RemindDays: 3}
		withBanks(t)(o)
	}})

	post := func(path string, body any) string { return made(s, path, body) }
	paying := func(token string, fields object) object {
		fields["payment_method"], fields["payer"] = object{"gateway": "sandbox", "token": token}, object{"external_id": token, "name": "Zoë", "email": "zoe@example.com"}

		return apptest.With(fields)
	}
	later := func() object { return paying("tok_ok", object{"amount": 500, "due_date": "2027-08-01"}) }

	endpoint := post("/v1/webhook-endpoints", object{"url": refusing, "types": []string{"plan.created"}})
	loan := post("/v1/plans", paying("tok_ok", object{
		"external_id": "loan", "total": 30000, "interest": object{"annual_rate": "12"}, "schedule": object{"start": "2027-01-20", "count": 3, "interval": "month"},
	}))
	post("/v1/webhook-endpoints/"+endpoint, object{"enabled": false})
	post("/v1/plans/"+loan+"/payments", object{"amount": 4200, "reference": "cheque 1041"})
	post("/v1/schedules", paying("tok_ok", object{"cron": "0 9 1 * *", "amount": 900, "start": "2027-02-01"}))
	post("/v1/installments", paying("tok_ok", object{"amount": 100}))
	post("/v1/installments/"+post("/v1/installments", later())+"/cancel", nil)
	post("/v1/installments/"+post("/v1/installments", later())+"/write-off", nil)
	post("/v1/exceptions/notes", object{"exception_id": post("/v1/installments", paying("tok_stolen", object{"amount": 600})), "text": "Rang the payer"})

	s.Advance(frozenAt)
	post("/v1/closings", object{"month": "2027-01"})

	paused := post("/v1/plans", paying("tok_ok", object{"external_id": "paused", "total": 700, "schedule": object{"start": "2027-03-05", "count": 1, "interval": "month"}}))
	post("/v1/plans/"+paused+"/pause", object{"until": "2027-03-01", "reason": "Hardship"})

	for _, token := range []string{"tok_pending", "tok_unknown", "tok_decline"} {
		post("/v1/installments", paying(token, object{"amount": 1000}))
	}

	billByHand(s)
	collectByBank(s)
	enrol(s)

	post("/v1/imports", imported)
	post("/v1/imports?hold", plans+"accepted,cus-9,sandbox,tok_ok,USD,8.00,2027-09-01\n")
	post("/v1/payouts?gateway=sandbox", "reference,amount,currency\nch_x,5.00,USD\n")
	post("/v1/payers/"+string(installment.PayerIDOf("tok_ok"))+"/links", nil)
	post("/v1/users", object{"email": "ops@example.com", "role": "operator", "password": password})
	s.Keyed("a key").Post("/v1/collection/resume", nil).Expect(http.StatusOK)
	s.SendEvent(installment.Charge{ID: "ch_stray", Installment: "inst_other", Attempt: 1, Payer: "cus-2", Amount: 300, Currency: "USD", Status: installment.ChargeSucceeded})
	post("/v1/resource-manager", object{"Event": object{"Actor": object{"roles": "printer", "address": "https://shop.example/till"}}})
	s.Exec("INSERT INTO runtime_inbox (part, actor, message_id, message, payload) VALUES (0, 'monitor//0', 'm', 'monitor.unheard_of', '{}')")
	s.Settle()

	user, err := s.App.Auth.CheckPassword(t.Context(), "ops@example.com", password, "test")
	require.NoError(t, err)
	_, err = s.App.Auth.OpenSession(t.Context(), user, "password")
	require.NoError(t, err)
	_, err = s.App.Auth.CheckPassword(t.Context(), "ops@example.com", "wrong", "test")
	require.Error(t, err)

	s.Gateway.Always("tok_1", fakegateway.Behaviour{Hang: true})
	s.Enqueue(object{"amount": 4200})
	require.NoError(t, s.Gateway.WaitForCharges(t.Context(), 1))

	return s
}

// keep writes the store as a SQLite file, or moves it to a server and writes that as statements.
func keep(t *testing.T, from *persistence.DB, dsn, folder string) {
	copied := filepath.Join(t.TempDir(), "copy.db")
	require.NoError(t, from.Backup(t.Context(), copied))

	contents, err := os.ReadFile(copied)
	require.NoError(t, err)

	if strings.HasPrefix(dsn, "mysql://") {
		require.NoError(t, transfer.Run(t.Context(), copied, dsn, io.Discard))
		contents = apptest.Dump(t, open(t, dsn).Read(t.Context()))
	}

	var zipped bytes.Buffer

	writer := gzip.NewWriter(&zipped)
	_, err = writer.Write(contents)
	require.NoError(t, errors.Join(err, writer.Close(), os.WriteFile(filepath.Join(folder, filepath.Base(t.Name())+".gz"), zipped.Bytes(), 0o644)))
}
