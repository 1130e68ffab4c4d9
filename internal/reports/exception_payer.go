package reports

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
)

// unmatchedCharges is the [Source] of charges at a gateway that match no installment.
func (s *Service) unmatchedCharges(ctx context.Context) ([]Exception, error) {
	var ids []installment.PayerID

	err := s.db.Read(ctx).Raw("SELECT id FROM payers" + s.books.Index("payers_with_strays") + "WHERE open_strays > 0").Scan(&ids).Error
	if err != nil {
		return nil, err
	}

	payers, err := s.books.Payers(ctx, ids)

	var all []Exception

	for _, payer := range payers {
		for _, stray := range payer.Strays {
			if !stray.Dismissed {
				all = append(all, s.unmatched(payer.ID, stray))
			}
		}
	}

	return all, err
}

func (s *Service) unmatched(payer installment.PayerID, stray installment.Stray) Exception {
	e := Exception{
		ID: string(payer) + ":" + stray.Charge.ID, Kind: KindUnmatched, Amount: stray.Charge.Amount, Currency: stray.Charge.Currency,
		Since: s.dayOf(stray.SeenAt), Payer: Party{ID: payer}, Charge: stray.Charge.ID, Actions: []Action{ActionDismiss},
		Reason: fmt.Sprintf("The gateway %s has a charge, %s, that matches no installment.", stray.Gateway, stray.Charge.ID),
		Next:   "Find out what it was for, and dismiss it.",
	}

	if stray.Holds {
		e.Next = "This payer's charges wait for you. If it paid one of their plans, record it as a payment there. Then dismiss it."
	}

	return e
}

// blockedMethods is the [Source] of blocked payment methods on which something is, or will be, owed.
// One that is used in several currencies is listed once, under the largest amount.
func (s *Service) blockedMethods(ctx context.Context) ([]Exception, error) {
	type blocked struct {
		ID          installment.MethodID
		PayerID     installment.PayerID
		BlockedAt   int64
		BlockedCode string
		Currency    money.Currency
		Amount      exact
	}

	var rows []blocked

	methods := "SELECT m.id, m.payer_id, m.blocked_at, m.blocked_code, p.currency, %s AS amount FROM payment_methods m" +
		s.books.Index("payment_methods_blocked") + s.books.ThenJoin() + "%s ON p.payer_id = m.payer_id AND p.method_id = m.id WHERE m.blocked_at > 0"

	err := s.db.Read(ctx).Raw("SELECT id, payer_id, blocked_at, blocked_code, currency, SUM(amount) AS amount FROM (" +
		fmt.Sprintf(methods, "p.balance", "plans p"+s.books.Index("plans_by_payer")) + " AND p.status <> 'cancelled' UNION ALL " +
		fmt.Sprintf(methods, "p.amount", "schedules p") + " AND p.status = 'active'" +
		") AS uses GROUP BY 1, 2, 3, 4, 5 HAVING SUM(amount) > 0 ORDER BY 1, 6 DESC, 5").Scan(&rows).Error

	return each(slices.CompactFunc(rows, func(a, b blocked) bool { return a.ID == b.ID }), func(m blocked) Exception {
		return Exception{
			ID: string(m.ID), Kind: KindBlockedMethod, Amount: money.Amount(m.Amount), Currency: m.Currency,
			Since: s.dayOf(time.UnixMicro(m.BlockedAt)), Payer: Party{ID: m.PayerID}, Method: m.ID,
			Reason:  fmt.Sprintf("A decline blocked this payment method (%s), so nothing more is charged to it.", inWords(m.BlockedCode)),
			Next:    "Ask the payer for another, or unblock it if their bank has cleared it.",
			Actions: []Action{ActionReplaceMethod, ActionUnblock},
		}
	}), err
}
