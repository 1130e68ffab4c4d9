package fakestripe

import "net/http"

type refund struct {
	object

	Intent string `json:"payment_intent"`
}

func (s *Server) createRefund(r *http.Request) answer {
	paid, amount := find(s.intents, r.Form.Get("payment_intent")), number(r.Form, "amount")

	switch {
	case paid == nil:
		return missing(http.StatusBadRequest, "payment_intent", r.Form.Get("payment_intent"))
	case paid.Status != "succeeded" || amount > paid.Amount-paid.charge.Refunded:
		return fail(http.StatusBadRequest, Error{Type: invalidRequest, Code: "charge_already_refunded"})
	}

	return s.once(r, func() answer { return ok(s.newRefund(paid, amount, metadata(r.Form))) })
}

func (s *Server) newRefund(paid *intent, amount int64, fields map[string]string) *refund {
	created := &refund{
		object: object{
			ID: s.nextID("re_"), Object: "refund", Created: s.now().Unix(), Status: "succeeded",
			Amount: amount, Currency: paid.Currency, Metadata: fields,
		},
		Intent: paid.ID,
	}

	s.refunds = append(s.refunds, created)
	paid.charge.Refunded += amount
	s.book("refund", -amount, paid.Currency, created)

	return created
}

func (s *Server) getRefund(r *http.Request) answer {
	found := find(s.refunds, r.PathValue("id"))
	if found == nil {
		return missing(http.StatusNotFound, "id", r.PathValue("id"))
	}

	return ok(found)
}

func (s *Server) listRefunds(r *http.Request) answer {
	return list(r.Form, s.refunds, func(listed *refund) any {
		if listed.Intent != r.Form.Get("payment_intent") {
			return nil
		}

		return listed
	})
}
