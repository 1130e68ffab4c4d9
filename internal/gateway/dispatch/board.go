// Package dispatch stands between a node's actors and its gateways. It makes their calls, and
// decides how much credit each gateway has: none while its breaker is open, none for new attempts
// while it is held, and none until the charges that a restore may have lost have been looked for.
// It imports the gateway interface, the books, the self-stop's guard, the protocol and the runtime.
package dispatch

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/gateway"
	"github.com/tranche-billing/tranche/internal/selfstop"
	"github.com/tranche-billing/tranche/persistence/books"
	"github.com/tranche-billing/tranche/runtime"
)

// Books is what a board needs of the store.
type Books interface {
	HoldBooks

	Items(ctx context.Context, ids []installment.ID) ([]books.Item, error)
	Payers(ctx context.Context, ids []installment.PayerID) ([]installment.Payer, error)
	Due(ctx context.Context, request protocol.ReadDue) (protocol.DuePage, error)
	DueSchedules(ctx context.Context, now time.Time) ([]runtime.Address, error)
	PausedInstallments(ctx context.Context, now time.Time) ([]runtime.Address, error)
	AddFindings(ctx context.Context, restore int, findings []installment.Finding) error
	OldestWake(ctx context.Context, gateway string) (time.Time, error)
	Watermarks(ctx context.Context) (map[string]time.Time, error)
	MoveWatermark(ctx context.Context, gateway string, from, to time.Time) error
}

// Board holds one line for each configured gateway.
type Board struct {
	// Await is how the board waits for an actor's answer. A simulation puts its own scheduler here.
	Await func(ctx context.Context, done <-chan struct{}) error

	lines map[string]*line
	books Books
	guard *selfstop.Guard
	clock *selfstop.Clock
	log   logrus.FieldLogger
	node  *runtime.Handle
	// opening is held while the lines that have been listed are opened.
	opening sync.Mutex

	// holding is held while the store's holds are written or read, so that an older reading never follows a newer.
	holding sync.Mutex
}

// line is one gateway as this node sees it.
type line struct {
	name    string
	gateway gateway.Gateway
	limits  gateway.Limits
	// finder is nil for a gateway that has no lookups.
	finder gateway.Finder
	// files is true of a bank. Its attempts start only in a file, and are never looked up.
	files bool

	// listing is held for the length of a listing, and poke asks for one.
	listing sync.Mutex
	// firstMark is the watermark that Meet set, until the first listing. While it stands, nothing has been charged.
	firstMark time.Time
	pass      *pass
	poke      chan struct{}

	// calls counts those in flight.
	calls atomic.Int64

	mu       sync.Mutex
	breaker  breaker
	declines declines
	// unchecked marks the partitions taken over since the last listing began, and takeovers counts such events.
	unchecked   [protocol.Partitions]bool
	takeovers   int
	listProblem string
	// listed, heard and failures are as in standing.
	listed, heard, failures int
	// room is how many calls it can take now. Only SetRoom changes it.
	room    int
	trouble gateway.Trouble
	// rate is this node's part of the gateway's.
	rate float64
}

// New returns a board. Connect it before its node runs.
func New(gateways map[string]gateway.Gateway, store Books, guard *selfstop.Guard, log logrus.FieldLogger) *Board {
	board := &Board{Await: await, lines: map[string]*line{}, books: store, guard: guard, clock: guard.Clock(), log: log}
	for name, each := range gateways {
		limits := each.Limits()
		finder, _ := each.(gateway.Finder)
		_, files := each.(gateway.Filer)
		board.lines[name] = &line{
			name: name, gateway: each, limits: limits, finder: finder, files: files, poke: make(chan struct{}, 1),
			room: limits.Concurrency, rate: float64(limits.PerSecond),
		}
	}

	return board
}

// Connect gives the board the node whose credit it sets.
func (b *Board) Connect(node *runtime.Handle) {
	b.node = node

	for name, l := range b.lines {
		node.SetCredit(protocol.GatePool(name), l.gate())
	}
}

// Names lists the gateways in order.
func (b *Board) Names() []string { return slices.Sorted(maps.Keys(b.lines)) }

// Gateway returns a gateway by name.
func (b *Board) Gateway(name string) (gateway.Gateway, bool) {
	if l, found := b.lines[name]; found {
		return l.gateway, true
	}

	return nil, false
}

// Limits is what a gateway states about itself. For one that is not configured it allows no resend.
func (b *Board) Limits(name string, currency money.Currency, kind installment.MethodKind) installment.Limits {
	l, found := b.lines[name]
	if !found {
		return installment.Limits{Lookups: true}
	}

	limits := installment.Limits{
		KeyLifetime: l.limits.KeyLifetime, Timeout: l.limits.Timeout, Lookups: l.finder != nil && !l.files,
		Refunds: l.limits.Refunds,
	}
	if l.limits.Amounts != nil {
		amounts := l.limits.Amounts(currency, kind)
		limits.Min, limits.Max, limits.Step = amounts.Min, amounts.Max, amounts.Step
	}

	return limits
}

// SetRoom says how much work a gateway can take. While that is none,
// installments wait and use no attempt.
func (b *Board) SetRoom(name string, room int) {
	b.change(b.lines[name], func(l *line) { l.room = min(room, l.limits.Concurrency) })
}

// SetTrouble says what a gateway's health must show, beyond its calls.
func (b *Board) SetTrouble(name string, trouble gateway.Trouble) {
	b.change(b.lines[name], func(l *line) { l.trouble = trouble })
}

// change alters a line, and sets its credit if that follows.
func (b *Board) change(l *line, alter func(*line)) {
	l.mu.Lock()
	defer l.mu.Unlock()

	credit, probe, gate := l.credit(), l.probeCredit(), l.gate()

	alter(l)

	if l.gate() != gate {
		b.node.SetCredit(protocol.GatePool(l.name), l.gate())
	}

	if l.credit() != credit {
		b.node.SetCredit(protocol.Pool(l.name), l.credit())
	}

	if l.probeCredit() != probe {
		b.node.SetCredit(protocol.ProbePool(l.name), l.probeCredit())
	}
}

func (l *line) credit() runtime.Credit {
	credit := runtime.Credit{Slots: min(l.room, l.declines.window()), PerSecond: l.rate}

	switch {
	case l.room == 0 || l.checking():
		return runtime.Credit{}
	case l.breaker.open():
		credit.Slots, credit.NotBefore = 1, l.breaker.retryAt.Add(headStart)
	}

	return credit
}

// probeCredit lets a new attempt probe an open breaker, ahead of the follow-ups, which may be failing for reasons
// of their own.
func (l *line) probeCredit() runtime.Credit {
	credit := l.credit()
	if credit.Slots == 0 || !l.breaker.open() {
		return runtime.Credit{}
	}

	credit.NotBefore = l.breaker.retryAt

	return credit
}

// checking reports whether charging waits for a listing. It does until the first takeover too.
func (l *line) checking() bool { return l.takeovers == 0 || slices.Contains(l.unchecked[:], true) }
