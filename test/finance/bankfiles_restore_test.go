package finance

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/app"
	"github.com/tranche-billing/tranche/internal/secret"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
)

const reconcileEuro = "/v1/gateways/euro/reconcile"

// snapshot copies the database as a kill would leave it. It bears no mark of being a backup.
func (o office) snapshot() string {
	path := filepath.Join(o.T.TempDir(), "copy.db")
	require.NoError(o.T, o.App.DB.Backup(o.T.Context(), path))

	return path
}

// swap goes on with a copy of the database. The old one's bookmark goes too, so that only the record can tell.
func (o office) swap(path string) {
	o.Stop()
	_ = os.Remove(o.Options.DSN + ".bookmark")
	o.Options.DSN = path
	o.Restart("")
}

func TestARestoredStoreMakesNoFileUntilItAgreesWithTheRecord(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice)
	first, second := o.Enqueue(euros(1, "2027-03-02")), o.Enqueue(euros(2, "2027-03-03"))
	backup := o.snapshot()

	o.Post(o.Seal("euro").Path("void"), nil).Expect(http.StatusOK)
	o.Enqueue(euros(3, "2027-03-02"))
	sent := o.Seal("euro")
	content := o.Download(sent)

	o.swap(backup)
	assert.Contains(t, string(o.Get("/v1/collection").Body), `"cause":"restored"`)
	assert.Equal(t, "pending", o.status(first))

	o.Post("/v1/collection/resume", nil).Expect(http.StatusOK)
	o.Advance("2027-03-02T08:00:00Z")
	assert.Contains(t, o.refusal(sealEuro, nil), "reconcile")
	o.Post(reconcileEuro, object{"dry_run": true}).Expect(http.StatusOK)
	assert.Empty(t, o.files())

	o.Post(reconcileEuro, nil).Expect(http.StatusOK)
	files := o.files()
	assert.Equal(t, []string{"downloaded", "void"}, []string{files[0].Status, files[1].Status})
	assert.Equal(t, content, o.Download(sent))

	again := o.Enqueue(euros(3, "2027-03-02"))
	assert.Equal(t, []string{"M-2"}, mandates(o.send(o.Seal("euro"))))
	assert.Equal(t, "unmatched_charge", o.Reread(again).DelayedBy, "the debt that was lost is in a file already")

	o.Advance("2027-03-12")
	assert.Equal(t, []string{"paid", "paid"}, []string{o.status(first), o.status(second)})
	o.Verify()
}

func TestOneFileThatARestoreLostStopsSealing(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice)
	backup := o.snapshot()
	o.Enqueue(euros(1, "2027-03-02"))
	sent := o.Seal("euro")

	o.swap(backup)
	o.Post("/v1/collection/resume", nil).Expect(http.StatusOK)
	o.Enqueue(euros(2, "2027-03-02"))

	assert.Contains(t, o.refusal(sealEuro, nil), sent.ID)
}

func TestADebitWhoseReturnARestoreLostIsNotPresumedPaid(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice)
	due := o.Enqueue(euros(1, "2027-03-02"))
	file := o.Seal("euro")
	backup := o.snapshot()

	o.send(file)
	o.bounce(file, "AM04", installment.RetryLater)
	o.Advance("2027-03-08T08:00:00Z")
	o.send(o.Seal("euro"))

	o.swap(backup)
	o.Post(reconcileEuro, nil).Expect(http.StatusOK)
	o.Post("/v1/collection/resume", nil).Expect(http.StatusOK)
	o.Advance("2027-03-20")
	assert.Zero(t, o.Reread(due).Overpaid)

	o.bounce(file, "AM04", installment.RetryLater)
	assert.Equal(t, "paid", o.status(due))
	o.Verify()
}

func TestALostRecordStopsSealingUntilItIsWrittenAgain(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice)
	o.Enqueue(euros(1, "2027-03-02"))
	o.Seal("euro")
	o.Enqueue(euros(2, "2027-03-02"))

	o.Options.Config.BankFiles = t.TempDir()
	o.Restart("")
	assert.Contains(t, o.refusal(sealEuro, nil), "lacks")

	o.Post(reconcileEuro, nil).Expect(http.StatusOK)
	assert.Equal(t, []string{"M-2"}, mandates(o.send(o.Seal("euro"))))
}

