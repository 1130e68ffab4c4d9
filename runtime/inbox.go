package runtime

import (
	"context"
	"errors"
	"slices"
	"time"
)

const (
	// maxSkipped bounds the Seqs that a query names. Any others that the node holds are read again and ignored.
	maxSkipped = 4096
	// For a while after a read has found something, the inbox is polled this many times as often.
	briskFactor = 10
	briskFor    = time.Second
)

type inboxReader struct {
	reading bool
	// stale says that there may be messages which no read begun so far will find.
	stale      bool
	pollAt     time.Time
	briskUntil time.Time
}

// inboxRead is one read, with what the node knew when it began.
type inboxRead struct {
	query      InboxQuery
	partitions []*partition
	known      []int64
	posted     uint64
	// emptying are the spilling actors that have room again.
	emptying []*activation
}

func (n *Node) readInbox() {
	if n.inbox.reading || n.stopping || !n.joined {
		return
	}

	if !n.inbox.stale && n.real.Before(n.inbox.pollAt) && !n.spillHasRoom() || n.inboxBacklog() >= 2*n.config.MaxBatch {
		return
	}

	interval := n.config.PollInterval
	if n.real.Before(n.inbox.briskUntil) {
		interval /= briskFactor
	}

	n.inbox.stale, n.inbox.pollAt = false, n.real.Add(interval)

	read := n.planRead()
	if len(read.query.Partitions) == 0 {
		return
	}

	var envelopes []Envelope

	n.inbox.reading = true

	n.callStore(TaskInbox, func(ctx context.Context) (err error) {
		envelopes, err = n.config.Store.ReadInbox(ctx, read.query)

		return err
	}, func(err error) {
		n.inbox.reading = false

		switch {
		case err == nil:
			n.admitRead(read, envelopes)
		case errors.Is(err, ErrRetry):
			n.inbox.stale = true
		default:
			n.fault("inbox", err)
		}
	})
}

// inboxBacklog is about how many stored messages are waiting for a turn or a commit.
func (n *Node) inboxBacklog() int {
	backlog := 0

	for _, p := range n.partitions {
		if p != nil {
			backlog += max(0, len(p.inbox)-p.setAside)
		}
	}

	return backlog
}

func (n *Node) spillHasRoom() bool {
	return slices.ContainsFunc(n.partitions, func(p *partition) bool {
		return p.runs() && slices.ContainsFunc(p.spilling, func(a *activation) bool {
			return a.hasRoom() && a.spilledAt <= n.remote.posted
		})
	})
}

func (a *activation) hasRoom() bool { return a.depth <= a.family.mailbox.Limit/2 }

func (n *Node) planRead() *inboxRead {
	read := &inboxRead{partitions: slices.Clone(n.partitions), posted: n.remote.posted}

	for _, p := range n.partitions {
		if !p.runs() {
			continue
		}

		read.query.Partitions = append(read.query.Partitions, p.Partition)

		for seq := range p.inbox {
			read.known = append(read.known, seq)
		}

		for _, a := range p.spilling {
			if a.hasRoom() {
				read.emptying = append(read.emptying, a)
			} else {
				read.query.SkipActors = append(read.query.SkipActors, a.address)
			}
		}
	}

	slices.Sort(read.known)
	read.query.Skip = read.known[:min(len(read.known), maxSkipped)]
	read.query.Limit = n.config.MaxBatch + len(read.known) - len(read.query.Skip)

	return read
}

func (n *Node) admitRead(read *inboxRead, envelopes []Envelope) {
	leftBehind := map[Address]bool{}

	for _, e := range envelopes {
		p := read.partitions[e.Partition]
		if _, known := slices.BinarySearch(read.known, e.Seq); known || !p.runs() || n.stopping {
			continue
		}

		l := storedLetter(e.To, e.ID, e.Message, e.Payload, e.Header)
		l.stored = e.Seq
		n.inbox.briskUntil = n.real.Add(briskFor)

		if n.misplaced(e) {
			// It must not run here, beside the real actor elsewhere, so a stand-in takes it.
			n.receive(n.activate(p, InPartition("", p.Partition)), l)
			l.verdict = &DeliveryError{To: e.To, Err: ErrNotLocal}
			n.push(l)
		} else if !n.admit(p, l) {
			leftBehind[e.To] = true

			continue
		}

		p.inbox[e.Seq] = true
	}

	if len(envelopes) >= read.query.Limit {
		n.inbox.stale = true

		return
	}

	for _, a := range read.emptying {
		if p := a.group.partition; !leftBehind[a.address] && a.spilledAt <= read.posted {
			a.spilling = false
			p.spilling = slices.DeleteFunc(p.spilling, func(other *activation) bool { return other == a })
		}
	}
}

// misplaced reports whether a row, which anyone may have written, is in the wrong partition for its address.
func (n *Node) misplaced(e Envelope) bool {
	f := n.families[e.To.Kind]
	if f == nil {
		return e.To.Group != "" && PartitionOf(e.To.Group, n.config.Partitions) != e.Partition
	}

	partition, err := n.partitionOf(f, e.To)

	return err != nil || partition != e.Partition
}
