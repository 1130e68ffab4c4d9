package main

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"
)

const pageSize = 100

type chargeRequest struct {
	Installment string `json:"installment"`
	Attempt     int    `json:"attempt"`
	Amount      int64  `json:"amount"`
	Currency    string `json:"currency"`
	Payer       string `json:"payer"`
	Token       string `json:"token,omitempty"`
}

type charge struct {
	chargeRequest

	ID        string    `json:"id"`
	Status    string    `json:"status"`
	Decline   *decline  `json:"decline,omitempty"`
	ChangedAt time.Time `json:"changed_at"`
	Refunds   []refund  `json:"refunds,omitempty"`

	createdAt time.Time
}

type decline struct {
	Code  string `json:"code"`
	Retry string `json:"retry"`
}

// createCharge charges once for each key, and remembers keys for ever.
func (g *gateway) createCharge(r *http.Request, body []byte) (any, error) {
	key := r.Header.Get("Idempotency-Key")
	if first, ok := g.byKey[key]; ok {
		return *first, nil
	}

	var request chargeRequest
	if json.Unmarshal(body, &request) != nil || key == "" || request.Amount <= 0 {
		return nil, errors.New("a charge needs an Idempotency-Key and a positive amount")
	}

	created := &charge{chargeRequest: request, ID: "ch_" + rand.Text(), ChangedAt: g.now(), createdAt: g.now()}
	created.Status, created.Decline = process(request)
	created.Token = ""

	g.charges = append(g.charges, created)
	g.byID[created.ID], g.byKey[key] = created, created

	if created.Status == "pending" {
		g.onPending(created.ID)
	}

	return *created, nil
}

type page struct {
	Data []charge `json:"data"`
	Next *string  `json:"next_cursor"`
}

// listCharges answers both ?installment= and ?since=. The cursor is a place in the list.
func (g *gateway) listCharges(r *http.Request, _ []byte) (any, error) {
	query := r.URL.Query()

	var since time.Time
	if query.Has("since") && since.UnmarshalText([]byte(query.Get("since"))) != nil {
		return nil, errors.New("since must be an RFC 3339 instant")
	}

	start, err := strconv.Atoi(cmp.Or(query.Get("cursor"), "0"))
	if err != nil || start < 0 {
		return nil, errors.New("the cursor is not one of ours")
	}

	result := page{Data: []charge{}}

	for index := start; index < len(g.charges); index++ {
		listed := g.charges[index]
		if listed.createdAt.Before(since) || (query.Has("installment") && listed.Installment != query.Get("installment")) {
			continue
		}

		if len(result.Data) == pageSize {
			result.Next = new(strconv.Itoa(index))
			break
		}

		result.Data = append(result.Data, *listed)
	}

	return result, nil
}
