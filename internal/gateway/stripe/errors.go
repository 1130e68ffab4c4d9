package stripe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/tranche-billing/tranche/internal/gateway"
)

var errMalformed = errors.New("the answer from Stripe is malformed")

// explain rewrites an error of stripe-go, whose text can quote a token, a key or a whole answer.
func explain(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}

	answer, ok := errors.AsType[*sdk.Error](err)
	if !ok {
		for _, plain := range []error{context.DeadlineExceeded, context.Canceled} {
			if errors.Is(err, plain) {
				return plain
			}
		}

		return errMalformed
	}

	summary := fmt.Sprintf("Stripe answered %d %s", answer.HTTPStatusCode, cmp.Or(string(answer.Code), string(answer.Type)))

	switch status := answer.HTTPStatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("%w: %s: check the API key and its permissions", gateway.ErrNotSent, summary)
	case status == http.StatusTooManyRequests && answer.Code != sdk.ErrorCodeLockTimeout:
		return fmt.Errorf("%w: %s", gateway.ErrNotSent, summary)
	default:
		return errors.New(summary)
	}
}

// unknown is for a lookup that fails after a write has run. It drops ErrNotSent from the chain,
// since that is true only of the lookup.
func unknown(err error) error {
	return fmt.Errorf("check the outcome at Stripe: %v", err)
}

// rejection returns Stripe's answer if it turned the request down, for its content or its key.
func rejection(err error) (*sdk.Error, bool) {
	answer, ok := errors.AsType[*sdk.Error](err)
	if !ok {
		return nil, false
	}

	status := answer.HTTPStatusCode

	return answer, status == http.StatusBadRequest || status == http.StatusPaymentRequired || status == http.StatusNotFound
}

// provesUnused is false when the rejection says that an earlier request ran under the same key.
func provesUnused(rejected *sdk.Error) bool {
	return rejected.Type != sdk.ErrorTypeIdempotency && rejected.Code != sdk.ErrorCodeIdempotencyKeyInUse
}

func isMissing(err error) bool {
	answer, ok := errors.AsType[*sdk.Error](err)
	return ok && answer.Code == sdk.ErrorCodeResourceMissing
}

func isReplay(response *sdk.APIResponse) bool {
	return response != nil && response.Header.Get("Idempotent-Replayed") == "true"
}
