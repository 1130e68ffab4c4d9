package runtime

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"
)

// answerPoll is the time between looks for answers while any is awaited.
const answerPoll = 5 * time.Millisecond

// remote is the letters that go through the inbox without a turn to commit them, and the answers to those that ask.
type remote struct {
	waiting []posting
	posting bool
	// queued and posted count all the postings so far.
	queued, posted uint64

	awaited map[string]*ask
	polling bool
	pollAt  time.Time
}

type posting struct {
	envelope Envelope
	ask      *ask
}

// post stores an ask for another node, or a letter that has spilled.
func (n *Node) post(l *letter, partition int) {
	envelope, err := n.seal(l, partition)
	if err != nil {
		n.stats.Rejections++
		n.logFailure("an unstored message could not spill", l.to, l.name, l.Correlation, err)

		return
	}

	// A chosen id may be in the inbox already, under another ask. This one then runs out its time.
	n.remote.waiting = append(n.remote.waiting, posting{envelope: envelope, ask: l.ask})
	n.remote.queued++
}

func (n *Node) startPost() {
	r := &n.remote
	if r.posting || len(r.waiting) == 0 {
		return
	}

	count := min(len(r.waiting), n.config.MaxBatch)
	postings := r.waiting[:count:count]
	r.waiting, r.posting = r.waiting[count:], true

	envelopes := make([]Envelope, count)
	for i, p := range postings {
		envelopes[i] = p.envelope
	}

	var err error

	// The outcome matters even after a step down, which these letters do not depend on.
	n.startStoreTask(TaskAsk, func(ctx context.Context) { err = n.config.Store.Post(ctx, envelopes) }, func() {
		n.finishPost(postings, err)
	})
}

func (n *Node) finishPost(postings []posting, err error) {
	r := &n.remote
	r.posting = false

	if errors.Is(err, ErrRetry) {
		r.waiting = append(postings, r.waiting...)

		return
	}

	r.posted += uint64(len(postings))

	for _, p := range postings {
		n.inbox.stale = n.inbox.stale || n.partitions[p.envelope.Partition] != nil

		switch {
		case p.ask == nil:
		case err == nil:
			n.await(p.ask)
		case errors.Is(err, ErrRejected):
			n.finishAsk(p.ask, outcome{err: err})
		default:
			n.finishAsk(p.ask, outcome{err: ErrOutcomeUnknown})
		}
	}

	if errors.Is(err, ErrRejected) {
		n.log.Error("the store refused unstored messages", "messages", len(postings), "error", err.Error())
	} else if err != nil {
		n.fault("post", err)
	}
}

func (n *Node) await(a *ask) {
	if !a.finished {
		n.remote.awaited[a.letter.Asker.ID] = a
	}
}

func (n *Node) pollAnswers() {
	r := &n.remote
	if r.polling || len(r.awaited) == 0 || n.real.Before(r.pollAt) {
		return
	}

	var answers []Answer

	ids := slices.Sorted(maps.Keys(r.awaited))
	r.polling = true

	n.callStore(TaskAsk, func(ctx context.Context) (err error) {
		answers, err = n.config.Store.ReadAnswers(ctx, ids)

		return err
	}, func(err error) {
		r.polling, r.pollAt = false, n.real.Add(answerPoll)

		if err != nil && !errors.Is(err, ErrRetry) {
			n.fault("answers", err)
		}

		for _, answer := range answers {
			if a := r.awaited[answer.ID]; a != nil {
				n.finishAsk(a, decodeOutcome(answer.Payload))
			}
		}
	})
}

// abandonRemote ends the asks that depend on a store which is failing.
func (n *Node) abandonRemote() {
	r := &n.remote

	for _, p := range r.waiting {
		if p.ask != nil {
			n.finishAsk(p.ask, outcome{err: ErrUnavailable})
		}
	}

	r.posted += uint64(len(r.waiting))
	r.waiting = nil

	for _, a := range r.awaited {
		n.finishAsk(a, outcome{err: ErrOutcomeUnknown})
	}

	n.unpark()
}
