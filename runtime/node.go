package runtime

import (
	"container/list"
	"context"
	"hash/fnv"
	"log/slog"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tranche-billing/tranche/runtime/internal/alarm"
	"github.com/tranche-billing/tranche/runtime/internal/deque"
)

// Node runs the actors of the partitions that it leases. Its methods, but for Handle, belong to one goroutine.
type Node struct {
	registry
	shared

	config   Config
	log      *slog.Logger
	idPrefix string

	// mutex is held while the loop works, and guards all that follows.
	mutex sync.Mutex
	// now and real are the two times, as of the start of this pump.
	now, real                  time.Time
	businessAlarms, realAlarms alarm.Queue

	// joined says that a lease round has ended since the node last stepped down, which raises generation.
	joined, failing, paused bool
	stopping, halted        bool
	generation              int
	err                     error

	partitions []*partition
	lease      leasing
	inbox      inboxReader
	remote     remote
	pruning    bool
	pruneAt    time.Time

	activations map[Address]*activation
	groups      map[Address]*group
	// recency has the activations, least recently used first.
	recency    list.List
	runnable   deque.Deque[*group]
	wanting    deque.Deque[*group]
	turnedAway deque.Deque[*letter]
	loading    *load

	// batch gathers units while committing is on its way. mark is its writes before the unit that is running.
	batch, committing *batch
	mark              writes
	// maxWriters shrinks while the node looks for a unit that the store refuses.
	maxWriters int
	turn       turn

	pools       []*pool
	poolsByName map[string]*pool
	orphans     map[int64]*job
	asks        map[*ask]bool
	parked      []*ask
	settlers    []*settler

	// live says that Run is driving the node. Otherwise tasks wait here for the next Pump.
	live        bool
	tasks       []Task
	spareEvents []event
	calledOut   bool

	arrivals, units, links, started uint64
	letters, jobsRunning            int
	stats                           Stats
}

// shared is the part of a node that other goroutines use.
type shared struct {
	events eventQueue
	ids    atomic.Uint64
	tenure atomic.Pointer[tenure]
	// local says, for each partition, whether its turns run here.
	local      []atomic.Bool
	ready      atomic.Bool
	pausedView atomic.Bool
	backlog    atomic.Int64

	// ctx ends when the node does.
	ctx        context.Context //nolint:containedctx // It is the node's own lifetime.
	cancel     context.CancelFunc
	storeCalls sync.WaitGroup
	// spareWorkers hands a task to a goroutine that has finished its last.
	spareWorkers chan Task
}

// NewNode checks a config, with its kinds and charts, and returns a node that has not touched the store yet.
func NewNode(config Config) (*Node, error) {
	config = config.withDefaults()
	if err := config.check(); err != nil {
		return nil, err
	}

	n := &Node{
		config:      config,
		log:         config.Logger,
		idPrefix:    idPrefix(config),
		partitions:  make([]*partition, config.Partitions),
		remote:      remote{awaited: map[string]*ask{}},
		activations: map[Address]*activation{},
		groups:      map[Address]*group{},
		batch:       &batch{},
		maxWriters:  config.MaxBatch,
		poolsByName: map[string]*pool{},
		orphans:     map[int64]*job{},
		asks:        map[*ask]bool{},
	}
	if err := n.fill(config); err != nil {
		return nil, err
	}

	n.spareWorkers = make(chan Task)
	n.events.wake = make(chan struct{}, 1)
	n.local = make([]atomic.Bool, config.Partitions)
	n.ctx, n.cancel = context.WithCancel(context.Background())
	n.pruneAt = config.Clock.Real().Add(pruneInterval)

	return n, nil
}

// idPrefix differs for each run of each node, and is the same each time that a simulation is replayed.
func idPrefix(config Config) string {
	hash := fnv.New64a()
	_, _ = hash.Write(strconv.AppendInt([]byte(config.Name+" "), config.Clock.Real().UnixNano(), 10))

	return ownPrefix + strconv.FormatUint(hash.Sum64(), 36) + "."
}

// Handle returns the node's handle.
func (n *Node) Handle() *Handle { return &Handle{node: n} }

// publish shows other goroutines where the node stands.
func (n *Node) publish() {
	n.ready.Store(n.joined && !n.failing && !n.stopping)
	n.backlog.Store(int64(n.letters + len(n.parked) + len(n.remote.waiting) + len(n.remote.awaited)))
}

func (n *Node) crashes(point CrashPoint) bool {
	if !n.halted && n.config.CrashAt != nil && n.config.CrashAt(point) {
		n.halt(ErrCrashed)
	}

	return n.halted
}

// halt ends the node for good.
func (n *Node) halt(err error) {
	n.halted, n.stopping, n.err, n.tasks = true, true, err, nil
	n.cancel()
	n.publish()

	for _, e := range n.events.close() {
		if e.ask != nil {
			e.ask.finish(outcome{err: ErrUnavailable})
		}
	}

	for a := range n.asks {
		n.finishAsk(a, outcome{err: ErrOutcomeUnknown})
	}
}
