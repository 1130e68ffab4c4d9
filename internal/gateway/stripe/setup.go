package stripe

import (
	"context"
	"errors"
	"strings"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/gateway"
)

// StartSetup implements gateway.MethodCollector with a Checkout Session, which charges nothing.
func (g *Gateway) StartSetup(ctx context.Context, request gateway.SetupRequest) (gateway.Setup, error) {
	customer, _, err := splitToken(request.Replaces)
	if err != nil {
		return gateway.Setup{}, err
	}

	params := &sdk.CheckoutSessionCreateParams{
		Mode:               new(string(sdk.CheckoutSessionModeSetup)),
		Customer:           &customer,
		Currency:           new(stripeCurrency(request.Currency)),
		PaymentMethodTypes: []*string{new(methodTypes[request.Kind])},
		SuccessURL:         new(strings.ReplaceAll(request.SuccessURL, gateway.SetupIDPlaceholder, "{CHECKOUT_SESSION_ID}")),
	}

	if request.CancelURL != "" {
		params.CancelURL = &request.CancelURL
	}

	if request.Reference != "" {
		params.ClientReferenceID = &request.Reference
	}

	ctx, cancel := g.bound(ctx)
	defer cancel()

	session, err := g.client.V1CheckoutSessions.Create(ctx, params)
	if err != nil {
		return gateway.Setup{}, explain(err)
	}

	return setupOf(session), nil
}

// ReadSetup implements gateway.MethodCollector.
func (g *Gateway) ReadSetup(ctx context.Context, id string) (gateway.Setup, error) {
	if !strings.HasPrefix(id, "cs_") {
		return gateway.Setup{}, errors.New("a Checkout Session's id starts with cs_")
	}

	ctx, cancel := g.bound(ctx)
	defer cancel()

	session, err := g.client.V1CheckoutSessions.Retrieve(ctx, id, &sdk.CheckoutSessionRetrieveParams{
		Expand: []*string{new("setup_intent.payment_method")},
	})
	if err != nil {
		return gateway.Setup{}, explain(err)
	}

	return setupOf(session), nil
}

func setupOf(session *sdk.CheckoutSession) gateway.Setup {
	setup := gateway.Setup{ID: session.ID, URL: session.URL, Reference: session.ClientReferenceID, ExpiresAt: instant(session.ExpiresAt)}

	intent := session.SetupIntent
	if intent == nil || intent.Status != sdk.SetupIntentStatusSucceeded || intent.PaymentMethod == nil || session.Customer == nil {
		return setup
	}

	setup.Token = installment.Token(session.Customer.ID + ":" + intent.PaymentMethod.ID)
	setup.Kind = kindOf(string(intent.PaymentMethod.Type))

	if intent.Mandate != nil {
		setup.Mandate = intent.Mandate.ID
	}

	return setup
}
