package installment

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/money"
)

const (
	// missedAfter is how late an occurrence may be made and still count as on time.
	missedAfter = 5 * time.Minute
	// occurrencesPerStep bounds the work of catching up. The rest follows at once, in further steps.
	occurrencesPerStep = 100
)

// Schedule makes an installment each time that its cron line fires, and owns it until it is paid.
type Schedule struct {
	ID         ScheduleID     `json:"ID"`
	ExternalID string         `json:"ExternalID"`
	Labels     Labels         `json:"Labels,omitzero"`
	Payer      PayerID        `json:"Payer"`
	Method     MethodID       `json:"Method"`
	Amount     money.Amount   `json:"Amount"`
	Currency   money.Currency `json:"Currency"`

	Cron    string        `json:"Cron"`
	Zone    calendar.Zone `json:"Zone"`
	StartAt time.Time     `json:"StartAt"`
	// Roll and Calendar move the charge of an occurrence to a business day. Its due date stays.
	Roll     calendar.Roll     `json:"Roll,omitzero"`
	Calendar calendar.Calendar `json:"Calendar,omitzero"`
	// EndAt and Count each end the schedule, when set. Skipped occurrences do not count.
	EndAt     time.Time `json:"EndAt"`
	Count     int       `json:"Count"`
	CatchUp   CatchUp   `json:"CatchUp"`
	RetryDays []int     `json:"RetryDays"`
	// OwnRetryDays is true when they were chosen, and so hold on any kind of payment method.
	OwnRetryDays bool   `json:"OwnRetryDays"`
	Income       Income `json:"Income"`
	Fees         Fees   `json:"Fees,omitzero"`

	// Amendments are the changes to Amount, Cron and EndAt that wait for their dates, in order.
	Amendments []ScheduleAmendment `json:"Amendments,omitzero"`
	// Fingerprint stands for the row of a file that the schedule was made from, if it was.
	Fingerprint string `json:"Fingerprint,omitzero"`

	// Status is PlanCompleted once no occurrence is left.
	Status PlanStatus `json:"Status"`
	// NextAt is zero unless the schedule is active.
	NextAt time.Time `json:"NextAt"`
	// ResumeAt is when a pause ends by itself, if it does.
	ResumeAt time.Time `json:"ResumeAt,omitzero"`
	// LastAt is the latest occurrence that was made or skipped.
	LastAt  time.Time `json:"LastAt"`
	Made    int       `json:"Made"`
	Skipped int       `json:"Skipped"`
	// Waits are the stretches, in order, in which the service ran and the schedule waited to hear from its gateway.
	Waits []Wait `json:"Waits"`

	// Unpaid names every occurrence that owes, and perhaps some that have been paid since. It is not
	// stored: the books work it out when they load the schedule's actor.
	Unpaid []PlanID `json:"-"`
	// Overpaid names the occurrences that hold more than they were owed, from a payer who sends the money.
	Overpaid []PlanID `json:"Overpaid,omitzero"`
	// Replaced are the payment methods that the schedule had before.
	Replaced []MethodID `json:"Replaced"`
	// CaughtUp are the occurrences whose arrears were tried on the local day CaughtUpOn.
	CaughtUp   []PlanID      `json:"CaughtUp"`
	CaughtUpOn calendar.Date `json:"CaughtUpOn"`

	// Told is the debit that the payer expects of each occurrence. None is charged before NoticeEnds.
	Told       Told      `json:"Told"`
	NoticeEnds time.Time `json:"NoticeEnds"`
	// Foretold are the debits that the payer has been told to expect after the waiting changes.
	Foretold []Debit `json:"Foretold,omitzero"`

	Revision  int64     `json:"Revision"`
	CreatedAt time.Time `json:"CreatedAt"`
}

// Begin makes a new schedule active. It refuses one that would never fire.
func (s *Schedule) Begin(step *Step) error {
	s.Status, s.Revision, s.CreatedAt = PlanActive, 1, step.Now

	c, err := s.course()
	if err := cmp.Or(err, s.checkRoll(c)); err != nil {
		return err
	}

	// Without a start it fires strictly after now; a start counts itself.
	after := step.Now
	if !s.StartAt.IsZero() {
		after = justBefore(s.StartAt)
	}

	s.aim(c, after)
	if s.Status == PlanCompleted {
		return invalid("end", "the cron line does not fire before the schedule ends")
	}

	if s.Fingerprint == "" {
		s.tell(step, ScheduleCreated, s.Amount, "")
	} else {
		s.tell(step, ScheduleCreated, s.Amount, Imported)
	}

	return nil
}

// Fire makes a plan of one for each occurrence that is due, as the catch-up policy allows.
func (s *Schedule) Fire(step *Step, gateway string) ([]Book, error) {
	c, err := s.course()
	if err != nil {
		return nil, err
	}

	s.Revision++
	s.skipMissed(step, c)

	var books []Book

	for s.due(step.Now) && len(books) < occurrencesPerStep {
		books = append(books, s.open(step, gateway, s.NextAt))
		s.aim(c, s.NextAt)
	}

	s.TakeOn(step.Now)

	return books, nil
}

// open makes one occurrence, at the price of its own date.
func (s *Schedule) open(step *Step, gateway string, at time.Time) Book {
	return s.openFor(step, gateway, at, s.amountAt(at))
}

