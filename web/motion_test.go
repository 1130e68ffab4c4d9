package web_test

import (
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/app"
	"github.com/tranche-billing/tranche/internal/config"
	"github.com/tranche-billing/tranche/internal/gateway/httpgateway"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
	"github.com/tranche-billing/tranche/internal/testkit/fakegateway"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
	"github.com/tranche-billing/tranche/persistence/books/query"
)

func withoutLookups(g *config.Gateway) {
	g.Own.(*httpgateway.Options).Lookups, g.KeyLifetime = false, 0
}

// chargeOf makes a single payment of 22.00 for a payer of its own, and lets it be charged if it is due.
func (s *story) chargeOf(name string, fields object) (item apptest.Installment, path string) {
	fields["payer"], fields["payment_method"] = object{"external_id": name}, apptest.Method("tok_"+name)
	if fields["amount"] == nil {
		fields["amount"] = 2200
	}

	item = s.Enqueue(fields)
	s.Settle()

	return s.Reread(item), "/installments/" + string(item.ID)
}

// answers checks the notice of the last action, and its colour.
func (s *story) answers(tone, text string) {
	s.t.Helper()
	assert.Contains(s.t, s.page.Text("p.notice."+tone), text, s.page.Text("p.notice"))
}

func (s *story) sendRefund(path, amount string) {
	s.t.Helper()
	s.page.Go(path + "/refund")
	s.page.Fill("Amount", amount)
	s.click("Preview")
	s.click("Send refund")
}

