package runtime

import (
	"reflect"
	"slices"
)

// Handler takes one type of message. In a chart it is a transition.
type Handler[S any] struct {
	message reflect.Type
	guard   func(*Turn[S], Message) bool
	action  func(*Turn[S], Message) error
	targets []string
}

// On handles messages of type M. An error or a panic fails the turn.
func On[S any, M Message](action func(*Turn[S], M) error) Handler[S] {
	return OnIf(nil, action)
}

// OnIf handles the messages of type M that pass a guard, which must change nothing. Either may be nil.
func OnIf[S any, M Message](guard func(*Turn[S], M) bool, action func(*Turn[S], M) error) Handler[S] {
	handler := Handler[S]{message: reflect.TypeFor[M]()}
	if guard != nil {
		handler.guard = func(t *Turn[S], message Message) bool { return guard(t, message.(M)) }
	}

	if action != nil {
		handler.action = func(t *Turn[S], message Message) error { return action(t, message.(M)) }
	}

	return handler
}

// Always is an eventless transition: after each message and each transition, it is taken if its guard passes.
// Either function may be nil. It needs a target.
func Always[S any](guard func(*Turn[S]) bool, action func(*Turn[S]) error) Handler[S] {
	var handler Handler[S]
	if guard != nil {
		handler.guard = func(t *Turn[S], _ Message) bool { return guard(t) }
	}

	if action != nil {
		handler.action = func(t *Turn[S], _ Message) error { return action(t) }
	}

	return handler
}

// To declares the chart states that the handler may lead to. A parent stands for any of its leaves.
//
// The action runs first. If it moved the state, the chart checks that it landed in a target. If it did not, and
// the chart has Set, and there is one target, the chart moves there, or leaves and enters it again. Otherwise the
// actor stays where it is. Exits and entries follow, and then eventless transitions.
func (h Handler[S]) To(targets ...string) Handler[S] {
	h.targets = slices.Clone(targets)

	return h
}
