package installment

import (
	"slices"
	"time"

	"github.com/tranche-billing/tranche/domain/calendar"
)

// mailRecheck is how often a bank debit whose notice has not been sent asks for it again.
// The notice itself ends the wait at once.
const mailRecheck = 4 * time.Hour

// The details of an [InstallmentNoticeDue] event.
const (
	// NoticeAhead asks for a notice of the next debit.
	NoticeAhead = "ahead"
	// NoticeAtDebit asks for a notice of the debit that starts in the same step.
	NoticeAtDebit = "at_debit"
)

// Expected is the debit that the payer expects, on that plan and method. With no notice on record
// it is the installment as it stands, which is what was agreed.
func (i *Installment) Expected(step *Step, setting Setting) Told {
	if !i.Told.IsZero() {
		return i.Told
	}

	told := Told{Debit: Debit{Amount: i.Balance, At: i.TryAt, Kind: setting.Method.Kind}, Basis: Agreed}
	if i.NextAttemptAt().IsZero() && i.OpenAttempt() == nil {
		told.Basis = Lapsed
	}

	untold := setting.Method.needsFirstNotice() && len(i.Attempts) == 0 && setting.Mailing.days(setting.Method) > 0
	if untold || i.grewUnrecorded(step, setting) {
		told.Amount = 0
	}

	return told
}

// grewUnrecorded reports whether the balance rose within the days of notice, at a time when notices
// were not recorded. Nothing then says what the payer was last told.
func (i *Installment) grewUnrecorded(step *Step, setting Setting) bool {
	recent := step.today().AddDays(-setting.Mailing.days(setting.Method))

	return len(i.Attempts) == 0 && i.OwedSince > max(step.dayOf(i.CreatedAt), recent)
}

// NextDebit is what a notice that is sent now must say. It reports false if no debit will be tried.
func (i *Installment) NextDebit(step *Step, setting Setting) (Debit, bool) {
	if i.NextAttemptAt().IsZero() || i.obstacle(setting) != "" {
		return Debit{}, false
	}

	next := Debit{Amount: i.Balance, At: later(i.TryAt, step.Now), Kind: setting.Method.Kind}
	if i.Delay == DelayMail {
		next.At = step.Now
	}

	if !i.Forced {
		next.At = i.Expected(step, setting).allows(next, setting.Plan, step.Now, setting.Mailing.days(setting.Method))
	}

	return next, true
}

// Announce follows every change to the installment, given what the payer expected before it.
// It asks for a notice if the last one misleads, and has a bank debit wait that notice out.
// The same check runs again just before the debit.
// Running it here too tells the payer at once, and keeps the time shown for the next attempt accurate.
func (i *Installment) Announce(step *Step, setting Setting, expected Told) {
	if !setting.Mailing.Reaches(setting.Payer) {
		return
	}

	if i.Told.IsZero() {
		i.Told = expected
	}

	i.expectRepeat(step)

	next, set := i.NextDebit(step, setting)
	if !set {
		i.lapse()

		return
	}

	i.waitFor(step, next)

	// A debit that is due now, or waits for a person, is announced when it starts or gets a date.
	dated := next.At.After(step.Now) && !setting.Payer.WaitsForUnmatched()
	if dated && !i.Told.NoticeDue && i.Told.misleads(next, setting.Plan, step.Now) {
		i.askForNotice(step, NoticeAhead)
	}
}

// expectRepeat handles a debit that the bank has just returned. It records that the payer expects that amount again, so
// that presenting it again does not count as a larger debit, which would have to wait for a notice.
func (i *Installment) expectRepeat(step *Step) {
	returned := func(e Event) bool { return e.Type == InstallmentReturned && e.Subject == string(i.ID) }
	if i.Told.Amount > 0 || !slices.ContainsFunc(step.Events, returned) {
		return
	}

	if latest := i.Attempts[len(i.Attempts)-1]; latest.Status == AttemptReturned {
		i.Told.Amount = latest.Request.Amount
	}
}

// lapse records that no debit is coming. If nothing is owed, the expected amount becomes zero, so that a debt which
// reopens later counts as an increase and needs a notice.
func (i *Installment) lapse() {
	if i.OpenAttempt() != nil {
		return
	}

	i.Told.Basis, i.Told.NoticeDue = Lapsed, false

	if i.Balance == 0 {
		i.Told.Amount = 0
	}
}

// waitFor puts the attempt off until its notice has run, and reports whether it had to.
func (i *Installment) waitFor(step *Step, next Debit) bool {
	if !next.At.After(step.Now) || next.At.Equal(i.TryAt) {
		return false
	}

	return i.delay(step, DelayNotice, next.At)
}

func (i *Installment) askForNotice(step *Step, when string) {
	i.Told.NoticeDue = true
	i.tell(step, InstallmentNoticeDue, i.Balance, when)
}

// awaitNotice is the last check before an attempt, and reports whether it put the attempt off.
// A bank debit waits for its notice to be sent and to run. Any other is announced as it starts.
func (i *Installment) awaitNotice(step *Step, setting Setting) bool {
	if !setting.Mailing.Reaches(setting.Payer) {
		return false
	}

	i.Told = i.Expected(step, setting)
	next, _ := i.NextDebit(step, setting)

	switch {
	case i.waitFor(step, next):
		i.askForNotice(step, NoticeAhead)

		return true
	case i.Told.Basis == Mailed && !i.Told.NoticeDue && !i.Told.misleads(next, setting.Plan, step.Now):
		return false
	case setting.Mailing.days(setting.Method) > 0 && !i.Forced:
		i.askForNotice(step, NoticeAhead)

		return i.delay(step, DelayMail, step.Now.Add(mailRecheck))
	default:
		i.askForNotice(step, NoticeAtDebit)
		i.Told = Told{Debit: next, Basis: Mailed}

		return false
	}
}

// NoteNotice records what a mail has told the payer. The installment may have changed since the
// mail was written. The revision rises only if the next attempt moves to another day, so that a
// mail does not outdate the form that someone has open.
func (i *Installment) NoteNotice(step *Step, setting Setting, debit Debit) {
	day := func() calendar.Date { return setting.Plan.dayOf(i.TryAt) }
	before := day()

	if i.Delay == DelayMail {
		i.Delay = ""
		i.tryFrom(step.Now)
	}

	i.Told = Told{Debit: debit, Basis: Mailed}
	i.Announce(step, setting, i.Told)

	if day() != before {
		i.touch()
	}
}
