package runtime

import (
	"context"
	"time"
)

const workerPatience = time.Second

// start runs do beside the loop, and then done on it.
func (n *Node) start(kind TaskKind, do, done func()) {
	n.started++

	task := Task{Kind: kind, Do: do, Report: func() { n.events.push(done) }}

	switch {
	case n.config.Schedule != nil:
		n.config.Schedule(task)
	case !n.live:
		n.tasks = append(n.tasks, task)
	case kind == TaskEffect || kind == TaskInvocation:
		select {
		case n.spareWorkers <- task:
		default:
			go n.work(task)
		}
	default:
		n.storeCalls.Go(task.run)
	}
}

// work stays for a while after its task, since a new goroutine spends a good part of a short call growing its stack.
func (n *Node) work(task Task) {
	for idle := time.NewTimer(workerPatience); ; {
		task.run()
		idle.Reset(workerPatience)

		select {
		case task = <-n.spareWorkers:
		case <-idle.C:
			return
		}
	}
}

func (t Task) run() {
	t.Do()
	t.Report()
}

func (n *Node) startStoreTask(kind TaskKind, do func(context.Context), done func()) {
	n.start(kind, func() {
		ctx, cancel := context.WithTimeout(n.ctx, n.config.StoreTimeout)
		defer cancel()

		do(ctx)
	}, done)
}

// callStore is for a call whose outcome means nothing once the node has stepped down.
func (n *Node) callStore(kind TaskKind, do func(context.Context) error, done func(error)) {
	var err error

	generation := n.generation

	n.startStoreTask(kind, func(ctx context.Context) { err = do(ctx) }, func() {
		if generation == n.generation {
			done(err)
		}
	})
}
