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
	report       Message
	err          error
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

	state, err := t.actor.definition.behavior.run(t, message)
	if err = cmp.Or(t.err, err); err != nil {
		return err
	}

	if err := t.keepState(state); err != nil {
		return err
	}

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
