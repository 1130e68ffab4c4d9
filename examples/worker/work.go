package main

import (
	"encoding/json"
	"io"
	"net/http"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

type worker struct {
	tranche, apiKey string
	address, role   string
	lease           time.Duration
	webhook         *standardwebhooks.Webhook

	// seen holds the id of each request taken, so that a repeat is not charged.
	seen      sync.Map
	reporting sync.WaitGroup
}

type action struct {
	Request     string `json:"request"`
	Installment struct {
		Amount   int64  `json:"amount"`
		Currency string `json:"currency"`
		Token    string `json:"token"`
	} `json:"installment"`
}

// ServeHTTP accepts a request at once, and reports on it later.
func (w *worker) ServeHTTP(answer http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(answer, r.Body, 64<<10))
	if err != nil || w.webhook.Verify(body, r.Header) != nil {
		http.Error(answer, "bad signature", http.StatusUnauthorized)
		return
	}

	var frame struct{ Action action }
	if json.Unmarshal(body, &frame) != nil || frame.Action.Installment.Amount <= 0 {
		http.Error(answer, "not a request to charge", http.StatusUnprocessableEntity)
		return
	}

	if _, repeat := w.seen.LoadOrStore(frame.Action.Request, true); !repeat {
		w.reporting.Go(func() { w.insist(frame.Action.Request, w.work(frame.Action)) })
	}

	answer.WriteHeader(http.StatusAccepted)
}

// work returns the report.
func (w *worker) work(job action) group {
	started := time.Now()
	problem := charge(job)

	report := group{"actor": w.address, "request": job.Request, "resources": group{"time": time.Since(started).String()}}
	if problem == nil {
		return group{"Data": "Work completion report", "Completion-Report": report}
	}

	report["problem"] = problem

	return group{"Data": "Actor cannot complete assigned request", "Event": report}
}

// charge is where the money would move, with job.Request as the idempotency key. It returns nil
// once paid. Say "Declined" only when surely nothing was charged: Tranche will then try again.
func charge(job action) (problem group) {
	switch job.Installment.Token {
	case "tok_decline":
		return group{"category": "Declined", "reason": "The account is short", "code": "insufficient_funds", "retry": "later"}
	case "tok_unknown":
		return group{"category": "No answer", "reason": "The bank did not answer in time"}
	default:
		return nil
	}
}
