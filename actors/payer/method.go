package payer

import (
	"time"

	"github.com/tranche-billing/tranche/actors/internal/turns"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/protocol"
	"github.com/tranche-billing/tranche/runtime"
)

type methodTurn = runtime.Turn[installment.Method]

type methodActor struct{ books *time.Location }

// MethodKind is the payment method actor. A block that it takes holds in every plan from the same
// commit as the decline behind it.
func MethodKind(books *time.Location) runtime.AnyKind {
	a := methodActor{books}

	return &runtime.Kind[installment.Method]{
		Name:    protocol.MethodKind,
		Storage: runtime.TableBacked,
		Handlers: []runtime.Handler[installment.Method]{
			runtime.On(a.add), runtime.On(a.block), runtime.On(a.countRetry), runtime.On(a.unblock), runtime.On(a.update),
		},
	}
}

func (a methodActor) add(t *methodTurn, message protocol.AddMethod) error {
	if !t.Exists() {
		*t.State = message.Method
		t.Save()
	}

	return nil
}

func (a methodActor) block(t *methodTurn, message protocol.BlockMethod) error {
	step := turns.Begin(t, a.books)
	t.State.Block(step, message.Decline)
	t.Save()
	turns.Post(t, step)

	return turns.MustExist(t)
}

func (a methodActor) countRetry(t *methodTurn, _ protocol.CountRetry) error {
	t.State.CountRetry(turns.Begin(t, a.books))
	t.Save()

	return turns.MustExist(t)
}

func (a methodActor) unblock(t *methodTurn, message protocol.UnblockMethod) error {
	step := turns.Begin(t, a.books)
	after := *t.State

	if accepted, err := a.adopt(t, message.Command, &after, after.Unblock(step)); !accepted {
		return err
	}

	turns.Post(t, step)

	return release(t, step, after.Payer, message.Plans, after.ID)
}

func (a methodActor) update(t *methodTurn, message protocol.UpdateMethod) error {
	after := *t.State
	setIfGiven(&after.Kind, message.Kind)
	setIfGiven(&after.Mandate, message.Mandate)

	_, err := a.adopt(t, message.Command, &after, nil)

	return err
}

// adopt answers a command, and takes the changed method if it was accepted.
func (a methodActor) adopt(t *methodTurn, command protocol.Command, after *installment.Method, verdict error) (bool, error) {
	if err := turns.MustExist(t); err != nil {
		return false, err
	}

	before := *t.State

	accepted, err := turns.Answer(t, command, turns.Proposal{
		Before: protocol.View{Method: &before}, After: protocol.View{Method: after}, Err: verdict,
	})
	if accepted {
		*t.State = *after
		t.Save()
	}

	return accepted, err
}
