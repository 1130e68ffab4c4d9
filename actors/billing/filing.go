package billing

import (
	"github.com/tranche-billing/tranche/actors/internal/turns"
	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/domain/installment"
)

// present stores a debit's attempt and its place in the file in one commit, so that it can be in no other file.
func (a actor) present(t *turn, message protocol.Present) error {
	if message.DryRun {
		return a.rehearse(t, message.Filing)
	}

	var debit *installment.FiledDebit

	err := a.apply(t, func(step *installment.Step, setting installment.Setting) {
		if message.Filing.Ahead || step.Now.Before(message.Until) {
			debit = t.State.Present(step, setting, message.Filing)
		}
	})

	if debit != nil {
		t.RequireUnpaused()
		t.Record(protocol.Filed{File: message.File, Serial: message.Serial, Request: debit.Request, Method: debit.Method})
	}

	t.Reply(protocol.Presented{Debit: debit})

	return err
}

// rehearse answers as present would, even under stop-all.
func (a actor) rehearse(t *turn, filing installment.Filing) error {
	var missing error

	setting, err := a.setting(t, &missing)
	if err != nil {
		return err
	}

	step, trial := turns.Begin(t, a.Zone), t.State.Clone()
	setting.AllStopped = false

	trial.Follow(step, setting.Schedule)
	t.Reply(protocol.Presented{Debit: trial.Present(step, setting, filing)})

	return missing
}

func (a actor) presume(t *turn, message protocol.Presume) error {
	t.Reply(protocol.Outcome{})

	return a.apply(t, func(step *installment.Step, setting installment.Setting) {
		t.State.Presume(step, setting, message.Reference, message.PaidAt)
	})
}

func (a actor) withdraw(t *turn, message protocol.Withdraw) error {
	t.Reply(protocol.Outcome{})

	return a.apply(t, func(step *installment.Step, setting installment.Setting) {
		t.State.Withdraw(step, setting, message.Reference)
	})
}
