package installment

import (
	"time"

	"github.com/tranche-billing/tranche/domain/calendar"
)

// NoGateway stands in a [Wake] for the gateway of a chore. A chore is work that falls due at a set time and makes
// no call. It is done whatever state the gateway is in, and under stop-all. A new one gives its time in
// [Installment.Chore], and its rule in doChores.
const NoGateway = ""

// longestPending is how long a charge that cannot be looked up may stay pending before a person is asked.
// No debit takes as long, so the event that settled it was lost, as in a restore.
const longestPending = 30 * 24 * time.Hour

// Chore is the wake for the next chore. It is apart from [Installment.Wake], so that a call which cannot be made
// hides no chore that comes after it. At is zero when there is none.
func (i *Installment) Chore() Wake {
	next := calendar.Earlier(i.awaitedUntil(), i.graceCheck())

	for index := range i.Attempts {
		next = calendar.Earlier(next, i.reportDeadline(&i.Attempts[index]))
	}

	return Wake{At: next, Gateway: NoGateway}
}

// Wakes are all that the installment waits for.
func (i *Installment) Wakes() [2]Wake { return [2]Wake{i.Wake(), i.Chore()} }

// doChores does all that are due, so that the next chore is a later one.
func (i *Installment) doChores(step *Step, setting Setting) {
	i.checkGrace(step, setting)

	i.checkAwaited(step, setting.Plan)

	for index := range i.Attempts {
		attempt := &i.Attempts[index]

		if at := i.reportDeadline(attempt); !at.IsZero() && !at.After(step.Now) {
			i.missReport(step, setting, attempt)
			i.touch()
		}
	}
}

// reportDeadline is when a gateway that has taken the attempt must have reported on it. It is zero for any other.
func (i *Installment) reportDeadline(attempt *Attempt) time.Time {
	switch {
	case i.Calling:
	case attempt.Status == AttemptCharging:
		return attempt.CheckAt
	case attempt.Status == AttemptPending && attempt.CheckAt.IsZero() && !attempt.namedByFile():
		return attempt.StartedAt.Add(longestPending)
	}

	return time.Time{}
}

// missReport makes the outcome unknown. If a call can find it out, that stays due until the gateway has credit.
func (i *Installment) missReport(step *Step, setting Setting, attempt *Attempt) {
	taken := attempt.Status == AttemptPending
	i.lose(step, attempt, "the gateway did not report in time")

	if taken || attempt.Sent && i.nextMove(step, setting, attempt) == askPerson {
		i.leaveToPerson(step, setting.Limits(attempt.Gateway), &attempt.FollowUp)
	}
}
