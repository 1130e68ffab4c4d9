package ops

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/tranche-billing/tranche/persistence"
)

var errRefused = errors.New("refused")

// disk keeps words. Each commit waits until the test says how it ends.
type disk struct {
	*sharer[string]

	ends      chan error
	mutex     sync.Mutex
	committed [][]string
}

type pendingKey struct{}

func newDisk() *disk {
	d := &disk{ends: make(chan error)}

	d.sharer = newSharer(d.transact, func(ctx context.Context, words []string) error {
		if slices.Contains(words, "panic") {
			panic("a fault")
		}

		if slices.Contains(words, "bad") {
			return errRefused
		}

		*ctx.Value(pendingKey{}).(*[]string) = words

		return nil
	})

	return d
}

func (d *disk) transact(ctx context.Context, work func(context.Context) error) (err error) {
	var pending []string
	if err := work(context.WithValue(ctx, pendingKey{}, &pending)); err != nil {
		return err
	}

	select {
	case err = <-d.ends:
	case <-ctx.Done():
		return ctx.Err()
	}

	d.mutex.Lock()
	defer d.mutex.Unlock()

	d.committed = append(d.committed, pending)

	return err
}

func (d *disk) end(err error) {
	d.ends <- err
	synctest.Wait()
}

// begin returns once the write can go no further.
func (d *disk) begin(ctx context.Context, word string) chan error {
	outcome := make(chan error, 1)

	go func() {
		defer func() {
			if recover() != nil {
				outcome <- errors.New("panicked")
			}
		}()

		outcome <- d.do(ctx, word, 1)
	}()
	synctest.Wait()

	return outcome
}

// together has the words arrive during another's commit, and ends that one.
func (d *disk) together(ctx context.Context, words ...string) (outcomes []chan error) {
	d.begin(ctx, "first")

	for _, word := range words {
		outcomes = append(outcomes, d.begin(ctx, word))
	}

	d.end(nil)

	return outcomes
}

func TestWritesThatArriveDuringACommitShareTheNextAndAreAnsweredOnlyAfterIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDisk()
		outcomes := d.together(t.Context(), "a", "b")

		assert.Empty(t, outcomes[0])
		assert.Empty(t, outcomes[1])

		d.end(nil)
		assert.NoError(t, errors.Join(<-outcomes[0], <-outcomes[1]))
		assert.Equal(t, [][]string{{"first"}, {"a", "b"}}, d.committed)
	})
}

func TestAWriteThatFailsOrPanicsDoesSoAlone(t *testing.T) {
	for word, fault := range map[string]string{"bad": "refused", "panic": "panicked"} {
		synctest.Test(t, func(t *testing.T) {
			d := newDisk()
			outcomes := d.together(t.Context(), "a", word, "b")

			d.end(nil)
			d.end(nil)
			assert.EqualError(t, <-outcomes[1], fault)
			assert.NoError(t, errors.Join(<-outcomes[0], <-outcomes[2]))
			assert.ElementsMatch(t, [][]string{{"first"}, {"a"}, {"b"}}, d.committed)
		})
	}
}

func TestASharedCommitWithNoAnswerIsUnknownToAllAndIsNotMadeAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDisk()
		outcomes := d.together(t.Context(), "a", "b")

		d.end(persistence.ErrCommitUnknown)
		assert.ErrorIs(t, <-outcomes[0], persistence.ErrCommitUnknown)
		assert.ErrorIs(t, <-outcomes[1], persistence.ErrCommitUnknown)
		assert.Len(t, d.committed, 2)
	})
}

func TestACallerThatGoesAwayHarmsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDisk()
		early, leaveEarly := context.WithCancel(t.Context())
		late, leaveLate := context.WithCancel(t.Context())

		d.begin(t.Context(), "first")
		d.begin(late, "leads and leaves")
		withdrawn, stays := d.begin(early, "leaves as it waits"), d.begin(t.Context(), "stays")

		leaveEarly()
		assert.ErrorIs(t, <-withdrawn, context.Canceled)

		d.end(nil)
		leaveLate()
		synctest.Wait()
		d.end(nil)

		assert.NoError(t, <-stays)
		assert.Equal(t, [][]string{{"first"}, {"leads and leaves", "stays"}}, d.committed)
	})
}

func TestATransactionEndsOnceAllItsCallersHaveGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDisk()
		ctx, leave := context.WithCancel(t.Context())
		outcomes := d.together(ctx, "a", "b")

		leave()
		assert.ErrorIs(t, <-outcomes[0], context.Canceled)
		assert.ErrorIs(t, <-outcomes[1], context.Canceled)
		assert.Equal(t, [][]string{{"first"}}, d.committed)
	})
}
