package finance

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/internal/finance/payouts"
	"github.com/tranche-billing/tranche/internal/finance/reports"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
)

func TestAPayoutStaysTrueAsOthersComeAndGo(t *testing.T) {
	testdb.Each(t, func(t *testing.T, dsn string) {
		s := apptest.Start(t, apptest.Options{DSN: dsn})

		var rows []string

		for _, day := range []string{"2027-01-04", "2027-01-07", "2027-01-11"} {
			s.Advance(day)
			rows = append(rows, charged(s, 1000)+",10.00,USD,\n")
		}

		now := func(p payouts.Payout) payouts.Payout {
			return apptest.Decode[payouts.Payout](s.Get("/v1/payouts/" + p.ID))
		}
		remove := func(p payouts.Payout) { s.Post("/v1/payouts/"+p.ID+"/delete", nil).Expect(http.StatusOK) }
		eachHasOne := func(outcome payouts.Outcome, differences int64, all ...payouts.Payout) {
			t.Helper()

			for _, payout := range all {
				assert.Equal(t, reports.Sum{Count: 1, Amount: 1000}, now(payout).Totals[0].Outcomes[outcome])
				assert.Equal(t, differences, now(payout).Differences())
				assert.Len(t, apptest.Decode[apptest.List[payouts.Line]](
					s.Get("/v1/payouts/"+payout.ID+"/lines?outcome="+string(outcome))).Data, 1)
			}

			assert.Len(t, queue(s), int(differences))
		}

		first := match(s, "gateway=acme&from=2027-01-01&to=2027-01-05", columns+rows[0])
		last := match(s, "gateway=acme&from=2027-01-10&to=2027-01-12", columns+rows[2])
		eachHasOne(payouts.OnlyHere, 1, first, last)

		middle := match(s, "gateway=acme", columns+rows[1])
		assert.Zero(t, middle.Differences())
		eachHasOne(payouts.Elsewhere, 0, first, last)

		remove(middle)
		eachHasOne(payouts.OnlyHere, 1, first, last)

		remove(last)
		eachHasOne(payouts.Matched, 0, first)

		assert.Zero(t, match(s, tryOnly, columns+rows[0]).Differences(), "a statement is not its own double")
		assert.EqualValues(t, 1, match(s, tryOnly, columns+rows[0]+rows[1]).Differences())

		overlapping := match(s, "gateway=acme", columns+rows[0]+rows[1])
		eachHasOne(payouts.Twice, 1, first, overlapping)
		require.Contains(t, queue(s)[0].Reason, "$10.00 is in more than one payout")

		remove(first)
		assert.Zero(t, now(overlapping).Differences())
		assert.Empty(t, queue(s))

		// Matched in their order, the three never had a gap until the middle one goes.
		remove(overlapping)
		first, middle = match(s, "gateway=acme", columns+rows[0]), match(s, "gateway=acme", columns+rows[1])
		last = match(s, "gateway=acme", columns+rows[2])
		remove(middle)
		eachHasOne(payouts.OnlyHere, 1, first, last)

		middle = match(s, "gateway=acme", columns+rows[1])
		eachHasOne(payouts.Elsewhere, 0, first, last)

		remove(middle)
		remove(first)
		eachHasOne(payouts.Matched, 0, last)

		middle = match(s, "gateway=acme", columns+rows[1])
		remove(last)
		wide := match(s, "gateway=acme&from=2027-01-05&to=2027-01-12", columns+rows[2])
		remove(middle)
		eachHasOne(payouts.OnlyHere, 1, wide)
	})
}
