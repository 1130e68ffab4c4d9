package finance

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/finance/reconcile"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	bank "github.com/tranche-billing/tranche/internal/testkit/bankfiles"
	"github.com/tranche-billing/tranche/persistence/books"
)

// sealed is a file of debits of 10.00, each for a payer and a mandate of its own.
type sealed struct {
	books.BankFile
	debits []apptest.Installment
}

func (f sealed) id(index int) string { return f.debits[index].Attempts[0].ChargeID }

func (o reconciler) seal(gateway, prefix string, count int) (file sealed) {
	for index := range count {
		name := fmt.Sprint(prefix, "-", index)

		currency, method := "EUR", apptest.SEPAMandate(object{"mandate": name})
		if gateway == "dollars" {
			currency, method = "USD", apptest.ACHMandate(object{"mandate": name})
		}

		file.debits = append(file.debits, o.Enqueue(object{
			"amount": 1000, "currency": currency, "payer": object{"external_id": name}, "payment_method": method,
		}))
	}

	o.Settle()

	made := o.Seal(gateway)
	o.Download(made)

	var err error

	file.BankFile, err = o.App.Books.BankFile(o.T.Context(), made.ID)
	require.NoError(o.T, err)
	require.Equal(o.T, count, file.Count)

	for index, debit := range file.debits {
		file.debits[index] = o.Reread(debit)
	}

	return file
}

// states gives each debit's status, and what has stopped it.
func (o reconciler) states(file sealed) (states []string) {
	for _, debit := range file.debits {
		now := o.Reread(debit)
		states = append(states, strings.TrimSpace(now.Status+" "+now.StoppedBy))
	}

	return states
}

const booked = "2027-02-02"

