package runtime

import (
	"cmp"
	"fmt"
	"time"
)

// Send sends a message durably. Within the group it is handled as part of this unit. To another group it is
// stored by this turn's commit, and handled once. To a resolver's address it goes through the outbox.
func (t *turn) Send(to Address, message Message) { t.send(t.newLetter(to, message)) }

// Forward is Send, and hands on the duty to reply to the ask being handled. If the recipient is in another group,
// this turn stands even when the caller gets an error from there.
func (t *turn) Forward(to Address, message Message) {
	l := t.newLetter(to, message)
	l.Asker = t.asker()
	t.send(l)
}

// Tell sends a message that is not stored, to an actor in this partition. It is delivered after the commit, and
// is lost if the partition is taken over first. Within the group it is the same as Send.
func (t *turn) Tell(to Address, message Message) {
	l := t.newLetter(to, message)
	if !t.placeLocally(l) {
		return
	}

	u := t.unit
	if l.to.sharesGroup(t.Self()) {
		u.add(l)
	} else {
		u.after(func() { u.node.admit(u.group.partition, l) })
	}
}

// Local addresses the actor that a [PerPartition] kind has in this partition.
func (t *turn) Local(kind string) Address { return InPartition(kind, t.Partition()) }

// Ask sends a message durably and returns the ask's id. The actor gets exactly one of the reply and, after a
// span of business time, [AskTimedOut]. A second or a late reply is dropped.
func (t *turn) Ask(to Address, message Message, timeout time.Duration) string {
	l := t.newLetter(to, message)
	l.Asker = &askerInfo{ID: l.id, Actor: t.Self()}

	t.SetTimer(askTimer(l.id), t.Now().Add(timeout), AskTimedOut{ID: l.id, To: to})
	t.send(l)

	return l.id
}

// InReplyTo is the id of the ask that the message answers, if it does.
func (t *turn) InReplyTo() string { return t.letter.InReplyTo }

// Reply answers the ask being handled, if there is one. The actor that was asked may also reply from a later turn
// of the same unit. The first reply counts. One for an actor must be a [Message].
func (t *turn) Reply(value any) {
	switch asker := t.asker(); {
	case asker == nil:
	case asker.outside():
		t.fail(t.unit.answer(asker, outcome{value: value}))
	default:
		message, _ := value.(Message)
		t.ReplyTo(asker.Actor, asker.ID, message)
	}
}

// ReplyTo answers an actor's ask from any later turn, given the Sender and MessageID of the turn that got it.
func (t *turn) ReplyTo(asker Address, askID string, reply Message) {
	l := t.newLetter(asker, reply)
	l.InReplyTo = askID

	if !t.fail(checkKey("ask id", askID)) {
		t.send(l)
	}
}

func (t *turn) asker() *askerInfo {
	if root := t.unit.root; t.actor == root.actor {
		return cmp.Or(t.letter.Asker, root.Asker)
	}

	return t.letter.Asker
}

func (t *turn) newLetter(to Address, message Message) *letter {
	return t.unit.node.newLetter(to, message, t.header())
}

func (t *turn) send(l *letter) {
	n := t.unit.node

	if _, outside := n.resolverFor(l.to.Kind); outside {
		t.emitTo(l, l.id)

		return
	}

	to, partition, err := n.place(l.to, l.body)
	l.to = to

	switch {
	case err != nil:
		t.fail(&DeliveryError{To: to, Err: err})
	case to.sharesGroup(t.Self()):
		t.unit.add(l)
	default:
		t.fail(t.unit.store(l, partition))
	}
}

// placeLocally checks that a letter is for this partition.
func (t *turn) placeLocally(l *letter) bool {
	to, partition, err := t.unit.node.place(l.to, l.body)
	if err == nil && partition != t.Partition() {
		err = fmt.Errorf("%w: it is in partition %d, not %d", ErrNotLocal, partition, t.Partition())
	}

	if l.to = to; err != nil {
		t.fail(&DeliveryError{To: to, Err: err})
	}

	return err == nil
}

// add makes a same-group letter part of the unit.
func (u *unit) add(l *letter) {
	l.actor = u.node.activate(u.group.partition, l.to)
	u.queue = append(u.queue, l)
}

// store puts a letter in its recipient's inbox with the unit's commit.
func (u *unit) store(l *letter, partition int) error {
	envelope, err := u.node.seal(l, partition)
	if err != nil {
		return &DeliveryError{To: l.to, Err: err}
	}

	u.handedOn = u.handedOn || l.Asker.outside()
	u.writes.messages = append(u.writes.messages, envelope)

	return nil
}

func askTimer(id string) string { return ownPrefix + "ask" + id }

// consumeReply cancels the deadline of the ask that a letter answers, and reports whether there still was one.
func (u *unit) consumeReply(l *letter) bool {
	key := TimerKey{Actor: l.to, Name: askTimer(l.InReplyTo)}
	if u.group.partition.timers[key] == nil {
		return false
	}

	u.setTimer(key, nil)

	return true
}
