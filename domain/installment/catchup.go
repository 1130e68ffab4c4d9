package installment

import (
	"time"

	"github.com/tranche-billing/tranche/domain/calendar"
)

// lateAfter is how long past its time an installment may start and still be on time.
const lateAfter = time.Minute

// catchUp applies the one-a-day policy, and reports whether it put the installment off.
// One that is on time keeps its date, so a plan that fell behind does catch up.
func (i *Installment) catchUp(step *Step, setting Setting) bool {
	plan := setting.Plan
	if plan.CatchUp != OneADay || plan.Count == 1 || !i.behind(step.Now) {
		return false
	}

	zone := plan.Timing.Zone.Location()
	today, mine := calendar.DateOf(step.Now, zone), calendar.DateOf(i.CollectAt, zone)
	ahead := map[calendar.Date]bool{}
	wait := 0

	for _, sibling := range setting.Siblings() {
		if sibling.CaughtUpOn != today && (!sibling.behind(step.Now) || !sibling.CollectAt.Before(i.CollectAt)) {
			continue
		}

		switch theirs := calendar.DateOf(sibling.CollectAt, zone); {
		case theirs == mine:
		case sibling.CaughtUpOn == today:
			wait = 1
		default:
			ahead[theirs] = true
		}
	}

	if wait += len(ahead); wait > 0 {
		return i.delay(step, DelayCatchUp, plan.tryOn(today.AddDays(wait)))
	}

	if i.Balance >= setting.Limits(i.Gateway).Min {
		i.CaughtUpOn = today
	}

	return false
}

// behind reports whether the installment is overdue, never tried, and not exempt from catch-up.
func (i *Installment) behind(now time.Time) bool {
	return len(i.Attempts) == 0 && !i.Forced && !i.DownPayment &&
		now.Sub(i.CollectAt) > lateAfter && i.Status() == Scheduled
}