func TestSEPADebits(t *testing.T) {
	t.Parallel()

	stories(t, func(story func(string, func(*testing.T)), o reconciler) {
		rejects := func(f sealed, debits ...string) string {
			return bank.StatusReport(f.MessageID(), "PART", "", bank.BatchStatus(f.Batch, "PART", "", debits...))
		}
		credit := func(f sealed, cents int) string {
			return bank.Statement(bank.Entry(booked, money.Amount(cents), "IDDT", bank.Batch(f.Batch, f.Count)))
		}
		back := func(details string) string { return bank.Notification(bank.Entry(booked, -1000, "IDDT", details)) }

		story("each code has its class", func(t *testing.T) {
			f := o.seal("euro", "class", 5)

			o.load(counts{0, 0, 1, 0}, bank.StatusReport(f.MessageID(), "ACCP", ""))
			o.load(counts{4, 0, 0, 0}, rejects(f, bank.DebitStatus(f.id(0), "RJCT", "AM04"), bank.DebitStatus(f.id(1), "RJCT", "AC04"),
				bank.DebitStatus(f.id(2), "RJCT", "MS02"), bank.DebitStatus(f.id(3), "RJCT", "MD02")))
			assert.Equal(t, []string{"retrying", "failed method_blocked", "failed method_blocked", "failed do_not_retry", "pending"},
				o.states(f))
		})

		for _, order := range []string{"012", "021", "102", "120", "201", "210"} {
			story("a rejection, its booking and the batch's credit agree in the order "+order, func(t *testing.T) {
				f := o.seal("euro", order, 2)
				files := []string{rejects(f, bank.DebitStatus(f.id(0), "RJCT", "AC04")), back(bank.Debit(f.id(0), 1000, "AC04")), credit(f, 2000)}

				for _, digit := range order {
					o.send(files[digit-'0'], "")
				}

				o.load(counts{0, 0, 0, 2}, bank.Statement(
					bank.Entry(booked, 2000, "IDDT", bank.Debit(f.id(0), 1000, ""), bank.Debit(f.id(1), 1000, ""))))
				assert.Equal(t, []string{"failed method_blocked", "paid"}, o.states(f))
			})
		}

		story("a net credit waits until its rejections are known", func(t *testing.T) {
			f := o.seal("euro", "net", 2)

			o.load(unmatched, credit(f, 1000))
			line := o.newest()
			assert.Equal(t, []string{"pending", "pending"}, o.states(f))

			o.load(matched, rejects(f, bank.DebitStatus(f.id(1), "RJCT", "AC01")))
			assert.Equal(t, []string{"paid", "failed method_blocked"}, o.states(f))
			assert.False(t, o.queued(line))
		})

		story("a payer's transfer that quotes a debit's id is not taken for that debit", func(t *testing.T) {
			f := o.seal("euro", "good", 1)

			o.load(matched, credit(f, 1000))
			o.load(counts{1, 1, 0, 0}, bank.Statement(
				bank.Entry(booked, -1000, "IDDT", bank.Debit(f.id(0), 1000, "AC04")),
				bank.Transfer(booked, 1000, "Sample Payer", "instead of "+f.id(0), "")))
			assert.Equal(t, reconcile.Waiting, o.newest().State)
			assert.Equal(t, []reconcile.BankTarget{{Payer: installment.PayerIDOf("good-0")}}, o.newest().Likely)
		})

		story("a spreadsheet with a debit's collection and its return says nothing new the second time", func(t *testing.T) {
			f := o.seal("euro", "both", 1)

			o.load(counts{2, 0, 0, 0}, fmt.Sprintf(
				"date,amount,currency,description,type\n%[1]s,10.00,EUR,%[2]s,Direct debit\n%[1]s,-10.00,EUR,Returned debit AC04 %[2]s,\n",
				booked, f.id(0)))
			assert.Equal(t, []string{"failed method_blocked"}, o.states(f))
		})

		story("a spreadsheet's credit is a collection only if the bank marks it as one", func(t *testing.T) {
			f := o.seal("euro", "quoted", 1)
			const head = "date,amount,currency,description,end_to_end_id\n" + booked + ",10.00,EUR,"

			o.load(unmatched, head+"for direct debit "+f.id(0)+",NOTPROVIDED\n")
			assert.Equal(t, []string{"pending"}, o.states(f))

			o.load(matched, head+","+f.id(0)+"\n")
			o.load(unmatched, head+f.id(0)+",\n")
			assert.Equal(t, []string{"paid"}, o.states(f))
		})

		story("returns that an entry does not list wait, once", func(t *testing.T) {
			f := o.seal("euro", "unlisted", 4)
			entry := bank.Entry(booked, -3000, "IDDT", bank.Batch(f.Batch, 3), bank.Debit(f.id(0), 1000, "AC04"))

			o.load(counts{1, 1, 0, 0}, bank.Notification(entry))
			o.load(counts{0, 0, 0, 2}, bank.Statement(entry))
			assert.EqualValues(t, 2000, o.newest().Amount)
			assert.True(t, o.queued(o.newest()))
		})

		story("a batch's second credit waits, and the first in another format does not", func(t *testing.T) {
			f := o.seal("euro", "twice", 2)
			entry := func(day, bankID string) string {
				return strings.Replace(bank.Entry(day, 2000, "IDDT", bank.Batch(f.Batch, 2)),
					"<NtryDtls>", bank.At("AcctSvcrRef", bankID)+"<NtryDtls>", 1)
			}

			o.load(matched, bank.Notification(entry(booked, "N1")))
			o.load(known, bank.Statement(entry(booked, "S1")))
			o.load(counts{0, 1, 0, 1}, bank.Statement(entry(booked, "S1"), entry(booked, "S2")))
			o.load(unmatched, bank.Statement(entry("2027-02-03", "")))
			assert.Contains(t, o.newest().Why, "credited this file before")
			assert.True(t, o.queued(o.newest()))
		})

		story("a return that the bank undoes waits for a person", func(t *testing.T) {
			f := o.seal("euro", "undone", 1)

			o.load(matched, back(bank.Debit(f.id(0), 1000, "AC04")))
			o.load(unmatched, bank.Statement(bank.Entry(booked, 1000, "IDDT", bank.Debit(f.id(0), 1000, "AC04"))))
			assert.Contains(t, o.newest().Why, "its return may be undone")
			o.load(counts{0, 0, 1, 0}, bank.Statement(bank.Entry(booked, 1000, "RCDT", bank.Debit("WAGES-7", 1000, "AC04"))))
		})

		story("a credit of less than counts as paid waits until its rejections are known", func(t *testing.T) {
			f := o.seal("euro", "short", 2)

			o.load(counts{2, 0, 0, 0},
				bank.Notification(bank.Entry(booked, 2000, "IDDT", bank.Debit(f.id(0), 1000, ""), bank.Debit(f.id(1), 1000, ""))))
			o.load(unmatched, credit(f, 1000))
			line := o.newest()

			o.load(matched, rejects(f, bank.DebitStatus(f.id(0), "RJCT", "AC01")))
			assert.False(t, o.queued(line))
		})

		story("a file rejected as a duplicate fails nothing, and another rejection blames no payer", func(t *testing.T) {
			f := o.seal("euro", "whole", 2)

			o.load(unmatched, bank.StatusReport(f.MessageID(), "RJCT", "DU01"))
			assert.Equal(t, []string{"pending", "pending"}, o.states(f))

			o.load(matched, bank.StatusReport(f.MessageID(), "RJCT", "FF01"))
			assert.Equal(t, []string{"failed do_not_retry", "failed do_not_retry"}, o.states(f))

			o.load(matched, credit(f, 2000))
			o.load(known, bank.StatusReport(f.MessageID(), "RJCT", "FF01"))
			assert.Equal(t, []string{"paid", "paid"}, o.states(f), "the bank took the same file after all")
		})

		story("a return is found by its mandate, and one for another amount waits", func(t *testing.T) {
			f := o.seal("euro", "mandate", 2)

			o.load(matched, strings.Replace(row("20.00", "", "SAMMLER "+f.Batch), today, booked, 1))
			o.load(matched, back(bank.At("TxDtls", bank.At("Refs/MndtId", "MANDATE-0"), bank.At("RtrInf/Rsn/Cd", "MD06"))))
			o.load(unmatched, back(bank.Debit(f.id(1), 1300, "AC04")))
			assert.Equal(t, []string{"failed method_blocked", "paid"}, o.states(f))

			o.match(o.newest(), object{"charge_id": f.id(1)}).Expect(http.StatusOK)
			assert.EqualValues(t, 1000, o.Reread(f.debits[1]).Balance)
		})

		story("a sum with no id is only offered for the file that it fits", func(t *testing.T) {
			f := o.seal("euro", "sum", 3)

			o.load(unmatched, row("30.00", "", "SAMMLER"))
			require.Equal(t, []reconcile.BankTarget{{File: f.ID}}, o.newest().Likely)
			o.match(o.newest(), object{"bank_file_id": f.ID}).Expect(http.StatusOK)
			assert.Equal(t, []string{"paid", "paid", "paid"}, o.states(f))

			o.load(matched, row("-10.00", "", "RUECKLASTSCHRIFT AC04 EREF+"+f.id(0)))
			o.load(unmatched, row("-10.00", "", "Paid back "+f.id(1)))
			assert.Equal(t, []string{"failed method_blocked", "paid", "paid"}, o.states(f))

			o.load(unmatched, back(bank.Debit("SOMEONE-ELSES", 1000, "AM04")))
		})
	})
}

