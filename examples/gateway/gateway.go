package main

import (
	"encoding/json"
	"io"
	"log"
	"net/http"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const maxRequestBytes = 64 << 10

// gateway keeps everything in memory. A real one must have a charge and its key on disk before it
// moves money: Tranche takes a lookup that finds nothing as leave to charge again.
type gateway struct {
	webhook   *standardwebhooks.Webhook
	now       func() time.Time
	onPending func(id string)

	mutex   sync.Mutex
	charges []*charge
	byID    map[string]*charge
	byKey   map[string]*charge
	refunds map[string]refund
}

func newGateway(webhook *standardwebhooks.Webhook, now func() time.Time) *gateway {
	return &gateway{
		webhook:   webhook,
		now:       now,
		onPending: func(string) {},
		byID:      map[string]*charge{},
		byKey:     map[string]*charge{},
		refunds:   map[string]refund{},
	}
}

func (g *gateway) routes() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("POST /charges", g.signed(g.createCharge))
	routes.Handle("GET /charges", g.signed(g.listCharges))
	routes.Handle("POST /refunds", g.signed(g.createRefund))

	return routes
}

// signed runs handle for requests from Tranche, one at a time, and writes what it returns as JSON.
func (g *gateway) signed(handle func(r *http.Request, body []byte) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
		if err != nil || g.webhook.Verify(body, r.Header) != nil {
			http.Error(w, "bad signature", http.StatusUnauthorized)
			return
		}

		g.mutex.Lock()
		answer, err := handle(r, body)
		g.mutex.Unlock()

		if err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}

		w.Header().Set("Content-Type", "application/json")

		if err := json.NewEncoder(w).Encode(answer); err != nil {
			log.Printf("answer %s: %v", r.URL.Path, err)
		}
	}
}
