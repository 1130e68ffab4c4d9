package installment

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/domain/terms"
)

// Fees are what a plan or a schedule asks for on top of its installments. The zero value asks for none.
type Fees struct {
	// Setup is due on the day that a plan is made, or with a schedule's first occurrence.
	Setup money.Amount `json:"setup,omitempty"`
	Late  LateFee      `json:"late,omitzero"`
	// Return is owed for an installment whose debit the payer's bank sends back, however often it does.
	Return money.Amount `json:"return,omitempty"`
}

// LateFee is owed once for an installment that is unpaid after its days of grace.
// It is either an amount, or a percentage of what is unpaid with an optional cap.
type LateFee struct {
	Amount    money.Amount `json:"amount,omitempty"`
	Percent   terms.Rate   `json:"percent,omitempty"`
	Cap       money.Amount `json:"cap,omitempty"`
	GraceDays int          `json:"grace_days,omitempty"`
}

// IsZero reports whether there is no late fee.
func (l LateFee) IsZero() bool { return l == LateFee{} }

// On is the fee for an installment that is so much short.
func (l LateFee) On(unpaid money.Amount) money.Amount {
	switch {
	case unpaid <= 0:
		return 0
	case l.Amount > 0:
		return l.Amount
	case l.Cap > 0:
		return min(l.Percent.Of(unpaid), l.Cap)
	default:
		return l.Percent.Of(unpaid)
	}
}

// FeeKind is what a fee is owed for.
type FeeKind string

// The kinds of fee.
const (
	FeeSetup  FeeKind = "setup"
	FeeLate   FeeKind = "late"
	FeeReturn FeeKind = "return"
)

// Label names the kind for a reader. It is empty for an installment that is no fee.
func (k FeeKind) Label() string {
	return map[FeeKind]string{FeeSetup: "Set-up fee", FeeLate: "Late fee", FeeReturn: "Return fee"}[k]
}

// Fee makes an installment a fee. A fee stands outside its plan's total and timetables, so it bears no interest,
// and no rework changes it.
type Fee struct {
	Kind FeeKind `json:"kind"`
	// For is the number of the installment that was late or returned.
	For int `json:"for,omitempty"`
	// Passed is the overpaid money that the fee has had from the plan's other installments, less what it gave them.
	Passed money.Amount `json:"passed,omitempty"`

	// LastDay is a late fee's last day of grace, and Unpaid what its installment owed after it.
	// The payer was on time after all if the plan's payments that are dated by that day come to Needed.
	LastDay calendar.Date `json:"last_day,omitzero"`
	Unpaid  money.Amount  `json:"unpaid,omitempty"`
	Needed  money.Amount  `json:"needed,omitempty"`
}

// IsFee reports whether the installment is a fee.
func (i *Installment) IsFee() bool { return i.Fee.Kind != "" }

// fee derives a fee's id from what it is for, and not from its number. A restored database may number its fees in
// another order, and must still make the same keys. The id is as long as any installment's.
func (id PlanID) fee(fee Fee) ID {
	return ID(fmt.Sprintf("inst_%s%s%03s", strings.TrimPrefix(string(id), planPrefix),
		strings.ToUpper(string(fee.Kind[:1])), strings.ToUpper(strconv.FormatInt(int64(fee.For), 36))))
}

// FeeKind reads what kind of fee an id names. It is empty for any other installment.
func (id ID) FeeKind() FeeKind {
	if len(id) < 4 {
		return ""
	}

	return map[byte]FeeKind{'S': FeeSetup, 'L': FeeLate, 'R': FeeReturn}[id[len(id)-4]]
}

// agreed is oldestFirst without the fees.
func (b *Book) agreed(keep func(*Installment) bool) []*Installment {
	return b.oldestFirst(func(i *Installment) bool { return !i.IsFee() && keep(i) })
}

// fees is oldestFirst of the fees alone.
func (b *Book) fees(keep func(*Installment) bool) []*Installment {
	if len(b.Plan.FeeIDs) == 0 {
		return nil
	}

	return b.oldestFirst(func(i *Installment) bool { return i.IsFee() && keep(i) })
}

// LastNumber is the highest number of an installment that is no fee.
func (p *Plan) LastNumber() int {
	last := p.Count
	for p.FeeIDs[last] != "" {
		last--
	}

	return last
}

func every(*Installment) bool { return true }

// FeesOwed is the part of the balance that is fees.
func (b *Book) FeesOwed() money.Amount { return balanceOf(b.fees(every)) }

func balanceOf(installments []*Installment) (total money.Amount) {
	for _, each := range installments {
		total += each.Balance
	}

	return total
}

