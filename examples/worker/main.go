// Command worker is a remote actor that charges installments for Tranche. It speaks the JSON form
// of the protocol. Copy it, replace charge in work.go, and keep its reports in a database.
//
//	TRANCHE_KEY=... GATEWAY_SECRET=whsec_... go run ./examples/worker -role charger
package main

import (
	"context"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

func main() {
	tranche := flag.String("tranche", "http://127.0.0.1:8080", "Tranche's address")
	listen := flag.String("listen", "127.0.0.1:9100", "address to serve on, which Tranche must be able to reach")
	role := flag.String("role", "charger", "the role of the gateway in Tranche's config")
	lease := flag.Duration("lease", time.Hour, "how far ahead to promise work; 0 is for ever, as a frozen test clock needs")
	flag.Parse()

	webhook, err := standardwebhooks.NewWebhook(os.Getenv("GATEWAY_SECRET"))
	if err != nil {
		log.Fatal("set GATEWAY_SECRET to the gateway's secret in Tranche's config: whsec_ and base64")
	}

	listener, err := net.Listen("tcp", *listen)
	if err != nil {
		log.Fatal(err)
	}

	w := &worker{
		tranche: *tranche,
		apiKey:  os.Getenv("TRANCHE_KEY"),
		address: "http://" + listener.Addr().String(),
		role:    *role,
		lease:   *lease,
		webhook: webhook,
	}

	server := &http.Server{Handler: w, ReadHeaderTimeout: 10 * time.Second}
	go func() { log.Fatal(server.Serve(listener)) }()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.

	log.Printf("serving on %s as %s", w.address, w.role)

	if err := w.run(ctx); err != nil {
		log.Fatal(err)
	}
}