// Each case takes a finished sealing back to where a kill would have left it.
func TestAKillLeavesAWholeFileOrNone(t *testing.T) {
	t.Parallel()

	const (
		unsealed   = `UPDATE bank_files SET state = 'gathering', details = json_set(details, '$.state', 'gathering', '$.recorded', json('false'))`
		unrecorded = `UPDATE bank_files SET details = json_set(details, '$.recorded', json('false'))`
	)

	for name, each := range map[string]struct {
		statement string
		recorded  bool
		files     int
	}{
		"while gathering":              {unsealed, false, 0},
		"before the record":            {unrecorded, false, 1},
		"before the record is noted":   {unrecorded, true, 1},
		"in a backup, while gathering": {unsealed, true, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			o := open(t, noNotice)
			o.Enqueue(euros(1, "2027-03-02"))
			o.Enqueue(euros(2, "2027-03-02"))

			file := o.Seal("euro")
			o.Exec(each.statement)

			if !each.recorded {
				require.NoError(t, os.Remove(filepath.Join(o.Options.Config.BankFiles, "euro", file.ID+".sealed")))
			}

			o.Restart("")

			if each.recorded && each.statement == unsealed {
				o.refusal(sealEuro, nil)
				o.Post(reconcileEuro, nil).Expect(http.StatusOK)
			}

			assert.Len(t, o.files(), each.files)
			assert.Equal(t, 2*each.files, o.Summary()["pending"])

			o.Post(sealEuro, nil)
			require.Len(t, o.files(), 1)
			assert.Equal(t, []string{"M-1", "M-2"}, mandates(o.send(o.files()[0])))
			o.Verify()
		})
	}
}

func TestAccountsAreStoredOnlyEncryptedUnderAKeyThatRotates(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice)
	due := o.Keyed("one").Enqueue(euros(1, "2027-03-02"))
	o.Keyed("two").Post("/v1/payment-methods/"+due.MethodID+"/amend", object{"iban": otherIBAN}).Expect(http.StatusOK)
	o.Keyed("three").Enqueue(object{"amount": 100, "payment_method": apptest.ACHMandate(nil)})
	o.Enqueue(euros(2, "2027-03-03"))
	o.Download(o.Seal("dollars"))

	file := o.Seal("euro")
	content, backup := o.Download(file), o.snapshot()
	stored := o.Log() + string(o.Get("/v1/exports/payment-methods").Expect(http.StatusOK).Body)

	for _, folder := range []string{filepath.Dir(o.Options.DSN), o.Options.Config.BankFiles} {
		require.NoError(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			bytes, _ := os.ReadFile(path)
			stored += string(bytes)

			return err
		}))
	}

	require.Contains(t, stored, "member-1")

	for _, account := range []string{apptest.PayerIBAN, otherIBAN, apptest.PayerAccount} {
		assert.False(t, strings.Contains(stored, account[2:]), account)
	}

	o.Stop()

	old := *o.Options.Config.SecretKey
	o.Options.Config.SecretKey = new(secret.NewKey())

	_, err := app.Open(t.Context(), o.Options)
	require.ErrorContains(t, err, "old_secret_keys")

	o.Options.Config.OldSecretKeys = []secret.Key{old}
	o.Restart("")
	o.Options.Config.OldSecretKeys = nil
	o.swap(backup)

	assert.Equal(t, content, o.Download(file), "the record's copy of the key opens an old backup")
	o.Post("/v1/collection/resume", nil).Expect(http.StatusOK)
	o.Advance("2027-03-02T08:00:00Z")
	assert.Equal(t, apptest.PayerIBAN, o.send(o.Seal("euro"))[0].IBAN)
}

func TestADebitThatWasHeldAheadOfItsDayIsNotChargedEarlyOnACard(t *testing.T) {
	t.Parallel()

	o := open(t, noNotice)
	backup := o.snapshot()
	o.Enqueue(object{"amount": 300, "payer": object{"external_id": "member-1"}})
	o.Settle()

	o.swap(backup)
	o.Post("/v1/collection/resume", nil).Expect(http.StatusOK)
	due := o.Enqueue(euros(1, "2027-03-02"))
	o.refusal(sealEuro, nil)
	require.Equal(t, "unmatched_charge", o.Reread(due).DelayedBy)

	o.Post("/v1/plans/"+due.PlanID+"/payment-method", object{"payment_method": apptest.Method("tok_1")}).Expect(http.StatusOK)
	o.Post("/v1/payers/"+due.PayerID+"/dismiss-unmatched", object{"charge_id": o.Gateway.Charges()[0].ID}).Expect(http.StatusOK)
	o.Advance("2027-03-02T08:00:00Z")
	assert.Equal(t, "scheduled", o.status(due))

	o.Advance("2027-03-02T10:00:00Z")
	assert.Equal(t, "paid", o.status(due))
}
