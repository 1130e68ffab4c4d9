package sim

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/gateway"
	"github.com/tranche-billing/tranche/internal/ops"
)

// story is a world with one node and no faults, in which only what is scripted happens. Every charge succeeds unless
// the script says otherwise. The judges watch it as they do any seed.
type story struct {
	*world

	t *testing.T
}

// tell runs a story, and then lets it come to its end.
func tell(t *testing.T, script func(*story)) { tellWith(t, setup{}, script) }

func tellWith(t *testing.T, with setup, script func(*story)) {
	t.Parallel()

	with.nodes, with.log = 1, t.Logf

	synctest.Test(t, func(t *testing.T) {
		_, err := live(with, func(w *world) {
			w.configured = len(w.gateways)

			for _, g := range w.gateways {
				g.script, g.listsRefundKeys = []installment.ChargeStatus{}, true
				g.limits = gateway.Limits{KeyLifetime: day, Timeout: 30 * time.Second, Concurrency: 64}
			}

			s := &story{world: w, t: t}
			s.pass(0)
			script(s)
			w.windDown()
		})
		require.NoError(t, err)
	})
}

// pass lets time go by, with nobody working the exceptions.
func (s *story) pass(span time.Duration) {
	end := s.now.Add(span)
	s.passUntil(end, func() {})

	if end.After(s.now) {
		s.now = end
	}

	require.NoError(s.t, s.err)
}

// until takes steps, mostly short ones, until something has happened.
func (s *story) until(done func() bool) {
	for steps := 0; !done(); steps++ {
		require.Less(s.t, steps, stuckAfter, "it never happens")
		s.step(steps > 0 && steps%10 == 0)
		require.NoError(s.t, s.err)
	}
}

// do has an action accepted.
func do[ID ~string, In, Out any](s *story, action *ops.Action[*ops.Service, ID, In, Out], id ID, input In) (out Out) {
	var answered, accepted bool

	s.spawn(func(ctx context.Context) {
		out, accepted = call(ctx, s.world, s.newKey(), action, id, input)
		answered = true
	})
	s.until(func() bool { return answered })
	require.True(s.t, accepted, action.Name)

	return out
}

func (s *story) stopAll(stopped bool) {
	if stopped {
		do(s, ops.PauseCollection, "", ops.Remark{})
	} else {
		s.mustResume = false
		do(s, ops.ResumeCollection, "", ops.Remark{})
	}
}

// enqueue makes an installment at acme that is due at once.
func (s *story) enqueue() installment.ID {
	input := ops.InstallmentInput{Amount: 1000, Currency: currency, Payer: s.payerNamed("payer"), Method: card(acme)}
	item := do(s, ops.Enqueue, "", input)
	s.agreeToOne(item, input)

	return item.ID
}

// planWithDownPayment makes a plan at acme that has had 1000 at once, and has the rest due in some days.
func (s *story) planWithDownPayment(total money.Amount, days int, fees *ops.FeesInput) installment.PlanID {
	s.createPlan(ops.PlanInput{
		Total: total, DownPayment: 1000, Currency: currency, Fees: fees, Payer: s.payerNamed("payer"), Method: card(acme),
		Schedule: ops.DatesInput{Start: s.today().AddDays(days).String(), Count: new(1)},
	}, true)
	s.pass(time.Minute)

	return s.store.plans()[0]
}

// refund has some of an installment's money sent back, and tells the judges.
func (s *story) refund(id installment.ID, amount money.Amount, owedAgain bool) {
	s.refundsAsked[id] += amount

	if owedAgain {
		s.loosen(planOf(id), diverted)
		s.dealOf(planOf(id)).owesRefunds = true
	}

	do(s, ops.Refund, id, ops.RefundInput{Amount: &amount, OwedAgain: owedAgain})
	s.pass(time.Minute)
}

func (s *story) reread(id installment.ID) *installment.Installment { return s.store.installment(id) }
