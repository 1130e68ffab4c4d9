package runtime

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"
)

// definition is one version of a kind, checked, and without its type parameter.
type definition struct {
	name          string
	version       int
	storage       Storage
	placement     Placement
	poolSize      int
	snapshotEvery int64
	mailbox       Mailbox
	supervisor    Supervisor
	messages      []reflect.Type
	behavior      behavior
}

// behavior is what depends on a kind's state type. Each state is a *S, and is never changed once a turn has ended.
type behavior interface {
	initial(self Address) any
	owns(state any) bool
	decode(encoded []byte) (any, error)
	migrate(from int, encoded []byte) (any, error)
	// run takes one turn on a copy of the actor's state, and returns the copy.
	run(t *turn, message Message) (any, error)
}

func (k *Kind[S]) compile() (*definition, error) {
	if err := k.check(); err != nil {
		return nil, fmt.Errorf("runtime: kind %q: %w", k.Name, err)
	}

	machine, err := newMachine(k.Chart, k.Handlers)
	if err != nil {
		return nil, fmt.Errorf("runtime: kind %q: %w", k.Name, err)
	}

	supervisor := k.Supervisor
	supervisor.MaxRestarts = cmp.Or(supervisor.MaxRestarts, 3)
	supervisor.Within = cmp.Or(supervisor.Within, time.Hour)
	supervisor.Backoff = cmp.Or(supervisor.Backoff, time.Second)

	return &definition{
		name:          k.Name,
		version:       cmp.Or(k.Version, 1),
		storage:       k.Storage,
		placement:     k.Placement,
		poolSize:      k.Routees,
		snapshotEvery: int64(cmp.Or(k.SnapshotEvery, 100)),
		mailbox:       Mailbox{Limit: cmp.Or(k.Mailbox.Limit, 1024), Overflow: k.Mailbox.Overflow},
		supervisor:    supervisor,
		messages:      machine.messages,
		behavior: &typedBehavior[S]{
			kind:       *k,
			machine:    machine,
			copyByJSON: k.Storage == Journaled && k.Clone == nil && holdsReferences(reflect.TypeFor[S]()),
		},
	}, nil
}

func (k *Kind[S]) check() error {
	switch {
	case k.Name == "" || !storable(k.Name, MaxNameBytes):
		return ErrBadName
	case min(k.Version, k.Routees, k.SnapshotEvery, k.Mailbox.Limit, k.Supervisor.MaxRestarts) < 0:
		return errors.New("a number is negative")
	case k.Storage == TableBacked && k.Start != nil:
		return errors.New("a table-backed kind cannot have Start")
	case k.Routees > 0 && k.Placement != Entity:
		return errors.New("only entities can form a pool")
	}

	return nil
}

type typedBehavior[S any] struct {
	kind       Kind[S]
	machine    *machine[S]
	copyByJSON bool
	// turn is used again for each turn, since a node takes one at a time.
	turn Turn[S]
}

func (b *typedBehavior[S]) initial(self Address) any {
	state := new(S)
	if b.kind.Initial != nil {
		*state = b.kind.Initial(self)
	}

	return state
}

func (b *typedBehavior[S]) owns(state any) bool {
	typed, ok := state.(*S)

	return ok && typed != nil
}

func (b *typedBehavior[S]) decode(encoded []byte) (any, error) {
	state := new(S)
	if err := json.Unmarshal(encoded, state); err != nil {
		return nil, fmt.Errorf("%w: state of %s: %w", ErrBadPayload, b.kind.Name, err)
	}

	return state, nil
}

func (b *typedBehavior[S]) migrate(from int, encoded []byte) (any, error) {
	if b.kind.Migrate == nil {
		return b.decode(encoded)
	}

	state, err := b.kind.Migrate(from, encoded)

	return &state, err
}

func (b *typedBehavior[S]) run(t *turn, message Message) (any, error) {
	state, err := b.copy(t.actor)
	if err != nil {
		return nil, err
	}

	b.turn = Turn[S]{State: state.(*S), turn: t}

	if !t.Exists() && b.kind.Storage != TableBacked {
		if err := b.start(); err != nil {
			return nil, err
		}
	}

	err = b.machine.handle(&b.turn, message)

	return b.turn.State, err
}

func (b *typedBehavior[S]) start() error {
	if b.kind.Start != nil {
		b.turn.Save()

		if err := b.kind.Start(&b.turn); err != nil {
			return err
		}
	}

	return b.machine.start(&b.turn)
}

func (b *typedBehavior[S]) copy(actor *activation) (any, error) {
	switch {
	case actor.state == nil:
		return b.initial(actor.address), nil
	case b.copyByJSON:
		return b.decode(actor.encoded)
	case b.kind.Clone != nil:
		return new(b.kind.Clone(*actor.state.(*S))), nil
	default:
		return new(*actor.state.(*S)), nil
	}
}

// holdsReferences reports whether a copy by assignment would share something that a turn can change.
func holdsReferences(t reflect.Type) bool {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return false
	case kind == reflect.Array:
		return holdsReferences(t.Elem())
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if holdsReferences(field.Type) {
				return true
			}
		}

		return false
	default:
		return kind == reflect.Map || kind == reflect.Slice || kind == reflect.Pointer || kind == reflect.Interface
	}
}
