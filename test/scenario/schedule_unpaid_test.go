package scenario

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/fakegateway"
)

// subscribe makes a schedule of 19.00 on the 1st of each month, and goes to noon of its first day.
func subscribe(s *apptest.Service, fields object) schedule {
	s.T.Helper()

	made := makeSchedule(s, with(object{"cron": "0 9 1 * *", "amount": 1900}, fields))
	s.Advance("2027-01-01T12:00:00Z")

	return made
}

// steer makes a change to a schedule that must be answered 200, and waits for all that follows.
func steer(s *apptest.Service, r schedule, action string, body object) {
	s.T.Helper()
	s.Post(r.path(action), orEmpty(body)).Expect(http.StatusOK)
	s.Settle()
}

func installmentsOf(s *apptest.Service, r schedule) []apptest.Installment {
	s.T.Helper()

	page := s.Get("/v1/installments?limit=100&schedule_id=" + r.ID).Expect(http.StatusOK)

	return apptest.Decode[apptest.List[apptest.Installment]](page).Data
}

func newCard(token string) object { return object{"payment_method": apptest.Method(token)} }

func requireLeftToAPerson(s *apptest.Service, r schedule) apptest.Installment {
	s.T.Helper()

	left := requireStatus(s, "failed", installmentsOf(s, r)[0])
	require.Equal(s.T, "schedule_cancelled", left.StoppedBy)
	require.EqualValues(s.T, 1900, left.Balance)
	require.Contains(s.T, string(s.Get("/v1/exceptions").Body), left.ID)
	s.Verify()

	return left
}

func TestCancellingAScheduleEndsItsRetriesAndLeavesTheDebtToAPerson(t *testing.T) {
	for name, fields := range map[string]object{"endless": nil, "after its last occurrence": {"count": 1}} {
		t.Run(name, func(t *testing.T) {
			s := start(t, "")
			s.Gateway.Script("tok_1", noFunds, noFunds)
			made := subscribe(s, fields)

			s.Restart("")
			steer(s, made, "/cancel", nil)
			s.Advance("2027-03-01")
			require.Equal(t, 1, s.Gateway.Count())

			left := requireLeftToAPerson(s, made)
			s.Post(left.Path("reschedule"), object{"due_date": "2027-03-05"}).Problem(http.StatusConflict)
			s.Post("/v1/plans/"+left.PlanID+"/spread", object{"count": 2}).Problem(http.StatusConflict)

			// A person's try is one try.
			s.Post(left.Path("charge"), nil).Expect(http.StatusAccepted)
			s.Advance("2027-04-01")
			require.Equal(t, 2, s.Gateway.Count())

			s.Post(requireLeftToAPerson(s, made).Path("charge"), nil).Expect(http.StatusAccepted)
			s.Settle()
			requireStatus(s, "paid", left)
		})
	}
}

func TestNothingRestartsWhatACancelledScheduleLeft(t *testing.T) {
	for name, c := range map[string]struct {
		first fakegateway.Behaviour
		then  func(*apptest.Service, apptest.Installment)
	}{
		"a late decline": {fakegateway.Pending(), func(s *apptest.Service, _ apptest.Installment) {
			s.SendEvent(s.Gateway.Decline(onlyCharge(s).ID, "insufficient_funds", installment.RetryLater))
		}},
		"a return": {fakegateway.Behaviour{}, func(s *apptest.Service, _ apptest.Installment) {
			s.SendEvent(s.Gateway.Return(onlyCharge(s).ID, "insufficient_funds", installment.RetryLater))
		}},
		"a refund that is owed again": {fakegateway.Behaviour{}, func(s *apptest.Service, i apptest.Installment) {
			s.Post(i.Path("refund"), object{"owed_again": true}).Expect(http.StatusAccepted)
		}},
		"a reversed cheque": {noFunds, func(s *apptest.Service, i apptest.Installment) {
			plan := apptest.Plan{ID: i.PlanID}
			s.Post(plan.Path("payments", cheque(s, plan, 1900), "reverse"), nil).Expect(http.StatusOK)
		}},
		"an unblock": {stolen, func(s *apptest.Service, i apptest.Installment) {
			s.Post("/v1/payment-methods/"+i.MethodID+"/unblock", nil).Expect(http.StatusOK)
		}},
		"a new method": {stolen, func(s *apptest.Service, i apptest.Installment) {
			s.Post("/v1/payers/"+i.PayerID+"/payment-method", newCard("tok_2")).Expect(http.StatusOK)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, "")
			s.Gateway.Script("tok_1", c.first)
			made := subscribe(s, nil)

			s.Restart("")
			steer(s, made, "/cancel", nil)
			c.then(s, installmentsOf(s, made)[0])
			s.Settle()
			requireLeftToAPerson(s, made)

			s.Advance("2027-03-01")
			require.Equal(t, 1, s.Gateway.Count())
		})
	}
}

func TestARequestThatWasLostIsNotSentAgainAfterItsScheduleIsStopped(t *testing.T) {
	for _, action := range []string{"/cancel", "/pause"} {
		t.Run(action, func(t *testing.T) {
			s := start(t, "")
			s.Gateway.Always("tok_1", lostRequest)
			made := subscribe(s, nil)

			steer(s, made, action, nil)
			s.Gateway.Always("tok_1", fakegateway.Behaviour{})
			s.Advance("2027-01-05")

			require.Zero(t, s.Gateway.Count())
		})
	}
}

