package dispatch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/persistence/books"
	"github.com/tranche-billing/tranche/runtime"
)

// historyDays is how old a charge may be and still be returned or disputed. A SEPA debit's 13 months are the longest.
const historyDays = 400

// standing is where a line's listings stand.
type standing struct {
	// round counts the times that a listing was called for, and listed is the last round that has had one.
	round, listed int
	// heard is the number of the last restore whose history has been listed.
	heard int
	// failures counts the tries in a row that brought no page.
	failures int
	checking bool
}

func (l *line) standing() standing {
	l.mu.Lock()
	defer l.mu.Unlock()

	return standing{round: l.takeovers, listed: l.listed, heard: l.heard, failures: l.failures, checking: l.checking()}
}

// complete reports whether the gateway has told all that was asked of it.
func (s standing) complete(restore books.SelfStop, restoring bool) bool {
	return s.round > 0 && s.listed == s.round && (!restoring || s.heard == restore.Number)
}

// OnTakeover stops charging until each gateway's recent charges have been listed. An old copy of a store may
// show no other sign, so every start, takeover and reconnection is followed by a listing.
func (b *Board) OnTakeover(partitions []int) {
	for _, l := range b.lines {
		b.callForListing(l, partitions)
	}
}

// Recheck is OnTakeover for all that the node holds, when a restore has come to light or the clock is in doubt.
func (b *Board) Recheck() {
	all := make([]int, protocol.Partitions)
	for partition := range all {
		all[partition] = partition
	}

	for _, l := range b.lines {
		if l.standing().round > 0 {
			b.callForListing(l, all)
		}
	}
}

func (b *Board) callForListing(l *line, partitions []int) {
	b.change(l, func(l *line) {
		l.takeovers++

		for _, partition := range partitions {
			l.unchecked[partition] = true
		}
	})

	select {
	case l.poke <- struct{}{}:
	default:
	}
}

// Listed reports whether the books have the gateway's recent charges. It does not block.
func (b *Board) Listed(gateway string) bool {
	l, configured := b.lines[gateway]

	return !configured || !l.standing().checking
}

// Heard reports whether a restored store has all that the gateway can tell it.
func (b *Board) Heard(gateway string) bool {
	restore, restoring := b.guard.Restoring()
	l, configured := b.lines[gateway]

	return !restoring || configured && l.standing().heard == restore.Number
}

// Starting reports whether charging waits for listings, none of which has failed.
func (b *Board) Starting() bool {
	waiting := false

	for _, l := range b.lines {
		standing := l.standing()
		if standing.failures > 0 {
			return false
		}

		waiting = waiting || standing.round > 0 && standing.checking
	}

	return waiting && !b.clock.Stopped()
}

// owes reports whether the gateway still needs a listing, or charging has not been opened since its last one.
func (b *Board) owes(l *line) bool {
	standing := l.standing()
	unfinished := !standing.complete(b.guard.Restoring()) || standing.failures > 0

	return standing.round > 0 && standing.checking && unfinished && !b.clock.Stopped()
}

// open lets charging begin on the gateways that have been listed, once the others have been too: the sign of a
// restore may be at any of them. One that is silent holds up only itself, unless the store is known to be a copy.
func (b *Board) open(ctx context.Context) error {
	b.opening.Lock()
	defer b.opening.Unlock()

	// Read the stops again: another node may have found evidence of a restore and adopted it before this node saw it.
	if err := b.guard.Look(ctx); err != nil || b.clock.Stopped() {
		return err
	}

	restore, restoring := b.guard.Restoring()
	rounds, replay := map[string]int{}, protocol.Replay{}

	for _, name := range b.Names() {
		switch standing := b.lines[name].standing(); {
		case !standing.checking && !restoring:
		case standing.complete(restore, restoring):
			rounds[name], replay.Heard = standing.round, append(replay.Heard, name)
		case restoring || standing.failures < silentAfter:
			return nil
		}
	}

	if restoring && len(b.unlisted()) > 0 {
		replay.Doubted, replay.DoubtedUntil = b.Names(), b.clock.Now()
	}

	if len(rounds) == 0 {
		return nil
	}

	err := b.replaySchedules(ctx, replay)
	if err == nil && restoring {
		err = b.reckon(ctx, restore)
	}

	if err != nil {
		return err
	}

	for _, name := range replay.Heard {
		b.change(b.lines[name], func(l *line) {
			if l.takeovers == rounds[name] {
				l.unchecked = [protocol.Partitions]bool{}
			}
		})
	}

	return nil
}

