package installment

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/domain/terms"
)

// life is one random plan, with all that may happen to it.
type life struct {
	*desk
	random *rand.Rand
	bank   *bank
	// agreed is the sum of the plan's first table and of its increases, without fees.
	agreed money.Amount
}

func newLife(t *testing.T, seed uint64) *life {
	random := rand.New(rand.NewPCG(seed, 0))
	agreed := terms.Terms{
		Total: money.Amount(100 + random.IntN(pick(random, 200, 100000))), DownPayment: pick[money.Amount](random, 0, 0, 40), Count: 1 + random.IntN(8),
		Rule: terms.Rule{Start: newYear.AddDays(random.IntN(60) - 20), Interval: pick(random, calendar.Day, calendar.Week, calendar.Month)},
	}

	if random.IntN(2) == 0 {
		rate, _ := terms.ParseRate(strconv.Itoa(random.IntN(60)))
		agreed.Interest = &terms.Interest{AnnualRate: rate, From: agreed.Rule.Start.AddDays(-pick(random, 0, 30, 900))}
	}

	d := openDesk(t, agreed, Plan{CatchUp: pick(random, OneADay, All), Timing: terms.Timing{
		Zone: pick[calendar.Zone](random, "UTC", "America/New_York", "Pacific/Auckland"), At: terms.DefaultAt,
		Roll: pick(random, "", calendar.Following, calendar.Preceding),
	}, Fees: someFees(random)})
	d.limits.KeyLifetime = pick(random, 0, 24*time.Hour, 24*time.Hour)
	d.limits.Min, d.limits.Max, d.limits.Step = pick[money.Amount](random, 0, 50), pick[money.Amount](random, 0, 0, 40000), pick[money.Amount](random, 0, 0, 10)

	return &life{
		desk: d, random: random, agreed: d.Balance() - d.FeesOwed(),
		// Half of the banks ignore keys, whatever their settings say.
		bank: &bank{random: random, lifetime: pick(random, 0, d.limits.KeyLifetime), keys: map[string]memory{}},
	}
}

// happen lets one thing happen.
func (l *life) happen() {
	switch roll := l.random.IntN(10); {
	case roll < 3:
		_ = l.try(l.edit)
	case roll < 5:
		l.now = l.now.Add(pick(l.random, time.Second, time.Hour, 25*time.Hour, 7*24*time.Hour, 20*24*time.Hour))
	case roll < 8 && len(l.calls) > 0:
		l.endCall()
	case roll == 8 && len(l.bank.charges) > 0:
		charge := pick(l.random, l.bank.charges...)
		l.bank.surprise(charge, l.now)
		l.observe(pick(l.random, l.bank.account(charge), pick(l.random, l.bank.history...)))
	default:
		l.actOnAllDue()
	}
}

func (l *life) edit(step *Step) error {
	one := &l.Installments[l.random.IntN(len(l.Installments))]
	amount := money.Amount(1 + l.random.Int64N(int64(l.agreed)/int64(pick(l.random, 1, 4, 20))))
	day := l.Plan.today(step).AddDays(l.random.IntN(40))

	if l.random.IntN(4) == 0 {
		return pick(l.random,
			func() error { return one.Reschedule(step, &l.Plan, day) },
			func() error { return one.ChargeNow(step, l.setting()) },
			func() error { return one.Refund(step, pick(l.random, 0, amount/4), l.random.IntN(2) == 0) },
			func() error { return pick(l.random, one.WriteOff, one.Cancel)(step, &l.Plan) },
			func() error { return l.undoLastDecline(step, one) },
		)()
	}

	// Only an installment's actor asks for a rework, so a change to the plan must leave none to do.
	defer func() {
		step.Notices = slices.DeleteFunc(step.Notices, func(notice Notice) bool { _, upsets := notice.(Upsets); return upsets })
	}()

	if l.random.IntN(19) == 0 {
		return pick(l.random, l.Cancel, l.WriteOff, func(step *Step) error { return l.CancelFrom(step, day) })(step)
	}

	return pick(l.random,
		func() error {
			return l.RecordPayment(step, Payment{Amount: amount, Date: step.today().AddDays(-l.random.IntN(30))}, l.random.IntN(2) == 0)
		},
		func() error { return l.ReversePayment(step, l.Plan.ID.payment(1+l.random.IntN(2))) },
		func() error { return l.Credit(step, amount/4) },
		func() error { return l.ApplyOverpaid(step, &l.Book) },
		func() error { return l.Pause(step, 0) },
		func() error { return l.Resume(step) },
		func() error { return l.Resume(step) },
		func() error { return l.Skip(step, one.ID) },
		func() error {
			return l.Spread(step, Spreading{Count: 1 + l.random.IntN(6), Start: pick(l.random, 0, day)})
		},
		func() error { return l.payOff(step) },
		func() error { return l.increase(step, amount/4) },
		func() error { return l.ChangePayDay(step, somePayDay(l.random)) },
		func() error { return pick(l.random, l.useNewMethod, l.useNewMethod, l.makeManual)(step) },
		func() error {
			return l.RefundPayment(step, l.Plan.ID.payment(1+l.random.IntN(2)), amount/2, step.today().AddDays(-l.random.IntN(3)))
		},
		func() error { l.stopped = l.random.IntN(3) == 0; return nil },
	)()
}

