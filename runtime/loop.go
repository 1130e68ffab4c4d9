package runtime

import (
	"context"
	"time"
)

// Run drives the node until ctx ends or Stop is called, and then stops gracefully: it takes no more asks, gives no
// more credit, waits up to [Config.DrainTimeout] for effects in flight, commits their results and releases its
// leases. A failing store does not end it. It returns nil unless the store refuses the node.
func (n *Node) Run(ctx context.Context) error {
	n.live = true
	defer n.storeCalls.Wait()
	defer context.AfterFunc(ctx, n.Handle().Stop)()

	sleep := time.NewTimer(0)
	defer sleep.Stop()

	for !n.halted {
		if n.Pump() {
			continue
		}

		sleep.Reset(n.timeToSleep())

		select {
		case <-n.events.wake:
		case <-sleep.C:
		}
	}

	return n.err
}

// Pump does one round of work: it takes in finished I/O, rings timers, runs the turns that can run, starts
// their commit, and drops idle actors. It reports whether it did anything. Unless [Config.Schedule] is set it
// first runs, itself and in order, the I/O that the last round started, so an effect that blocks blocks it.
// Given the same calls and times, it does the same things.
func (n *Node) Pump() bool {
	worked, _ := n.pump(n.config.MaxBatch)

	return worked
}

// RunUntilIdle pumps until nothing is left to do at the present time.
func (n *Node) RunUntilIdle() {
	for worked := true; worked; {
		worked = n.Pump()
	}
}

// Step runs one message, with what it causes in its group, and sees its I/O through. It reports whether there
// was one to run.
func (n *Node) Step() bool {
	left := 1

	for worked := true; worked; {
		var ran int

		worked, ran = n.pump(left)
		left -= ran
	}

	return left == 0
}

// Stopped reports whether the node has ended, and the error that Run would return.
func (n *Node) Stopped() (bool, error) { return n.halted, n.err }

// pump runs at most limit messages, and returns how many.
func (n *Node) pump(limit int) (worked bool, ran int) {
	tasks := n.tasks
	n.tasks = nil

	for _, task := range tasks {
		task.run()
	}

	n.mutex.Lock()
	defer n.mutex.Unlock()

	started := n.started
	if worked = n.takeEvents(); n.halted {
		return worked, 0
	}

	n.tendLeases()

	rung := n.businessAlarms.Ring(n.now, n.alarmRoom()) + n.realAlarms.Ring(n.real, maxBacklog)
	offered := n.offerCredit()
	ran, tried := n.timeUnits(limit)

	if n.halted {
		return true, ran
	}

	worked = n.startIO() || worked || offered || rung+tried > 0 || n.started != started

	n.evictIdle()
	n.publish()

	return worked || n.tendSettlers(), ran
}

func (n *Node) tick() { n.now, n.real = n.config.Clock.Now(), n.config.Clock.Real() }

// alarmRoom keeps a mass of timers that are due together from all becoming letters at once.
func (n *Node) alarmRoom() int {
	if n.hasTurns() && n.letters >= 4*n.config.MaxBatch {
		return 1
	}

	return n.config.MaxBatch
}

func (n *Node) timeUnits(limit int) (ran, tried int) {
	if ran, tried = n.runUnits(limit); tried > 0 {
		n.stats.TurnTime += n.config.Clock.Real().Sub(n.real)
	}

	return ran, tried
}

func (n *Node) startIO() bool {
	worked := n.startCommit()
	if n.halted {
		return true
	}

	n.startLoad()
	n.startPost()
	n.pollAnswers()
	n.readInbox()
	n.prune()

	return n.closeDrained() || worked
}

// hasTurns reports whether any letter is on its way to a turn, or from one to its commit.
func (n *Node) hasTurns() bool {
	return n.runnable.Len() > 0 || n.turnedAway.Len() > 0 || n.wanting.Len() > 0 || n.loading != nil ||
		n.committing != nil || len(n.batch.units) > 0 || n.remote.posting || len(n.remote.waiting) > 0
}

// timeToSleep is how long an idle loop may wait if no event comes.
func (n *Node) timeToSleep() time.Duration {
	wait := n.config.PollInterval

	// A time that has passed is waiting for I/O, which will wake the loop.
	consider := func(at, now time.Time) {
		if at.After(now) {
			wait = min(wait, at.Sub(now))
		}
	}

	consider(n.lease.renewAt, n.real)
	consider(n.inbox.pollAt, n.real)

	if len(n.remote.awaited) > 0 {
		consider(n.remote.pollAt, n.real)
	}

	if at, set := n.realAlarms.Next(); set {
		consider(at, n.real)
	}

	for _, p := range n.pools {
		if p.waitsForRate(n.now) {
			consider(p.nextToken(), n.real)
		}
	}

	if _, manual := n.config.Clock.(settable); !manual {
		if at, set := n.NextTimer(); set {
			consider(at, n.now)
		}
	}

	return wait
}
