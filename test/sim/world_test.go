package sim

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/persistence/books"
	"github.com/tranche-billing/tranche/runtime"
)

// safeguard is something that a run may go without, to show that the checks can fail.
type safeguard string

const (
	fence          safeguard = "the fence's epoch"
	duplicateCheck safeguard = "the check for a repeated request"
	idempotencyKey safeguard = "the key at the gateway"
	lookup         safeguard = "the lookup"
	backupMark     safeguard = "the mark on a backup"
	clockWatch     safeguard = "the watch on the clock"
)

const day = 24 * time.Hour

var beginning = time.Date(2027, time.January, 4, 8, 0, 0, 0, time.UTC)

// setup is what a world has, beyond two gateways with lookups.
type setup struct {
	seed  uint64
	nodes int
	// mute adds a gateway with no lookup or listing, and bank one that collects by files.
	mute, bank bool
	// crowd has many payment methods fall due while a gateway declines them all.
	crowd   bool
	removed safeguard
	log     func(format string, values ...any)
}

// setupOf gives the dearer parts to fixed shares of the seeds, so that any range of them has each.
func setupOf(seed uint64) setup {
	return setup{seed: seed, nodes: []int{1, 2, 3, 2, 3, 1, 2}[seed%7], mute: seed%4 == 1, bank: seed%5 == 0, crowd: seed%16 == 2}
}

// world must live in a bubble of package synctest, whose time is its real time.
type world struct {
	setup
	memory

	dice *rand.Rand
	// now is business time.
	now time.Time
	// storm is true while faults are injected, and roughness scales their odds.
	storm     bool
	roughness float64
	// withheld is a kind of task that a story keeps from being done.
	withheld runtime.TaskKind

	store  *store
	backup *backup
	// gateways are those that take calls. Nodes that start have the first few of them.
	gateways   []*processor
	configured int
	office     *office
	cluster    []*node
	threads    []*thread
	// late is what was sent, was given up on, and may arrive yet.
	late []func()

	// excused has the causes for which a node may stop collection by itself.
	excused map[books.StopCause]bool
	restoring

	ids  uint64
	seen map[string]int
	err  error
}

// live makes a world, lets the work happen in it, and returns the first promise that was broken.
func live(with setup, work func(*world)) (w *world, err error) {
	w = &world{
		setup: with, memory: newMemory(), dice: rand.New(rand.NewPCG(with.seed, 8)), now: beginning,
		seen: map[string]int{}, excused: map[books.StopCause]bool{}, cluster: make([]*node, with.nodes),
	}

	defer func() {
		if cause := recover(); cause != nil {
			w.require(false, "panic: %v\n%s", cause, debug.Stack())
		}

		w.killAll()

		if w.err != nil && w.log != nil {
			for _, book := range w.store.allBooks() {
				w.log("book %s", given(json.Marshal(book)))
			}
		}

		w.store.discard()
		err = w.err
	}()

	w.roughness, w.store = pick(w, 0.5, 1, 2), newStore(w)
	w.gateways, w.configured = []*processor{newProcessor(w, acme), newProcessor(w, other)}, pick(w, 1, 2)

	if w.crowd {
		w.gateways[0].limits.Concurrency = crowdSize / 8
	}

	if w.mute {
		w.gateways, w.configured = slices.Insert(w.gateways, 1, newProcessor(w, mute)), w.configured+1
	}

	if w.bank {
		w.office = newOffice(w)
	}

	work(w)

	return w, nil
}

func pick[T any](w *world, choices ...T) T { return choices[w.dice.IntN(len(choices))] }

func (w *world) oneIn(count int) bool { return w.dice.IntN(count) == 0 }

// fault is true with those odds, and only in the storm.
func (w *world) fault(odds float64) bool { return w.storm && w.dice.Float64() < odds*w.roughness }

func (w *world) today() calendar.Date { return dateOf(w.now) }

func dateOf(at time.Time) calendar.Date { return calendar.DateOf(at, time.UTC) }

// newID counts on through a restore, as a clock would.
func (w *world) newID() (id ulid.ULID) {
	w.ids++
	must(id.SetTime(ulid.Timestamp(beginning) + w.ids))

	return id
}

