package mail

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/recurrence"
)

const (
	dateLayout = "2 January 2006"
	// paymentFreshDays is how old the value date of a cheque or a wire may be, and still get a receipt.
	paymentFreshDays = 14
)

// facts are what a template may use. Their names are documented, so they stay.
type facts struct {
	Business, Name, Link string
	Reference, Mandate   string

	Amount, Date, Balance string

	// Status is created, changed, paused or cancelled.
	Status       string
	Installments []coming
	Recurrence   string

	// NextTry is empty when automatic collection has stopped.
	NextTry, Reason string

	method installment.MethodID
}

type coming struct {
	Number       int
	Amount, Date string
}

// planFacts reads what a letter says from a plan. It reports false if that is no longer true, or no news.
func planFacts(l letter, book *installment.Book, now time.Time) (facts, bool) {
	plan := &book.Plan
	f := facts{Reference: plan.ExternalID, Balance: plan.Currency.Format(book.Balance()), method: plan.Method}

	if l.Kind == scheduleMail {
		return f, f.ofPlan(l, book, now)
	}

	index := slices.IndexFunc(book.Installments, func(i installment.Installment) bool { return i.ID == l.InstallmentID })
	if index < 0 {
		return f, l.Kind == receiptMail && f.ofPayment(l, plan, now)
	}

	item := &book.Installments[index]
	f.Amount = item.Currency.Format(item.Balance)

	switch status := item.Status(); l.Kind {
	case reminderMail:
		f.Date = dayIn(item.TryAt, plan.Timing.Zone)

		return f, status == installment.Scheduled && item.TryAt.UnixMicro() == l.ExpiresAt
	case failureMail:
		f.Date, f.NextTry, f.Reason = item.DueDate.Format(dateLayout), dayIn(item.NextAttemptAt(), plan.Timing.Zone), l.Detail

		return f, (status == installment.Retrying || status == installment.Failed) && !item.CancelRequested
	default:
		return f, f.ofCharge(l, item, plan, now)
	}
}

// ofPlan lists what is still to be collected. A plan that is all due at once has only its receipts.
func (f *facts) ofPlan(l letter, book *installment.Book, now time.Time) bool {
	plan, ahead := &book.Plan, false

	owing := slices.DeleteFunc(slices.Clone(book.Installments), func(i installment.Installment) bool { return i.Balance == 0 || i.CancelRequested })
	slices.SortStableFunc(owing, func(a, b installment.Installment) int { return a.CollectAt.Compare(b.CollectAt) })

	for _, each := range owing {
		ahead = ahead || each.CollectAt.After(now)
		f.Installments = append(f.Installments, coming{each.Number, each.Currency.Format(each.Balance), dayIn(each.CollectAt, plan.Timing.Zone)})
	}

	f.Amount, f.Status = plan.Currency.Format(plan.Total), statusOf(book.Status(), l.Detail)

	return ahead || l.Detail == changed && book.Status() == installment.PlanCancelled
}

// ofCharge passes over money that came another way, and over an old charge that was only now found.
func (f *facts) ofCharge(l letter, item *installment.Installment, plan *installment.Plan, now time.Time) bool {
	for _, attempt := range item.Attempts {
		if attempt.Status == installment.AttemptSucceeded && cmp.Or(attempt.ChargeID, attempt.Resolution) == l.Detail {
			f.Amount, f.Date = item.Currency.Format(attempt.Request.Amount), dayIn(attempt.FinishedAt, plan.Timing.Zone)

			return now.Sub(attempt.FinishedAt) < freshFor
		}
	}

	return false
}

func (f *facts) ofPayment(l letter, plan *installment.Plan, now time.Time) bool {
	for _, payment := range plan.Payments {
		if string(payment.ID) == l.Detail {
			f.Amount, f.Date = plan.Currency.Format(payment.Amount), payment.Date.Format(dateLayout)

			return payment.ReversedAt.IsZero() && calendar.DateOf(now, plan.Timing.Zone.Location()).Sub(payment.Date) <= paymentFreshDays
		}
	}

	return false
}

// scheduleFacts is planFacts for a recurring schedule. One that fires more often than the notice has no reminders.
func scheduleFacts(l letter, s *installment.Schedule, notice time.Duration) (facts, bool) {
	f := facts{Reference: s.ExternalID, Amount: s.Currency.Format(s.Amount), Date: dayIn(s.NextAt, s.Zone), method: s.Method}

	cron, err := recurrence.Parse(s.Cron, s.Zone)
	if err != nil {
		return f, false
	}

	description := strings.TrimSuffix(cron.Describe(), ".")
	f.Recurrence = strings.ToLower(description[:1]) + description[1:]

	if l.Kind == reminderMail {
		return f, s.NextAt.UnixMicro() == l.ExpiresAt && s.NextAt.Sub(s.LastAt) > notice
	}

	f.Status = statusOf(s.Status, l.Detail)

	return f, s.Status != installment.PlanCompleted
}

func statusOf(status installment.PlanStatus, news string) string {
	if status == installment.PlanPaused || status == installment.PlanCancelled {
		return string(status)
	}

	return news
}

func dayIn(at time.Time, zone calendar.Zone) string {
	if at.IsZero() {
		return ""
	}

	return at.In(zone.Location()).Format(dateLayout)
}
