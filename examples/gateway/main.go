// Command gateway is a small gateway that speaks Tranche's http protocol. Copy it, replace
// processor.go with calls to your own processor, and keep its charges in a database.
//
//	GATEWAY_SECRET=whsec_... go run ./examples/gateway -events http://127.0.0.1:8080/v1/gateways/acme/events
package main

import (
	"flag"
	"log"
	"net/http"
	"os"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:9000", "address to serve on")
	events := flag.String("events", "", "Tranche's address for this gateway's events; without it, Tranche polls")
	settleAfter := flag.Duration("settle-after", time.Minute, "how long a pending charge takes")
	flag.Parse()

	webhook, err := standardwebhooks.NewWebhook(os.Getenv("GATEWAY_SECRET"))
	if err != nil {
		log.Fatal("set GATEWAY_SECRET to the gateway's secret in Tranche's config: whsec_ and base64")
	}

	gateway := newGateway(webhook, time.Now)
	gateway.onPending = func(id string) {
		time.AfterFunc(*settleAfter, func() {
			if settled := gateway.settle(id); *events != "" {
				gateway.announce(*events, settled)
			}
		})
	}

	log.Printf("serving on %s", *listen)

	server := &http.Server{Addr: *listen, Handler: gateway.routes(), ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