func (l *life) increase(step *Step, amount money.Amount) error {
	entries := len(step.Entries)
	if err := l.Increase(step, amount); err != nil {
		return err
	}

	for _, entry := range step.Entries[entries:] {
		if entry.Kind == EntryPrincipal || entry.Kind == EntryInterest {
			l.agreed += max(entry.Owed, 0)
		}
	}

	return nil
}

func (l *life) useNewMethod(step *Step) error {
	name := strconv.Itoa(len(l.methods) + 1)
	method := Method{ID: MethodID("pm_" + name), Gateway: acme, Token: Token("tok_" + name), Kind: pick(l.random, Card, ACH, SEPA)}
	l.methods[method.ID] = &method

	return l.UseMethod(step, method)
}

// undoLastDecline is what resuming a held gateway does to an installment of the run.
func (l *life) undoLastDecline(step *Step, one *Installment) error {
	if len(one.Attempts) > 0 {
		last := one.Attempts[len(one.Attempts)-1]
		l.UndoDeclines(step, []AttemptRef{{Installment: one.ID, Number: last.Request.Attempt}})
		l.changeBlock(step, last.Method, func(m *Method) { m.UndoDecline(step, last.Decline.Code) })
	}

	return nil
}

// endCall ends the oldest call with its answer, or loses the request or the answer.
func (l *life) endCall() {
	waiting := len(l.calls) - 1

	switch call, roll := l.calls[0], l.random.IntN(8); {
	case roll == 0 || call.Expired(l.now):
		l.finish(Result{Problem: "refused", NotSent: true})
	case roll == 1:
		l.finish(noAnswer)
	case roll == 2:
		l.bank.answer(call, l.now)
		l.finish(noAnswer)
	default:
		l.finish(l.bank.answer(call, l.now))
	}

	if len(l.calls) > waiting && l.calls[waiting].Kind == CallCharge {
		l.checkConsent(l.calls[waiting].Request)
	}
}

// actOnAllDue is the monitor's part. An installment that stayed due would keep a node spinning.
func (l *life) actOnAllDue() {
	for range 200 {
		l.doChores()

		due := slices.IndexFunc(l.Installments, func(i Installment) bool {
			wake := i.Wake()

			return !wake.At.IsZero() && !wake.At.After(l.now) && (wake.FollowUp || !l.stopped)
		})
		if due < 0 {
			return
		}

		before, calls := l.Installments[due].Clone(), len(l.calls)
		l.act(due + 1)
		if len(l.calls) > calls && l.calls[calls].Kind == CallCharge {
			l.checkCharge(&before, l.calls[calls].Request)
		}
	}

	l.t.Fatal("an installment stays due however often it acts")
}

// runOut lets the bank decide everything and say so, and a person settle what it never heard of, until nothing is left to do.
func (l *life) runOut() {
	l.stopped = false
	_ = l.try(l.Resume)

	if l.Plan.Manual() {
		_ = l.try(l.useNewMethod)
	}

	for range 2000 {
		for _, charge := range l.bank.charges {
			if l.bank.decide(charge, l.now) || len(l.calls) == 0 {
				l.observe(l.bank.account(charge))
			}
		}

		switch l.actOnAllDue(); {
		case len(l.calls) > 0 && l.calls[0].Expired(l.now):
			l.finish(Result{Problem: "too late", NotSent: true}) // as a node refuses it
		case len(l.calls) > 0:
			l.finish(l.bank.answer(l.calls[0], l.now))
		case !l.moveToNextWake():
			return
		}
	}

	l.expect(false, "the plan never comes to rest")
}

func (l *life) moveToNextWake() bool {
	var next time.Time

	if slices.ContainsFunc(l.bank.charges, func(charge *Charge) bool { return l.bank.decide(charge, l.now) }) {
		return true
	}

	for index := range l.Installments {
		if one := &l.Installments[index]; one.Flag == FlagUnresolved {
			word := Resolution{Outcome: OutcomeNotCharged, Reference: "asked"}
			if one.OpenAttempt() == nil {
				word.Refund = one.InMotion(l.now)[0].Refund
			}

			l.must(func(step *Step) error { return one.Resolve(step, l.setting(), word) })

			return true
		} else {
			next = calendar.Earlier(calendar.Earlier(next, one.Wake().At), one.awaitedUntil())
		}
	}

	l.now = later(l.now, next)

	return !next.IsZero()
}
