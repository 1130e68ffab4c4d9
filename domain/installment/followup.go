package installment

import "time"

// Back-offs between checks: each wait is four times the last, from first up to most.
var (
	unknownBackoff = backoff{first: time.Second, most: time.Hour}
	pendingBackoff = backoff{first: 15 * time.Minute, most: 4 * time.Hour}
)

// An outcome that was left to a person is looked up hourly at first, and daily after this long.
const dailyLookupsAfter = 3 * 24 * time.Hour

type backoff struct{ first, most time.Duration }

func (f *FollowUp) backOff(now time.Time, b backoff) {
	f.CheckAt = now.Add(min(b.first<<(2*min(f.Checks, 8)), b.most))
	f.Checks++
}

// pursuit is the next move on a request that has no outcome.
type pursuit int

const (
	resend pursuit = iota
	lookUp
	wait
	askPerson
)

// next picks the next move on a request. wanted is false when the request must not be sent any more, and held is true
// when sending must only wait, as under a pause.
//
// A gateway may ignore idempotency keys whatever its settings say, so one that has lookups
// is always asked before a resend.
func (f FollowUp) next(now time.Time, limits Limits, wanted, held bool) pursuit {
	switch {
	case f.Sent && limits.Lookups:
		return lookUp
	case !wanted || f.Sent && !limits.remembers(f, now):
		return askPerson
	case held:
		return wait
	default:
		return resend
	}
}

// afterEmptyLookup picks the move once the gateway has said that it does not have the request.
func afterEmptyLookup(limits Limits, wanted, held bool) pursuit {
	switch {
	case !wanted || limits.KeyLifetime == 0:
		return askPerson
	case held:
		return wait
	default:
		return resend
	}
}

// wanted reports whether the attempt's request should still be made, if it has not been.
// An adopted charge is not ours to send, and one with a later number has taken this attempt's place.
func (i *Installment) wanted(setting Setting, attempt *Attempt) bool {
	if setting.OpenMethod != nil && setting.OpenMethod.InDispute() {
		return false
	}

	return !i.CancelRequested && !i.Halted() && !i.Manual() && !attempt.Mismatched &&
		attempt.Request.Amount <= i.Balance && !attempt.Withheld && attempt.Request.Token != "" && attempt.Request.Attempt == i.lastNumber()
}

// outdated reports whether an attempt that was never sent would not be started today.
func (i *Installment) outdated(setting Setting, attempt *Attempt) bool {
	return !i.wanted(setting, attempt) || i.paused() || attempt.Method != setting.Plan.Method ||
		setting.Method.Bars(attempt.DespiteBlock)
}

// pursue makes the next check on an open attempt.
func (i *Installment) pursue(step *Step, setting Setting, attempt *Attempt) {
	limits := setting.Limits(attempt.Gateway)

	switch {
	case attempt.Status == AttemptPending && limits.Lookups:
		i.lookUp(step, limits, attempt)
	case attempt.Status == AttemptPending:
		attempt.CheckAt = time.Time{} // only an event can settle it, or a person after longestPending
	case !attempt.Sent && i.outdated(setting, attempt):
		i.void(step, setting.Plan, attempt)
	default:
		i.follow(step, setting, attempt, i.nextMove(step, setting, attempt))
	}
}

func (i *Installment) nextMove(step *Step, setting Setting, attempt *Attempt) pursuit {
	held := setting.AllStopped || i.paused()

	return attempt.next(step.Now, setting.Limits(attempt.Gateway), i.wanted(setting, attempt), held)
}

func (i *Installment) follow(step *Step, setting Setting, attempt *Attempt, move pursuit) {
	limits := setting.Limits(attempt.Gateway)

	switch move {
	case resend:
		if !i.catchUpResend(step, setting, attempt) {
			i.send(step, limits, attempt)
		}
	case lookUp:
		i.lookUp(step, limits, attempt)
	case wait:
		attempt.backOff(step.Now, unknownBackoff)
	case askPerson:
		i.leaveToPerson(step, limits, &attempt.FollowUp)
	}
}

func (i *Installment) leaveToPerson(step *Step, limits Limits, f *FollowUp) {
	if i.Flag != FlagMismatch {
		i.flag(step, FlagUnresolved)
	}

	switch {
	case !limits.Lookups:
		f.CheckAt = time.Time{}
	case step.Now.Sub(f.StartedAt) > dailyLookupsAfter:
		f.CheckAt = step.Now.Add(24 * time.Hour)
	default:
		f.backOff(step.Now, unknownBackoff)
	}
}

// lose marks an attempt's outcome as unknown, because the gateway gave no definite answer.
func (i *Installment) lose(step *Step, attempt *Attempt, problem string) {
	attempt.Problem = problem

	if attempt.Status != AttemptUnknown {
		attempt.Status = AttemptUnknown
		i.tell(step, InstallmentUnknown, attempt.Request.Amount, problem)
	}
}

// void closes an attempt that never ran. It counts as no decline.
func (i *Installment) void(step *Step, plan *Plan, attempt *Attempt) {
	attempt.finish(AttemptVoid, step.Now)
	i.concluded(step, plan, attempt)

	if i.CancelRequested {
		i.end(step, Cancelled)
	}
}

// concluded must be called whenever an attempt closes.
// It clears the unresolved flag, and has the plan reworked if needed.
func (i *Installment) concluded(step *Step, plan *Plan, attempt *Attempt) {
	i.unflag(FlagUnresolved)
	i.upsetByOutcome(step, plan, attempt)
	i.liftMendedBlock(step, attempt)
}

// endPayoff is called when a charge cannot be made.
// If that charge was a payoff, it tells the plan that the payoff has failed.
func (i *Installment) endPayoff(step *Step, plan *Plan) {
	if plan.Payoff != nil && plan.Payoff.Installment == i.ID {
		i.upset(step, ChargeFailed)
	}
}