func (w *world) note(what string, details ...any) {
	w.seen[what]++

	if w.log != nil {
		w.log("%s %s %v", w.now.Format("01-02 15:04:05.000"), what, details)
	}
}

// require keeps the first promise that is broken.
func (w *world) require(holds bool, format string, values ...any) {
	if !holds && w.err == nil {
		w.err = fmt.Errorf(format, values...)
		w.note("BROKEN", w.err)
	}
}

// must and given are for what no injected fault can reach, such as the judges' own reads.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func given[T any](value T, err error) T {
	must(err)

	return value
}

var background = context.Background()

// weather is a seed's whole life: a storm of work and faults, and then a calm in which all of it must come right.
func (w *world) weather() {
	w.storm = true

	for step := 0; step < *stormSteps && w.err == nil; step++ {
		if w.crowd && step == *stormSteps/20 {
			w.admitCrowd(w.gateways[0])
		}

		w.act()
		w.injectFault()
		w.step(w.oneIn(5))
	}

	w.storm = false
	w.deliverLate(len(w.late))
	w.note("calm")
	w.windDown()
}

// step lets a little time pass, and everything move a little. Leases are renewed and run out in the long steps.
func (w *world) step(long bool) {
	span := time.Duration(1+w.dice.IntN(20)) * time.Millisecond
	if long {
		span = time.Second + 100*span
	}

	time.Sleep(span)
	w.now = w.now.Add(span)

	for index, n := range w.cluster {
		if !n.alive() && (!w.storm || n == nil || w.oneIn(6)) {
			w.cluster[index] = w.startNode()
		} else if n.alive() && !n.stalled() {
			n.advance()
		}
	}

	w.runThreads()

	if w.oneIn(4) {
		w.deliverLate(1)
	}
}

func (w *world) deliverLate(count int) {
	for ; count > 0 && len(w.late) > 0; count-- {
		index := w.dice.IntN(len(w.late))
		arrive := w.late[index]
		w.late = slices.Delete(w.late, index, index+1)
		arrive()
	}
}

func (w *world) injectFault() {
	n, g := pick(w, w.cluster...), pick(w, w.gateways[:w.configured]...)

	switch {
	case w.oneIn(14):
		w.jump(pick(w, time.Minute, time.Hour, 9*time.Hour, 25*time.Hour, 25*time.Hour, 3*day))
	case w.oneIn(6):
		g.moveOne()
	case w.fault(0.015) && w.mayBackUp():
		w.backUp(pick(w, marked, marked, declared, unmarked, unmarked, unmarked))
	case w.backup != nil && w.fault(0.008):
		w.restore()
	case w.configured < len(w.gateways) && w.oneIn(100):
		w.addGateway()
	case w.fault(0.006):
		g.downUntil = time.Now().Add(time.Duration(w.dice.IntN(30)) * time.Second)
		w.note("gateway outage", g.name)
	case !n.alive():
	case n.wrongBy == 0 && w.fault(0.003):
		n.setClock("clock leaps", pick(w, -2*time.Hour, 2*time.Hour, 90*day, decade))
	case w.fault(0.012):
		n.stall()
	case w.fault(0.025):
		n.crashAt = pick(w, crashPoints...)
	case w.fault(0.004):
		w.note("stop", n.name)
		n.handle.Stop()
	}
}

// jump moves business time alone, so that keys expire. A message may be late by minutes, and not by a key's lifetime,
// or by the day for which an abandoned bank file waits for its last debits.
func (w *world) jump(span time.Duration) {
	w.deliverLate(len(w.late))

	if !w.bank || !w.office.busy && w.store.inboxIsEmpty() {
		w.now = w.now.Add(span)
		w.note("jump")
	}
}

// addGateway restarts every node with one more gateway. A restore does not take it away.
func (w *world) addGateway() {
	w.note("gateway added")
	w.killNodes()
	w.configured++
}

func (w *world) killNodes() {
	for _, n := range w.cluster {
		if n != nil {
			n.dead = true
		}
	}
}

func (w *world) killAll() {
	w.killNodes()
	w.stopThreads()
}
