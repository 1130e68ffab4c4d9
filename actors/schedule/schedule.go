// Package schedule is the actor of a recurring schedule. A durable timer wakes it at each
// occurrence, and the installment that it makes commits together with its next timer, so an
// occurrence is made once whatever crashes. A change to the schedule commits together with what it
// does to the unpaid occurrences.
//
// The rules are in the domain. This package joins them to the runtime, and does no I/O.
package schedule

import (
	"time"

	"github.com/tranche-billing/tranche/actors/internal/turns"
	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/runtime"
)

type (
	turn    = runtime.Turn[installment.Schedule]
	handler = runtime.Handler[installment.Schedule]
)

// Kind is the schedule actor. The zone is the one whose days date the ledger.
// Listed reports whether the books have a gateway's recent charges, and must not block.
func Kind(zone *time.Location, listed func(gateway string) bool, mailing installment.Mailing) runtime.AnyKind {
	firing := firing{zone: zone, listed: listed, mailing: mailing}

	return &runtime.Kind[installment.Schedule]{
		Name:    protocol.ScheduleKind,
		Storage: runtime.TableBacked,
		Handlers: []handler{
			runtime.On(firing.ring),
			runtime.On(firing.replay),
			runtime.On(firing.openForFile),
			runtime.On(set),
			noticeSent(zone, mailing),
			runtime.On(func(t *turn, m protocol.OwedAgain) error { return reclaim(t, m.Plan) }),
			runtime.On(func(t *turn, m protocol.PaidAhead) error {
				t.State.NoteOverpaid(m.Plan)
				t.Save()

				return turns.MustExist(t)
			}),
			runtime.On(func(t *turn, m protocol.CaughtUp) error {
				t.State.NoteCatchUp(turns.Begin(t, zone), m.Plan)
				t.Save()

				return turns.MustExist(t)
			}),
			command(zone, mailing, func(d draft, m protocol.PauseSchedule) error { return d.Pause(d.step, m.Until) }),
			command(zone, mailing, func(d draft, m protocol.WithdrawChange) error { return d.Withdraw(d.step, m.From) }),
			command(zone, mailing, func(d draft, _ protocol.ResumeSchedule) error { return d.Resume(d.step) }),
			command(zone, mailing, func(d draft, _ protocol.CancelSchedule) error { return d.Cancel(d.step) }),
			command(zone, mailing, change),
		},
	}
}

func set(t *turn, message protocol.SetSchedule) error {
	*t.State = message.Schedule
	t.Save()
	arm(t)

	return nil
}

func arm(t *turn) {
	if wake := t.State.WakeAt(); wake.IsZero() {
		t.CancelTimer("fire")
	} else {
		t.SetTimer("fire", wake, protocol.Fire{})
	}
}

// reclaim takes back an occurrence that is owed again. If its payment method must change, the plan's actor is asked to
// do that, because it also sees the other changes to the plan in the same unit.
func reclaim(t *turn, id installment.PlanID) error {
	if err := turns.MustExist(t); err != nil {
		return err
	}

	address := protocol.Plan(t.State.Payer, id)

	plan, err := turns.Need[installment.Plan](t, address)
	if err != nil {
		return err
	}

	if t.State.Reclaim(plan) {
		t.Send(address, protocol.FollowMethod{Method: t.State.Method})
	}

	t.Save()

	return nil
}
