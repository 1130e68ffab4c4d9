package switchboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/books"
	"github.com/tranche-billing/tranche/internal/protocol"
	"github.com/tranche-billing/tranche/runtime"
)

// asksAtOnce bounds the charges on their way to actors.
const asksAtOnce = 500

// unknownPayer is the external id under which charges that name no payer are kept.
const unknownPayer = "(unknown)"

var errActorFailed = errors.New("an actor failed")

// Observe brings charges from a gateway's event or report to their installments, and returns once
// they are on disk. One that matches no installment is kept, and holds nothing up.
func (b *Board) Observe(ctx context.Context, gateway string, charges []installment.Charge) error {
	return b.adopt(ctx, gateway, charges, false)
}

// adopt passes on the charges that are news. With holds, one that matches no installment holds its payer.
func (b *Board) adopt(ctx context.Context, gateway string, charges []installment.Charge, holds bool) error {
	var failed error

	for chunk := range slices.Chunk(charges, asksAtOnce) {
		asks, err := b.pass(ctx, gateway, chunk, holds)
		if err != nil {
			return err
		}

		for _, ask := range asks {
			if err := b.Await(ctx, ask.Done()); err != nil {
				return err
			}

			_, err := ask.Result()

			_, turnFailed := errors.AsType[*runtime.TurnError](err)
			_, unreadable := errors.AsType[*runtime.ActivationError](err)

			if turnFailed || unreadable {
				failed = fmt.Errorf("%w: %w", errActorFailed, err)
			} else if err != nil {
				return err
			}
		}
	}

	return failed
}

func await(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("%w: %w", runtime.ErrOutcomeUnknown, ctx.Err())
	}
}

func (b *Board) pass(ctx context.Context, gateway string, charges []installment.Charge, holds bool) ([]*runtime.Future[protocol.Outcome], error) {
	ids := make([]installment.ID, len(charges))
	for index, charge := range charges {
		ids[index] = charge.Installment
	}

	items, err := b.books.Items(ctx, ids)
	if err != nil {
		return nil, err
	}

	known := make(map[installment.ID]*books.Item, len(items))
	for index := range items {
		known[items[index].ID] = &items[index]
	}

	var asks []*runtime.Future[protocol.Outcome]

	ask := func(to runtime.Address, message runtime.Message) {
		asks = append(asks, runtime.BeginAsk[protocol.Outcome](ctx, b.node, to, message))
	}

	for _, charge := range charges {
		switch item := known[charge.Installment]; {
		case item != nil && !item.Knows(gateway, charge):
			ask(protocol.Billing(item.Payer, item.ID), protocol.Observe{Gateway: gateway, Charge: charge})
		case item == nil && (holds || charge.Status != installment.ChargeDeclined): // only a restore needs a decline
			payer := cmp.Or(charge.Payer, unknownPayer)
			ask(protocol.Payer(installment.PayerIDOf(payer)), protocol.NoteStray{
				ExternalID: payer, Stray: installment.Stray{Gateway: gateway, Charge: charge, Holds: holds},
			})
		}
	}

	return asks, nil
}
