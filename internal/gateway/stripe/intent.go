package stripe

import (
	"cmp"
	"context"
	"strconv"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/tranche-billing/tranche/domain/installment"
)

// chargeOf reads an intent, without its refunds and disputes. It reports false if it is not ours.
func chargeOf(intent *sdk.PaymentIntent) (installment.Charge, bool) {
	attempt, err := strconv.Atoi(intent.Metadata[attemptField])
	if err != nil || attempt < 1 || intent.ID == "" || intent.Metadata[installmentField] == "" {
		return installment.Charge{}, false
	}

	charge := installment.Charge{
		ID:          intent.ID,
		Installment: installment.ID(intent.Metadata[installmentField]),
		Attempt:     attempt,
		Payer:       intent.Metadata[payerField],
		Amount:      fromStripe(cmp.Or(intent.AmountReceived, intent.Amount), intent.Currency),
		Currency:    isoCurrency(intent.Currency),
	}

	// An intent does not say when a bank debit ended. A card's outcome is as old as the intent.
	if !isBankDebit(intent) || intent.Status == sdk.PaymentIntentStatusProcessing {
		charge.ChangedAt = instant(intent.Created)
	}

	switch last := failureOfUnpaid(intent); {
	case intent.Status == sdk.PaymentIntentStatusSucceeded:
		charge.Status = installment.ChargeSucceeded
	case intent.Status == sdk.PaymentIntentStatusProcessing:
		charge.Status = installment.ChargePending
	case last != failure{}:
		charge.Status, charge.Decline = installment.ChargeDeclined, last.decline()
	default:
		// Such an intent may still be completed, by Stripe or by a person.
		charge.Status = installment.ChargeTroubled
		charge.Problem = "The PaymentIntent is " + string(intent.Status) + ", and has neither failed nor been paid."
	}

	return charge, true
}

func failureOfUnpaid(intent *sdk.PaymentIntent) failure {
	switch intent.Status {
	case sdk.PaymentIntentStatusRequiresPaymentMethod:
		return failureOf(intent)
	case sdk.PaymentIntentStatusCanceled:
		return cmp.Or(failureOf(intent), failure{Code: "canceled"})
	default:
		return failure{}
	}
}

// retrieve returns stripe-go's own error.
func (g *Gateway) retrieve(ctx context.Context, id string) (*sdk.PaymentIntent, error) {
	return g.client.V1PaymentIntents.Retrieve(ctx, id, &sdk.PaymentIntentRetrieveParams{Expand: []*string{new("latest_charge")}})
}

// wholeCharge adds the refunds and disputes, which leave no mark on an intent's status.
func (g *Gateway) wholeCharge(ctx context.Context, intent *sdk.PaymentIntent) (installment.Charge, error) {
	charge, ours := chargeOf(intent)
	if !ours {
		return installment.Charge{}, errMalformed
	}

	if charge.Status != installment.ChargeSucceeded {
		return charge, nil
	}

	ctx, cancel := g.bound(ctx)
	defer cancel()

	refunds, err := g.refundsOf(ctx, intent.ID)
	if err != nil {
		return installment.Charge{}, explain(err)
	}

	charge.Refunds = refunds

	disputes, err := everyPage(func(params sdk.ListParams) *sdk.V1List[*sdk.Dispute] {
		return g.client.V1Disputes.List(ctx, &sdk.DisputeListParams{ListParams: params, PaymentIntent: &intent.ID})
	}, func(dispute *sdk.Dispute) string { return dispute.ID })
	if err != nil {
		return installment.Charge{}, explain(err)
	}

	for _, dispute := range disputes {
		applyDispute(&charge, dispute, isBankDebit(intent))
	}

	return charge, nil
}

func isBankDebit(intent *sdk.PaymentIntent) bool {
	return len(intent.PaymentMethodTypes) == 1 && kindOf(intent.PaymentMethodTypes[0]) != installment.Card
}

func instant(seconds int64) time.Time {
	if seconds == 0 {
		return time.Time{}
	}

	return time.Unix(seconds, 0).UTC()
}
