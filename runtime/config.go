package runtime

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"time"
)

// Config describes a node. Only Store and Kinds are needed.
type Config struct {
	Store   Store
	Kinds   []AnyKind
	Workers []Worker
	// Tables is needed by table-backed kinds and by turns that record.
	Tables Tables
	// Clock is the system's by default.
	Clock Clock
	// Logger gets addresses, names and errors, never a payload. By default nothing is logged.
	Logger *slog.Logger
	// Name must differ from that of every other running node. The default is random.
	Name string
	// Partitions is fixed when the store is first used. The default is [DefaultPartitions].
	Partitions int

	// OnTakeover is called on the loop before any turn runs in the partitions: at the start, when they move
	// here, and when the store comes back after a fault. It must not block, or call Stats. Credit that it
	// sets holds for their first turn.
	OnTakeover func(partitions []int)

	// LeaseTTL is how long a silent node keeps its partitions. It renews ten times as often. Default: 10 s.
	LeaseTTL time.Duration
	// PollInterval is the time between reads of the inbox when nothing nudges the node. Default: 100 ms.
	PollInterval time.Duration
	// AskTimeout is the deadline of an ask whose context has none. Default: 30 s.
	AskTimeout time.Duration
	// StoreTimeout bounds each of the node's calls to the store. Default: 60 s.
	StoreTimeout time.Duration
	// DrainTimeout bounds the wait for effects in flight at a stop or a hand-over. Default: 30 s.
	DrainTimeout time.Duration
	// IdleTimeout is how long an unused actor stays in memory. Default: a minute.
	IdleTimeout time.Duration
	// Retention is the business time after which dead letters, and journal entries that a snapshot covers, are
	// deleted. By default they are kept.
	Retention time.Duration

	// MaxActivations is the number of actors in memory past which idle ones leave early. Default: 20,000.
	MaxActivations int
	// MaxBatch bounds the units in a commit and the messages in a read of the inbox. Default: 1,024.
	MaxBatch int
	// MaxUnitTurns bounds the turns that one message causes within its group. Default: 200,000.
	MaxUnitTurns int
	// MaxPayloadBytes bounds the JSON of a stored message. Default: 1 MiB.
	MaxPayloadBytes int

	// Schedule, if set, is given all the I/O that the loop starts, so that a simulation can order, delay or lose
	// it. It must not block. By default [Node.Run] uses goroutines, and [Node.Pump] runs each task itself.
	Schedule func(Task)
	// CrashAt, if set, is asked at each crash point. Once it says true the node does nothing more, as if its
	// process had died.
	CrashAt func(CrashPoint) bool
}

// Task is a piece of I/O beside the loop. Call Do and then Report, once each, on any goroutine.
type Task struct {
	Kind TaskKind
	// Do does the I/O.
	Do func()
	// Report hands the outcome to the loop.
	Report func()
}

// TaskKind says what a task does.
type TaskKind string

// The kinds of task.
const (
	TaskLease      TaskKind = "lease"
	TaskLoad       TaskKind = "load"
	TaskCommit     TaskKind = "commit"
	TaskInbox      TaskKind = "inbox"
	TaskAsk        TaskKind = "ask"
	TaskPrune      TaskKind = "prune"
	TaskEffect     TaskKind = "effect"
	TaskInvocation TaskKind = "invocation"
)

// CrashPoint is a step of the turn at which a test can stop the node.
type CrashPoint string

// The crash points, in the order that a turn passes them.
const (
	CrashBeforeTurn    CrashPoint = "before turn"
	CrashAfterTurn     CrashPoint = "after turn"
	CrashBeforeCommit  CrashPoint = "before commit"
	CrashAfterCommit   CrashPoint = "after commit"
	CrashAfterDispatch CrashPoint = "after dispatch"
	CrashAfterEffect   CrashPoint = "after effect"
)

func (c Config) withDefaults() Config {
	if c.Clock == nil {
		c.Clock = SystemClock{}
	}

	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	c.Name = cmp.Or(c.Name, rand.Text())
	c.Partitions = cmp.Or(c.Partitions, DefaultPartitions)
	c.LeaseTTL = cmp.Or(c.LeaseTTL, 10*time.Second)
	c.PollInterval = cmp.Or(c.PollInterval, 100*time.Millisecond)
	c.AskTimeout = cmp.Or(c.AskTimeout, 30*time.Second)
	c.StoreTimeout = cmp.Or(c.StoreTimeout, time.Minute)
	c.DrainTimeout = cmp.Or(c.DrainTimeout, 30*time.Second)
	c.IdleTimeout = cmp.Or(c.IdleTimeout, time.Minute)
	c.MaxActivations = cmp.Or(c.MaxActivations, 20_000)
	c.MaxBatch = cmp.Or(c.MaxBatch, 1024)
	c.MaxUnitTurns = cmp.Or(c.MaxUnitTurns, 200_000)
	c.MaxPayloadBytes = cmp.Or(c.MaxPayloadBytes, 1<<20)

	return c
}

func (c Config) check() error {
	switch {
	case c.Store == nil:
		return errors.New("runtime: the config has no store")
	case c.Partitions < 1 || c.Partitions > maxPartitions:
		return fmt.Errorf("runtime: partitions must be from 1 to %d", maxPartitions)
	case !storable(c.Name, MaxNameBytes):
		return fmt.Errorf("%w: node %q", ErrBadName, c.Name)
	case min(c.LeaseTTL, c.PollInterval, c.AskTimeout, c.StoreTimeout, c.DrainTimeout, c.IdleTimeout, c.Retention) < 0,
		min(c.MaxActivations, c.MaxBatch, c.MaxUnitTurns, c.MaxPayloadBytes) < 0:
		return errors.New("runtime: the config has a negative time or limit")
	}

	return nil
}
