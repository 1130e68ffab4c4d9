package ops

import (
	"cmp"
	"context"
	"sync"
	"testing"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/actors/monitor"
	"github.com/tranche-billing/tranche/actors/payer"
	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/audit"
	"github.com/tranche-billing/tranche/internal/auth"
	"github.com/tranche-billing/tranche/internal/gateway"
	"github.com/tranche-billing/tranche/internal/gateway/dispatch"
	"github.com/tranche-billing/tranche/internal/gateway/sandbox"
	"github.com/tranche-billing/tranche/internal/selfstop"
	"github.com/tranche-billing/tranche/internal/testkit/bookstest"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
	"github.com/tranche-billing/tranche/persistence"
	"github.com/tranche-billing/tranche/persistence/books/verify"
	"github.com/tranche-billing/tranche/runtime"
)

// serviceOn runs the operations beside a node that has the actors which hear of a create.
func serviceOn(t *testing.T, desk *bookstest.Desk) *Service {
	store, err := persistence.NewStore(t.Context(), desk.DB)
	require.NoError(t, err)

	clock := runtime.NewManualClock(desk.Now)
	guard := selfstop.New(selfstop.Parts{Clock: selfstop.NewClock(clock, nil)})
	board := dispatch.New(map[string]gateway.Gateway{"acme": sandbox.New(sandbox.Options{})}, desk.Store, guard, logrus.New())

	node, err := runtime.NewNode(runtime.Config{
		Store: store, Tables: desk.Store, Clock: clock, Partitions: protocol.Partitions,
		Kinds: []runtime.AnyKind{
			monitor.Kind(monitor.Options{Gateways: board.Names(), Sweep: time.Hour}), payer.Kind(time.UTC, installment.Mailing{}),
		},
		Workers: []runtime.Worker{monitor.Reader(desk.Store.Due), payer.Reader(desk.Store.LivePlans)},
	})
	require.NoError(t, err)

	var running sync.WaitGroup

	running.Go(func() { assert.NoError(t, node.Run(t.Context())) })
	t.Cleanup(running.Wait)
	require.Eventually(t, node.Handle().Ready, time.Minute, time.Millisecond)

	return New(Parts{
		Books: desk.Store, Node: node.Handle(), Board: board, Guard: guard, Post: store.Post, Nudge: node.Handle().Nudge,
		Now: clock.Now, Zone: time.UTC,
	})
}

// enqueuing is a request for an installment. Its key is its correlation id too.
type enqueuing struct {
	who, key, externalID string
	// payer is ann by default.
	payer, payerName string
	kind             installment.MethodKind
}

func (e enqueuing) send(ctx context.Context, s *Service) (answer Enqueued) {
	ctx = auth.With(runtime.WithCorrelationID(WithKey(ctx, e.key), e.key), auth.Principal{Name: e.who, Role: auth.Operator})

	answer.Item, answer.Err = Enqueue.Do(ctx, s, "", InstallmentInput{
		ExternalID: e.externalID, Amount: 2500, Currency: "USD", DueDate: "2030-01-01",
		Payer:  &PayerInput{ExternalID: cmp.Or(e.payer, "ann"), Name: e.payerName},
		Method: &MethodInput{Gateway: "acme", Token: "tok_ann", Kind: e.kind},
	})

	return answer
}

// inOneCommit enqueues in that order. A call that repeats a key of the transaction waits outside it, and goes last.
func inOneCommit(t *testing.T, s *Service, calls []enqueuing, repeats ...enqueuing) []Enqueued {
	var (
		answers  = make([]Enqueued, len(calls)+len(repeats))
		answered sync.WaitGroup
	)

	s.creations.turn <- struct{}{}

	for index, call := range append(calls, repeats...) {
		answered.Go(func() { answers[index] = call.send(t.Context(), s) })

		require.Eventually(t, func() bool {
			s.creations.mutex.Lock()
			defer s.creations.mutex.Unlock()

			return len(s.creations.waiting) == min(index+1, len(calls))
		}, time.Minute, time.Millisecond)
	}

	<-s.creations.turn
	answered.Wait()

	return answers
}

func TestCreatesInOneCommitBehaveAsIfOneCameAfterTheOther(t *testing.T) {
	testdb.Each(t, func(t *testing.T, dsn string) {
		desk := bookstest.Open(t, dsn)
		s := serviceOn(t, desk)

		old := enqueuing{who: "admin", key: "old", payer: "bob"}
		other := enqueuing{who: "admin", key: "old", externalID: "another request"}
		first := enqueuing{who: "admin", key: "one", externalID: "inv-1", payerName: "Ann", kind: installment.Card}

		earlier := old.send(t.Context(), s)
		require.NoError(t, earlier.Err)

		answers := inOneCommit(t, s, []enqueuing{
			first,
			{who: "admin", key: "same id", externalID: "inv-1", payerName: "Refused"},
			{who: "admin", payerName: "Refused", kind: installment.ACH},
			{who: "clerk", key: "renamed", payerName: "Ann Lee", kind: installment.Card},
			old,
		}, first, other)

		for _, refused := range []int{1, 2} {
			class, _ := Classify(answers[refused].Err)
			assert.Equal(t, Conflict, class)
		}

		for _, accepted := range []int{0, 3, 4, 5} {
			require.NoError(t, answers[accepted].Err)
		}

		made := answers[0].Item
		assert.ErrorContains(t, answers[1].Err, string(made.ID))
		assert.Equal(t, earlier.Item, answers[4].Item)
		assert.Equal(t, made, answers[5].Item)
		assert.ErrorContains(t, answers[6].Err, "already used for a different request")

		var stored int64

		require.NoError(t, desk.DB.Read(t.Context()).Table("installments").Count(&stored).Error)
		assert.EqualValues(t, 3, stored)

		payers, err := desk.Store.Payers(t.Context(), []installment.PayerID{made.Payer})
		require.NoError(t, err)
		assert.Equal(t, "Ann Lee", payers[0].Name)

		lines, _, err := audit.List(t.Context(), desk.DB, audit.Filter{Action: Enqueue.Name})
		require.NoError(t, err)
		require.Len(t, lines, 3)
		assert.Equal(t, []string{"clerk", "renamed"}, []string{lines[0].Who, lines[0].CorrelationID})
		assert.Equal(t, []string{"admin", "one"}, []string{lines[1].Who, lines[1].CorrelationID})

		findings, err := verify.Findings(t.Context(), desk.DB)
		require.NoError(t, err)
		assert.Empty(t, findings)
	})
}
