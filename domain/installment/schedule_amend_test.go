package installment_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
)

var scheduleLives = flag.Int("schedule-lives", 100, "how many random lives of a schedule to run")

// membership is a schedule that is woken just when it asks to be.
type membership struct {
	installment.Schedule
	t    *testing.T
	now  time.Time
	made []installment.Installment
}

func joinOn(t *testing.T, day calendar.Date, s installment.Schedule) *membership {
	s.ID, s.Amount, s.Currency, s.Zone, s.CatchUp = "sched_1", 30, "EUR", "Europe/Berlin", installment.All
	m := &membership{Schedule: s, t: t, now: day.At(12*60, s.Zone.Location())}
	require.NoError(t, m.Begin(m.step()))

	return m
}

func (m *membership) step() *installment.Step { return &installment.Step{Now: m.now, Zone: time.UTC} }

func (m *membership) today() calendar.Date { return calendar.DateOf(m.now, m.Zone.Location()) }

func (m *membership) wake() {
	if m.PauseIsOver(m.now) {
		require.NoError(m.t, m.Resume(m.step()))
	}

	books, err := m.Fire(m.step(), "acme")
	require.NoError(m.t, err)

	for _, book := range books {
		m.made = append(m.made, book.Installments[0])
	}
}

func (m *membership) liveTo(day calendar.Date) {
	end := day.At(12*60, m.Zone.Location())

	for wake := m.WakeAt(); !wake.IsZero() && !wake.After(end); wake = m.WakeAt() {
		if wake.After(m.now) {
			m.now = wake
		}

		m.wake()
	}

	m.now = end
}

func (m *membership) bills() (bills []string) {
	for _, each := range m.made {
		bills = append(bills, fmt.Sprint(each.DueDate.Format("Jan 2 "), int(each.Balance)))
	}

	return bills
}

func in2027(month time.Month, day int) calendar.Date { return calendar.NewDate(2027, month, day) }

func TestANewDayNeitherBillsAMonthTwiceNorDropsOne(t *testing.T) {
	for _, c := range []struct {
		was, will string
		from      calendar.Date
		want      []string
	}{
		{"1", "15", in2027(3, 1), []string{"Feb 1 30", "Mar 15 35", "Apr 15 35"}},
		{"1", "15", in2027(3, 10), []string{"Feb 1 30", "Mar 1 30", "Apr 15 35"}},
		{"25", "5", in2027(3, 10), []string{"Feb 25 30", "Mar 25 35", "Apr 5 35"}},
		{"25", "L", in2027(3, 10), []string{"Feb 25 30", "Mar 31 35", "Apr 30 35"}},
	} {
		m := joinOn(t, in2027(1, 31), installment.Schedule{Cron: "0 9 " + c.was + " * *"})
		require.NoError(t, m.Amend(m.step(), installment.ScheduleAmendment{From: c.from, Amount: 35, Cron: "0 9 " + c.will + " * *"}))

		m.liveTo(in2027(4, 30))
		require.Equal(t, c.want, m.bills())
		require.Empty(t, m.Amendments)
	}
}

func TestAMonthThatWasChargedEarlyForABusinessDayIsNotChargedAgainOnANewDay(t *testing.T) {
	m := joinOn(t, in2027(4, 10), installment.Schedule{Cron: "0 9 2 * *", Roll: calendar.Preceding})
	m.liveTo(in2027(4, 30))
	require.NoError(t, m.Amend(m.step(), installment.ScheduleAmendment{Cron: "0 9 25 * *"}))

	m.liveTo(in2027(6, 30))
	require.Equal(t, []string{"May 2 30", "Jun 25 30"}, m.bills())
}

func TestAMonthThatWasPaidAheadOnANewDayIsNotBilledOnTheOldOne(t *testing.T) {
	newDay := installment.ScheduleAmendment{From: in2027(3, 10), Cron: "0 9 15 * *"}

	for name, meddle := range map[string]func(*membership){
		"withdrawn": func(m *membership) {
			require.ErrorContains(t, m.Withdraw(m.step(), newDay.From), "no change is waiting")
		},
		"changed again": func(m *membership) {
			require.NoError(t, m.Amend(m.step(), installment.ScheduleAmendment{From: in2027(5, 1), Amount: 35}))
		},
		"ended before it": func(m *membership) {
			require.ErrorContains(t, m.Amend(m.step(), installment.ScheduleAmendment{EndAt: m.now}), "2027-03-15, whose")
		},
	} {
		m := joinOn(t, in2027(3, 3), installment.Schedule{Cron: "0 9 25 * *"})
		require.NoError(t, m.Amend(m.step(), newDay))

		early, err := m.OpenAhead(m.step(), 30, nil)
		require.NoError(t, err)
		require.Len(t, early, 1)

		meddle(m)
		m.liveTo(in2027(4, 30))
		require.Equal(t, []string{"Apr 15 30"}, m.bills(), name)
	}
}

func TestArrearsAfterDowntimeHaveThePricesOfTheirOwnDates(t *testing.T) {
	m := joinOn(t, in2027(1, 10), installment.Schedule{Cron: "0 9 1 * *"})
	require.NoError(t, m.Amend(m.step(), installment.ScheduleAmendment{From: in2027(4, 1), Amount: 35}))
	require.NoError(t, m.Pause(m.step(), in2027(3, 1)))

	m.now = in2027(5, 10).At(0, time.UTC)
	require.NoError(t, m.Amend(m.step(), installment.ScheduleAmendment{Amount: 50}))

	m.liveTo(in2027(6, 1))
	require.Equal(t, []string{"Mar 1 30", "Apr 1 35", "May 1 35", "Jun 1 50"}, m.bills())
}

