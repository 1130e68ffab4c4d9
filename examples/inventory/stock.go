package main

import (
	"context"
	"fmt"
	"time"

	"github.com/tranche-billing/tranche/runtime"
)

// Stock is one product's actor. It alone owns the quantity, so two orders cannot both take the last one.
type Stock struct {
	Available, Shipped int
	// Held has the quantity of each order that is reserved and not yet shipped.
	Held map[string]int
}

type (
	// Receive adds a delivery.
	Receive struct{ Quantity int }
	// Reserve holds stock for an order, and is answered with whether it could.
	Reserve struct {
		Order    string
		Quantity int
	}
	// Ship is a timer's message, and then the request to the warehouse.
	Ship struct{ Order string }
	// Shipped is the warehouse's answer.
	Shipped struct{ Order string }
	// Count is answered with the Stock.
	Count struct{}
)

// The names are stored with the messages.
func (Receive) MessageName() string { return "receive" }
func (Reserve) MessageName() string { return "reserve" }
func (Ship) MessageName() string    { return "ship" }
func (Shipped) MessageName() string { return "shipped" }
func (Count) MessageName() string   { return "count" }

// packing is the time between a reservation and its shipment.
const packing = time.Second

type turn = runtime.Turn[Stock]

var stockKind = &runtime.Kind[Stock]{
	Name:     "stock",
	Initial:  func(runtime.Address) Stock { return Stock{Held: map[string]int{}} },
	Handlers: []runtime.Handler[Stock]{runtime.On(receive), runtime.On(reserve), runtime.On(ship), runtime.On(shipped), runtime.On(count)},
}

func receive(t *turn, delivery Receive) error {
	t.State.Available += delivery.Quantity

	return nil
}

func reserve(t *turn, order Reserve) error {
	fits := order.Quantity <= t.State.Available && t.State.Held[order.Order] == 0
	if fits {
		t.State.Available -= order.Quantity
		t.State.Held[order.Order] = order.Quantity
		t.SetTimer(order.Order, t.Now().Add(packing), Ship{order.Order})
	}

	t.Reply(fits)

	return nil
}

func ship(t *turn, request Ship) error {
	t.Emit(request.Order, request)

	return nil
}

func shipped(t *turn, answer Shipped) error {
	t.State.Shipped += t.State.Held[answer.Order]
	delete(t.State.Held, answer.Order)

	return nil
}

func count(t *turn, _ Count) error {
	t.Reply(*t.State)

	return nil
}

// warehouse is the only I/O. After a crash it may be asked again, under the same key.
var warehouse = runtime.Effect[Ship]{Run: func(_ context.Context, call runtime.Call, request Ship) runtime.Message {
	fmt.Println("shipping", call.Key)

	return Shipped(request)
}}
