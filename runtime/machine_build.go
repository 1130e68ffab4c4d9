package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
)

// machine is a checked chart. A kind's own handlers belong to its root, so a kind with no chart is only a root.
type machine[S any] struct {
	chart    *Chart[S]
	root     *vertex[S]
	named    map[string]*vertex[S]
	messages []reflect.Type
}

// vertex is a state in its place in the tree.
type vertex[S any] struct {
	State[S]

	parent *vertex[S]
	// first is the child that is entered by default, or nil for a leaf.
	first *vertex[S]
	// on has the eventless transitions under nil.
	on     map[reflect.Type][]Handler[S]
	defers map[reflect.Type]bool
}

func newMachine[S any](chart *Chart[S], handlers []Handler[S]) (*machine[S], error) {
	m := &machine[S]{chart: chart, named: map[string]*vertex[S]{}}
	top := State[S]{On: handlers}

	if chart != nil {
		if chart.Current == nil || len(chart.States) == 0 {
			return nil, errors.New("a chart needs Current and at least one state")
		}

		top.States, top.Initial = chart.States, chart.Initial
	}

	var err error
	if m.root, err = m.add(top, nil); err != nil {
		return nil, err
	}

	return m, m.check(m.root)
}

func (m *machine[S]) add(state State[S], parent *vertex[S]) (*vertex[S], error) {
	v := &vertex[S]{State: state, parent: parent, on: map[reflect.Type][]Handler[S]{}, defers: map[reflect.Type]bool{}}

	for _, handler := range state.On {
		v.on[handler.message] = append(v.on[handler.message], handler)

		if handler.message != nil {
			m.messages = append(m.messages, handler.message)
		}
	}

	for _, message := range state.Defer {
		v.defers[reflect.TypeOf(message)] = true
	}

	for _, child := range state.States {
		if child.Name == "" || !storable(child.Name, MaxNameBytes) || m.named[child.Name] != nil {
			return nil, fmt.Errorf("state %q needs a short name of its own", child.Name)
		}

		m.named[child.Name] = v // Holds the name against the child's own children.

		added, err := m.add(child, v)
		if err != nil {
			return nil, err
		}

		m.named[child.Name] = added
	}

	if len(state.States) > 0 {
		v.first = m.named[cmp.Or(state.Initial, state.States[0].Name)]
	}

	if state.Initial != "" && (v.first == nil || !v.first.within(v)) {
		return nil, fmt.Errorf("initial state %q is not inside %q", state.Initial, state.Name)
	}

	return v, nil
}

func (m *machine[S]) check(v *vertex[S]) error {
	for _, handler := range v.On {
		if err := m.checkHandler(handler); err != nil {
			return fmt.Errorf("state %q: %w", v.Name, err)
		}
	}

	awaited := append([]Message(nil), v.Defer...)
	for _, timeout := range v.After {
		awaited = append(awaited, timeout.Message)
	}

	for _, message := range awaited {
		if !m.takes(reflect.TypeOf(message)) {
			return fmt.Errorf("state %q defers or waits for %T, which nothing handles", v.Name, message)
		}
	}

	for _, child := range v.States {
		if err := m.check(m.named[child.Name]); err != nil {
			return err
		}
	}

	return nil
}

func (m *machine[S]) checkHandler(handler Handler[S]) error {
	if handler.message == nil && len(handler.targets) == 0 {
		return errors.New("an eventless transition has no target")
	}

	for _, target := range handler.targets {
		if m.named[target] == nil {
			return fmt.Errorf("target %q is not a state", target)
		}
	}

	if len(handler.targets) > 0 && handler.action == nil && !m.steers(handler) {
		return errors.New("a transition with no action needs one target, and a chart with Set")
	}

	return nil
}

func (m *machine[S]) takes(messageType reflect.Type) bool {
	for _, handled := range m.messages {
		if handled == messageType {
			return true
		}
	}

	return false
}

// within reports whether v is other, or is inside it.
func (v *vertex[S]) within(other *vertex[S]) bool {
	for ; v != nil; v = v.parent {
		if v == other {
			return true
		}
	}

	return false
}

func (v *vertex[S]) firstLeaf() *vertex[S] {
	for v.first != nil {
		v = v.first
	}

	return v
}
