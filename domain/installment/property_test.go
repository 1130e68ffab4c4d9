package installment

import (
	"flag"
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/money"
)

var lives = flag.Uint64("lives", 400, "how many random plans to live through")

func TestTheBooksHoldThroughRandomEditsPaymentsOutcomesAndClockJumps(t *testing.T) {
	for seed := range *lives {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			l := newLife(t, seed)

			for range 120 {
				l.happen()
				l.checkBooks()
			}

			l.runOut()
			l.checkBooks()
			l.checkEnd()
		})
	}
}

func (l *life) expect(holds bool, format string, values ...any) {
	if !holds {
		l.t.Helper()
		l.t.Fatalf(format+"\n%+v", append(values, l.Book)...)
	}
}

// checkCharge judges a request, first or repeated, by how its installment stood.
func (l *life) checkCharge(before *Installment, request Request) {
	open := before.OpenAttempt()

	l.expect(request.Amount > 0 && request.Amount <= before.Balance, "%s asks for %d of %d", request.Key(), request.Amount, before.Balance)
	l.expect(open == nil || open.Request == request, "%s is sent while another attempt is open", request.Key())
	l.expect(!before.CancelRequested && !l.stopped, "%s is sent after a cancel or under stop-all", request.Key())
	l.expect(!l.Plan.Manual(), "%s is sent on a manual plan", request.Key())
	l.expect(open != nil || !before.inDispute(), "%s starts during a dispute", request.Key())
	l.expect(open != nil || before.Forced || before.Fee.For == 0 || l.number(before.Fee.For).Balance == 0,
		"%s is charged before the installment that it is for", request.Key())
	l.checkConsent(request)
}

// disputedTokens are those with a dispute that is open, or was lost as not authorized.
func (l *life) disputedTokens() map[Token]bool {
	disputed := map[Token]bool{}

	for _, each := range l.Installments {
		for _, attempt := range each.Attempts {
			for _, dispute := range attempt.Disputes {
				if dispute.Status == DisputeOpen || dispute.Status == DisputeLost && dispute.Unauthorized {
					disputed[attempt.Request.Token] = true
				}
			}
		}
	}

	return disputed
}

func (l *life) checkConsent(request Request) {
	l.expect(!l.disputedTokens()[request.Token], "%s is sent to a method in dispute", request.Key())
}

func (l *life) checkMethods() {
	disputed := l.disputedTokens()

	for _, method := range l.methods {
		l.expect((method.Blocked == disputeBlock) == disputed[method.Token], "%s is blocked by %v", method.ID, method.Blocked)
	}
}

func (l *life) checkBooks() {
	l.checkMethods()
	l.expect(l.isAsAgreed(), "the first rows or the disclosure have changed")

	var amounts, interest, moved, fees, levied money.Amount

	for index := range l.Installments {
		l.checkInstallment(&l.Installments[index])
		amounts += l.Installments[index].Amount()
	}

	for _, entry := range l.ledger {
		switch entry.Kind {
		case EntryInterest:
			interest += entry.Owed
		case EntryMove:
			moved += entry.Owed
		case EntryFee:
			fees, levied = fees+entry.Owed, levied+max(entry.Owed, 0)
		}
	}

	amounts -= fees

	l.checkFees(l.expect)
	l.expect(amounts == l.Plan.Total+interest && moved == 0, "the installments add up to %d, not %d", amounts, l.Plan.Total+interest)
	l.expect(interest >= 0 && amounts <= l.agreed, "the plan has come to %d, and %d was agreed", amounts, l.agreed)

	// A cheque that bounces after it was refunded leaves the refund owed too.
	for _, payment := range l.Plan.Payments {
		if !payment.ReversedAt.IsZero() {
			levied += payment.Refunded()
		}
	}

	l.expect(l.bank.kept <= l.agreed+levied, "the gateway has taken %d, and %d was agreed", l.bank.kept, l.agreed)

	keys := map[Request]bool{}

	for _, charge := range l.bank.charges {
		key := Request{Installment: charge.Installment, Attempt: charge.Attempt}
		l.expect(!keys[key], "%s was charged twice", key.Key())
		keys[key] = true
	}
}

func (l *life) checkInstallment(i *Installment) {
	var owed, overpaid money.Amount

	byDay, open := map[calendar.Date]money.Amount{}, 0

	for _, entry := range l.ledger {
		if entry.Installment == i.ID {
			owed, overpaid = owed+entry.Owed, overpaid+entry.Overpaid
			byDay[entry.Date] += entry.Owed
		}
	}

	for _, attempt := range i.Attempts {
		if attempt.Open() {
			open++
		}
	}

	l.expect(owed == i.Balance && overpaid == i.Overpaid, "%s: the ledger gives %d owed and %d overpaid", i.ID, owed, overpaid)
	l.expect(min(i.Principal, i.Interest, i.Balance, i.Overpaid) >= 0, "%s has a negative amount", i.ID)
	l.expect(open <= 1, "%s has %d open attempts", i.ID, open)

	owed = 0

	for _, day := range slices.Sorted(maps.Keys(byDay)) {
		owed += byDay[day]
		l.expect(owed >= 0, "%s owes %d as of %s", i.ID, owed, day)
	}
}

// checkEnd holds the ledger against the bank's record, once all has been said and done.
func (l *life) checkEnd() {
	cash := l.bank.cash()

	for _, payment := range l.Plan.Payments {
		if payment.ReversedAt.IsZero() {
			cash += payment.Amount
		}

		cash -= payment.Refunded()
	}

	for _, entry := range l.ledger {
		cash -= entry.Cash
	}

	l.expect(cash == 0, "the ledger's cash is %d short of the bank's and the cheques'", cash)

	for _, each := range l.Installments {
		waits := each.waitsForInstallment() && l.number(each.Fee.For).Balance > 0
		l.expect(waits || slices.Contains([]Status{Paid, Cancelled, WrittenOff, Failed}, each.Status()), "%s is left %s", each.ID, each.Status())
	}
}