func TestACHReturnsAndNotices(t *testing.T) {
	t.Parallel()

	stories(t, func(story func(string, func(*testing.T)), o reconciler) {
		f := o.seal("dollars", "ach", 5)
		o.Advance("2027-02-10")

		story("returns go by their ids, though all have one trace number", func(t *testing.T) {
			o.load(counts{3, 1, 0, 0}, bank.Returns("270209", bank.Return(f.id(0), 1000, "R01"), bank.Return(f.id(1), 1000, "R02"),
				bank.Return(f.id(2), 1000, "R10"), bank.Return("UNKNOWN", 1000, "R01")))
			assert.Equal(t, []string{"retrying", "failed method_blocked", "failed method_blocked", "paid", "paid"}, o.states(f))
		})

		story("the rates are set against Nacha's limits", func(t *testing.T) {
			var got []string
			for _, rate := range apptest.Decode[apptest.List[reconcile.ReturnRate]](o.Get("/v1/bank-reports/return-rates")).Data {
				got = append(got, fmt.Sprint(rate.Measure, " ", rate.Percent, " ", rate.Limit, " ", rate.Over))
			}

			assert.Equal(t, []string{"unauthorized 20.00 0.50 true", "administrative 20.00 3.00 true", "overall 60.00 15.00 true"}, got)
		})

		story("a notice corrects the account once, and never undoes a later change", func(t *testing.T) {
			ending := func(index int) string {
				method, err := o.App.Books.Method(t.Context(), installment.MethodID(f.debits[index].MethodID))
				require.NoError(t, err)

				return method.End()
			}
			amend := func(index int) {
				o.Post("/v1/payment-methods/"+f.debits[index].MethodID+"/amend", object{"account": "11112222"}).Expect(http.StatusOK)
			}
			notice := func(index int) string { return bank.Returns("270209", bank.Notice(f.id(index), "C01", "5550004444")) }

			o.load(matched, notice(3))
			assert.Equal(t, "4444", ending(3))
			assert.NotContains(t, string(o.Get("/v1/bank-lines").Body), "5550004444")

			amend(3)
			amend(4)
			o.load(known, notice(3))
			o.load(unmatched, notice(4))
			assert.Equal(t, []string{"2222", "2222"}, []string{ending(3), ending(4)})
			assert.Equal(t, []string{"paid", "paid"}, o.states(f)[3:])
		})

		story("a return with no id goes by its trace number, if the amount agrees", func(t *testing.T) {
			entry := regexp.MustCompile(f.id(4) + `.{25}(\d{15})`).FindStringSubmatch(o.Download(apptest.BankFile{ID: f.ID}))
			back := func(amount money.Amount) string {
				return strings.Replace(bank.Returns("270210", bank.Return("", amount, "R01")), "091000010000001", entry[1], 1)
			}

			o.load(unmatched, back(999))
			assert.Equal(t, []string{"paid", "paid"}, o.states(f)[3:])
			o.load(matched, back(1000))
			assert.Equal(t, []string{"paid", "retrying"}, o.states(f)[3:])
		})
	})
}
