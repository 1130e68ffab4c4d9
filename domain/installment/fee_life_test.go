package installment

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/domain/terms"
)

// someFees gives half of all lives none.
func someFees(random *rand.Rand) Fees {
	if random.IntN(2) == 0 {
		return Fees{}
	}

	late := pick(random, LateFee{Amount: 70}, LateFee{Percent: 5_000_000, Cap: 900})
	late.GraceDays = pick(random, 0, 0, 2, 10)

	return Fees{Setup: pick[money.Amount](random, 0, 60), Late: late, Return: pick[money.Amount](random, 0, 80)}
}

func somePayDay(random *rand.Rand) PayDay {
	return pick(random, PayDay{OfMonth: pick(random, 1, 15, 31, -1)}, PayDay{OfWeek: new(time.Weekday(random.IntN(7)))})
}

// doChores is the monitor's lane of chores, for those that may lead to a fee.
func (d *desk) doChores() {
	for number := 1; number <= len(d.Installments); number++ {
		if d.Plan.Manual() {
			d.do(func(step *Step) { d.number(number).checkAwaited(step, &d.Plan) })
		}

		if at := d.number(number).graceCheck(); !at.IsZero() && !at.After(d.now) {
			d.do(func(step *Step) { d.number(number).checkGrace(step, d.settingOf(d.number(number))) })

			at = d.number(number).graceCheck()
			require.True(d.t, at.IsZero() || at.After(d.now), "a chore stays due")
		}
	}
}

// checkFees holds of every life, at every step.
func (d *desk) checkFees(expect func(bool, string, ...any)) {
	var ids []ID

	for _, each := range d.Installments {
		expect(!slices.Contains(ids, each.ID), "%s is there twice", each.ID)
		ids = append(ids, each.ID)

		if !each.IsFee() {
			continue
		}

		most := map[FeeKind]money.Amount{
			FeeSetup: d.Plan.Fees.Setup, FeeReturn: d.Plan.Fees.Return, FeeLate: max(d.Plan.Fees.Late.Amount, d.Plan.Fees.Late.Cap),
		}

		expect(each.Interest == 0 && each.Amount() <= most[each.Fee.Kind], "%s has grown to %d", each.ID, each.Amount())
		expect(each.Fee.For == 0 || !d.number(each.Fee.For).IsFee(), "%s is a fee on a fee", each.ID)

		if each.waitsForInstallment() && each.editable() {
			expect(d.number(each.Fee.For).Balance > 0 || d.surplusInFlight(), "%s waits for an installment that is settled", each.ID)
		} else if each.Fee.For > 0 && each.editable() && !each.Forced && each.Stop == "" && !each.Wake().At.IsZero() {
			expect(d.number(each.Fee.For).Balance == 0, "%s does not wait for its installment", each.ID)
		}
	}

	expect(slices.Equal(ids, d.Plan.Installments()), "the plan lists %v, and has %v", d.Plan.Installments(), ids)
}

// The model knows only the bills and the value dates of the cheques, however late those were recorded.
func TestLateFeesAreWhatDayByDayArithmeticSaysOfChequesRecordedInAnyOrder(t *testing.T) {
	for seed := range *lives {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			const bill, count, fee = 1000, 4, 70

			random := rand.New(rand.NewPCG(seed, 2))
			grace := pick(random, 0, 3, 10)
			d := manualWithFees(t, bill*count, count, Fees{Late: LateFee{Amount: fee, GraceDays: grace}})

			came, recordOn := map[calendar.Date]money.Amount{}, map[calendar.Date][]Payment{}

			for cheque := range 7 {
				payment := Payment{
					Amount: pick[money.Amount](random, bill, bill, bill+fee, fee, bill-fee, 300),
					Date:   newYear.AddDays(random.IntN(140)), Reference: "cheque " + strconv.Itoa(cheque),
				}
				day := payment.Date.AddDays(pick(random, 0, 0, random.IntN(40)))
				came[payment.Date], recordOn[day] = came[payment.Date]+payment.Amount, append(recordOn[day], payment)
			}

			var paid, billed, want money.Amount

			for day := newYear; day < newYear.AddDays(180); day++ {
				d.waitUntil(day.At(600, time.UTC))

				for _, payment := range recordOn[day] {
					d.must(func(step *Step) error { return d.RecordPayment(step, payment, true) })
				}

				paid += came[day]

				for month := 1; month <= count; month++ {
					if day != newYear.AddMonths(month).AddDays(grace) {
						continue
					}

					if billed += bill; paid < billed {
						want += fee
					}
				}
			}

			require.Equal(t, billed+want-paid, d.Balance()-d.Overpaid(), table(d.Book))
			require.True(t, d.Balance() == 0 || d.Overpaid() == 0, table(d.Book))
		})
	}
}

func monthlyWithFees(t *testing.T, total money.Amount, count int, fees Fees) *desk {
	agreed := terms.Terms{Total: total, Count: count, Rule: terms.Rule{Start: newYear.AddMonths(1)}}

	return openDesk(t, agreed, Plan{Fees: fees, Timing: terms.Timing{At: terms.DefaultAt}})
}

func manualWithFees(t *testing.T, total money.Amount, count int, fees Fees) *desk {
	d := monthlyWithFees(t, total, count, fees)
	d.methods[""] = &Method{}
	d.must(func(step *Step) error { return d.UseMethod(step, Method{}) })

	return d
}

// waitUntil moves the clock on, and does each chore at its own time. It makes no attempt.
func (d *desk) waitUntil(end time.Time) {
	for {
		var next time.Time
		for _, each := range d.Installments {
			next = calendar.Earlier(next, each.graceCheck())
		}

		if next.IsZero() || next.After(end) {
			d.now = end

			return
		}

		d.now = later(d.now, next)
		d.doChores()
	}
}
