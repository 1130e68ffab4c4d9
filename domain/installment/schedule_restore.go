package installment

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/money"
)

// WouldSkip reports whether firing now would pass over an occurrence. After a restore that may be one that was charged.
func (s *Schedule) WouldSkip(now time.Time) bool {
	c, err := s.course()
	if err != nil {
		return false
	}

	trial := *s
	trial.skipMissed(&Step{Now: now}, c)

	return trial.Skipped > s.Skipped
}

// Wait is a stretch of time in which a schedule would have fired.
type Wait struct {
	From time.Time `json:"From"`
	To   time.Time `json:"To"`
}

// Await notes that the schedule would have fired now, so that only downtime counts as missed.
// It returns the time of the next occurrence, when it must be called again. That is zero if there is none.
func (s *Schedule) Await(now time.Time) (time.Time, error) {
	c, err := s.course()
	if err != nil {
		return time.Time{}, err
	}

	waits, wait := s.Waits, Wait{From: now, To: now}

	if last := len(waits) - 1; last >= 0 && now.Sub(calendar.Earlier(c.next(waits[last].To), now)) <= missedAfter {
		waits, wait.From = waits[:last], waits[last].From
	}

	s.Waits = append(slices.Clip(waits), wait)

	return c.next(now), nil
}

// Replay makes, as of their own times, the occurrences that came while the schedule waited, and those that a restore
// lost, so that they count. The lost ones are those that the payer has unmatched charges for or, with all, every one
// that is due.
func (s *Schedule) Replay(step *Step, gateway string, payer *Payer, all bool) ([]Book, error) {
	now, firings, charged := step.Now, slices.Clone(s.Waits), s.charged(payer.Unmatched)
	defer func() { step.Now = now }()

	books, err := s.replayPause(step, gateway, payer, charged)
	if err != nil {
		return nil, err
	}

	for _, at := range charged {
		firings = append(firings, Wait{From: at, To: at})
	}

	if all {
		firings = []Wait{{To: now}}
	}

	slices.SortFunc(firings, func(a, b Wait) int { return a.From.Compare(b.From) })
	s.Waits = nil

	for len(firings) > 0 && s.due(now) && !firings[0].From.After(now) {
		if firings[0].To.Before(s.NextAt) {
			firings = firings[1:]

			continue
		}

		if all {
			if err := s.keepCountFor(charged); err != nil {
				return nil, err
			}
		}

		if !s.due(now) {
			break // the rest of the count is for occurrences that a bank file took ahead of their time
		}

		step.Now = later(s.NextAt, firings[0].From)

		made, err := s.Fire(step, gateway)
		if err != nil {
			return nil, err
		}

		books = append(books, made...)
	}

	return books, nil
}

// keepCountFor skips to the next charged occurrence once the charged ones need all that is left of the count. The lost
// store must have skipped those between.
func (s *Schedule) keepCountFor(charged []time.Time) error {
	c, err := s.course()
	if err != nil {
		return err
	}

	ahead := slices.DeleteFunc(slices.Clone(charged), func(at time.Time) bool {
		return at.Before(s.NextAt) || !c.has(at)
	})

	if s.Count > 0 && len(ahead) > 0 && s.Made+len(ahead) >= s.Count {
		_, skipped := c.latest(justBefore(s.NextAt), justBefore(ahead[0]))
		s.NextAt, s.Skipped = ahead[0], s.Skipped+skipped
	}

	return nil
}

// replayPause makes the charged occurrences that these books would pass over: they had the schedule paused, and the
// lost store had resumed it.
func (s *Schedule) replayPause(step *Step, gateway string, payer *Payer, charged []time.Time) ([]Book, error) {
	return s.makeUp(step, gateway, payer, slices.DeleteFunc(slices.Clone(charged), func(at time.Time) bool {
		return !at.After(s.LastAt) || !s.NextAt.IsZero() && !at.Before(s.NextAt)
	}))
}

