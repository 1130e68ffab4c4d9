package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tranche-billing/tranche/api/internal/strict"
	"github.com/tranche-billing/tranche/internal/ops"
)

// routeOf is the route that an action declares.
func routeOf(action ops.Spec) route {
	declared := action.Route
	r := route{id: declared.ID, path: declared.Path, summary: declared.Summary, status: declared.Status, role: action.Role}

	r.mayBeHeld = len(action.Risks) > 0

	if declared.MayWait {
		r.also = http.StatusAccepted
	}

	return r
}

// write adds an action whose result is the answer as it is.
func write[O ops.Owner, ID ~string, In, Out any](s *server, owner O, action *ops.Action[O, ID, In, Out]) {
	writeAs(s, owner, action, func(out Out) Out { return out })
}

// writeAs adds an action whose result has a JSON shape of its own.
func writeAs[O ops.Owner, ID ~string, In, Out, Shown any](
	s *server, owner O, action *ops.Action[O, ID, In, Out], show func(Out) Shown,
) {
	post(s, routeOf(action.Spec), func(ctx context.Context, in posted[In]) (answer[Shown], error) {
		out, err := action.Do(ctx, owner, ID(in.ID), in.Body)

		return answer[Shown]{Body: show(out)}, err
	})
}

// previewed is the result of a change. After a dry run, it stands beside how things are.
type previewed[Shown any] interface{ Beside(before Shown) Shown }

// changes adds every declared change to one kind of state that has no route yet. waits, which may be
// nil, says whether an attempt is in flight.
func changes[State any, Shown previewed[Shown]](s *server, show func(State) Shown, waits func(State) bool) {
	answerTo := func(spec ops.Spec, change ops.Change[State]) answer[Shown] {
		out := answer[Shown]{Body: showChange(change, show)}

		switch {
		case change.DryRun:
			out.Status = http.StatusOK
		case spec.Route.MayWait && waits(change.After):
			out.Status = http.StatusAccepted
		}

		return out
	}

	s.changeAnswers[reflect.TypeFor[ops.Change[State]]()] = func(spec ops.Spec, change any) answer[any] {
		out := answerTo(spec, change.(ops.Change[State]))

		return answer[any]{Status: out.Status, Body: out.Body}
	}

	for spec, action := range ops.Changes[State] {
		r := routeOf(spec)
		if _, added := s.posts[r.echoPath()]; added || r.path == "" {
			continue
		}

		postRaw(s, r, action.InputType(), func(ctx context.Context, raw *rawRequest) (answer[Shown], error) {
			change, err := action.DoDecoded(ctx, s.Ops, raw.id, strict.Decoder(raw.RawBody))

			return answerTo(spec, change), err
		})
	}
}

func showChange[State any, Shown previewed[Shown]](change ops.Change[State], show func(State) Shown) Shown {
	if change.DryRun {
		return show(change.After).Beside(show(change.Before))
	}

	return show(change.After)
}

// posted is a POST as its handler sees it. ID and Sub are the path's first and second parameters, if it has them.
type posted[Body any] struct {
	ID, Sub string
	Body    Body
}

// post adds a route with a JSON body. The idempotency key is already in the context.
func post[Body, Out any](s *server, r route, handle func(context.Context, posted[Body]) (answer[Out], error)) {
	postRaw(s, r, reflect.TypeFor[Body](), func(ctx context.Context, raw *rawRequest) (answer[Out], error) {
		in := posted[Body]{ID: raw.id, Sub: raw.sub}
		if err := strict.Decoder(raw.RawBody)(&in.Body); err != nil {
			return answer[Out]{}, err
		}

		return handle(ctx, in)
	})
}

func postRaw[Out any](s *server, r route, body reflect.Type, handle func(context.Context, *rawRequest) (answer[Out], error)) {
	s.guardPost(r)
	operation := r.operation(http.MethodPost)

	for _, name := range pathParameters(r.path) {
		operation.Parameters = append(operation.Parameters,
			&huma.Param{Name: name, In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}})
	}

	huma.Register(s.huma, operation, func(ctx context.Context, raw *rawRequest) (*answer[Out], error) {
		out, err := handle(ctx, raw)
		if held, waits := errors.AsType[*ops.HeldError](err); waits {
			return nil, &heldJSON{ApprovalID: held.Approval}
		}

		if err != nil {
			return nil, s.problemFor(ctx, err)
		}

		out.Status = cmp.Or(out.Status, r.status, http.StatusOK)

		return &out, nil
	})

	s.describePost(r, body)
}

// rawRequest takes the body as bytes, for package strict.
type rawRequest struct {
	Key     string `header:"Idempotency-Key" doc:"The same request under the same key gets the first answer again, for 7 days."`
	RawBody []byte

	id, sub string
}

// Resolve implements huma.Resolver.
func (r *rawRequest) Resolve(ctx huma.Context) []error {
	names := pathParameters(ctx.Operation().Path)
	if len(names) > 0 {
		r.id = ctx.Param(names[0])
	}

	if len(names) > 1 {
		r.sub = ctx.Param(names[1])
	}

	return nil
}

func pathParameters(path string) (names []string) {
	for segment := range strings.SplitSeq(path, "/") {
		if strings.HasPrefix(segment, "{") {
			names = append(names, strings.Trim(segment, "{}"))
		}
	}

	return names
}

// describePost puts the body's real shape in the OpenAPI file, in place of bytes.
func (s *server) describePost(r route, body reflect.Type) {
	operation := s.huma.OpenAPI().Paths[r.path].Post
	schema := s.huma.OpenAPI().Components.Schemas.Schema(body, true, r.id)

	operation.RequestBody.Required = false
	operation.RequestBody.Content = map[string]*huma.MediaType{"application/json": {Schema: schema}}

	if r.also != 0 {
		usual := operation.Responses[strconv.Itoa(cmp.Or(r.status, http.StatusOK))]
		operation.Responses[strconv.Itoa(r.also)] = &huma.Response{Description: http.StatusText(r.also), Content: usual.Content}
	}

	if r.mayBeHeld {
		s.describeHeld(operation)
	}
}
