package runtime

import "time"

// Chart declares a kind's behaviour as nested states. The active leaf is part of the actor's state.
type Chart[S any] struct {
	// Current reads the active leaf's name. Where an actor does not exist it may name no state: only the kind's
	// own handlers apply then, and if one of them moves the actor into a state, that state is entered.
	Current func(*S) string
	// Set writes the active leaf's name. Leave it nil when the leaf is derived from the rest of the state, and
	// only actions move it.
	Set func(*S, string)
	// Initial is the state that a new actor enters in its first turn, if the chart has Set.
	Initial string
	States  []State[S]
}

// State is a state of a chart. While one is active so are all its parents, and the innermost state that
// handles or defers a message decides.
type State[S any] struct {
	// Name is unique in the chart.
	Name   string
	States []State[S]
	// Initial is the child entered when this state is the target. The default is the first.
	Initial string

	Entry, Exit func(*Turn[S]) error
	// On holds the transitions, with or without a message, in the order that they are tried.
	On []Handler[S]
	// Defer lists, by zero values, the messages that wait in the mailbox until a state takes them.
	Defer []Message
	// After holds durable timers that are set on entry and cancelled on exit.
	After []Timeout
	// Invoke holds functions that make the requests of invocations, started on entry and cancelled on exit.
	Invoke []func(*Turn[S]) Message
}

// Timeout is a message that comes once a state has been active for a span of business time.
type Timeout struct {
	Delay   time.Duration
	Message Message
}
