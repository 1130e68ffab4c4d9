package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Turn is one actor's handling of one message. Its methods only record what should happen, and it may be thrown
// away and run again, so a handler must do no I/O and touch nothing else. A method that is misused fails the
// turn. A Turn must not be kept after its handler returns.
type Turn[S any] struct {
	// State is the turn's own copy. A table-backed actor's changes count only if the turn calls Save.
	State *S

	*turn
}

type turn struct {
	unit        *unit
	actor       *activation
	letter      *letter
	correlation string

	saved, moved bool
	stopping     bool
	first        bool
	report       Message
	err          error

	// In an actor's first turn, replies is how much of the unit's deeds its replies are.
	replies    int
	firstReply any
}

// Peek reads the current state of an actor in the same group, and reports whether it exists. The state must not
// be changed.
//
// If the actor is not in memory, Peek says false and the turn goes on, with its errors and panics ignored. The
// unit is run again once all that it missed has been loaded, so a loop over many actors costs one load.
func Peek[P, S any](t *Turn[S], actor Address) (*P, bool) {
	state := t.peek(actor)
	if state == nil {
		return nil, false
	}

	typed, ok := state.(*P)
	if !ok {
		t.fail(fmt.Errorf("runtime: the state of %s is a %T, not a %T", actor, state, typed))
	}

	return typed, ok
}

func (t *turn) peek(actor Address) any {
	n := t.unit.node

	switch {
	case n.families[actor.Kind] == nil:
		t.fail(fmt.Errorf("%w: %q", ErrUnknownKind, actor.Kind))
	case !actor.sharesGroup(t.Self()):
		t.fail(fmt.Errorf("%w: %s is in another group", ErrNotLocal, actor))
	case actor.check() == nil:
		a := n.activate(t.partition(), actor)
		if t.unit.has(a) && a.state == nil && a.loadErr != nil {
			t.fail(&ActivationError{Actor: actor, Err: a.loadErr})
		}

		return a.state
	}

	return nil
}

// Self is the actor's address.
func (t *turn) Self() Address { return t.actor.address }

// Partition is the actor's partition.
func (t *turn) Partition() int { return t.partition().Partition }

// Now is the business time, which stands still for the whole unit.
func (t *turn) Now() time.Time { return t.unit.now }

// Exists reports whether the actor existed before this turn.
func (t *turn) Exists() bool { return t.actor.state != nil }

// Position is the number of turns that have changed the actor's stored state before this one.
func (t *turn) Position() int64 { return t.actor.position }

// MessageID is the id of the message being handled.
func (t *turn) MessageID() string { return t.letter.id }

// CorrelationID is shared by all the messages that stem from one request.
func (t *turn) CorrelationID() string { return t.correlation }

// CausationID is the id of the message whose turn caused this one. It is empty for one from outside.
func (t *turn) CausationID() string { return t.letter.Causation }

// Sender is the actor that sent the message, or the zero address.
func (t *turn) Sender() Address { return t.letter.From }

// Correlate changes the correlation id of what the turn does from here on.
func (t *turn) Correlate(id string) {
	if t.fail(checkKey("correlation id", id)) {
		return
	}

	t.correlation = cmp.Or(id, t.correlation)
}

// Save declares that a table-backed actor's State has changed, and creates the actor if it does not exist.
// A change of chart state implies it. Other kinds need not call it.
func (t *turn) Save() { t.saved = true }

// Record hands a value to [Tables.Save] in this turn's commit.
func (t *turn) Record(value any) {
	if t.unit.node.config.Tables == nil {
		t.fail(errors.New("runtime: Record needs tables in the config"))
	}

	t.unit.writes.records = append(t.unit.writes.records, value)
}

// Paused reports the flag that [Handle.SetPaused] sets, as this node last saw it.
func (t *turn) Paused() bool { return t.unit.node.paused }

// RequireUnpaused lets the turn commit only while the flag is off in the store. If it turns out to be on, the
// turn is run again, and Paused then says true. Calling it when Paused says true fails the turn.
func (t *turn) RequireUnpaused() {
	if t.Paused() {
		t.fail(ErrPaused)
	}

	t.unit.writes.unpaused = append(t.unit.writes.unpaused, t.Partition())
}

func (t *turn) partition() *partition { return t.unit.group.partition }

// fail keeps the turn's first error, and reports whether err is one.
func (t *turn) fail(err error) bool {
	if t.err == nil {
		t.err = err
	}

	return err != nil
}

// header is for what this turn causes.
func (t *turn) header() header {
	return header{From: t.Self(), Correlation: t.correlation, Causation: t.letter.id}
}

// take runs the turn and keeps what it made of the state.
func (t *turn) take() (err error) {
	defer catch(&err)

	message := t.letter.body
	if command, ok := message.(command); ok {
		return command.apply(t)
	}

	if t.spawnedAgain() {
		return nil
	}

	state, err := t.actor.definition.behavior.run(t, message)
	if t.err != nil {
		return t.err
	}
	if err != nil || state == nil {
		return err
	}

	if err := t.keepState(state); err != nil {
		return err
	}

	return t.finish()
}

// finish ends a turn whose state has been kept.
func (t *turn) finish() error {
	if t.moved {
		t.unit.moved = append(t.unit.moved, t.actor)
	}

	if t.stopping {
		return t.finishRun()
	}

	return nil
}

func (t *turn) keepState(state any) error {
	switch a := t.actor; {
	case a.family.storage == Journaled:
		return t.journal(state)
	case a.family.storage == Transient:
		a.state = state
	case t.saved:
		change := Change{Actor: a.address, Before: a.state, After: state, From: a.position, To: a.position + 1}
		t.unit.writes.changes = append(t.unit.writes.changes, change)
		a.state, a.position = state, change.To
	}

	return nil
}

// command is a message that the runtime handles in the actor's place.
type command interface {
	Message
	apply(t *turn) error
}

// Send sends a message durably. Within the group it is handled as part of this unit. To another group it is
// stored by this turn's commit, and handled once. To a resolver's address it goes through the outbox.
func (t *turn) Send(to Address, message Message) { t.send(t.newLetter(to, message)) }

// GoFirst has all that this turn sends within the group handled before the messages that already wait in the unit.
// It is for a turn whose messages rest on what it has read with [Peek], which one of those might change.
func (t *turn) GoFirst() { t.first = true }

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
	if !t.Exists() {
		defer t.noteReply(value, t.unit.deeds())
	}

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
	return t.unit.node.newLetter(t.childAt(to), message, t.header())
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
