package schedule

import (
	"errors"
	"slices"
	"time"

	"github.com/tranche-billing/tranche/actors/internal/turns"
	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/runtime"
)

// lookAgainAfter is a safety net. A schedule that waits for a listing is told when that has ended.
const lookAgainAfter = 15 * time.Minute

// tidyEvery is how many occurrences are made between looks at which of them are paid.
const tidyEvery = 32

type firing struct {
	zone    *time.Location
	listed  func(gateway string) bool
	mailing installment.Mailing
}

func (f firing) ring(t *turn, _ protocol.Fire) error { return f.fire(t, protocol.Replay{}) }

func (f firing) replay(t *turn, message protocol.Replay) error {
	t.Reply(protocol.Outcome{})

	return f.fire(t, message)
}

// fire makes the occurrences that are due. It skips none until the gateway has said which were charged, since a
// restored store would lose count of them.
func (f firing) fire(t *turn, news protocol.Replay) error {
	if err := turns.MustExist(t); err != nil {
		return err
	}

	if err := f.endPause(t, f.begin(t, news)); err != nil {
		return err
	}

	step := f.begin(t, news)
	if t.State.TakeOn(step.Now) {
		t.State.Revision++
		t.Save()
	}

	if next := t.State.FiresAt(); len(news.Heard) == 0 && (next.IsZero() || next.After(step.Now)) {
		arm(t)

		return nil
	}

	method, err := turns.Method(t, t.State.Payer, t.State.Method)
	if err != nil {
		return err
	}

	heard := t.State.Manual() || f.listed(method.Gateway) || slices.Contains(news.Heard, method.Gateway)
	if !heard && t.State.WouldSkip(step.Now) {
		return wait(t, step.Now)
	}

	if t.State.Made%tidyEvery == 0 {
		if _, err := turns.Unpaid(t, t.State); err != nil {
			return err
		}
	}

	err = makeOccurrences(t, step, method.Gateway, slices.Contains(news.Doubted, method.Gateway))

	t.Save()
	turns.Post(t, step)
	arm(t)

	return err
}

// begin starts a step that reaches all the occurrences in doubt, whatever this node's clock says.
func (f firing) begin(t *turn, news protocol.Replay) *installment.Step {
	step := turns.Begin(t, f.zone)
	if news.DoubtedUntil.After(step.Now) {
		step.Now = news.DoubtedUntil
	}

	return step
}

// endPause resumes a schedule whose pause has run out, just as a person's resume would.
func (f firing) endPause(t *turn, step *installment.Step) error {
	if !t.State.PauseIsOver(step.Now) {
		return nil
	}

	before := *t.State

	owing, err := turns.Unpaid(t, t.State)
	if err != nil {
		return err
	}

	d := draft{Schedule: t.State, unpaid: turns.Clones(owing), step: step}
	if err := d.Resume(step); err != nil {
		return err
	}

	d.Reach(step, d.unpaid)

	if err := d.announce(announcer(t, step, f.mailing, protocol.Fire{}), before, owing); err != nil {
		return err
	}

	for index, book := range d.unpaid {
		turns.Amend(t, owing[index], book)
	}

	t.Save()
	turns.Post(t, step)

	return nil
}

// wait wakes at each occurrence, so that the schedule can tell those from the ones that downtime misses.
func wait(t *turn, now time.Time) error {
	next, err := t.State.Await(now)
	if soon := now.Add(lookAgainAfter); next.IsZero() || next.After(soon) {
		next = soon
	}

	t.Save()
	t.SetTimer("fire", next, protocol.Fire{})

	return err
}

// makeOccurrences makes those that were put off or that a restore lost, and then the rest by the catch-up policy.
func makeOccurrences(t *turn, step *installment.Step, gateway string, doubted bool) error {
	payer, err := turns.Need[installment.Payer](t, protocol.Payer(t.State.Payer))
	if err != nil {
		return err
	}

	skipped, err := makeSkipped(t, step, gateway, payer)
	if err != nil {
		return err
	}

	lost, err := t.State.Replay(step, gateway, payer, doubted)
	if err != nil {
		return err
	}

	made, err := t.State.Fire(step, gateway)
	if err == nil && t.State.Manual() {
		err = spendOverpaid(t, step, made)
	}

	ahead, aheadErr := t.State.ReplayAhead(step, gateway, payer)
	open(t, payer, slices.Concat(skipped, lost, made, ahead))

	return errors.Join(err, aheadErr)
}

// makeSkipped makes the occurrences that were passed over, though a lost store had charged them.
func makeSkipped(t *turn, step *installment.Step, gateway string, payer *installment.Payer) ([]installment.Book, error) {
	if !payer.WaitsForUnmatched() {
		return nil, nil
	}

	owing, err := turns.Unpaid(t, t.State)
	if err != nil {
		return nil, err
	}

	left := turns.Clones(owing)

	made, err := t.State.ReplaySkipped(step, gateway, payer, left, func(id installment.PlanID) bool {
		_, exists := runtime.Peek[installment.Plan](t, protocol.Plan(payer.ID, id))

		return exists
	})

	for index, book := range left {
		turns.Amend(t, owing[index], book)
	}

	return made, err
}

// spendOverpaid pays new occurrences with what the payer has sent ahead.
func spendOverpaid(t *turn, step *installment.Step, made []installment.Book) error {
	holders, err := turns.Books(t, t.State.Payer, t.State.Overpaid)
	if err != nil {
		return err
	}

	spent := turns.Clones(holders)
	err = t.State.SpendOverpaid(step, spent, made)

	for index, book := range spent {
		turns.Amend(t, holders[index], book)
	}

	return err
}

// open stores new occurrences, each with the charges that a lost store made for it.
func open(t *turn, payer *installment.Payer, books []installment.Book) {
	for _, book := range books {
		turns.Amend(t, installment.Book{}, book)
		turns.Adopt(t, payer, book.Installments)
	}
}

// endWait makes the occurrences that a waiting schedule has put off. They came before the change that a person now
// asks for, which must neither drop them nor give them its amount.
func endWait(t *turn, step *installment.Step, schedule *installment.Schedule) (*installment.Payer, []installment.Book, error) {
	if len(schedule.Waits) == 0 {
		return nil, nil, nil
	}

	payer, payerErr := turns.Need[installment.Payer](t, protocol.Payer(schedule.Payer))
	method, methodErr := turns.Method(t, schedule.Payer, schedule.Method)

	if err := errors.Join(payerErr, methodErr); err != nil {
		return nil, nil, err
	}

	made, err := schedule.Replay(step, method.Gateway, payer, false)

	return payer, made, err
}
