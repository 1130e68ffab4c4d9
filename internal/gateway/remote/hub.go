// Package remote is the gateway whose charges are made by remote actors, and the HTTP side of the
// resource manager: the frames that it sends and receives. It imports the domain, the runtime,
// and packages resource, gateway, wire, hum and outbound.
package remote

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/tranche-billing/tranche/actors/resource"
	"github.com/tranche-billing/tranche/internal/gateway/wire"
	"github.com/tranche-billing/tranche/internal/outbound"
	"github.com/tranche-billing/tranche/runtime"
)

// maxAnswerBytes is how much of an actor's answer is read, only to keep its connection.
const maxAnswerBytes = 64 << 10

// Options describe an installation's remote gateways.
type Options struct {
	// Gateways is by name, and may be empty.
	Gateways map[string]GatewayOptions
	// Allow lists the private ranges that actors' addresses may be in.
	Allow []netip.Prefix
	// Zone is that of times written without one. It defaults to UTC.
	Zone *time.Location
	// OnRoom is called when a gateway's [Gateway.Room] changes, one call at a time. Each starts at
	// zero. It must not block, and may call Room.
	OnRoom func(gateway string, room int)
}

// Hub joins the remote gateways to the resource manager.
type Hub struct {
	options   Options
	manager   *resource.Manager
	handle    *runtime.Handle
	transport http.RoundTripper
	// gateways is in order of name.
	gateways []*Gateway

	mutex  sync.Mutex
	roster resource.Roster
}

// New checks the options. Call Install, Attach and Run, in that order.
func New(options Options) (*Hub, error) {
	options.Zone = cmp.Or(options.Zone, time.UTC)
	hub := &Hub{options: options}

	var (
		spans []time.Duration
		idle  int
	)

	for _, name := range slices.Sorted(maps.Keys(options.Gateways)) {
		added, err := newGateway(hub, name, options.Gateways[name])
		if err != nil {
			return nil, fmt.Errorf("gateway %s: %w", name, err)
		}

		hub.gateways = append(hub.gateways, added)
		spans, idle = append(spans, added.limits.Timeout), idle+added.limits.Concurrency
	}

	client := outbound.NewClient(outbound.Options{Allow: options.Allow, IdlePerHost: idle})
	hub.transport = wire.Once{Next: client.Transport, MaxAnswerBytes: maxAnswerBytes}
	hub.manager = resource.New(resource.Options{Spans: spans, OnChange: hub.hear})

	return hub, nil
}

// Install adds the resource manager to a node's config.
func (h *Hub) Install(config *runtime.Config) { h.manager.Install(config) }

// Attach joins the hub to the node that was made from that config.
func (h *Hub) Attach(handle *runtime.Handle) {
	h.handle = handle
	h.manager.Attach(handle, h.sendForRole)
}

// Gateway returns the gateway of that name, or nil.
func (h *Hub) Gateway(name string) *Gateway {
	return h.find(func(each *Gateway) bool { return each.name == name })
}

func (h *Hub) find(matches func(*Gateway) bool) *Gateway {
	if index := slices.IndexFunc(h.gateways, matches); index >= 0 {
		return h.gateways[index]
	}

	return nil
}