// The release that made such stores left a schedule's installments alone.
func TestRetriesStopInAStoreWhoseScheduleWasCancelledWithoutThem(t *testing.T) {
	s := start(t, "")
	s.Gateway.Always("tok_1", noFunds)
	made := subscribe(s, nil)

	s.Exec("UPDATE schedules SET status = 'cancelled', next_at = 0")
	s.Restart("")
	s.Advance("2027-03-01")

	require.Equal(t, 1, s.Gateway.Count())
	requireLeftToAPerson(s, made)
}

func TestPausingAScheduleHoldsItsRetriesAndWhatComesBack(t *testing.T) {
	s := start(t, "")
	s.Gateway.Script("tok_1", fakegateway.Behaviour{}, noFunds)
	made := subscribe(s, nil)
	s.Advance("2027-02-01T12:00:00Z")

	steer(s, made, "/pause", nil)
	s.SendEvent(s.Gateway.Return(s.Gateway.Charges()[0].ID, "insufficient_funds", installment.RetryLater))
	require.Equal(t, map[string]int{"paused": 2}, s.Summary())
	s.Verify()

	s.Advance("2027-03-10T12:00:00Z")
	steer(s, made, "/resume", nil)
	s.Advance("2027-03-20")

	require.Equal(t, []string{"2027-03-10T12:00Z", "2027-03-11T09:00Z"}, s.ChargeTimes()[2:])
	require.Equal(t, map[string]int{"paid": 2}, s.Summary())
}

func TestASchedulesPauseAndThatOfOneOfItsInstallmentsEndApart(t *testing.T) {
	s := start(t, "")
	s.Gateway.Script("tok_1", noFunds)
	made := subscribe(s, object{"count": 1})
	own := apptest.Plan{ID: installmentsOf(s, made)[0].PlanID}

	act(s, own, "pause", nil)
	steer(s, made, "/pause", nil)
	steer(s, made, "/resume", nil)
	s.Advance("2027-01-10")

	steer(s, made, "/pause", nil)
	act(s, own, "resume", nil)
	s.Advance("2027-01-20")
	require.Equal(t, 1, s.Gateway.Count())

	steer(s, made, "/resume", nil)
	require.EqualValues(t, 1900, s.Gateway.Collected())
	require.Equal(t, "completed", rereadSchedule(s, made).Status)
}

func TestASchedulesNewCardTakesItsRetries(t *testing.T) {
	for name, c := range map[string]struct {
		first fakegateway.Behaviour
		then  func(*fakegateway.Server, string, string, installment.DeclineClass) installment.Charge
	}{
		"declined":               {first: noFunds},
		"not to be retried":      {first: fakegateway.Declined("do_not_try_again", installment.RetryStop)},
		"in flight":              {fakegateway.Pending(), (*fakegateway.Server).Decline},
		"paid and then returned": {fakegateway.Behaviour{}, (*fakegateway.Server).Return},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, "")
			s.Gateway.Always("tok_1", c.first)
			made := subscribe(s, nil)
			steer(s, made, "", newCard("tok_2"))

			if c.then != nil {
				s.SendEvent(c.then(s.Gateway, onlyCharge(s).ID, "insufficient_funds", installment.RetryLater))
			}

			s.Advance("2027-01-20")
			require.Equal(t, []installment.Token{"tok_1", "tok_2"}, tokensCharged(s))
			s.Verify()
		})
	}
}

func TestADryRunOfAScheduleLeavesItsInstallmentsAlone(t *testing.T) {
	s := start(t, "")
	s.Gateway.Script("tok_1", noFunds)
	made := subscribe(s, nil)

	steer(s, made, "/cancel", object{"dry_run": true})
	s.Wait(24 * time.Hour)

	require.EqualValues(t, 1900, s.Gateway.Collected())
}

func TestSpreadingAnOccurrenceLeavesItOnTheMethodThatAPersonChose(t *testing.T) {
	s := start(t, "")
	s.Gateway.Always("tok_1", noFunds)
	s.Gateway.Always("tok_2", noFunds)
	r := subscribe(s, nil)
	steer(s, r, "", newCard("tok_2"))

	plan := apptest.Decode[apptest.Plan](s.Get("/v1/plans/" + installmentsOf(s, r)[0].PlanID))
	act(s, plan, "payment-method", newCard("tok_1"))
	act(s, plan, "spread", object{"count": 3, "start": "2027-01-10"})

	before := len(s.Gateway.Calls(fakegateway.ChargeCall))
	s.Advance("2027-01-10T12:00:00Z")

	calls := s.Gateway.Calls(fakegateway.ChargeCall)[before:]
	require.Len(t, calls, 1)
	require.EqualValues(t, "tok_1", calls[0].Request.Token)
}

func TestAReturnedOccurrenceFollowsThePayersNewCard(t *testing.T) {
	s := start(t, "")
	r := subscribe(s, nil)
	paid := requireStatus(s, "paid", installmentsOf(s, r)[0])
	s.Post("/v1/payers/"+paid.PayerID+"/payment-method", newCard("tok_2")).Expect(http.StatusOK)

	s.Post(paid.Path("refund"), object{"owed_again": true}).Expect(http.StatusAccepted)
	s.Advance("2027-01-04")

	calls := s.Gateway.Calls(fakegateway.ChargeCall)
	require.Len(t, calls, 2)
	require.EqualValues(t, "tok_2", calls[1].Request.Token)
}
