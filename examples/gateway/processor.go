package main

// process is where the money would move. This one decides by the token.
//
// Give your processor the idempotency key. If it does not answer, answer Tranche with a 5xx and
// not with a decline: Tranche then asks again under the same key.
func process(request chargeRequest) (status string, reason *decline) {
	switch request.Token {
	case "tok_decline":
		return "declined", &decline{Code: "insufficient_funds", Retry: "later"}
	case "tok_stolen":
		return "declined", &decline{Code: "stolen_card", Retry: "never"}
	case "tok_expired":
		return "declined", &decline{Code: "expired_card", Retry: "customer"}
	case "tok_pending":
		return "pending", nil
	default:
		return "succeeded", nil
	}
}
