package runtimetest

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/runtime"
)

// Probe is an address outside the node that keeps what actors send to it. It sees only committed turns.
type Probe struct {
	Address runtime.Address
	// Respond, if set, plays the resolver: its message goes back to the sender.
	Respond runtime.Resolver

	t          testing.TB
	deliveries []runtime.Delivery
}

// NewProbe adds a probe to the rig.
func (r *Rig) NewProbe() *Probe {
	probe := &Probe{Address: runtime.Address{Kind: "probe" + strconv.Itoa(len(r.probes))}, t: r.t}
	r.probes = append(r.probes, probe)
	r.Handle().RegisterResolver(probe.Address.Kind, probe.resolve)

	return probe
}

func (p *Probe) resolve(ctx context.Context, delivery runtime.Delivery) (reply runtime.Message, err error) {
	if p.deliveries = append(p.deliveries, delivery); p.Respond != nil {
		reply, err = p.Respond(ctx, delivery)
	}

	return reply, err
}

// Deliveries gives all that has come so far, in order and with any repeats.
func (p *Probe) Deliveries() []runtime.Delivery { return slices.Clone(p.deliveries) }

// Received decodes the messages of one type that a probe has had.
func Received[M runtime.Message](p *Probe) []M {
	p.t.Helper()

	var messages []M

	for _, delivery := range p.deliveries {
		var message M
		if delivery.Message == message.MessageName() {
			require.NoError(p.t, json.Unmarshal(delivery.Payload, &message))
			messages = append(messages, message)
		}
	}

	return messages
}
