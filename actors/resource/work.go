package resource

import "github.com/tranche-billing/tranche/runtime"

const workKindName = "resource.work"

// work is the record of one request. Each is an actor of its own, so that the roster stays small
// and a report is still recognised years late.
type work struct {
	// Actor is the only one that may have heard of the request. It is empty if none can have.
	Actor     string    `json:"actor,omitempty"`
	Label     string    `json:"label,omitempty"`
	Requester requester `json:"requester,omitzero"`
	// Ticket is the latest try's, and Resent says that there was one before it.
	Ticket string `json:"ticket,omitempty"`
	Resent bool   `json:"resent,omitempty"`
	// Open is true while the request counts in its actor's Working.
	Open   bool    `json:"open,omitempty"`
	Report *Report `json:"report,omitempty"`
}

// requester is the actor that emitted a request, and its key. It is zero for a direct dispatch.
type requester struct {
	Actor runtime.Address `json:"actor"`
	Key   string          `json:"key"`
}

func workKind() *runtime.Kind[work] {
	return &runtime.Kind[work]{
		Name:  workKindName,
		Clone: func(record work) work { return record },
		Handlers: []runtime.Handler[work]{
			runtime.On(func(t *runtime.Turn[work], message keep) error {
				*t.State = message.Work
				return nil
			}),
		},
	}
}

func workAddress(request string) runtime.Address {
	return runtime.Address{Kind: workKindName, Group: group, ID: request}
}

func deadlineTimer(request string) string { return "work/" + request }

// readWork gives the zero work for a request that has no record. It does so too for a record that
// is not loaded, but the runtime then throws the turn away and runs it again.
func readWork(t *turn, request string) work {
	if record, found := runtime.Peek[work](t, workAddress(request)); found {
		return *record
	}

	return work{}
}

// finish takes the request off its actor's hands, if it is still there.
func (w *work) finish(t *turn, request string) {
	if member := t.State.member(w.Actor); w.Open && member != nil {
		member.Working--
	}

	w.Open = false
	t.CancelTimer(deadlineTimer(request))
}

func (w *work) tellRequester(t *turn, report Report) {
	if w.Requester != (requester{}) {
		report.Request = w.Requester.Key
		t.Send(w.Requester.Actor, report)
	}
}