func TestMoneyInMotionShowsItsAmountAndItsState(t *testing.T) {
	t.Parallel()

	s := beginStory(t, apptest.Options{Acme: withoutLookups, Configure: func(o *app.Options) {
		apptest.Banks(t, "notice_days: 0")(o)
		o.Config.Approvals.RefundsOver = map[money.Currency]money.Amount{"USD": 50000, "EUR": 50000}
	}})
	page := s.page

	s.chapter("a failed refund is offered again for its own amount", func(t *testing.T) {
		item, path := s.chargeOf("failed", object{})
		s.Gateway.SetRefundStatus(installment.RefundFailed)
		s.sendRefund(path, "5")
		s.answers("bad", "The refund of $5.00 failed.")
		page.Inspect("refund-failed")

		page.Go("/exceptions")
		s.click("$5.00")
		s.shows("A refund of $5.00 failed")
		s.click("Refund")
		require.Equal(t, "5.00", page.Value("Amount"))

		s.Gateway.SetRefundStatus(installment.RefundSucceeded)
		s.click("Send refund")
		s.answers("good", "The refund of $5.00 succeeded.")
		assert.EqualValues(t, 500, s.Gateway.ChargesFor(item.ID)[0].Refunds[1].Amount)
		assert.Empty(t, s.Reread(item).Flag)
	})

	s.chapter("a pending refund is on every page, and cannot be sent twice", func(t *testing.T) {
		item, path := s.chargeOf("pending", object{})
		s.Gateway.SetRefundStatus(installment.RefundPending)
		s.sendRefund(path, "5")
		s.answers("info", "The refund of $5.00 is pending.")

		for _, each := range []string{path + "/refund", path, "/payers/" + item.PayerID, "/plans/" + item.PlanID} {
			page.Go(each)
			assert.Regexp(t, `On its way .*Refund re_\d+ \$5\.00 Pending`, page.Text("main"), each)
		}

		s.shows("Refund asked for $5.00")
		page.Inspect("refund-pending-plan")
		page.Go(path + "/refund")
		assert.Empty(t, page.Value("Amount"))
		s.shows("At most $17.00.")
		page.Inspect("refund-pending-form")

		assert.Contains(t, string(s.Get(item.Path()).Body), `"refunding":500,"refundable":1700`)
		s.Post(item.Path("refund"), object{"amount": 2200}).Problem(http.StatusUnprocessableEntity)
	})

	s.chapter("an outcome names the refund that it settles", func(t *testing.T) {
		item, path := s.chargeOf("silent", object{})
		s.Gateway.SetRefundStatus(installment.RefundSucceeded)
		s.Gateway.LoseRefundAnswers(2)
		s.sendRefund(path, "5")
		s.answers("warning", "The refund of $5.00 has had no answer.")
		s.sendRefund(path, "3")
		s.Wait(time.Minute)

		page.Go(path)
		s.shows("$5.00 No answer yet", "$3.00 No answer yet")
		s.click("Give the outcome")
		s.fill(values{"Which refund": "Refund of $3.00", "What the gateway shows": "It succeeded", "Reference": "seen"})
		s.click("Preview")
		page.Inspect("refund-outcome")
		s.click("Record outcome")
		s.answers("good", "The outcome is recorded. The refund of $3.00 succeeded.")

		s.click("Give the outcome")
		s.shows("This settles the refund of $5.00.")
		assert.Contains(t, string(s.Get(item.Path()).Body), `"refunded":300,"refunding":500`)
		assert.Regexp(t, `(?s),refunded,refunding\b.*,3\.00,5\.00\b`, string(s.Get("/v1/exports/installments?payer_id="+item.PayerID).Body))
	})

	s.chapter("an unanswered refund is what a person is sent to, beside a pending charge", func(t *testing.T) {
		item, path := s.chargeOf("beside", object{})
		s.Gateway.LoseRefundAnswers(1)
		s.sendRefund(path, "7")
		s.Wait(time.Minute)

		returned := s.Gateway.Return(s.Gateway.ChargesFor(item.ID)[0].ID, "insufficient_funds", installment.RetryLater)
		returned.Refunds = nil // which would settle it
		s.SendEvent(returned)
		s.Gateway.Script("tok_beside", fakegateway.Behaviour{Status: installment.ChargePending})
		page.Go(path + "/charge")
		s.click("Charge $22.00")
		require.EqualValues(t, installment.Pending, s.Reread(item).Status)

		assert.Contains(t, string(s.Get("/v1/exceptions").Body), "whether a refund of $7.00 was made")
		page.Go(path + "/resolve")
		s.shows("This settles the refund of $7.00.")
	})

	s.chapter("a charge whose reference a person gave can be refunded", func(t *testing.T) {
		s.Gateway.Script("tok_lost", fakegateway.Behaviour{LoseAnswer: true})
		item, path := s.chargeOf("lost", object{})

		page.Go(path + "/resolve")
		s.shows("This settles the charge of $22.00.")
		s.fill(values{"What the gateway shows": "It succeeded", "Reference": s.Gateway.ChargesFor(item.ID)[0].ID})
		s.click("Preview", "Record outcome")
		s.answers("good", "The charge of $22.00 succeeded.")

		s.sendRefund(path, "5")
		assert.Equal(t, installment.RefundSucceeded, s.Gateway.ChargesFor(item.ID)[0].Refunds[0].Status)
	})

	s.chapter("but not if the reference is another payer's charge", func(t *testing.T) {
		other, _ := s.chargeOf("other", object{})
		s.Gateway.Script("tok_mistaken", fakegateway.Behaviour{LoseAnswer: true})
		item, path := s.chargeOf("mistaken", object{})
		s.Post(item.Path("resolve"), object{"outcome": "succeeded", "reference": other.Attempts[0].ChargeID}).Expect(http.StatusOK)

		page.Go(path + "/refund")
		s.shows("the refund could go to the wrong payer")
		s.Post(item.Path("refund"), nil).Problem(http.StatusConflict)
		s.Settle()
		assert.Empty(t, s.Gateway.ChargesFor(other.ID)[0].Refunds)

		s.Post(other.Path("refund"), object{"amount": 100}).Expect(http.StatusAccepted)
		s.Settle()
		assert.Len(t, s.Gateway.ChargesFor(other.ID)[0].Refunds, 1)
	})

	s.chapter("Charge now says what came of it", func(*testing.T) {
		_, path := s.chargeOf("now", object{"due_date": "2027-02-01"})
		s.Gateway.Script("tok_now", noFunds)

		chargeNow := func() {
			page.Go(path + "/charge")
			s.click("Charge $22.00")
		}

		chargeNow()
		s.answers("bad", "The charge of $22.00 was declined.")

		s.Post("/v1/collection/pause", nil).Expect(http.StatusOK)
		chargeNow()
		s.answers("warning", "The charge of $22.00 has not been sent yet. All collection is stopped.")
		s.Post("/v1/collection/resume", nil).Expect(http.StatusOK)
		s.Settle()

		_, path = s.chargeOf("early", object{"due_date": "2027-02-01"})
		chargeNow()
		s.answers("good", "The charge of $22.00 succeeded.")
	})

	s.chapter("a payoff that is declined is not called done", func(*testing.T) {
		plan := monthly(s.Service, "payoff", "Sample Payer")
		s.Gateway.Script("tok_payoff", noFunds)
		page.Go("/plans/" + plan.ID + "/payoff")
		s.click("Charge $300.00")
		s.answers("bad", "The plan is not paid off. The charge of $300.00 was declined.")
	})

	s.chapter("a bank debit waits for a file, and then is in one", func(*testing.T) {
		item := s.Enqueue(object{"amount": 2200, "currency": "EUR", "payment_method": apptest.SEPAMandate(nil)})
		page.Go("/plans/" + item.PlanID)
		s.shows("€22.00 Waiting It goes in the next bank file.")

		s.Seal("euro")
		page.Go("/plans/" + item.PlanID)
		s.shows("€22.00 In a bank file The bank collects it on")
	})

	s.chapter("a bank debit's refund is paid by transfer, and recorded", func(t *testing.T) {
		item := s.Enqueue(object{"amount": 3300, "currency": "EUR", "payment_method": apptest.SEPAMandate(nil)})
		s.Seal("euro")
		s.Post(item.Path("resolve"), object{"outcome": "succeeded", "reference": "statement"}).Expect(http.StatusOK)
		s.Post(item.Path("refund"), nil).Problem(http.StatusConflict)

		page.Go("/installments/" + string(item.ID))
		s.click("Record a refund")
		s.shows("This moves no money.")
		page.Fill("Amount", "5")
		s.click("Preview")
		page.Inspect("refund-by-transfer")
		s.click("Record refund")
		s.answers("good", "The refund is recorded.")
		s.shows("Refunded €5.00")

		s.Post(item.Path("refund"), object{"amount": 800, "by_transfer": true, "owed_again": true}).Expect(http.StatusAccepted)
		assert.EqualValues(t, 800, s.Reread(item).Balance)
	})

	s.chapter("a refund that waits for approval shows, and its approval says what came of it", func(*testing.T) {
		item, path := s.chargeOf("large", object{"amount": 90000})
		s.Post(item.Path("refund"), nil).Expect(http.StatusAccepted)

		page.Go(path)
		s.shows("Waits for approval. Refund an installment · $900.00.")
		s.Gateway.SetRefundStatus(installment.RefundFailed)
		s.click("See the request", "Approve")
		s.answers("bad", "It is approved. The refund of $900.00 failed.")
	})

	s.chapter("a bulk charge shows each outcome", func(*testing.T) {
		item, _ := s.chargeOf("bulk", object{"due_date": "2027-02-01"})
		s.Gateway.Script("tok_bulk", noFunds)

		job := apptest.Decode[struct{ ID string }](s.Post("/v1/bulk-jobs", object{
			"action": "installment.charge", "filter": "payer_id=" + item.PayerID,
		}).Expect(http.StatusCreated))
		s.Settle()
		s.Post("/v1/bulk-jobs/"+job.ID+"/start", nil).Expect(http.StatusAccepted)
		s.Settle()

		page.Go("/bulk-jobs/" + job.ID)
		s.shows("Asked for 1", "The charge of $22.00 was declined.")
	})

	s.Verify()
}

