package installment

import (
	"slices"
	"time"
)

// limitBackoff spaces out the attempts that a limit of the business's own account turns away.
var limitBackoff = backoff{first: time.Hour, most: 24 * time.Hour}

// NotCharged is the code of an outage in which a remote actor could not try the charge, and surely took no money.
const NotCharged = "not_charged"

// notChargedBackoff starts short, since another actor may be ready at once.
var notChargedBackoff = backoff{first: time.Second, most: 24 * time.Hour}

// limitPatience is how long such a limit may last before a person is told. A weekly one has passed by then.
const limitPatience = 7 * 24 * time.Hour

// waitOutLimit closes an attempt that such an outage turned away, and sets another. The gateway would repeat its
// answer under the same key. The payer did nothing wrong, so no retry is used up and nothing is announced as declined.
func (i *Installment) waitOutLimit(step *Step, plan *Plan, attempt *Attempt, decline Decline) {
	attempt.Decline = withDefaults(decline)

	delay, waits := DelayNotCharged, notChargedBackoff
	if decline.Code != NotCharged {
		delay, waits = DelayGatewayLimit, limitBackoff
		attempt.Problem = "a limit of the account at the gateway: " + attempt.Decline.Code
	}

	i.void(step, plan, attempt)

	switch {
	case !i.collectable():
		return
	case plan.Status == PlanCancelled:
		i.stop(step, StopCancelled)

		return
	}

	earlier, since := i.voidRun(attempt)
	i.delay(step, delay, step.Now.Add(waits.after(earlier)))

	if i.Flag == "" && step.Now.Sub(since) > limitPatience {
		i.flag(step, FlagGatewayLimit)
	}
}

// voidRun counts the attempts that came to nothing just before this one, and says when that run began.
func (i *Installment) voidRun(last *Attempt) (count int, since time.Time) {
	since = last.StartedAt

	for _, attempt := range slices.Backward(i.Attempts) {
		switch {
		case attempt.Request.Attempt >= last.Request.Attempt:
		case attempt.Status != AttemptVoid:
			return count, since
		default:
			count, since = count+1, attempt.StartedAt
		}
	}

	return count, since
}

// after is the wait that follows so many earlier ones.
func (b backoff) after(waits int) time.Duration { return min(b.first<<(2*min(waits, 8)), b.most) }
