package bulk

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"gorm.io/gorm"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/auth"
	"github.com/tranche-billing/tranche/internal/ops"
	"github.com/tranche-billing/tranche/persistence/books"
	"github.com/tranche-billing/tranche/runtime"
)

// itemsPerRound is how many are done between two records of progress, and so after a stop is asked for.
const itemsPerRound = 256

// These are in real time.
const (
	lookEvery  = 2 * time.Second
	pruneEvery = time.Hour
	// lease is how long a job is left to a node that records no progress. It only spares work: the items' keys
	// keep two nodes from acting twice.
	lease = 10 * time.Second
	// leaseMargin is the end of a lease, in which no item is begun.
	leaseMargin = 2 * time.Second
	// longestRun ends a job before the keys of its items can have been forgotten.
	longestRun = books.AnswerLifetime - 24*time.Hour
)

// errTaken ends the work on a job that another node has taken over.
var errTaken = errors.New("another node has the job")

// Run carries out the jobs that are started here or that a node left behind, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()

	for looks, prunes := time.Tick(lookEvery), time.Tick(pruneEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-prunes:
			s.report(ctx, s.prune(ctx, time.Now()))
		case <-looks:
		case <-s.nudged:
		}

		if !s.Ops.Ready() {
			continue
		}

		ids, err := s.unattended(ctx)
		s.report(ctx, err)

		for _, id := range ids {
			if _, mine := s.working.LoadOrStore(id, true); !mine {
				workers.Go(func() {
					defer s.working.Delete(id)

					s.report(ctx, s.work(ctx, id))
				})
			}
		}
	}
}

// CatchUp carries out the jobs that Run would, one after the other. It is for a simulation.
func (s *Service) CatchUp(ctx context.Context) {
	ids, err := s.unattended(ctx)
	s.report(ctx, err)

	for _, id := range ids {
		s.report(ctx, s.work(ctx, id))
	}
}

func (s *Service) report(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil && !errors.Is(err, errTaken) {
		s.Log.WithError(err).Warn("a bulk job waits")
	}
}

// work takes a job and sees it to its end. After an error it is taken up again when its lease has run out.
func (s *Service) work(ctx context.Context, id ID) error {
	holder := rand.Text()

	var round []Item

	for {
		row, err := s.update(ctx, id, func(tx *gorm.DB, row *jobRow) error { return advance(tx, row, holder, round) })
		if err != nil {
			return err
		}

		if round, err = s.ready(ctx, id); err != nil {
			return err
		}

		stopping := row.Status == Stopping
		if err := s.carryOut(ctx, row, round, stopping); err != nil {
			return err
		}

		if stopping || len(round) == 0 {
			_, err := s.update(ctx, id, func(tx *gorm.DB, row *jobRow) error { return s.conclude(tx, row, holder, round) })

			return err
		}
	}
}

// advance records a round, and takes or renews the lease.
func advance(tx *gorm.DB, row *jobRow, holder string, round []Item) error {
	now := time.Now()
	if !row.Status.UnderWay() || row.Holder != holder && row.LeaseEnds > now.UnixMicro() {
		return errTaken
	}

	if now.Sub(time.UnixMicro(row.Since)) > longestRun {
		row.Status = Stopping
	}

	row.Holder, row.LeaseEnds = holder, now.Add(lease).UnixMicro()

	return errors.Join(record(tx, row, round), tx.Save(row).Error)
}

func (s *Service) conclude(tx *gorm.DB, row *jobRow, holder string, round []Item) error {
	if err := advance(tx, row, holder, round); err != nil {
		return err
	}

	if row.Ready > 0 {
		return s.end(tx, row, Stopped)
	}

	return s.end(tx, row, Finished)
}

// carryOut gives the items of a round their outcomes. A job that is stopping starts nothing, but a node that died
// may have done some of the round without recording it, so it reads the outcomes of those. It uses up the keys of the
// others, since that node's requests may still be in an inbox.
func (s *Service) carryOut(ctx context.Context, row jobRow, round []Item, stopping bool) error {
	ctx = runtime.WithCorrelationID(auth.With(ctx, auth.Principal{Name: row.StartedBy, Role: row.Role}), string(row.ID))

	return s.eachByPayer(ctx, round, func(item *Item) (err error) {
		ctx := ops.WithKey(ctx, fmt.Sprint(row.ID, " ", item.number))

		if stopping {
			if forgone, err := s.Ops.Forgo(ctx); forgone || err != nil {
				return err
			}
		} else if time.Until(time.UnixMicro(row.LeaseEnds)) < leaseMargin {
			return nil
		}

		switch item.Refusal, err = s.settle(ctx, row, item); {
		case item.Refusal != nil:
			item.Outcome = Refused
		case err == nil:
			item.Outcome = Done
		}

		return err
	})
}

// settle does an item, or refuses it for good. A refusal uses up the item's key, since a node that had the job before
// may still do the item. If that node came first, its outcome stands.
func (s *Service) settle(ctx context.Context, row jobRow, item *Item) (*installment.Refusal, error) {
	refusal, err := s.refusalIn(s.do(ctx, row, item), item)
	if refusal == nil {
		return nil, err
	}

	switch forgone, err := s.Ops.Forgo(ctx); {
	case err != nil:
		return nil, err
	case forgone:
		return refusal, nil
	default:
		return s.refusalIn(s.do(ctx, row, item), item)
	}
}

func (s *Service) do(ctx context.Context, row jobRow, item *Item) error {
	step := item.step(row.Request)

	if chore := s.chores[step.Action]; chore != nil {
		return chore(ctx, step.Target, row.Reason)
	}

	change, known := s.changes[step.Action]
	if !known {
		return installment.Conflict.Errorf("this release has no action %s", step.Action)
	}

	return change.DoAsShown(ctx, s.Ops, step.Target, step.Input, row.Reason, item.Effect)
}
