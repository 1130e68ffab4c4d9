package finance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/internal/finance/payouts"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
)

func TestAChargeBetweenTwoPayoutsIsMissedWhicheverIsMatchedFirst(t *testing.T) {
	for _, order := range [][]int{{0, 2}, {2, 0}} {
		s := apptest.Start(t, apptest.Options{})

		var charges []string

		for _, day := range []string{"2027-01-04", "2027-01-07", "2027-01-11"} {
			s.Advance(day)
			charges = append(charges, charged(s, 1000))
		}

		for _, index := range order {
			match(s, "gateway=acme", columns+charges[index]+",10.00,USD,\n")
		}

		require.Len(t, queue(s), 1)
		assert.Equal(t, charges[1], queue(s)[0].Charge)

		for _, payout := range apptest.Decode[apptest.List[payouts.Payout]](s.Get("/v1/payouts")).Data {
			assert.EqualValues(t, 1, payout.Differences())
		}
	}
}

func TestAStatementDoesNotLackWhatWasChargedInAnotherCurrency(t *testing.T) {
	s := apptest.Start(t, apptest.Options{})
	s.Enqueue(object{"amount": 700, "currency": "EUR"})

	totals := match(s, "gateway=acme", columns+charged(s, 1000)+",10.00,USD,\n").Totals

	require.Len(t, totals, 1)
	assert.EqualValues(t, 1, totals[0].Outcomes[payouts.Matched].Count)
	assert.Empty(t, queue(s))
}
