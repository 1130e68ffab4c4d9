package fakestripe

import (
	"net/http"
	"net/url"
)

type intent struct {
	object

	Received    int64    `json:"amount_received"`
	Customer    string   `json:"customer"`
	MethodTypes []string `json:"payment_method_types"`
	LastError   *Error   `json:"last_payment_error"`
	// LatestCharge is an id, unless it was expanded.
	LatestCharge any `json:"latest_charge"`

	charge *charge
}

type charge struct {
	object

	Intent      string            `json:"payment_intent"`
	Refunded    int64             `json:"amount_refunded"`
	Disputed    bool              `json:"disputed"`
	FailureCode string            `json:"failure_code,omitempty"`
	Outcome     map[string]string `json:"outcome,omitempty"`
}

func (s *Server) createIntent(r *http.Request) answer {
	customer, id := r.Form.Get("customer"), r.Form.Get("payment_method")
	method, saved := s.methods[id]

	switch amount := number(r.Form, "amount"); {
	case s.customers[customer] != present:
		return missing(http.StatusBadRequest, "customer", customer)
	case !saved:
		return missing(http.StatusBadRequest, "payment_method", id)
	case method.Detached:
		return fail(http.StatusBadRequest, Error{Type: invalidRequest, Param: "payment_method", Message: id + " was detached."})
	case amount < 1, amount < 50 && r.Form.Get("currency") == "usd":
		return fail(http.StatusBadRequest, Error{Type: invalidRequest, Code: "amount_too_small", Param: "amount"})
	}

	return s.once(r, func() answer {
		result := s.confirm(s.newIntent(r.Form), method, r.Form.Get("confirm") == "true")
		result.lost = method.LoseAnswer

		return result
	})
}

func (s *Server) newIntent(form url.Values) *intent {
	created := &intent{
		object: object{
			ID: s.nextID("pi_"), Object: "payment_intent", Created: s.now().Unix(), Status: "requires_confirmation",
			Amount: number(form, "amount"), Currency: form.Get("currency"), Metadata: metadata(form),
		},
		Customer:    form.Get("customer"),
		MethodTypes: []string{form.Get("payment_method_types[0]")},
	}
	s.intents = append(s.intents, created)

	return created
}

func (s *Server) confirm(created *intent, method Method, asked bool) answer {
	switch {
	case !asked:
	case method.ServerError:
		return fail(http.StatusInternalServerError, Error{Type: "api_error", Message: "An unknown error occurred."})
	case method.Decline != nil:
		cause := *method.Decline
		cause.Type, cause.Method = "card_error", map[string]any{"card": map[string]string{"brand": method.Brand}}
		s.decline(created, cause)
		cause.Intent = created

		return fail(http.StatusPaymentRequired, cause)
	case created.MethodTypes[0] == "card":
		s.succeed(created)
	default:
		s.move(created, "processing", "pending")
	}

	return ok(created)
}

func (s *Server) succeed(paid *intent) {
	s.move(paid, "succeeded", "succeeded")
	paid.Received, paid.LastError = paid.Amount, nil
	s.book("charge", paid.Amount, paid.Currency, paid.charge)
}

func (s *Server) decline(unpaid *intent, cause Error) {
	s.move(unpaid, "requires_payment_method", "failed")
	unpaid.LastError = &cause
	unpaid.charge.FailureCode = cause.Code
	unpaid.charge.Outcome = map[string]string{"reason": cause.DeclineCode, "advice_code": cause.Advice}
}

func (s *Server) move(moved *intent, status, chargeStatus string) {
	if moved.charge == nil {
		moved.charge = &charge{object: moved.object, Intent: moved.ID}
		moved.charge.ID, moved.charge.Object = s.nextID("ch_"), "charge"
		moved.LatestCharge = moved.charge.ID
	}

	moved.Status, moved.charge.Status = status, chargeStatus
}

func (s *Server) getIntent(r *http.Request) answer {
	found := find(s.intents, r.PathValue("id"))
	if found == nil {
		return missing(http.StatusNotFound, "intent", r.PathValue("id"))
	}

	return ok(found.view(r.Form))
}

func (s *Server) listIntents(r *http.Request) answer {
	customer := r.Form.Get("customer")
	if customer != "" && s.customers[customer] != present {
		return missing(http.StatusBadRequest, "customer", customer)
	}

	return list(r.Form, s.intents, func(listed *intent) any {
		if customer != "" && listed.Customer != customer {
			return nil
		}

		return listed.view(r.Form)
	})
}

func (i intent) view(form url.Values) intent {
	if i.charge != nil && expands(form, "latest_charge") {
		i.LatestCharge = i.charge
	}

	return i
}
