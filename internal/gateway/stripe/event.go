package stripe

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/gateway"
)

// event is the little that is read from a webhook, so that its API version does not matter.
type event struct {
	Type     string `json:"type"`
	Created  int64  `json:"created"`
	Livemode bool   `json:"livemode"`
	Data     struct {
		Object struct {
			ID       string            `json:"id"`
			Object   string            `json:"object"`
			Intent   string            `json:"payment_intent"`
			Metadata map[string]string `json:"metadata"`
		} `json:"object"`
	} `json:"data"`
}

// announces is the status that each of these events dates.
var announces = map[string]installment.ChargeStatus{
	"payment_intent.succeeded":      installment.ChargeSucceeded,
	"payment_intent.payment_failed": installment.ChargeDeclined,
}

// ReadEvent implements gateway.Gateway. The event only says which intent to fetch, so a late one
// still yields the present state. If the fetch fails, so must the delivery: Stripe then repeats it.
func (g *Gateway) ReadEvent(ctx context.Context, header http.Header, body []byte) ([]installment.Charge, error) {
	if g.webhookSecret == "" || sdk.ValidatePayload(body, header.Get("Stripe-Signature"), g.webhookSecret) != nil {
		return nil, gateway.ErrBadSignature
	}

	var received event
	if json.Unmarshal(body, &received) != nil || received.Type == "" {
		return nil, fmt.Errorf("%w: it is not a Stripe event", gateway.ErrBadEvent)
	}

	id := received.intentID()
	if id == "" || received.Livemode != g.live {
		return nil, nil
	}

	ctx, cancel := g.bound(ctx)
	defer cancel()

	intent, err := g.retrieve(ctx, id)
	if isMissing(err) {
		return nil, nil
	}

	if err != nil {
		return nil, explain(err)
	}

	if _, ours := chargeOf(intent); !ours {
		return nil, nil
	}

	charge, err := g.wholeCharge(ctx, intent)
	if err != nil {
		return nil, err
	}

	if announces[received.Type] == charge.Status {
		charge.ChangedAt = instant(received.Created)
	}

	return []installment.Charge{charge}, nil
}

// intentID is empty for an event that cannot be about one of our charges.
func (e event) intentID() string {
	switch object := e.Data.Object; {
	case object.Object == "payment_intent" && object.Metadata[installmentField] != "":
		return object.ID
	case object.Object == "charge", object.Object == "refund", object.Object == "dispute":
		return object.Intent
	default:
		return ""
	}
}
