package stripe

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/gateway"
)

// The metadata that marks an intent or a refund as ours.
const (
	installmentField = "tranche_installment"
	attemptField     = "tranche_attempt"
	payerField       = "tranche_payer"
	refundKeyField   = "tranche_refund"
)

// Charge implements gateway.Gateway.
func (g *Gateway) Charge(ctx context.Context, request installment.Request) (installment.Charge, error) {
	params, reason := intentParams(request)
	if params == nil {
		return refused(request, reason), nil
	}

	ctx, cancel := g.bound(ctx)
	defer cancel()

	intent, err := g.client.V1PaymentIntents.Create(ctx, params)
	if rejected, ok := rejection(err); ok {
		return g.afterRejection(ctx, request, rejected)
	}

	if err != nil {
		return installment.Charge{}, explain(err)
	}

	charge, ours := chargeOf(intent)
	if !ours || !isFor(charge, request) {
		return installment.Charge{}, errMalformed
	}

	if !isReplay(intent.LastResponse) {
		return charge, nil
	}

	// A replay is the first answer again, however old.
	if intent, err = g.retrieve(ctx, intent.ID); err != nil {
		return installment.Charge{}, unknown(explain(err))
	}

	if charge, err = g.wholeCharge(ctx, intent); err != nil {
		return installment.Charge{}, unknown(err)
	}

	return charge, nil
}

// afterRejection trusts only a fresh decline. Stripe validates before it looks at the key, so any
// other rejection of a resend says nothing about the first send.
func (g *Gateway) afterRejection(ctx context.Context, request installment.Request, rejected *sdk.Error) (installment.Charge, error) {
	reason := failureIn(rejected.LastResponse).decline()

	intent := rejected.PaymentIntent
	if intent != nil && intent.Status == sdk.PaymentIntentStatusRequiresPaymentMethod && !isReplay(rejected.LastResponse) {
		if charge, ours := chargeOf(intent); ours && isFor(charge, request) {
			charge.Status, charge.Decline, charge.Problem = installment.ChargeDeclined, reason, ""
			return charge, nil
		}
	}

	charges, err := g.Find(ctx, request)
	if err != nil {
		return installment.Charge{}, unknown(err)
	}

	if charge, ok := weightiest(charges, request); ok {
		return charge, nil
	}

	if !provesUnused(rejected) || intent != nil {
		return installment.Charge{}, explain(rejected)
	}

	if slices.Contains(accountCodes, string(rejected.Code)) {
		return installment.Charge{}, fmt.Errorf("%w: %v: check the Stripe account", gateway.ErrNotSent, explain(rejected))
	}

	return refused(request, reason), nil
}

// weightiest picks the attempt's charge. If an expired key made several, a decline hides no other.
func weightiest(charges []installment.Charge, request installment.Request) (best installment.Charge, found bool) {
	for _, charge := range charges {
		if isFor(charge, request) && (!found || best.Status == installment.ChargeDeclined) {
			best, found = charge, true
		}
	}

	return best, found
}

// intentParams returns nil, and why, for a request that can never be sent.
// What it sends must not change between releases: Stripe refuses a key with other parameters.
func intentParams(request installment.Request) (*sdk.PaymentIntentCreateParams, installment.Decline) {
	customer, method, err := splitToken(request.Token)
	if err != nil {
		return nil, installment.Decline{Code: "invalid_token", Retry: installment.RetryNever}
	}

	amount, exact := toStripe(request.Amount, request.Currency)
	if !exact {
		return nil, installment.Decline{Code: "amount_not_chargeable", Retry: installment.RetryLater}
	}

	params := &sdk.PaymentIntentCreateParams{
		Params:             sdk.Params{IdempotencyKey: new(request.Key())},
		Amount:             &amount,
		Currency:           new(stripeCurrency(request.Currency)),
		Customer:           &customer,
		PaymentMethod:      &method,
		PaymentMethodTypes: []*string{new(methodTypes[request.Kind])},
		Confirm:            new(true),
		OffSession:         new(true),
		Metadata: map[string]string{
			installmentField: string(request.Installment),
			attemptField:     strconv.Itoa(request.Attempt),
			payerField:       request.Payer,
		},
	}

	// Any other reference is the merchant's own record of consent, which Stripe would refuse.
	if strings.HasPrefix(request.Mandate, "mandate_") {
		params.Mandate = &request.Mandate
	}

	return params, installment.Decline{}
}

// refused is the decline of a request that made no intent.
func refused(request installment.Request, reason installment.Decline) installment.Charge {
	return installment.Charge{
		ID:          "refused_" + request.Key(),
		Installment: request.Installment,
		Attempt:     request.Attempt,
		Payer:       request.Payer,
		Amount:      request.Amount,
		Currency:    request.Currency,
		Status:      installment.ChargeDeclined,
		Decline:     reason,
	}
}

func isFor(charge installment.Charge, request installment.Request) bool {
	return charge.Installment == request.Installment && charge.Attempt == request.Attempt
}
