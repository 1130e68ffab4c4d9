package protocol

import (
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
)

// Fire makes the occurrences that are due, and sets the timer for the next.
type Fire struct{}

// SetSchedule brings a schedule as a change to its payer has left it, within that change's unit.
type SetSchedule struct {
	Schedule installment.Schedule `json:"schedule,omitzero"`
}

// PauseSchedule stops new occurrences.
type PauseSchedule struct {
	Command
}

// ResumeSchedule goes on from the next occurrence.
type ResumeSchedule struct {
	Command
}

// CancelSchedule ends the schedule.
type CancelSchedule struct {
	Command
}

// ChangeSchedule sets the amount or the payment method of later occurrences, whichever is given.
type ChangeSchedule struct {
	Command
	Amount money.Amount        `json:"amount,omitzero"`
	Method *installment.Method `json:"method,omitzero"`
}

func (Fire) MessageName() string           { return "schedule.fire" }
func (SetSchedule) MessageName() string    { return "schedule.set" }
func (PauseSchedule) MessageName() string  { return "schedule.pause" }
func (ResumeSchedule) MessageName() string { return "schedule.resume" }
func (CancelSchedule) MessageName() string { return "schedule.cancel" }
func (ChangeSchedule) MessageName() string { return "schedule.change" }