func (s *Schedule) openFor(step *Step, gateway string, at time.Time, price money.Amount) Book {
	pace := OneADay
	if s.CatchUp == All {
		pace = All
	}

	book := OpenOne(step, Plan{
		ID: s.ID.occurrence(at), Payer: s.Payer, Method: s.Method, Schedule: s.ID,
		Currency: s.Currency, Total: price, Timing: s.timing(at), Labels: s.Labels,
		RetryDays: s.RetryDays, OwnRetryDays: s.OwnRetryDays, CatchUp: pace, Income: s.Income,
		Fees: s.nextFees(),
	}, gateway, at)

	if told, foretold := s.foretold(at); foretold {
		s.Told = told
	}

	first := &book.Installments[0]
	first.Told, first.CollectAt, first.TryAt = s.Told, s.chargeAt(at), s.chargeAt(at)

	s.forgetForetold(at)
	s.Made, s.LastAt, s.Unpaid = s.Made+1, at, including(s.Unpaid, book.Plan.ID)

	return book
}

func (s *Schedule) skipMissed(step *Step, c course) {
	if s.CatchUp == All || s.CatchUp == OneADay || s.NextAt.IsZero() || s.NextAt.After(step.Now) {
		return
	}

	first := s.NextAt
	latest, count := c.latest(justBefore(first), step.Now)

	if s.CatchUp == None && step.Now.Sub(later(latest, s.chargeAt(latest))) > missedAfter {
		s.LastAt = latest
		s.aim(c, latest)
	} else {
		s.NextAt, count = latest, count-1
	}

	if count > 0 {
		s.Skipped += count
		s.tell(step, ScheduleSkipped, s.amountAt(first), fmt.Sprintf("%d missed from %s", count, first.UTC().Format(time.RFC3339)))
	}
}

// Pause stops new occurrences. Those that fall in the pause are never made. With a date, it ends as that day begins.
// Like Resume and Cancel, it is followed by [Schedule.Reach].
func (s *Schedule) Pause(step *Step, until calendar.Date) error {
	if err := s.mustBeLive(); err != nil {
		return err
	}

	if !until.IsZero() && until <= s.today(step) {
		return invalid("until", "must be after today")
	}

	s.Status, s.NextAt, s.ResumeAt = PlanPaused, time.Time{}, time.Time{}
	if !until.IsZero() {
		s.ResumeAt = s.startOf(until)
	}

	s.changed(step, "paused")

	return nil
}

// PauseIsOver reports whether the schedule is to resume by itself.
func (s *Schedule) PauseIsOver(now time.Time) bool {
	return !s.ResumeAt.IsZero() && !s.ResumeAt.After(now)
}

// Resume goes on from the next occurrence. If the pause was over earlier, as in downtime, it goes on from then.
func (s *Schedule) Resume(step *Step) error {
	if s.Status != PlanPaused {
		return conflict("the schedule is %s, not paused", s.Status)
	}

	c, err := s.course()
	if err != nil {
		return err
	}

	after := step.Now
	if s.PauseIsOver(step.Now) {
		after = justBefore(s.ResumeAt)
	}

	s.Status, s.ResumeAt = PlanActive, time.Time{}
	s.aim(c, s.notBefore(after))
	s.changed(step, "resumed")

	return nil
}

// Cancel ends the schedule. What it has made stays owed, for a person to collect or give up.
func (s *Schedule) Cancel(step *Step) error {
	if s.Status == PlanCancelled {
		return nil
	}

	if err := s.mustBeLive(); err != nil {
		return err
	}

	s.Status, s.NextAt, s.ResumeAt, s.Amendments = PlanCancelled, time.Time{}, time.Time{}, nil
	s.changed(step, "cancelled")

	return nil
}

// UseMethod sets the payment method of later occurrences. The unpaid ones get it from [UseMethod].
func (s *Schedule) UseMethod(step *Step, method Method) error {
	if err := s.mustBeLive(); err != nil {
		return err
	}

	if method.ID != s.Method {
		if refusal := method.CurrencyRefusal("payment_method.gateway", s.Currency); refusal != nil {
			return refusal
		}

		s.Method, s.Replaced = method.ID, including(s.Replaced, s.Method)
	}

	s.changed(step, "changed")

	return nil
}

func (s *Schedule) aim(c course, after time.Time) {
	if s.NextAt = c.next(after); s.NextAt.IsZero() || s.Count > 0 && s.Made >= s.Count {
		s.Status, s.NextAt = PlanCompleted, time.Time{}
	}
}

func (s *Schedule) due(now time.Time) bool { return !s.NextAt.IsZero() && !s.FiresAt().After(now) }

func (s *Schedule) today(step *Step) calendar.Date { return s.dayOf(step.Now) }

// mustBeLive lets a completed schedule be changed for as long as it is owed something.
func (s *Schedule) mustBeLive() error {
	if s.Status == PlanCancelled || s.Status == PlanCompleted && len(s.Unpaid) == 0 {
		return conflict("the schedule is %s", s.Status)
	}

	return nil
}

func (s *Schedule) changed(step *Step, how string) {
	s.Revision++
	s.tell(step, ScheduleChanged, s.Amount, how)
}

func (s *Schedule) tell(step *Step, what EventType, amount money.Amount, detail string) {
	step.tell(Event{Type: what, Payer: s.Payer, Subject: string(s.ID), Amount: amount, Currency: s.Currency, Detail: detail})
}
