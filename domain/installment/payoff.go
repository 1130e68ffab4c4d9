package installment

import (
	"time"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/money"
)

// Quote is what it takes to pay a plan off on one day.
type Quote struct {
	Date   calendar.Date
	Amount money.Amount
	// Dropped is the interest that has not been earned by then.
	Dropped money.Amount
}

// Payoff is what it takes to put a plan back if the charge for its payoff fails.
type Payoff struct {
	Installment ID           `json:"installment"`
	Amount      money.Amount `json:"amount"`
	Dropped     money.Amount `json:"dropped,omitempty"`
	Before      []Standing   `json:"before"`
}

// Standing is how one installment stood before a payoff.
type Standing struct {
	Number    int           `json:"number"`
	Balance   money.Amount  `json:"balance"`
	Interest  money.Amount  `json:"interest,omitempty"`
	DueDate   calendar.Date `json:"due_date"`
	CollectAt time.Time     `json:"collect_at"`
	TryAt     time.Time     `json:"try_at"`
	Declines  int           `json:"declines,omitempty"`
	Stop      Stop          `json:"stop,omitempty"`
}

// Quote prices a payoff on a day. What has fallen due is owed in full. The rest owes its
// principal, and the interest on that which has been earned and not yet billed.
func (b *Book) Quote(on calendar.Date) Quote {
	quote := Quote{Date: on}
	rest := b.oldestFirst(func(i *Installment) bool { return i.Balance > 0 && !i.CancelRequested && !i.inDispute() })

	// The interest earned so far is billed, at the latest, by the next installment that repays principal.
	var (
		principal, billedNext money.Amount
		repaying              bool
	)

	for _, each := range rest {
		quote.Amount += each.Balance

		if each.DueDate > on {
			owed, interest := each.owedParts()
			if !repaying {
				billedNext, repaying = billedNext+interest, each.Principal > 0 && interest > 0
			}

			principal, quote.Dropped = principal+owed, quote.Dropped+interest
		}
	}

	if b.Plan.Interest != nil {
		quote.Dropped -= min(b.unbilledInterest(principal, on), billedNext)
	}

	quote.Amount -= quote.Dropped

	return quote
}

// unbilledInterest counts from the last installment, paid or fallen due, that repaid principal.
// Any after it were all interest, as after a long first period, and covered only part of what was earned.
func (b *Book) unbilledInterest(principal money.Amount, on calendar.Date) money.Amount {
	from, billed := b.Plan.Interest.From, money.Amount(0)

	for _, each := range b.oldestFirst(func(i *Installment) bool { return !i.DownPayment && (i.DueDate <= on || i.Status() == Paid) }) {
		if billed += each.Interest; each.Principal > 0 {
			from, billed = max(from, each.DueDate), 0
		}
	}

	return max(b.Plan.Interest.Accrued(principal, from, on)-billed, 0)
}

// PayOff gathers the rest of the plan into its oldest open installment, less unearned interest,
// and asks for one charge now. If that fails, EndPayoff puts the plan back.
func (b *Book) PayOff(step *Step, method *Method, payer *Payer) error {
	if err := b.mustBeLive(); err != nil {
		return err
	}

	if err := b.mustHaveNoOpenAttempt(); err != nil {
		return err
	}

	rest := b.oldestFirst((*Installment).collectable)
	if len(rest) == 0 {
		return conflict("all that is owed is in dispute")
	}

	if err := mustBeMovable(rest); err != nil {
		return err
	}

	today := b.Plan.today(step)
	quote := b.Quote(today)
	target := rest[0]
	payoff := &Payoff{Installment: target.ID, Amount: quote.Amount, Dropped: quote.Dropped}

	var owed, interest money.Amount

	for _, each := range rest {
		_, part := each.owedParts()
		owed, interest = owed+each.Balance, interest+part
		payoff.Before = append(payoff.Before, Standing{
			Number: each.Number, Balance: each.Balance, Interest: part, DueDate: each.DueDate,
			CollectAt: each.CollectAt, TryAt: each.TryAt, Declines: each.Declines, Stop: each.Stop,
		})
	}

	for _, each := range rest[1:] {
		each.owe(step, 0, 0)
	}

	target.moveTo(step, today, step.Now)
	target.owe(step, owed, interest)
	target.resize(step, EntryInterest, 0, -quote.Dropped)
	target.touch()

	// A second payoff before the first is charged must still lead back to the original table.
	if earlier := b.Plan.Payoff; earlier == nil || earlier.Installment != target.ID || earlier.Amount != quote.Amount {
		b.Plan.Payoff = payoff
	}

	b.changed(step, PlanChanged, quote.Amount, "payoff")

	if quote.Amount == 0 {
		b.Plan.Payoff = nil

		return nil
	}

	return target.ChargeNow(step, Setting{Plan: &b.Plan, Method: method, Payer: payer})
}

// EndPayoff follows the outcome of a payoff's charge. Unless it succeeded, the installments get back
// their amounts and dates, so a declined payoff does not call in the plan. What was paid or credited
// meanwhile comes off the oldest.
func (b *Book) EndPayoff(step *Step) {
	payoff := b.Plan.Payoff
	if payoff == nil {
		return
	}

	b.Plan.Payoff = nil
	b.Plan.Revision++

	target := &b.Installments[payoff.Before[0].Number-1]
	settled := payoff.Amount - target.Balance

	if !target.collectable() || settled != 0 && target.lastAttemptSucceeded() {
		return
	}

	target.resize(step, EntryInterest, 0, payoff.Dropped)
	_, settledInterest := target.owedParts()

	for index, was := range payoff.Before {
		each := &b.Installments[was.Number-1]
		part := min(settled, was.Balance)
		balance := was.Balance - part
		interest := min(was.Interest, balance)
		settled, settledInterest = settled-part, settledInterest-interest

		if index > 0 { // it may have reopened meanwhile
			_, reopened := each.owedParts()
			balance, interest = balance+each.Balance, interest+reopened
		}

		each.owe(step, balance, interest)
		each.moveTo(step, was.DueDate, was.CollectAt)
		each.TryAt, each.Declines, each.Stop = later(was.TryAt, b.Plan.tryOn(b.Plan.today(step).AddDays(1))), was.Declines, was.Stop

		if was.CollectAt.After(step.Now) {
			each.TryAt = was.TryAt
		}
	}

	// The first holds all that was settled, and so the interest in it.
	target.resize(step, EntryMove, -settledInterest, settledInterest)

	if target.Balance == 0 {
		target.tell(step, InstallmentPaid, payoff.Before[0].Balance, "")
	}

	b.Plan.tell(step, PlanChanged, payoff.Amount, "payoff_undone")
}

func (i *Installment) lastAttemptSucceeded() bool {
	return len(i.Attempts) > 0 && i.Attempts[len(i.Attempts)-1].Status == AttemptSucceeded
}