// levy adds a fee that is due today, unless the plan has it already.
// Like [Book.add], it outdates every pointer to the book's installments.
func (b *Book) levy(step *Step, fee Fee, amount money.Amount) {
	id, like := b.Plan.ID.fee(fee), b.Installments[max(fee.For, 1)-1]
	if _, err := b.find(id); err == nil || amount == 0 || b.Plan.Count >= maxNumber {
		return
	}

	added := b.add(step, like.Gateway, b.Plan.today(step))
	added.ID, added.Fee, added.Grace, added.ScheduleStatus = id, fee, Grace{}, like.ScheduleStatus
	added.CollectAt, added.TryAt = step.Now, step.Now
	added.resize(step, EntryFee, amount, 0, 0)
	added.tell(step, FeeAdded, amount, string(fee.Kind))
	added.await(step)

	ids := map[int]ID{added.Number: id}
	maps.Copy(ids, b.Plan.FeeIDs)
	b.Plan.FeeIDs = ids

	if fee.For > 0 {
		cause := &b.Installments[fee.For-1]
		cause.HasFee = true
		cause.touch()
		b.Plan.Revision++
	}
}

// levyFor adds the fee that an installment has incurred.
func (b *Book) levyFor(step *Step, cause *Installment, upset Upset) {
	switch {
	case b.Plan.Status == PlanCancelled || cause.givenUp() || cause.leftToPerson() || b.Balance() == b.FeesOwed():
	case upset == Bounced:
		b.levy(step, Fee{Kind: FeeReturn, For: cause.Number}, b.Plan.Fees.Return)
	default:
		fee := b.lateFee(step, cause)
		b.levy(step, fee, b.lateFeeDue(fee))
	}

	b.tendFees(step)
}

// deniedDebits are the codes with which payers deny having allowed a debit, or take the refund that is their right.
var deniedDebits = []string{DebitNotAuthorized, "MD01", "MD06", "R05", "R07", "R10", "R11", "R29"}

// noteBounce follows an attempt that the payer's bank has sent back.
func (i *Installment) noteBounce(step *Step, plan *Plan, attempt *Attempt) {
	if plan.Fees.Return > 0 && !i.IsFee() && !i.CancelRequested && !i.Halted() &&
		!attempt.failedByUs() && !slices.Contains(deniedDebits, attempt.Decline.Code) {
		i.upset(step, Bounced)
	}
}

// failedByUs reports whether an attempt never reached the payer's bank, or came back for a fault in our bank file.
func (a *Attempt) failedByUs() bool {
	return !a.presented() || !a.Request.CollectOn.IsZero() && a.Decline.Retry == RetryStop
}

// tendFees brings the fees into line with the rest of the plan. Every rework ends with it.
func (b *Book) tendFees(step *Step) {
	if len(b.Plan.FeeIDs) == 0 {
		return
	}

	for _, fee := range b.fees(func(i *Installment) bool { return i.Fee.Kind == FeeLate }) {
		b.restateLateFee(step, fee)
	}

	if b.passFeeMoney(step) {
		b.rework(step, reworking{received: true})

		return
	}

	for _, fee := range b.fees(func(i *Installment) bool { return i.Fee.For > 0 && i.editable() }) {
		fee.followCause(step, &b.Installments[fee.Fee.For-1], b.surplusInFlight())
	}
}

// surplusInFlight reports whether an open attempt is for more than its installment or fee now owes. If it succeeds,
// the rest pays the fees.
func (b *Book) surplusInFlight() bool {
	return len(b.oldestFirst(func(i *Installment) bool { return i.OpenAttempt() != nil && i.OpenAttempt().Request.Amount > i.Balance })) > 0
}

// followCause keeps a fee from being charged while its installment is unpaid, or money that would pay it is on its way.
// It gives the fee up with that installment.
func (i *Installment) followCause(step *Step, cause *Installment, covered bool) {
	waits := (cause.Balance > 0 || covered) && !i.Manual() && i.Stop == "" && !i.Forced

	switch {
	case cause.givenUp() && cause.Balance == 0 && !i.leftToPerson():
		i.CancelRequested = i.CancelRequested || cause.Ended == Cancelled
		i.end(step, cause.Ended)
	case waits == i.waitsForInstallment():
		return
	case waits:
		i.Delay = DelayInstallmentFirst
	default:
		i.Delay, i.TryAt = "", later(i.TryAt, step.Now)
	}

	i.touch()
}

func (i *Installment) waitsForInstallment() bool { return i.Delay == DelayInstallmentFirst }

// dueFrom is the date by which a cancel from a date judges an installment. A fee for arrears stays owed with them.
func (b *Book) dueFrom(i *Installment) calendar.Date {
	if i.Fee.For > 0 {
		return min(i.DueDate, b.Installments[i.Fee.For-1].DueDate)
	}

	return i.DueDate
}

// nextFees are those of the schedule's next occurrence. Only its first has the set-up fee.
func (s *Schedule) nextFees() Fees {
	fees := s.Fees
	if s.Made > 0 {
		fees.Setup = 0
	}

	return fees
}