func TestAChargeThatCouldNotConnectIsNotCalledSent(t *testing.T) {
	t.Parallel()

	testdb.Each(t, func(t *testing.T, dsn string) {
		var (
			own     *httpgateway.Options
			working string
		)

		s := beginStory(t, apptest.Options{DSN: dsn, Acme: withoutLookups, Configure: func(o *app.Options) {
			own = o.Config.Gateways["acme"].Own.(*httpgateway.Options)
			working, own.URL = own.URL, "http://"+refusing(t)
		}})
		item, path := s.chargeOf("away", object{})
		s.Advance("2027-01-02T00:30:00Z") // it is the next day's work too

		s.page.Go("/")
		s.shows("Waiting for a gateway", "1 charge could not be sent.", "Nothing needs a person")
		assert.NotContains(t, s.page.Text("main"), "Run complete")
		s.page.Inspect("not-sent-today")
		s.click("See what waits")
		s.shows("$22.00 Not sent")

		s.page.Go("/search?q=" + string(item.ID))
		assert.Contains(t, s.page.Text("table"), "Not sent")

		s.page.Go(path)
		s.shows("$22.00 Not sent", "Charge not sent")
		assert.NotRegexp(t, "Charge sent|Unknown|no definite answer", s.page.Text("main"))
		s.page.Inspect("not-sent")
		assert.Contains(t, string(s.Get(item.Path()).Body), `"not_sent":true`)

		assert.Equal(t, 1, strings.Count(string(s.Get("/v1/events").Body), "installment.unknown"), "however often it is tried")

		// An earlier release kept it as an exception.
		s.Exec("UPDATE installments SET trouble = 'unknown', trouble_amount = 2200")
		upgrade(s.Service)
		assert.Empty(t, troubleTotals(s.Service))

		own.URL = working
		s.Restart("")
		s.Wait(time.Hour)
		assert.Equal(t, "paid", s.Reread(item).Status)
		assert.Equal(t, []money.Amount{2200}, s.Charged())

		// It also kept a failed refund under its installment's amount.
		s.Gateway.SetRefundStatus(installment.RefundFailed)
		s.Post(item.Path("refund"), object{"amount": 500}).Expect(http.StatusAccepted)
		s.Settle()
		s.Exec("UPDATE installments SET trouble_amount = 2200")
		upgrade(s.Service)
		assert.Equal(t, []query.TroubleTotal{{Kind: "flagged", Currency: "USD", Count: 1, Amount: 500}}, troubleTotals(s.Service))
	})
}