func TestRandomChangesToAMonthlyScheduleBillEachMonthOnceAndAsForecast(t *testing.T) {
	for seed := range uint64(*scheduleLives) {
		random := rand.New(rand.NewPCG(seed, 0))
		line := func() string { return fmt.Sprintf("0 %d %d * *", random.IntN(24), 1+random.IntN(28)) }
		rolls := []calendar.Roll{"", "", calendar.Following, calendar.Preceding, calendar.ModifiedFollowing}
		m := joinOn(t, in2027(1, 31), installment.Schedule{Cron: line(), Roll: rolls[random.IntN(len(rolls))]})

		for range 25 {
			from := m.today().AddDays(random.IntN(2) * random.IntN(70))

			switch random.IntN(5) {
			case 0:
				require.NoError(t, m.Amend(m.step(), installment.ScheduleAmendment{From: from, Amount: money.Amount(1 + random.IntN(99))}))
			case 1, 2:
				require.NoError(t, m.Amend(m.step(), installment.ScheduleAmendment{From: from, Cron: line()}))
			case 3:
				if waiting := len(m.Amendments); waiting > 0 {
					require.NoError(t, m.Withdraw(m.step(), m.Amendments[random.IntN(waiting)].From))
				}
			}

			forecast, before := m.First(3), len(m.made)
			m.liveTo(m.today().AddDays(random.IntN(25)))

			for index, each := range m.made[before:] {
				require.Equal(t, forecast[index].Amount, each.Balance, "seed %d", seed)
				require.WithinDuration(t, forecast[index].ChargeAt, each.CollectAt, 0, "seed %d", seed)
				require.True(t, m.Roll == "" || m.Calendar.IsOpen(calendar.DateOf(each.CollectAt, m.Zone.Location())))
			}
		}

		m.liveTo(m.today().AddDays(120))

		for index, each := range m.made {
			require.Equal(t, in2027(2, 1).AddMonths(index).EndOfMonth(), each.DueDate.EndOfMonth(), "seed %d: %v", seed, m.bills())
		}
	}
}

func TestACancelTakesOnlyAnOccurrenceThatWasMadeEarlyThoughTimeStandsStill(t *testing.T) {
	m := joinOn(t, in2027(3, 3), installment.Schedule{Cron: "0 9 25 * *"})
	standing := m.step()
	m.now = m.now.AddDate(0, 1, 15)

	books, err := m.Fire(m.step(), installment.NoGateway)
	require.NoError(t, err)

	early, err := m.OpenAhead(m.step(), 60, books)
	require.NoError(t, err)

	books = append(books, early...)

	require.NoError(t, m.Cancel(standing))
	m.Reach(standing, books)
	require.Equal(t, []money.Amount{30, 0}, []money.Amount{books[0].Balance(), books[1].Balance()})
}

func TestAnOccurrenceThatARestoreLostIsMadeUpAtThePriceOfItsOwnDay(t *testing.T) {
	lost := joinOn(t, in2027(3, 3), installment.Schedule{Cron: "0 9 25 * *"})
	lost.liveTo(in2027(3, 26))

	m := joinOn(t, in2027(3, 3), installment.Schedule{Cron: "0 9 25 * *"})
	require.NoError(t, m.Amend(m.step(), installment.ScheduleAmendment{From: in2027(4, 1), Amount: 35}))

	m.CatchUp, m.now = installment.Latest, m.now.AddDate(0, 2, 0)
	m.wake()
	require.Equal(t, []string{"Apr 25 35"}, m.bills())

	charge := installment.Charge{Installment: lost.made[0].ID, Attempt: 1, Amount: 30}
	payer := &installment.Payer{Unmatched: []installment.UnmatchedCharge{{Charge: charge, Holds: true}}}

	books, err := m.ReplaySkipped(m.step(), "acme", payer, nil, func(installment.PlanID) bool { return false })
	require.NoError(t, err)
	require.Len(t, books, 1)
	require.EqualValues(t, 30, books[0].Plan.Total)
}

func TestDoubtedOccurrencesLeaveTheCountToOneThatALostBankFileTookAhead(t *testing.T) {
	lost := joinOn(t, in2027(3, 3), installment.Schedule{Cron: "0 9 * * *"})
	lost.liveTo(in2027(3, 9))

	filed := lost.made[len(lost.made)-1].ID
	payer := &installment.Payer{Unmatched: []installment.UnmatchedCharge{{Charge: installment.Charge{Installment: filed}, Holds: true}}}

	m := joinOn(t, in2027(3, 3), installment.Schedule{Cron: "0 9 * * *", Count: 3})
	m.now = m.now.AddDate(0, 0, 5)

	doubted, err := m.Replay(m.step(), "bank", payer, true)
	require.NoError(t, err)
	require.Len(t, doubted, 2)

	ahead, err := m.ReplayAhead(m.step(), "bank", payer)
	require.NoError(t, err)
	require.Len(t, ahead, 1)
	require.Equal(t, filed, ahead[0].Installments[0].ID)
}
