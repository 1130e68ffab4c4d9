package billing

import (
	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/domain/installment"
)

// reckon takes what a restore has left to this installment. It makes no call, so it runs under stop-all.
func (a actor) reckon(t *turn, message protocol.Reckon) error {
	t.Reply(protocol.Outcome{})

	return a.apply(t, func(step *installment.Step, setting installment.Setting) {
		t.State.Reckon(step, setting, message.Noticed, message.Heard, message.Unlisted)
	})
}

func (a actor) adoptUnmatched(t *turn, _ protocol.AdoptUnmatched) error {
	t.Reply(protocol.Outcome{})

	return a.apply(t, t.State.AdoptUnmatched)
}
