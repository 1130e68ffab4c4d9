package terms

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/money"
)

func monthlyLoan(principal money.Amount, rate Rate, count int, dayCount DayCount, from string) Terms {
	start := date(from)
	_, _, anchor := start.YearMonthDay()
	return Terms{
		Total:    principal,
		Count:    count,
		Rule:     Rule{Start: start.AddMonths(1), Days: []int{anchor}},
		Interest: &Interest{AnnualRate: rate, DayCount: dayCount, From: start},
	}
}

// The figures are from Apache Fineract's test tables.
func TestLevelPaymentsMatchPublishedTables(t *testing.T) {
	for _, c := range []struct {
		terms             Terms
		amounts, interest string
	}{
		{
			monthlyLoan(100_00, 12*onePercent, 6, Thirty360, "2024-01-01"),
			"17.25 17.25 17.25 17.25 17.25 17.28", "1.00 0.84 0.67 0.51 0.34 0.17",
		},
		{
			monthlyLoan(10_000_00, 12*onePercent, 3, Thirty360, "2025-01-31"),
			"3400.22 3400.22 3400.23", "100.00 67.00 33.67",
		},
		{
			monthlyLoan(10_000_00, 12*onePercent, 6, ActualActual, "2023-12-12"),
			"1725.56 1725.56 1725.56 1725.56 1725.56 1725.59", "101.81 85.14 64.05 51.58 33.45 17.36",
		},
	} {
		rows := table(t, c.terms)
		assert.Equal(t, c.amounts, column(rows, amount))
		assert.Equal(t, c.interest, column(rows, interest))
	}
}

func TestAPayoffOwesOnlyInterestEarned(t *testing.T) {
	terms := monthlyLoan(10_000_00, 12*onePercent, 3, Thirty360, "2027-01-01")
	owed := terms.Total - table(t, terms)[0].Principal

	assert.Equal(t, money.Amount(6_699_78), owed)
	assert.Equal(t, money.Amount(33_50), terms.Interest.Accrued(owed, date("2027-02-01"), date("2027-02-16")))
	assert.Zero(t, terms.Interest.Accrued(owed, date("2027-02-16"), date("2027-02-01")))
}

func TestHalfAMinorUnitRoundsUp(t *testing.T) {
	interest := Interest{AnnualRate: 12 * onePercent}
	assert.Equal(t, money.Amount(2), interest.Accrued(249, date("2027-01-01"), date("2027-02-01")))
	assert.Equal(t, money.Amount(3), interest.Accrued(250, date("2027-01-01"), date("2027-02-01")))
}

func TestEveryMonthHasThirtyDaysWhateverTheAnchor(t *testing.T) {
	for anchor := date("2027-01-01"); anchor <= date("2027-01-31"); anchor++ {
		for month := range 24 {
			assert.Equal(t, 30, days360(anchor.AddMonths(month), anchor.AddMonths(month+1)), "%s + %d", anchor, month)
		}
	}
	assert.Equal(t, 15, days360(date("2027-02-15"), date("2027-02-28")))
	assert.Equal(t, 15, days360(date("2027-02-28"), date("2027-03-15")))
}

func TestInterestFromALongFirstPeriodIsCarriedNotCompounded(t *testing.T) {
	terms := monthlyLoan(1000_00, 24*onePercent, 24, Thirty360, "2027-01-01")
	terms.Rule.Start = date("2027-07-01")
	rows := table(t, terms)

	var paid money.Amount
	for _, row := range rows[:3] {
		paid += row.Interest
	}
	assert.Zero(t, rows[0].Principal)
	assert.Equal(t, money.Amount(160_00), paid, "eight months at 2% of the whole principal")
	assert.InDelta(t, int64(rows[0].Amount), int64(rows[23].Amount), 35)
}

func TestRoundingUpNeverEndsALoanEarly(t *testing.T) {
	assert.Equal(t, "0.01 0.01 0.01 0.03", column(table(t, monthlyLoan(6, onePercent, 4, Thirty360, "2027-01-01")), amount))
}

func TestRatesAreExactDecimals(t *testing.T) {
	for text, want := range map[string]Rate{"0": 0, "9.99": 9_990_000, "100": 100_000_000, "0.000001": 1, "999.999999": maxRate} {
		var rate Rate
		require.NoError(t, rate.UnmarshalText([]byte(text)))
		assert.Equal(t, want, rate)
		assert.Equal(t, text, rate.String())
	}

	for _, text := range []string{"", "-1", "1000", "9,99", "9.99%", "1e2", "NaN", "0.0000001", "9.", "9\n"} {
		_, err := ParseRate(text)
		assert.Error(t, err, text)
	}
}

func BenchmarkLongestLoan(b *testing.B) {
	terms := monthlyLoan(500_000_00, 6_125_000, MaxInstallments, ActualActual, "2027-01-01")
	for b.Loop() {
		if _, err := terms.Table(today); err != nil {
			b.Fatal(err)
		}
	}
}
