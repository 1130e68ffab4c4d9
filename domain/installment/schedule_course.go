package installment

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/domain/recurrence"
	"github.com/tranche-billing/tranche/domain/terms"
)

// stretch is a time in which a schedule's terms stay the same. It leaves out after, and takes in upTo.
// A zero upTo is for ever.
type stretch struct {
	after, upTo time.Time
	amount      money.Amount
	cron        recurrence.Cron
}

// course is all of a schedule's stretches in order: its present terms, and what each amendment makes of them.
type course []stretch

func (s *Schedule) course() (course, error) {
	bounds := []time.Time{{}}
	for _, each := range s.Amendments {
		bounds = append(bounds, each.After, each.LineAfter)
	}

	slices.SortFunc(bounds, time.Time.Compare)
	bounds = slices.CompactFunc(bounds, time.Time.Equal)

	all := make(course, len(bounds))

	for index, after := range bounds {
		amount, line, end := s.termsAfter(after)
		if next := index + 1; next < len(bounds) && (end.IsZero() || bounds[next].Before(end)) {
			end = bounds[next]
		}

		cron, err := recurrence.Parse(line, s.Zone)
		if err != nil {
			return nil, invalid("cron", "%v", err)
		}

		all[index] = stretch{after: after, upTo: end, amount: amount, cron: cron}
	}

	return all, nil
}

// termsAfter gives the terms that hold just after a moment.
func (s *Schedule) termsAfter(moment time.Time) (amount money.Amount, line string, end time.Time) {
	amount, line, end = s.Amount, s.Cron, s.EndAt

	for _, each := range s.Amendments {
		if each.After.After(moment) {
			break
		}

		amount = cmp.Or(each.Amount, amount)

		if each.Endless || !each.EndAt.IsZero() {
			end = each.EndAt
		}

		if !each.LineAfter.After(moment) {
			line = cmp.Or(each.Cron, line)
		}
	}

	return amount, line, end
}

// next is the first occurrence after a moment, or zero.
func (c course) next(after time.Time) time.Time {
	for _, each := range c {
		at := each.cron.Next(later(after, each.after)).UTC()
		if !at.IsZero() && (each.upTo.IsZero() || !at.After(each.upTo)) {
			return at
		}
	}

	return time.Time{}
}

// has reports whether there is an occurrence at that moment.
func (c course) has(at time.Time) bool { return c.next(justBefore(at)).Equal(at) }

// latest is [recurrence.Cron.Latest] over all the stretches.
func (c course) latest(after, upTo time.Time) (last time.Time, count int) {
	for _, each := range c {
		if at, some := each.cron.Latest(later(after, each.after), calendar.Earlier(upTo, each.upTo)); some > 0 {
			last, count = at, count+some
		}
	}

	return last, count
}

// at is the stretch of an occurrence.
func (c course) at(occurrence time.Time) (found stretch) {
	for _, each := range c {
		if each.after.Before(occurrence) {
			found = each
		}
	}

	return found
}

// Occurrence is one that a schedule has yet to make.
type Occurrence struct {
	// At is when its line fires, and ChargeAt is that time on a business day.
	At, ChargeAt time.Time
	Amount       money.Amount
	Cron         recurrence.Cron
}

// Coming lists the occurrences ahead. A paused schedule has some only if it resumes by itself.
func (s *Schedule) Coming() iter.Seq[Occurrence] {
	return func(yield func(Occurrence) bool) {
		c, err := s.course()
		if err != nil {
			return
		}

		at := s.NextAt
		if !s.ResumeAt.IsZero() {
			at = c.next(s.notBefore(justBefore(s.ResumeAt)))
		}

		for made := s.Made; !at.IsZero() && (s.Count == 0 || made < s.Count); made, at = made+1, c.next(at) {
			if !yield(s.occurrence(c, at)) {
				return
			}
		}
	}
}

// First lists the first few of [Schedule.Coming].
func (s *Schedule) First(count int) (first []Occurrence) {
	for each := range s.Coming() {
		if first = append(first, each); len(first) == count {
			break
		}
	}

	return first
}

// Changes lists, of the occurrences after the next, each that has another amount or line than the one before it.
func (s *Schedule) Changes() (changes []Occurrence) {
	c, err := s.course()
	if err != nil || len(c) == 1 {
		return nil
	}

	for _, before := range s.First(1) {
		next := before.At

		for _, each := range c {
			at := c.next(each.after)
			if !at.After(before.At) {
				continue
			}

			if _, between := c.latest(justBefore(next), at); s.Count > 0 && s.Made+between > s.Count {
				break
			}

			first := s.occurrence(c, at)
			if first.Amount != before.Amount || first.Cron.Describe() != before.Cron.Describe() {
				changes, before = append(changes, first), first
			}
		}
	}

	return changes
}

func (s *Schedule) occurrence(c course, at time.Time) Occurrence {
	return Occurrence{At: at, ChargeAt: s.chargeAt(at), Amount: c.at(at).amount, Cron: c.at(at).cron}
}

// NextAmount is that of the next occurrence, which a waiting change may have set.
func (s *Schedule) NextAmount() money.Amount {
	return s.amountAt(calendar.Earlier(s.NextAt, s.ResumeAt))
}

func (s *Schedule) amountAt(occurrence time.Time) money.Amount {
	amount, _, _ := s.termsAfter(justBefore(occurrence))

	return amount
}

// NextCron is the line of the next occurrence, or the present line if there is none.
func (s *Schedule) NextCron() (recurrence.Cron, error) {
	_, line, _ := s.termsAfter(justBefore(calendar.Earlier(s.NextAt, s.ResumeAt)))

	return recurrence.Parse(line, s.Zone)
}

// FinalEnd is the end that holds once every waiting change does. It is zero for none.
func (s *Schedule) FinalEnd() time.Time {
	_, _, end := s.termsAfter(s.startOf(calendar.MaxDate))

	return end
}

func (s *Schedule) timing(occurrence time.Time) terms.Timing {
	hour, minute, _ := occurrence.In(s.Zone.Location()).Clock()

	return terms.Timing{Zone: s.Zone, At: calendar.TimeOfDay(hour*60 + minute), Roll: s.Roll, Calendar: s.Calendar}
}

// chargeAt moves an occurrence to a business day, if the schedule asks for that.
func (s *Schedule) chargeAt(occurrence time.Time) time.Time {
	if s.Roll == "" || occurrence.IsZero() {
		return occurrence
	}

	return s.timing(occurrence).CollectAt(s.dayOf(occurrence))
}

// FiresAt is when the next occurrence is made: at its time, or on the business day before if it is charged then.
func (s *Schedule) FiresAt() time.Time { return calendar.Earlier(s.NextAt, s.chargeAt(s.NextAt)) }

// notBefore keeps a search for the next occurrence clear of those that were made, and of the time before the start.
func (s *Schedule) notBefore(after time.Time) time.Time {
	return later(later(after, s.LastAt), justBefore(s.StartAt))
}

func (s *Schedule) dayOf(at time.Time) calendar.Date { return calendar.DateOf(at, s.Zone.Location()) }

func (s *Schedule) startOf(day calendar.Date) time.Time { return day.At(0, s.Zone.Location()) }

func justBefore(at time.Time) time.Time { return at.Add(-time.Microsecond) }
