package main

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"time"
)

type refund struct {
	ID        string    `json:"id"`
	Key       string    `json:"key"`
	Amount    int64     `json:"amount"`
	Status    string    `json:"status"`
	ChangedAt time.Time `json:"changed_at"`
}

// createRefund refuses with a 200 and the status "failed": any other answer would mean "unknown".
func (g *gateway) createRefund(r *http.Request, body []byte) (any, error) {
	key := r.Header.Get("Idempotency-Key")
	if first, ok := g.refunds[key]; ok {
		return first, nil
	}

	var request struct {
		Charge string `json:"charge"`
		Amount int64  `json:"amount"`
	}
	if json.Unmarshal(body, &request) != nil || key == "" || request.Amount <= 0 {
		return nil, errors.New("a refund needs an Idempotency-Key and a positive amount")
	}

	created := refund{ID: "re_" + rand.Text(), Key: key, Amount: request.Amount, Status: "failed", ChangedAt: g.now()}

	if paid, ok := g.byID[request.Charge]; ok && request.Amount <= paid.refundable() {
		created.Status = "succeeded"
		paid.Refunds = append(paid.Refunds, created)
	}

	g.refunds[key] = created

	return created, nil
}

func (c *charge) refundable() int64 {
	if c.Status != "succeeded" {
		return 0
	}

	left := c.Amount
	for _, made := range c.Refunds {
		left -= made.Amount
	}

	return left
}
