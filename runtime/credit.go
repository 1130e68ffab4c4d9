package runtime

import (
	"time"

	"github.com/tranche-billing/tranche/runtime/internal/deque"
)

// burstsPerSecond sets how much of a rate may be saved up: a twentieth of a second's worth, and at least one.
const burstsPerSecond = 20

// share is the most that one actor takes while others are in line. Actors that each work through
// their part of one ordered table then keep abreast, and a commit touches fewer of its pages.
const share = 16

// Credit is what a pool allows. A pool is shared by all the node's actors, and gives nothing until it is set.
type Credit struct {
	// Slots is how many children may run at once.
	Slots int
	// PerSecond is how many may start in a second of real time. Zero is no limit.
	PerSecond float64
	// NotBefore is the business time before which none may start.
	NotBefore time.Time
}

type pool struct {
	Credit

	name     string
	used     int
	tokens   float64
	filledAt time.Time

	// line is the actors that ran out, and offered the letter that is on its way to the first of them.
	line    deque.Deque[waiter]
	inLine  map[waiter]bool
	offered *letter
	// taken counts the slots that have gone since that offer was made.
	taken int
	// scarce keeps credit for the line. It is set when the pool runs out, and cleared when an offer leaves some.
	scarce bool
}

type waiter struct {
	actor     Address
	partition *partition
}

// Credit is how many children this turn may spawn on a pool. An actor that finds none, or takes the last, joins
// the pool's line and gets [CreditAvailable]. While credit is scarce, only the turn on that message has any,
// and only a share if others wait.
func (t *turn) Credit(pool string) int {
	n := t.unit.node
	p := n.pool(pool)

	if t.partition().draining {
		return 0
	}

	free := p.free(t.Now(), n.real)
	if free == 0 {
		p.scarce = true
	} else if p.scarce && t.unit.root.offer != p && (p.offered != nil || p.line.Len() > 0) {
		free = 0
	} else if t.unit.root.offer == p && p.line.Len() > 0 {
		free = min(free, p.shareLeft())
	}

	if free == 0 {
		t.joinLine(p)
	}

	return free
}

func (t *turn) takeSlot(p *pool) {
	p.used++
	p.taken++
	p.tokens--

	if p.free(t.Now(), t.unit.node.real) == 0 {
		p.scarce = true
		t.joinLine(p)
	}
}

func (t *turn) joinLine(p *pool) {
	hasOffer := p.offered != nil && p.offered.actor == t.actor && p.offered != t.unit.root

	if w := (waiter{actor: t.Self(), partition: t.partition()}); !hasOffer && !p.inLine[w] {
		p.inLine[w] = true
		p.line.PushBack(w)
	}
}

func (n *Node) pool(name string) *pool {
	p := n.poolsByName[name]
	if p == nil {
		p = &pool{name: name, inLine: map[waiter]bool{}}
		n.poolsByName[name] = p
		n.pools = append(n.pools, p)
	}

	return p
}

func (p *pool) set(credit Credit) {
	if p.PerSecond <= 0 {
		p.tokens, p.filledAt = 0, time.Time{}
	}

	p.Credit = credit
}

// shareLeft is what an offer may still take while others wait.
func (p *pool) shareLeft() int { return max(0, share-p.taken) }

// open is the number of slots that only the rate may hold back.
func (p *pool) open(now time.Time) int {
	if now.Before(p.NotBefore) {
		return 0
	}

	return max(0, p.Slots-p.used)
}

func (p *pool) free(now, realNow time.Time) int {
	if p.PerSecond <= 0 {
		return p.open(now)
	}

	earned := max(0, realNow.Sub(p.filledAt).Seconds()) * p.PerSecond
	p.tokens, p.filledAt = min(p.tokens+earned, max(1, p.PerSecond/burstsPerSecond)), realNow

	return min(p.open(now), int(p.tokens))
}

// waitsForRate reports whether somebody is in line and nothing but real time holds them back.
func (p *pool) waitsForRate(now time.Time) bool {
	return p.PerSecond > 0 && p.line.Len() > 0 && p.offered == nil && p.open(now) > 0
}

func (p *pool) nextToken() time.Time {
	wait := time.Duration((1 - p.tokens) / p.PerSecond * float64(time.Second))

	return p.filledAt.Add(max(wait, time.Millisecond))
}

// offerCredit wakes the first in line of each pool that has credit: one letter for all of it, not one a slot.
func (n *Node) offerCredit() bool {
	offered := false

	for _, p := range n.pools {
		if p.offered != nil && !p.offered.actor.group.partition.runs() {
			p.offered = nil
		}

		for p.offered == nil && p.line.Len() > 0 && p.free(n.now, n.real) > 0 {
			w := p.line.PopFront()
			delete(p.inLine, w)

			if w.partition.runs() && !w.partition.draining {
				p.offered = n.newLetter(w.actor, CreditAvailable{Pool: p.name}, header{})
				p.offered.offer, p.taken, offered = p, 0, true
				n.enqueue(w.partition, p.offered)
			}
		}
	}

	return offered
}

// withdrawOffer lets the line move on once the letter with a pool's offer has had its chance.
func (n *Node) withdrawOffer(l *letter) {
	if p := l.offer; p != nil && p.offered == l {
		p.offered, p.scarce = nil, p.free(n.now, n.real) == 0 || p.shareLeft() == 0
	}
}
