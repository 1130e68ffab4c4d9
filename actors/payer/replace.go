package payer

import (
	"errors"
	"slices"

	"github.com/tranche-billing/tranche/actors/internal/turns"
	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/domain/installment"
)

// replaceMethod moves the payer's live plans and schedules to one payment method, in one commit.
func (a payerActor) replaceMethod(t *payerTurn, message protocol.ReplaceMethod) error {
	before, err := holdings(t, message)
	if err != nil {
		return err
	}

	if !message.ManualToo {
		before = withoutManual(before)
	}

	step := turns.Begin(t, a.zone)
	after := protocol.View{Plans: turns.Clones(before.Plans), Method: &message.Method}

	if err := installment.UseMethod(step, after.Plans, message.Method); err != nil {
		return err
	}

	for _, schedule := range before.Schedules {
		// It must forget the paid occurrences, which stay behind, so that one which is owed again follows it then.
		if _, err := turns.Unpaid(t, &schedule); err != nil {
			return err
		}

		if err := schedule.UseMethod(step, message.Method); err != nil {
			return err
		}

		after.Schedules = append(after.Schedules, schedule)
	}

	announcer := turns.Announcer[installment.Payer]{Turn: t, Step: step, Mailing: a.mailing, Given: &message.Method}
	if err := announcer.View(before, after); err != nil {
		return err
	}

	accepted, err := turns.Answer(t, message.Command, turns.Proposal{Before: before, After: after})
	if !accepted {
		return err
	}

	turns.AddMethod(t, message.Method)
	turns.Post(t, step)

	for index, book := range after.Plans {
		turns.Amend(t, before.Plans[index], book)
	}

	for _, schedule := range after.Schedules {
		t.Send(protocol.Schedule(schedule.Payer, schedule.ID), protocol.SetSchedule{Schedule: schedule})
	}

	return nil
}

// withoutManual leaves out what the payer pays by hand, so that a new card for one plan does not start to
// pay the others. If that is all that there is, the request can only be about those.
func withoutManual(live protocol.View) protocol.View {
	charged := protocol.View{
		Plans:     slices.DeleteFunc(slices.Clone(live.Plans), func(b installment.Book) bool { return b.Plan.Manual() }),
		Schedules: slices.DeleteFunc(slices.Clone(live.Schedules), func(s installment.Schedule) bool { return s.Manual() }),
	}
	if len(charged.Plans)+len(charged.Schedules) == 0 {
		return live
	}

	return charged
}

// holdings reads the plans and schedules that the message names, less those that have ended since,
// and with the occurrences that have been made since.
func holdings(t *payerTurn, message protocol.ReplaceMethod) (protocol.View, error) {
	var (
		live    protocol.View
		missing error
	)

	plans := slices.Clone(message.Plans)

	for _, id := range message.Schedules {
		schedule, err := turns.Need[installment.Schedule](t, protocol.Schedule(t.State.ID, id))

		switch {
		case err != nil:
			missing = err
		case schedule.Status == installment.PlanActive || schedule.Status == installment.PlanPaused:
			live.Schedules, plans = append(live.Schedules, *schedule), append(plans, schedule.Unpaid...)
		}
	}

	slices.Sort(plans)

	books, err := turns.Books(t, t.State.ID, slices.Compact(plans))
	live.Plans = slices.DeleteFunc(books, func(book installment.Book) bool {
		paidOccurrence := book.Plan.Schedule != "" && book.Balance() == 0

		return book.Plan.Status == installment.PlanCancelled || paidOccurrence
	})

	if err := errors.Join(missing, err); err != nil {
		return live, err
	}

	completed, err := completedSchedules(t, live.Plans)
	live.Schedules = append(live.Schedules, completed...)

	return live, err
}

// completedSchedules reads those that have made their last occurrence, and are still owed one of the books.
func completedSchedules(t *payerTurn, books []installment.Book) (completed []installment.Schedule, missing error) {
	seen := map[installment.ScheduleID]bool{"": true}

	for _, book := range books {
		id := book.Plan.Schedule
		if seen[id] {
			continue
		}

		seen[id] = true

		switch schedule, err := turns.Need[installment.Schedule](t, protocol.Schedule(t.State.ID, id)); {
		case err != nil:
			missing = err
		case schedule.Status == installment.PlanCompleted:
			completed = append(completed, *schedule)
		}
	}

	return completed, missing
}