// refusing is the address of a port that the test holds and does not listen on.
func refusing(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })

	connection, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = connection.Close() })

	return connection.LocalAddr().String()
}

// upgrade restarts with the mark that the migration leaves.
func upgrade(s *apptest.Service) {
	s.Exec("INSERT INTO settings (name, value) VALUES ('troubles', '')")
	s.Restart("")
}

func troubleTotals(s *apptest.Service) []query.TroubleTotal {
	totals, err := query.New(s.App.DB).TroubleTotals(s.T.Context())
	require.NoError(s.T, err)

	return totals
}

func TestANoticeOfAChargeUnderWayGoesWithItsOutcome(t *testing.T) {
	t.Parallel()

	s := beginStory(t, apptest.Options{Configure: func(o *app.Options) { o.OutcomePatience = time.Nanosecond }})
	s.page.HoldTimers()
	s.Gateway.Script("tok_slow", fakegateway.Behaviour{Hang: true})
	_, path := s.chargeOf("slow", object{"due_date": "2027-02-01"})

	s.page.Go(path + "/charge")
	s.click("Charge $22.00")
	assert.Regexp(t, `\$22\.00 (is still under way|has not been sent yet)`, s.page.Text("p.notice"))

	s.Await(map[string]int{"charging": 1})
	s.Gateway.Release()
	s.Settle()
	s.page.Elapse()

	s.shows("Paid")
	assert.Empty(t, s.page.Text("p.notice"))
}
