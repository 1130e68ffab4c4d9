package runtime_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/tranche-billing/tranche/runtime"
	"github.com/tranche-billing/tranche/runtime/runtimetest"
)

func TestAFailedAskTellsItsCallerAndLeavesNoDeadLetter(t *testing.T) {
	w := newWorld(t)

	_, err := runtimetest.Ask[bool](w.Rig, ann, w.poison())

	var failed *runtime.TurnError
	w.ErrorAs(err, &failed)
	w.ErrorIs(err, runtime.ErrPanic)
	w.Empty(w.DeadLetters())

	_, err = runtimetest.Ask[bool](w.Rig, ann, note{"silent"})
	w.ErrorIs(err, runtime.ErrNoReply)
	w.Equal([]string{"silent"}, w.notes(ann))
}

func TestAnAskThatExpiresBeforeItsTurnIsDropped(t *testing.T) {
	w := newWorld(t)

	w.Tasks.Hold(runtime.TaskLoad)
	late := w.begin(ann, note{"too late"})
	w.AdvanceReal(30 * time.Second)
	w.release(runtime.TaskLoad)

	w.ErrorIs(failure(t, late), context.DeadlineExceeded)
	w.Empty(w.notes(ann))
}

func TestOnlyTheAskedActorOrItsDelegateReplies(t *testing.T) {
	w := newWorld(t)
	w.Send(bob, note{"bob's"})

	reply, err := runtimetest.Ask[string](w.Rig, ann, w.do(func(t *turn) {
		t.Send(amy, read{})
		t.Send(ann, w.do(func(t *turn) {
			t.Reply("first")
			t.Reply("second")
		}))
	}))
	w.NoError(err)
	w.Equal("first", reply)

	forwarded := w.begin(ann, w.do(func(t *turn) { t.Forward(bob, read{}) }))
	w.AdvanceReal(time.Second)
	w.NoError(failure(t, forwarded))

	notes, _ := forwarded.Result()
	w.Equal([]string{"bob's"}, notes)
}

func TestAnAskCanBeAnsweredFromALaterTurn(t *testing.T) {
	w := newWorld(t)

	var (
		asker             runtime.Address
		asked, id, answer string
	)

	w.run(ann, func(t *turn) {
		asked = t.Ask(bob, w.do(func(t *turn) { asker, id = t.Sender(), t.MessageID() }), time.Minute)
	})
	w.run(bob, func(t *turn) { t.ReplyTo(asker, id, w.do(func(t *turn) { answer = t.InReplyTo() })) })
	w.Advance(time.Minute)

	w.Equal(ann, asker)
	w.NotEmpty(asked)
	w.Equal(asked, answer)
	w.Empty(w.notes(ann), "it did not time out")
}

func TestAnActorGetsOneReplyOrOneTimeOut(t *testing.T) {
	w := newWorld(t)

	var slowID string

	w.run(ann, func(t *turn) {
		t.Ask(bob, w.do(func(t *turn) {
			t.Reply(note{"first"})
			t.Reply(note{"second"})
		}), time.Minute)
		t.Ask(amy, w.do(func(t *turn) { slowID = t.MessageID() }), time.Minute)
	})
	w.Restart()
	w.Advance(time.Minute)
	w.run(amy, func(t *turn) { t.ReplyTo(ann, slowID, note{"late"}) })

	w.Equal([]string{"first", "timed out"}, w.notes(ann))
}

func TestAChosenMessageIDIsHandledOnce(t *testing.T) {
	w := newWorld(t, func(w *world) { w.journaled.SnapshotEvery = 2 })

	for range 2 {
		for _, id := range []string{"a", "b", "c", "d"} {
			w.NoError(w.Handle().Send(runtime.WithMessageID(t.Context(), id), ann, note{id}))
		}

		w.RunUntilIdle()
		w.Restart()
	}

	w.Equal([]string{"a", "b", "c", "d"}, w.notes(ann))
}

