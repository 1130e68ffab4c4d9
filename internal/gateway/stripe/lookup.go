package stripe

import (
	"context"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/gateway"
)

// Find implements gateway.Gateway, among the intents of the token's customer. It lists and does
// not search, because a search can be an hour behind.
func (g *Gateway) Find(ctx context.Context, request installment.Request) ([]installment.Charge, error) {
	// Nothing was ever sent with a malformed token.
	customer, _, _ := splitToken(request.Token)
	if customer == "" {
		return nil, nil
	}

	ctx, cancel := g.bound(ctx)
	defer cancel()

	intents, err := everyPage(g.intents(ctx, sdk.PaymentIntentListParams{Customer: &customer}), intentID)
	if isMissing(err) && g.neverExisted(ctx, customer) {
		return nil, nil
	}

	if err != nil {
		return nil, explain(err)
	}

	var found []installment.Charge

	for _, intent := range intents {
		if intent.Metadata[installmentField] != string(request.Installment) {
			continue
		}

		charge, err := g.wholeCharge(ctx, intent)
		if err != nil {
			return nil, err
		}

		found = append(found, charge)
	}

	return found, nil
}

// neverExisted is false for a deleted customer, which Stripe still returns and which may have paid.
func (g *Gateway) neverExisted(ctx context.Context, customer string) bool {
	_, err := g.client.V1Customers.Retrieve(ctx, customer, nil)
	return isMissing(err)
}

// List implements gateway.Gateway, newest first. A page of others' intents is empty but has a Next.
// Each refunded or disputed intent has a timeout of its own, or a page full of them could never be read.
func (g *Gateway) List(ctx context.Context, since time.Time, cursor string) (gateway.Page, error) {
	bounded, cancel := g.bound(ctx)
	defer cancel()

	intents, next, err := onePage(g.intents(bounded, sdk.PaymentIntentListParams{CreatedRange: between(since, time.Time{})}), intentID, cursor)
	if err != nil {
		return gateway.Page{}, explain(err)
	}

	page := gateway.Page{Next: next}

	for _, intent := range intents {
		charge, ours := chargeOf(intent)
		if !ours {
			continue
		}

		if latest := intent.LatestCharge; latest != nil && (latest.Disputed || latest.AmountRefunded > 0) {
			if charge, err = g.wholeCharge(ctx, intent); err != nil {
				return gateway.Page{}, err
			}
		}

		page.Charges = append(page.Charges, charge)
	}

	return page, nil
}

func (g *Gateway) intents(ctx context.Context, filter sdk.PaymentIntentListParams) lister[sdk.PaymentIntent] {
	filter.Expand = []*string{new("data.latest_charge")}

	return func(params sdk.ListParams) *sdk.V1List[*sdk.PaymentIntent] {
		filter.ListParams = params
		return g.client.V1PaymentIntents.List(ctx, &filter)
	}
}

func intentID(intent *sdk.PaymentIntent) string { return intent.ID }

// between leaves out a bound that is zero.
func between(since, until time.Time) *sdk.RangeQueryParams {
	return &sdk.RangeQueryParams{GreaterThanOrEqual: max(since.Unix(), 0), LesserThan: max(until.Unix(), 0)}
}