// ReplaySkipped makes the occurrences that the schedule has skipped, and whose lost charges hold the payer. A change
// skips them if it comes before the gateway has been heard. Made reports whether the books have an occurrence.
// Where the count has no room for them, some of the unpaid books give way.
func (s *Schedule) ReplaySkipped(step *Step, gateway string, payer *Payer, unpaid []Book, made func(PlanID) bool) ([]Book, error) {
	c, err := s.course()
	if err != nil {
		return nil, err
	}

	holding := slices.DeleteFunc(slices.Clone(payer.Unmatched), func(u UnmatchedCharge) bool { return !u.Holds || u.Dismissed })

	skipped := slices.DeleteFunc(s.charged(holding), func(at time.Time) bool {
		return at.After(s.LastAt) || !c.has(at) || made(s.ID.occurrence(at))
	})
	if len(skipped) == 0 {
		return nil, nil
	}

	if err := s.giveWay(step, unpaid, skipped); err != nil {
		return nil, err
	}

	books, err := s.makeUp(step, gateway, payer, skipped)
	s.Skipped = max(s.Skipped-len(books), 0)

	return books, err
}

// giveWay cancels, newest first, untouched occurrences that have taken the place of lost ones in the count.
func (s *Schedule) giveWay(step *Step, unpaid []Book, lost []time.Time) error {
	newestFirst := make([]*Book, len(unpaid))
	for index := range unpaid {
		newestFirst[index] = &unpaid[index]
	}

	slices.SortFunc(newestFirst, func(a, b *Book) int { return cmp.Compare(b.Plan.ID, a.Plan.ID) })

	for _, book := range newestFirst {
		if s.Count == 0 || s.Made+len(lost) <= s.Count || book.Plan.ID < s.ID.occurrence(lost[0]) {
			break
		}

		if book.untouched() {
			if err := book.Cancel(step); err != nil {
				return err
			}

			s.Made, s.Skipped = s.Made-1, s.Skipped+1
		}
	}

	return nil
}

// untouched reports whether an occurrence owes its whole price, and nothing of it was ever tried.
func (b *Book) untouched() bool {
	return b.Installments[0].Balance == b.Plan.Total &&
		!slices.ContainsFunc(b.Installments, func(i Installment) bool { return len(i.Attempts) > 0 })
}

// makeUp makes occurrences out of their turn, as far as the count goes. A charge on a line that these books lack stays
// unmatched, and so holds the payer.
func (s *Schedule) makeUp(step *Step, gateway string, payer *Payer, times []time.Time) (books []Book, _ error) {
	c, err := s.course()
	if err != nil {
		return nil, err
	}

	now := step.Now
	spent := func() bool { return s.Count > 0 && s.Made >= s.Count }

	for _, at := range times {
		if last := s.LastAt; !spent() && c.has(at) {
			step.Now = calendar.Earlier(at, now)
			books = append(books, s.openFor(step, gateway, at, s.lostPrice(payer, at)))
			s.LastAt = later(s.LastAt, last)
			s.Revision++
		}
	}

	step.Now = now
	if s.Status == PlanActive && spent() {
		s.Status, s.NextAt = PlanCompleted, time.Time{}
	}

	s.Reach(step, books)

	return books, nil
}

// lostPrice is what the lost store first asked for an occurrence. The schedule may have forgotten its price of that day.
func (s *Schedule) lostPrice(payer *Payer, at time.Time) money.Amount {
	for _, each := range payer.Unmatched {
		if c := each.Charge; c.Installment == s.ID.occurrence(at).Installment(1) && c.Attempt == 1 && c.Amount > 0 {
			return c.Amount
		}
	}

	return s.amountAt(at)
}

// charged lists, in order, the times of the schedule's occurrences among those charges.
func (s *Schedule) charged(charges []UnmatchedCharge) (times []time.Time) {
	for _, unmatched := range charges {
		_, name, _ := strings.Cut(string(unmatched.Charge.Installment), "_")

		id, err := ulid.Parse(name[:min(len(name), ulid.EncodedSize)])
		if err != nil {
			continue
		}

		if at := id.Timestamp().UTC(); s.ID.occurrence(at) == NewPlanID(id) {
			times = append(times, at)
		}
	}

	slices.SortFunc(times, time.Time.Compare)

	return slices.CompactFunc(times, time.Time.Equal)
}
