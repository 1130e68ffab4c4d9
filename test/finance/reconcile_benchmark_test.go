package finance

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/finance/reconcile"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	bank "github.com/tranche-billing/tranche/internal/testkit/bankfiles"
)

// BenchmarkStatementOf100000Debits loads a camt.053 that lists each debit of a sealed file, until all are paid on disk.
// Run it with -benchtime 1x.
func BenchmarkStatementOf100000Debits(b *testing.B) {
	const count = 100_000

	for range b.N {
		b.StopTimer()

		o := openReconciler(b, "")
		o.EnqueueMany(count, object{"currency": "EUR", "payment_method": apptest.SEPAMandate(nil)})
		file := o.Seal("euro")
		require.Equal(b, count, file.Count)

		request := o.Request(http.MethodPost, "/v1/bank-reports", nil)
		request.Body, request.ContentLength, request.GetBody = o.statementOf(file), -1, nil

		peak := watchMemory()
		b.StartTimer()

		report := apptest.Decode[reconcile.BankReport](o.Do(request).Expect(http.StatusOK))

		b.StopTimer()
		b.ReportMetric(float64(peak()>>20), "peak-MiB")
		require.Equal(b, count, report.Matched)
		require.Equal(b, count, o.Summary()["paid"])
	}
}

// statementOf streams the statement, so that it takes none of the memory that is measured.
func (o reconciler) statementOf(file apptest.BankFile) io.ReadCloser {
	reader, writer := io.Pipe()
	head, tail, _ := strings.Cut(bank.Statement(bank.Entry(booked, file.Total, "IDDT", "|")), "|")

	go func() {
		out := bufio.NewWriter(writer)
		fmt.Fprint(out, head)

		for after := 0; ; {
			debits, err := o.App.Books.BankDebitsOfFile(o.T.Context(), file.ID, after, 1000)
			if len(debits) == 0 {
				fmt.Fprint(out, tail)
				writer.CloseWithError(errors.Join(err, out.Flush()))

				return
			}

			for _, debit := range debits {
				fmt.Fprintln(out, fullDetails(debit.Reference, debit.Amount))
				after = debit.Serial
			}
		}
	}()

	return reader
}

// fullDetails has as much as banks write for a debit.
func fullDetails(id string, amount money.Amount) string {
	at := bank.At

	return at("TxDtls",
		at("Refs", at("AcctSvcrRef", "2027020200"+id), at("PmtInfId", "BATCH"), at("EndToEndId", id), at("MndtId", "M-1")),
		bank.Euros("Amt", amount), at("CdtDbtInd", "CRDT"), at("AmtDtls/InstdAmt", bank.Euros("Amt", amount)),
		at("BkTxCd/Domn", at("Cd", "PMNT"), at("Fmly", at("Cd", "IDDT"), at("SubFmlyCd", "ESDD"))),
		at("RltdPties", at("Dbtr/Pty/Nm", "Sample Payer"), at("DbtrAcct/Id/IBAN", apptest.PayerIBAN),
			at("Cdtr/Pty", at("Nm", "Example Club"), at("Id/PrvtId/Othr/Id", "DE98ZZZ09999999999"))),
		at("RltdAgts/DbtrAgt/FinInstnId/BICFI", "BYLADEM1001"), at("RmtInf/Ustrd", "Membership, February 2027"))
}

// watchMemory samples what the Go runtime holds, until the result is asked for.
func watchMemory() (peak func() uint64) {
	debug.FreeOSMemory()

	stop, most := make(chan struct{}), make(chan uint64)

	go func() {
		var (
			highest uint64
			stats   runtime.MemStats
		)

		for ticks := time.Tick(50 * time.Millisecond); ; {
			runtime.ReadMemStats(&stats)
			highest = max(highest, stats.Sys-stats.HeapReleased)

			select {
			case <-ticks:
			case <-stop:
				most <- highest

				return
			}
		}
	}()

	return func() uint64 {
		close(stop)

		return <-most
	}
}
