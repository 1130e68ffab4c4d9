package fakestripe

import (
	"net/http"
	"time"
)

type session struct {
	ID        string `json:"id"`
	URL       string `json:"url"`
	Customer  string `json:"customer"`
	Reference string `json:"client_reference_id"`
	ExpiresAt int64  `json:"expires_at"`
	// SetupIntent is an id, unless it was expanded.
	SetupIntent any `json:"setup_intent"`

	methodType string
	method     string
}

func (s *Server) createSession(r *http.Request) answer {
	if r.Form.Get("mode") != "setup" || r.Form.Get("currency") == "" {
		return fail(http.StatusBadRequest, Error{Type: invalidRequest, Code: "parameter_missing"})
	}

	id := s.nextID("cs_test_")
	s.sessions[id] = &session{
		ID:          id,
		URL:         "https://checkout.example/" + id,
		Customer:    r.Form.Get("customer"),
		Reference:   r.Form.Get("client_reference_id"),
		ExpiresAt:   s.now().Add(24 * time.Hour).Unix(),
		SetupIntent: s.nextID("seti_"),
		methodType:  r.Form.Get("payment_method_types[0]"),
	}

	return ok(s.sessions[id])
}

func (s *Server) getSession(r *http.Request) answer {
	found, exists := s.sessions[r.PathValue("id")]
	if !exists {
		return missing(http.StatusNotFound, "id", r.PathValue("id"))
	}

	shown := *found
	if found.method != "" && expands(r.Form, "setup_intent.payment_method") {
		shown.SetupIntent = map[string]any{
			"id":             found.SetupIntent,
			"status":         "succeeded",
			"payment_method": map[string]string{"id": found.method, "type": found.methodType},
		}
	}

	return ok(shown)
}

// CompleteSession is the payer finishing a Checkout Session with a method that works.
func (s *Server) CompleteSession(id string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.sessions[id].method = s.nextID("pm_")
	s.methods[s.sessions[id].method] = Method{}
}
