package switchboard

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tranche-billing/tranche/internal/protocol"
)

const (
	// overlap is how far before the watermark a listing starts. It covers clocks that differ, and
	// commits that a failover lost.
	overlap = time.Hour
	// refreshEvery is the real time between listings that keep the watermark recent, and so the next start short.
	refreshEvery = 30 * time.Minute
	// A listing that failed is tried again after a real time that doubles between these.
	firstListRetry, lastListRetry = 250 * time.Millisecond, 15 * time.Second
)

// Meet gives each gateway that is new to the store its first watermark. It must come before the node takes
// a request: a backup with a plan and no watermark would, once restored, list nothing and charge that plan again.
func (b *Board) Meet(ctx context.Context) error {
	now := b.clock.Now().Truncate(time.Second)

	marks, err := b.books.Watermarks(ctx)
	if err != nil {
		return err
	}

	for name, l := range b.lines {
		if _, met := marks[name]; !met {
			if err := b.books.MoveWatermark(ctx, name, time.Time{}, now); err != nil {
				return err
			}

			l.firstMark = now
		}
	}

	return nil
}

// OnTakeover stops charging until each gateway's recent charges have been listed. A store cannot
// know that it is an old copy, so every start, takeover and reconnection is treated as a restore.
func (b *Board) OnTakeover(partitions []int) {
	for _, l := range b.lines {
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
}

// Run makes the listings until ctx ends.
func (b *Board) Run(ctx context.Context) {
	var lines sync.WaitGroup
	for _, l := range b.lines {
		lines.Go(func() { b.watch(ctx, l) })
	}

	lines.Wait()
}

func (b *Board) watch(ctx context.Context, l *line) {
	wait := refreshEvery

	for retry := firstListRetry; ; {
		routine := false

		select {
		case <-ctx.Done():
			return
		case <-l.poke:
		case <-time.After(wait):
			routine = true
		}

		if err := b.check(ctx, l, routine); err != nil && ctx.Err() == nil {
			b.log.WithField("gateway", l.name).WithError(err).Warn("cannot list the gateway's recent charges")
			wait, retry = retry, min(2*retry, lastListRetry)
		} else {
			wait, retry = refreshEvery, firstListRetry
		}
	}
}

// CatchUp makes the listings that charging waits for, at once. It is for the test clock.
// One that fails shows in Health.
func (b *Board) CatchUp(ctx context.Context) {
	for _, l := range b.lines {
		_ = b.check(ctx, l, false)
	}
}

// Refresh makes the routine listings that Run would, at once. It is for a simulation.
func (b *Board) Refresh(ctx context.Context) {
	for _, name := range b.Names() {
		_ = b.check(ctx, b.lines[name], true)
	}
}

// check lists a gateway's charges if a takeover, or the routine, calls for it.
func (b *Board) check(ctx context.Context, l *line, routine bool) error {
	l.listing.Lock()
	defer l.listing.Unlock()

	l.mu.Lock()
	takeovers, needed := l.takeovers, l.checking()
	l.mu.Unlock()

	if takeovers == 0 || !needed && !routine {
		return nil
	}

	err := b.list(ctx, l)

	b.change(l, func(l *line) {
		switch {
		case err != nil:
			l.listProblem = problemOf(err, "")
		case l.takeovers == takeovers:
			l.unchecked, l.listProblem = [protocol.Partitions]bool{}, ""
		}
	})

	return err
}

// list adopts every charge since the watermark, and only then moves it.
func (b *Board) list(ctx context.Context, l *line) error {
	began := b.clock.Now()

	marks, err := b.books.Watermarks(ctx)
	if err != nil {
		return err
	}

	mark, met := marks[l.name]
	met, l.firstMark = met && !mark.Equal(l.firstMark), time.Time{}
	whole := true

	for cursor, more := "", met && l.limits.Lookups; more; {
		page, err := l.gateway.List(ctx, mark.Add(-overlap), cursor)
		if err != nil {
			return err
		}

		if page.Next != "" && page.Next == cursor {
			return fmt.Errorf("the listing repeats the cursor %.80q", cursor)
		}

		// An installment whose actor fails cannot be charged either, so it need not stop the others.
		// The watermark stays, and its charge is listed again.
		if err := b.adopt(ctx, l.name, page.Charges, true); errors.Is(err, errActorFailed) {
			b.log.WithField("gateway", l.name).WithError(err).Error("cannot adopt a listed charge")

			whole = false
		} else if err != nil {
			return err
		}

		cursor, more = page.Next, page.Next != ""
	}

	if !whole {
		return nil
	}

	return b.books.MoveWatermark(ctx, l.name, mark, began)
}
