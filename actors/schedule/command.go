package schedule

import (
	"time"

	"github.com/tranche-billing/tranche/actors/internal/turns"
	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/runtime"
)

// draft is a copy of the schedule and of its unpaid occurrences, for a command's rule to change.
type draft struct {
	*installment.Schedule
	unpaid []installment.Book
	step   *installment.Step
}

// command handles a request that may be refused or be a dry run.
func command[M protocol.Commanding](zone *time.Location, mailing installment.Mailing, rule func(draft, M) error) handler {
	return runtime.On(func(t *turn, message M) error {
		if err := turns.MustExist(t); err != nil {
			return err
		}

		before, after := *t.State, *t.State

		owing, err := turns.Unpaid(t, &after)
		if err != nil {
			return err
		}

		step, stored := turns.Begin(t, zone), len(owing)

		payer, putOff, err := endWait(t, step, &after)
		if err != nil {
			return err
		}

		owing = append(owing, putOff...)

		d := draft{Schedule: &after, unpaid: turns.Clones(owing), step: step}
		verdict := rule(d, message)

		if verdict == nil {
			d.Reach(d.step, d.unpaid)

			if err := d.announce(announcer(t, d.step, mailing, message), before, owing); err != nil {
				return err
			}
		}

		accepted, err := turns.Answer(t, message.Header(), turns.Proposal{
			Revision: before.Revision, Before: view(before), After: view(after), Err: verdict,
		})
		if !accepted {
			return err
		}

		if changed, ok := runtime.Message(message).(protocol.ChangeSchedule); ok && changed.Method != nil {
			turns.AddMethod(t, *changed.Method)
		}

		for index, book := range d.unpaid[:stored] {
			turns.Amend(t, owing[index], book)
		}

		open(t, payer, d.unpaid[stored:])
		turns.Post(t, d.step)

		return set(t, protocol.SetSchedule{Schedule: after})
	})
}

func change(d draft, message protocol.ChangeSchedule) error {
	if err := d.Relabel(d.step, message.Labels); err != nil {
		return err
	}

	if amendment := message.Amendment(d.Zone); !amendment.IsZero() {
		if err := d.Amend(d.step, amendment); err != nil {
			return err
		}
	}

	if message.Method == nil {
		return nil
	}

	if err := d.UseMethod(d.step, *message.Method); err != nil {
		return err
	}

	return installment.UseMethod(d.step, d.unpaid, *message.Method)
}

func view(schedule installment.Schedule) protocol.View {
	return protocol.View{Schedules: []installment.Schedule{schedule}}
}