func TestCorrelationAndCausationFollowEveryHop(t *testing.T) {
	w := newWorld(t)
	probe := w.NewProbe()

	var first, cause, correlation string

	probe.Respond = func(ctx context.Context, _ runtime.Delivery) (runtime.Message, error) {
		correlation = runtime.CorrelationID(ctx)

		return note{"done"}, nil
	}

	w.NoError(w.Handle().Send(runtime.WithCorrelationID(t.Context(), "request 7"), ann, w.do(func(t *turn) {
		first = t.MessageID()
		t.Send(bob, w.do(func(t *turn) {
			cause = t.CausationID()
			t.SetTimer("later", t.Now().Add(time.Hour), w.do(func(t *turn) { t.Send(probe.Address, note{}) }))
		}))
	})))
	w.RunUntilIdle()
	w.Restart()
	w.Advance(time.Hour)

	w.NotEmpty(first)
	w.Equal(first, cause)
	w.Equal("request 7", correlation)
}

func TestBadInputFromACallerIsATypedError(t *testing.T) {
	w := newWorld(t, func(w *world) { w.config.MaxPayloadBytes = 100 })

	for _, test := range []struct {
		to      runtime.Address
		message runtime.Message
		want    error
	}{
		{runtime.Address{Kind: "nobody"}, note{}, runtime.ErrUnknownKind},
		{ann, echo{}, runtime.ErrUnknownMessage},
		{ann, &note{}, runtime.ErrUnknownMessage},
		{ann, (*note)(nil), runtime.ErrUnknownMessage},
		{ann, nil, runtime.ErrUnknownMessage},
		{ann, note{strings.Repeat("x", 100)}, runtime.ErrTooLarge},
		{row(strings.Repeat("x", 192), 1), note{}, runtime.ErrBadName},
		{row("\xff", 1), note{}, runtime.ErrBadName},
		{runtime.InPartition("resident", 1), note{}, runtime.ErrBadName},
	} {
		var undelivered *runtime.DeliveryError

		err := w.Handle().Send(t.Context(), test.to, test.message)
		w.ErrorAs(err, &undelivered)
		w.ErrorIs(err, test.want)

		_, err = runtimetest.Ask[bool](w.Rig, test.to, test.message)
		w.ErrorIs(err, test.want)

		_, err = runtimetest.Ask[bool](w.Rig, bob, w.do(func(t *turn) { t.Send(test.to, test.message) }))
		w.ErrorIs(err, test.want)
	}
}

func TestABadRowInTheInboxBecomesADeadLetterAndLosesNoOther(t *testing.T) {
	w := newWorld(t, func(w *world) { w.config.MaxPayloadBytes = 100 })
	good := []byte(`{"Text":"good"}`)

	w.NoError(w.store.Post(t.Context(), []runtime.Envelope{
		{To: runtime.Address{Kind: "nobody", Group: ann.Group}, ID: "1", Message: "note", Payload: good},
		{To: ann, ID: "2", Message: "gossip", Payload: good},
		{To: ann, ID: "3", Message: "note", Payload: []byte(`{"Text":7}`)},
		{To: ann, ID: "4", Message: "note", Payload: make([]byte, 101)},
		{To: ann, ID: "5", Message: "note", Payload: good, Header: []byte("{")},
		{To: runtime.InPartition("resident", 3), ID: "6", Message: "note", Payload: good},
	}))
	w.Send(ann, note{"good"})

	reasons := map[string]string{}
	for _, letter := range w.DeadLetters() {
		reasons[letter.Envelope.ID] = letter.Reason
	}

	for id, want := range map[string]error{
		"1": runtime.ErrUnknownKind, "2": runtime.ErrUnknownMessage, "3": runtime.ErrBadPayload,
		"4": runtime.ErrTooLarge, "5": runtime.ErrBadPayload, "6": runtime.ErrNotLocal,
	} {
		w.Contains(reasons[id], want.Error())
	}

	w.Equal([]string{"good"}, w.notes(ann))
}

func TestMessagesThatCircleInAGroupAreStopped(t *testing.T) {
	w := newWorld(t, func(w *world) { w.config.MaxUnitTurns = 50 })

	var again runtime.Message

	again = w.do(func(t *turn) { t.Send(amy, again) })
	_, err := runtimetest.Ask[bool](w.Rig, ann, again)

	w.ErrorIs(err, runtime.ErrUnsettled)
}
