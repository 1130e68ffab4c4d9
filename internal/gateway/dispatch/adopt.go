package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/persistence/books"
	"github.com/tranche-billing/tranche/runtime"
)

// asksAtOnce bounds the charges on their way to actors.
const asksAtOnce = 500

// unknownPayer is the external id under which charges that name no payer are kept.
const unknownPayer = "(unknown)"

var errActorFailed = errors.New("an actor failed")

// source is where charges came from.
type source struct {
	gateway string
	// listed is false for an event. A listed charge that matches no installment holds its payer.
	listed bool
	// mark is the watermark of a listing of recent charges.
	mark time.Time
	// history is true of a listing of older charges, which can only be news of what the store has.
	history bool
}

// sighting is a charge beside its installment, which is nil if the store has none.
type sighting struct {
	installment.Charge

	item *books.Item
}

func (s sighting) payer() string { return cmp.Or(s.Payer, unknownPayer) }

// letter is a message on its way to an actor.
type letter struct {
	to      runtime.Address
	message runtime.Message
}

// Observe brings charges from a gateway's event or report to their installments, and returns once
// they are on disk. One that matches no installment is kept, and holds nothing up.
func (b *Board) Observe(ctx context.Context, gateway string, charges []installment.Charge) error {
	_, err := b.adopt(ctx, source{gateway: gateway}, charges)

	return err
}

// adopt passes on the charges that are news. It reports whether there were some, and this store made them all.
func (b *Board) adopt(ctx context.Context, from source, charges []installment.Charge) (allOurs bool, failed error) {
	allOurs = len(charges) > 0

	for chunk := range slices.Chunk(charges, asksAtOnce) {
		seen, err := b.sight(ctx, chunk)
		if err != nil {
			return false, err
		}

		foreign := slices.DeleteFunc(slices.Clone(seen), func(s sighting) bool {
			return s.item != nil && s.item.Made(from.gateway, s.Charge)
		})
		allOurs = allOurs && len(foreign) == 0

		// Look for signs of a restore before adopting, because an adopted charge no longer looks unknown.
		if err := b.examine(ctx, from, seen); err != nil {
			return false, err
		}

		if seen, err = b.keepKnown(ctx, from, seen); err != nil {
			return false, err
		}

		if err := b.deliver(ctx, news(from, seen)); errors.Is(err, errActorFailed) {
			failed = err
		} else if err != nil {
			return false, err
		}

		if err := b.reunite(ctx, foreign); err != nil {
			return false, err
		}
	}

	return allOurs, failed
}

// keepKnown drops the old charges, and the declines of an event, that the store does not have. One that it has as
// unmatched needs its news, since a schedule may yet make its installment.
func (b *Board) keepKnown(ctx context.Context, from source, seen []sighting) ([]sighting, error) {
	onlyNews := func(s sighting) bool {
		return s.item == nil && (from.history || !from.listed && s.Status == installment.ChargeDeclined)
	}

	unmatched, err := b.unmatchedOf(ctx, slices.DeleteFunc(slices.Clone(seen), func(s sighting) bool { return !onlyNews(s) }))

	return slices.DeleteFunc(seen, func(s sighting) bool {
		return onlyNews(s) && !slices.ContainsFunc(unmatched, func(u installment.UnmatchedCharge) bool { return u.Charge.ID == s.ID })
	}), err
}

// reunite asks installments to adopt the unmatched charges that were made for them.
// A schedule may create an installment just before or just after its charge is stored as unmatched.
func (b *Board) reunite(ctx context.Context, foreign []sighting) error {
	unmatched, err := b.unmatchedOf(ctx, foreign)
	if err != nil || len(unmatched) == 0 {
		return err
	}

	var lacked []installment.ID

	for _, s := range foreign {
		if slices.ContainsFunc(unmatched, func(unmatched installment.UnmatchedCharge) bool { return unmatched.Charge.Installment == s.Installment }) {
			lacked = append(lacked, s.Installment)
		}
	}

	items, err := b.books.Items(ctx, lacked)
	if err != nil {
		return err
	}

	actors := make([]runtime.Address, len(items))
	for index, item := range items {
		actors[index] = protocol.Billing(item.Payer, item.ID)
	}

	return b.tellAll(ctx, actors, protocol.AdoptUnmatched{})
}

// unmatchedOf reads the unmatched charges that are kept for the payers of those charges.
func (b *Board) unmatchedOf(ctx context.Context, seen []sighting) (unmatched []installment.UnmatchedCharge, _ error) {
	if len(seen) == 0 {
		return nil, nil
	}

	ids := make([]installment.PayerID, len(seen))
	for index, s := range seen {
		ids[index] = installment.PayerIDOf(s.payer())
	}

	payers, err := b.books.Payers(ctx, ids)
	for _, payer := range payers {
		unmatched = append(unmatched, payer.Unmatched...)
	}

	return unmatched, err
}

func (b *Board) sight(ctx context.Context, charges []installment.Charge) ([]sighting, error) {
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

	seen := make([]sighting, len(charges))
	for index, charge := range charges {
		seen[index] = sighting{Charge: charge, item: known[charge.Installment]}
	}

	return seen, nil
}

func news(from source, seen []sighting) (letters []letter) {
	for _, s := range seen {
		switch {
		case s.item != nil && !s.item.Knows(from.gateway, s.Charge):
			observe := protocol.Observe{Gateway: from.gateway, Charge: s.Charge}
			letters = append(letters, letter{protocol.Billing(s.item.Payer, s.item.ID), observe})
		case s.item == nil:
			unmatched := installment.UnmatchedCharge{Gateway: from.gateway, Charge: s.Charge, Holds: from.listed && !from.history}
			note := protocol.NoteUnmatched{ExternalID: s.payer(), Unmatched: unmatched}
			letters = append(letters, letter{protocol.Payer(installment.PayerIDOf(s.payer())), note})
		}
	}

	return letters
}

// deliver asks all at once, and waits for each. An actor that fails does not keep it from waiting for the rest.
func (b *Board) deliver(ctx context.Context, letters []letter) (failed error) {
	asks := make([]*runtime.Future[protocol.Outcome], len(letters))
	for index, each := range letters {
		asks[index] = runtime.BeginAsk[protocol.Outcome](ctx, b.node, each.to, each.message)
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
