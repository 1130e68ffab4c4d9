package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tranche-billing/tranche/runtime"
	"github.com/tranche-billing/tranche/runtime/memstore"
)

// Counter is the state of the examples' actors, and Add a message that they take.
type (
	Counter struct{ Total int }
	Add     struct{ Amount int }
)

func (Add) MessageName() string { return "add" }

var (
	ctx    = context.Background()
	visits = runtime.Address{Kind: "counter", ID: "visits"}
)

func add(t *runtime.Turn[Counter], message Add) error {
	if message.Amount < 0 {
		return errors.New("counters only go up")
	}

	t.State.Total += message.Amount
	t.Reply(t.State.Total)

	return nil
}

func counterKind(more ...runtime.Handler[Counter]) *runtime.Kind[Counter] {
	return &runtime.Kind[Counter]{Name: "counter", Handlers: append(more, runtime.On(add))}
}

// serve runs a node, by default in memory and on a manual clock.
func serve(config runtime.Config) (handle *runtime.Handle, stop func()) {
	config.Clock = runtime.NewManualClock(time.Date(2027, time.January, 1, 9, 0, 0, 0, time.UTC))
	if config.Store == nil {
		config.Store = memstore.New(config.Clock)
	}

	node, err := runtime.NewNode(config)
	check(err)

	ended := make(chan error)
	go func() { ended <- node.Run(ctx) }()

	return node.Handle(), func() {
		node.Handle().Stop()
		check(<-ended)
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// total waits until the node has nothing left to do, and reads a counter.
func total(handle *runtime.Handle, counter runtime.Address) int {
	check(handle.Settle(ctx))

	total, err := runtime.Ask[int](ctx, handle, counter, Add{0})
	check(err)

	return total
}

func ExampleAsk() {
	handle, stop := serve(runtime.Config{Kinds: []runtime.AnyKind{counterKind()}})
	defer stop()

	fmt.Println(runtime.Ask[int](ctx, handle, visits, Add{2}))
	fmt.Println(runtime.Ask[int](ctx, handle, visits, Add{3}))
	fmt.Println(runtime.Ask[int](ctx, handle, visits, Add{-1}))
	// Output:
	// 2 <nil>
	// 5 <nil>
	// 0 ask counter//visits: counter//visits on add: counters only go up
}

type Hourly struct{}

func (Hourly) MessageName() string { return "hourly" }

func Example_durableTimer() {
	kind := counterKind(runtime.On(func(t *runtime.Turn[Counter], _ Hourly) error {
		t.State.Total++
		t.SetTimer("hourly", t.Now().Add(time.Hour), Hourly{})

		return nil
	}))

	handle, stop := serve(runtime.Config{Kinds: []runtime.AnyKind{kind}})
	defer stop()

	check(handle.Send(ctx, visits, Hourly{}))
	check(handle.AdvanceTo(ctx, handle.Now().Add(24*time.Hour)))
	fmt.Println(total(handle, visits))
	// Output: 25
}

type Fetch struct{ URL string }

func (Fetch) MessageName() string { return "fetch" }

func ExampleEffect() {
	kind := counterKind(runtime.On(func(t *runtime.Turn[Counter], request Fetch) error {
		t.Emit("first", request)

		return nil
	}))
	fetcher := runtime.Effect[Fetch]{Run: func(_ context.Context, call runtime.Call, request Fetch) runtime.Message {
		fmt.Println("fetching", request.URL, "under the key", call.Key)

		return Add{200}
	}}

	handle, stop := serve(runtime.Config{Kinds: []runtime.AnyKind{kind}, Workers: []runtime.Worker{fetcher}})
	defer stop()

	check(handle.Send(ctx, visits, Fetch{"/visits"}))
	fmt.Println(total(handle, visits))
	// Output:
	// fetching /visits under the key first
	// 200
}

func ExampleInvocation() {
	kind := counterKind(runtime.On(func(t *runtime.Turn[Counter], request Fetch) error {
		t.Invoke("latest", request) // It cancels the last one.

		return nil
	}))
	fetcher := runtime.Invocation[Fetch]{Run: func(ctx context.Context, request Fetch) (runtime.Message, error) {
		if request.URL == "/slow" {
			<-ctx.Done()

			return Add{1000}, nil
		}

		return Add{1}, nil
	}}

	handle, stop := serve(runtime.Config{Kinds: []runtime.AnyKind{kind}, Workers: []runtime.Worker{fetcher}})
	defer stop()

	check(handle.Send(ctx, visits, Fetch{"/slow"}))
	check(handle.Send(ctx, visits, Fetch{"/quick"}))
	fmt.Println(total(handle, visits))
	// Output: 1
}

func ExampleResolver() {
	kind := counterKind(runtime.On(func(t *runtime.Turn[Counter], _ Hourly) error {
		t.Send(runtime.Address{Kind: "mail", ID: "ops"}, Add{t.State.Total})

		return nil
	}))

	handle, stop := serve(runtime.Config{Kinds: []runtime.AnyKind{kind}})
	defer stop()

	handle.RegisterResolver("mail", func(_ context.Context, delivery runtime.Delivery) (runtime.Message, error) {
		fmt.Printf("to %s: %s\n", delivery.To.ID, delivery.Payload)

		return nil, nil
	})

	check(handle.Send(ctx, visits, Hourly{}))
	check(handle.Settle(ctx))
	// Output: to ops: {"Amount":0}
}

type (
	Door   struct{ Mode string }
	Unlock struct{}
	Enter  struct{ Name string }
)

func (Unlock) MessageName() string { return "unlock" }
func (Enter) MessageName() string  { return "enter" }

func ExampleChart_withDeferral() {
	enter := func(t *runtime.Turn[Door], visitor Enter) error {
		t.Reply("welcome, " + visitor.Name)

		return nil
	}
	chart := &runtime.Chart[Door]{
		Current: func(door *Door) string { return door.Mode },
		Set:     func(door *Door, mode string) { door.Mode = mode },
		States: []runtime.State[Door]{
			{Name: "locked", Defer: []runtime.Message{Enter{}}, On: []runtime.Handler[Door]{runtime.On[Door, Unlock](nil).To("open")}},
			{Name: "open", On: []runtime.Handler[Door]{runtime.On(enter).To("locked")}},
		},
	}

	handle, stop := serve(runtime.Config{Kinds: []runtime.AnyKind{&runtime.Kind[Door]{Name: "door", Chart: chart}}})
	defer stop()

	front := runtime.Address{Kind: "door", ID: "front"}
	waiting := runtime.BeginAsk[string](ctx, handle, front, Enter{"courier"})

	check(handle.Send(ctx, front, Unlock{}))
	fmt.Println(waiting.Result())
	fmt.Print(chart.Mermaid())
	// Output:
	// welcome, courier <nil>
	// stateDiagram-v2
	//     [*] --> locked
	//     locked
	//     open
	//     locked --> open: unlock
	//     open --> locked: enter
}

func ExampleSupervisor() {
	parent := &runtime.Kind[string]{
		Name:       "parent",
		Placement:  runtime.Singleton,
		Supervisor: runtime.Supervisor{MaxRestarts: 2, Decide: func(runtime.Failure) runtime.Directive { return runtime.Restart }},
		Handlers: []runtime.Handler[string]{
			runtime.On(func(t *runtime.Turn[string], _ runtime.Started) error {
				t.Spawn(visits, Add{-1}, "")

				return nil
			}),
			runtime.On(func(t *runtime.Turn[string], failed runtime.ChildFailed) error {
				*t.State = t.Now().Format(time.TimeOnly) + " " + failed.Reason

				return nil
			}),
		},
	}

	handle, stop := serve(runtime.Config{Partitions: 1, Kinds: []runtime.AnyKind{parent, counterKind()}})
	defer stop()

	check(handle.AdvanceTo(ctx, handle.Now().Add(time.Minute)))

	heard, err := runtime.StateAt[string](ctx, handle, runtime.Address{Kind: "parent"}, 0)
	check(err)
	fmt.Println(handle.Stats().Restarts, "restarts, then", heard.State)
	// Output: 2 restarts, then 09:00:03 counter//visits on add: counters only go up
}

func ExampleHandle_DeadLetters() {
	handle, stop := serve(runtime.Config{Kinds: []runtime.AnyKind{counterKind()}})
	defer stop()

	check(handle.Send(ctx, visits, Add{-1}))
	check(handle.Send(ctx, visits, Add{1}))
	fmt.Println(total(handle, visits))

	for _, dispose := range []func(context.Context, int64) error{handle.Redeliver, handle.Discard} {
		letters, err := handle.DeadLetters(ctx, 0, 10)
		check(err)
		fmt.Printf("%s: %s\n", letters[0].Envelope.Payload, letters[0].Reason)

		check(dispose(ctx, letters[0].Seq))
		check(handle.Settle(ctx))
	}

	fmt.Println(handle.DeadLetters(ctx, 0, 10))
	// Output:
	// 1
	// {"Amount":-1}: counter//visits on add: counters only go up
	// {"Amount":-1}: counter//visits on add: counters only go up
	// [] <nil>
}

func ExampleMailbox_withBackpressure() {
	kind := counterKind()
	kind.Mailbox = runtime.Mailbox{Limit: 2, Overflow: runtime.Reject}

	node, err := runtime.NewNode(runtime.Config{Store: memstore.New(runtime.SystemClock{}), Kinds: []runtime.AnyKind{kind}})
	check(err)

	var asks []*runtime.Future[int]
	for range 3 {
		asks = append(asks, runtime.BeginAsk[int](ctx, node.Handle(), visits, Add{1}))
	}

	node.RunUntilIdle()

	for _, ask := range asks {
		fmt.Println(ask.Result())
	}
	// Output:
	// 1 <nil>
	// 2 <nil>
	// 0 ask counter//visits: runtime: the mailbox is full
}

func ExampleStateAt() {
	handle, stop := serve(runtime.Config{Kinds: []runtime.AnyKind{counterKind()}})
	defer stop()

	for _, amount := range []int{1, 10, 100} {
		check(handle.Send(ctx, visits, Add{amount}))
	}

	check(handle.Settle(ctx))

	past, err := runtime.StateAt[Counter](ctx, handle, visits, 2)
	check(err)
	fmt.Println(past.State.Total, "after", past.Message)
	// Output: 11 after add
}

func ExampleHandle_Fork() {
	handle, stop := serve(runtime.Config{Kinds: []runtime.AnyKind{counterKind()}})
	defer stop()

	check(handle.Send(ctx, visits, Add{1}))
	check(handle.Send(ctx, visits, Add{10}))
	check(handle.Settle(ctx))

	whatIf := runtime.Address{Kind: "counter", ID: "what if"}
	check(handle.Fork(ctx, visits, 1, whatIf))
	check(handle.Send(ctx, whatIf, Add{500}))

	fmt.Println(total(handle, visits), total(handle, whatIf))
	// Output: 11 501
}

func ExampleHandle_Migrate() {
	store := memstore.New(runtime.SystemClock{})

	handle, stop := serve(runtime.Config{Store: store, Kinds: []runtime.AnyKind{counterKind()}})
	check(handle.Send(ctx, visits, Add{3}))
	check(handle.Settle(ctx))
	stop()

	inCents := counterKind()
	inCents.Version = 2
	inCents.Migrate = func(_ int, state json.RawMessage) (old Counter, err error) {
		err = json.Unmarshal(state, &old)

		return Counter{Total: 100 * old.Total}, err
	}

	handle, stop = serve(runtime.Config{Store: store, Kinds: []runtime.AnyKind{counterKind(), inCents}})
	defer stop()

	fmt.Println(total(handle, visits), handle.RemoveVersion(ctx, "counter", 1))
	check(handle.Migrate(ctx, visits, 2))
	fmt.Println(total(handle, visits), handle.RemoveVersion(ctx, "counter", 1))
	// Output:
	// 3 remove version 1 of counter: runtime: the version is in use: by 1 actor(s)
	// 300 <nil>
}