// unlisted names the gateways that cannot list their charges.
func (b *Board) unlisted() (names []string) {
	for _, name := range b.Names() {
		if b.lines[name].finder == nil {
			names = append(names, name)
		}
	}

	return names
}

// replaySchedules lets the schedules go on that waited to learn which of their occurrences were charged.
func (b *Board) replaySchedules(ctx context.Context, replay protocol.Replay) error {
	due, err := b.books.DueSchedules(ctx, b.clock.Now())
	if err != nil {
		return err
	}

	return b.tellAll(ctx, due, replay)
}

// reckon is the last step of checking a restore against the gateways.
// It sends Reckon to every installment that is due, and every one with a call outstanding.
// Where a gateway cannot be listed, those that wait for a retry or for the end of a pause get it too.
func (b *Board) reckon(ctx context.Context, restore books.SelfStop) error {
	now := b.clock.Now()
	message := protocol.Reckon{Noticed: restore.At, Heard: now, Unlisted: b.unlisted()}
	lanes := []protocol.ReadDue{{Now: now}, {Now: now.AddDate(1, 0, 0), FollowUp: true}}

	if len(message.Unlisted) > 0 {
		lanes[0].Now = lanes[1].Now
	}

	for _, name := range b.Names() {
		for partition := range protocol.Partitions {
			for _, lane := range lanes {
				lane.Gateway, lane.Partition, lane.Limit = name, partition, asksAtOnce

				if err := b.tellLane(ctx, lane, message); err != nil {
					return err
				}
			}
		}
	}

	// These come last, since a charge that is adopted above can pause its plan.
	if len(message.Unlisted) > 0 {
		paused, err := b.books.PausedInstallments(ctx, now)
		if err != nil {
			return err
		}

		if err := b.tellAll(ctx, paused, message); err != nil {
			return err
		}
	}

	return b.guard.Heard(ctx, restore)
}

func (b *Board) tellLane(ctx context.Context, lane protocol.ReadDue, message runtime.Message) error {
	for {
		page, err := b.books.Due(ctx, lane)
		if err != nil {
			return err
		}

		actors, err := b.concerned(ctx, lane, page.Due)
		if err != nil {
			return err
		}

		if err := b.tellAll(ctx, actors, message); err != nil || len(page.Due) < lane.Limit {
			return err
		}

		lane.After = page.Due[len(page.Due)-1]
	}
}

// concerned leaves out the installments whose first attempt is still to come, so that their actors need not wake.
func (b *Board) concerned(ctx context.Context, lane protocol.ReadDue, page []protocol.Due) (actors []runtime.Address, _ error) {
	var later []installment.ID

	for _, due := range page {
		if lane.FollowUp || !due.At.After(b.clock.Now()) {
			actors = append(actors, protocol.Billing(due.Payer, due.ID))
		} else {
			later = append(later, due.ID)
		}
	}

	if len(later) == 0 {
		return actors, nil
	}

	items, err := b.books.Items(ctx, later)
	for index := range items {
		if item := &items[index]; item.Declines > 0 {
			actors = append(actors, protocol.Billing(item.Payer, item.ID))
		}
	}

	return actors, err
}

// tellAll returns once each actor has taken the message. One that fails can charge nothing, and is passed over.
func (b *Board) tellAll(ctx context.Context, actors []runtime.Address, message runtime.Message) error {
	for chunk := range slices.Chunk(actors, asksAtOnce) {
		letters := make([]letter, len(chunk))
		for index, actor := range chunk {
			letters[index] = letter{actor, message}
		}

		if err := b.deliver(ctx, letters); errors.Is(err, errActorFailed) {
			b.log.WithError(err).Error("an actor cannot take what the gateways have told")
		} else if err != nil {
			return err
		}
	}

	return nil
}

// historyFrom is the date of the oldest charge that may have changed since the copy was made.
func historyFrom(restore books.SelfStop) time.Time {
	return cmp.Or(restore.Since, restore.At).AddDate(0, 0, -historyDays)
}
