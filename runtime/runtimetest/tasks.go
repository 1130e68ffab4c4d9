package runtimetest

import (
	"slices"

	"github.com/tranche-billing/tranche/runtime"
)

// Tasks runs a rig's I/O as soon as it is started, except for the kinds that a test holds back to stage a race.
// The functions of effects and tables thus run inside the node's round, and must not call [runtime.Handle.Stats].
type Tasks struct {
	holding map[runtime.TaskKind]bool
	held    []runtime.Task
}

func (t *Tasks) schedule(task runtime.Task) {
	if t.holding[task.Kind] {
		t.held = append(t.held, task)

		return
	}

	task.Do()
	task.Report()
}

// Hold keeps back the tasks of a kind from now on.
func (t *Tasks) Hold(kind runtime.TaskKind) {
	if t.holding == nil {
		t.holding = map[runtime.TaskKind]bool{}
	}

	t.holding[kind] = true
}

// Take hands over the held tasks of a kind, for the test to run, report or lose. Later ones are still held.
func (t *Tasks) Take(kind runtime.TaskKind) []runtime.Task {
	var taken []runtime.Task

	t.held = slices.DeleteFunc(t.held, func(task runtime.Task) bool {
		if task.Kind == kind {
			taken = append(taken, task)
		}

		return task.Kind == kind
	})

	return taken
}

// Release runs the held tasks of a kind, and holds no more of them.
func (t *Tasks) Release(kind runtime.TaskKind) {
	delete(t.holding, kind)

	for _, task := range t.Take(kind) {
		t.schedule(task)
	}
}
