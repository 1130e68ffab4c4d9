package stripe_test

import (
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/gateway"
	"github.com/tranche-billing/tranche/internal/gateway/fakestripe"
	"github.com/tranche-billing/tranche/internal/gateway/gatewaytest"
	"github.com/tranche-billing/tranche/internal/testdb"
)

// stripe-mock keeps no state, so it cannot lead the adapter down its later paths. The fake does
// that, and every request that it received is then put to stripe-mock.
func TestEveryRequestPassesStripeMock(t *testing.T) {
	mock := os.Getenv("TRANCHE_TEST_STRIPE_MOCK")
	if mock == "" {
		testdb.Absent(t, "stripe-mock", testdb.StartServers)
	}

	requests := makeEveryRequest(t)
	routes := map[string]bool{}

	for _, sent := range requests {
		status, body := putToMock(t, mock, sent)
		assert.Equal(t, http.StatusOK, status, "%s %s %v: %s", sent.Method, sent.Path, sent.Form, body)

		routes[sent.Method+strings.TrimRight(sent.Path, "0123456789")] = true
	}

	assert.Len(t, routes, 11, "every route of the fake")

	requests[0].Form.Set("no_such_parameter", "1")
	status, _ := putToMock(t, mock, requests[0])
	assert.Equal(t, http.StatusBadRequest, status, "stripe-mock does check")
}

func makeEveryRequest(t *testing.T) []fakestripe.Request {
	t.Helper()

	a := open(t, fakestripe.Method{})
	id := a.charge(request).ID
	a.charge(request)
	a.charge(gatewaytest.Request("inst_2", "cus_2:pm_1"))

	for _, kind := range []installment.MethodKind{installment.ACH, installment.SEPA} {
		debit := gatewaytest.Request(installment.ID(kind), token)
		debit.Kind, debit.Mandate = kind, "mandate_1"
		a.charge(debit)
	}

	for range 2 {
		_, err := a.Refund(t.Context(), installment.RefundRequest{Key: "r1", Charge: id, Amount: 100, Currency: "USD"})
		require.NoError(t, err)
	}

	_, err := a.List(t.Context(), a.clock.Now(), id)
	require.NoError(t, err)

	_, err = a.ListBalance(t.Context(), gateway.BalanceQuery{Payout: "po_1", Since: a.clock.Now(), Until: a.clock.Now().Add(time.Hour)})
	require.NoError(t, err)

	setup, err := a.StartSetup(t.Context(), setupRequest)
	require.NoError(t, err)

	_, err = a.ReadSetup(t.Context(), setup.ID)
	require.NoError(t, err)

	return a.fake.Requests()
}

func putToMock(t *testing.T, mock string, sent fakestripe.Request) (int, string) {
	t.Helper()

	address, form := mock+sent.Path, sent.Form.Encode()
	if sent.Method == http.MethodGet {
		address, form = address+"?"+form, ""
	}

	again, err := http.NewRequestWithContext(t.Context(), sent.Method, address, strings.NewReader(form))
	require.NoError(t, err)

	again.Header = sent.Header

	response, err := http.DefaultClient.Do(again)
	require.NoError(t, err)
	defer response.Body.Close()

	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)

	return response.StatusCode, string(body)
}
