package httpgateway_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/gateway/fakegateway"
	"github.com/tranche-billing/tranche/internal/gateway/gatewaytest"
	"github.com/tranche-billing/tranche/internal/gateway/httpgateway"
)

func TestConformance(t *testing.T) {
	gatewaytest.Run(t, func(t *testing.T, clock *gatewaytest.Clock) gatewaytest.Subject {
		fake := fakegateway.New(fakegateway.Options{Now: clock.Now, KeyLifetime: 24 * time.Hour})
		fake.Always("tok_low", fakegateway.Declined("insufficient_funds", installment.RetryLater))
		fake.Always("tok_stolen", fakegateway.Declined("stolen_card", installment.RetryNever))
		fake.Always("tok_expired", fakegateway.Declined("expired_card", installment.RetryCustomer))
		fake.Always("tok_debit", fakegateway.Pending())
		fake.Always("tok_lost", fakegateway.Behaviour{LoseAnswer: true})

		_, server := connect(t, fake)
		adapter, err := httpgateway.New(httpgateway.Options{URL: server.URL + "/", Secret: fakegateway.Secret, KeyLifetime: 24 * time.Hour})
		require.NoError(t, err)

		return gatewaytest.Subject{
			Gateway: adapter,
			Works:   "tok_1", LowFunds: "tok_low", Stolen: "tok_stolen", Expired: "tok_expired", Debit: "tok_debit", Lost: "tok_lost",
			Made: fake.Count,
			Settle: func(id string) (http.Header, []byte) {
				event := fake.Event(fake.Settle(id))
				return event.Header, event.Body
			},
		}
	})
}
