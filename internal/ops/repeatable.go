package ops

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/ops/request"
)

// Repeatable is a change that can be stored and made later, to many things: it has a dry run, and its route names
// just one thing.
type Repeatable struct {
	Spec
	// List is the part of its route that says what it changes, such as plans.
	List string

	action decodable
}

// decodable is an action of this package, without its types.
type decodable interface {
	InputType() reflect.Type
	isMeasured() bool
	measure(ctx context.Context, s *Service, id string, decode Decoder) (Effect, error)
}

func (a *Action[O, ID, In, Out]) isMeasured() bool {
	return reflect.TypeFor[Out]().Implements(reflect.TypeFor[measured]())
}

func (a *Action[O, ID, In, Out]) measure(ctx context.Context, s *Service, id string, decode Decoder) (Effect, error) {
	out, err := a.DoDecoded(ctx, any(s).(O), id, decode)
	if err != nil {
		return Effect{}, err
	}

	change := any(out).(measured)
	effect := change.effectOn(id)
	effect.AtStake = change.cost(a.Risk())

	return effect, nil
}

// Repeatables lists them, by name.
func Repeatables() (all []Repeatable) {
	for _, each := range registry {
		spec := each.spec()
		list, rest, found := strings.Cut(strings.TrimPrefix(spec.Route.Path, "/v1/"), "/{id}")

		if action, is := each.(decodable); is && action.isMeasured() && found && !strings.Contains(rest, "{") {
			all = append(all, Repeatable{Spec: spec, List: list, action: action})
		}
	}

	slices.SortFunc(all, func(a, b Repeatable) int { return strings.Compare(a.Name, b.Name) })

	return all
}

// Fields are an action's input as JSON, by name.
type Fields map[string]json.RawMessage

// TextField is one field of text, or none if the text is empty.
func TextField(name, text string) Fields {
	if text == "" {
		return nil
	}

	encoded, _ := json.Marshal(text) // text always has an encoding

	return Fields{name: encoded}
}

// Field is one part of an action's input.
type Field struct {
	Name     string
	Required bool
	// Type is without any pointer, and Tag has its format and choices.
	Type reflect.Type
	Tag  reflect.StructTag
}

// IsAmount reports whether the field is in minor units, and so means something else in each currency.
func (f Field) IsAmount() bool { return f.Type == reflect.TypeFor[money.Amount]() }

// isOwn reports whether the field belongs to one payer or one thing, so that no value is right for many.
func (f Field) isOwn() bool {
	return strings.HasSuffix(f.Name, "_id") || slices.Contains([]string{"payment_method", "name", "email"}, f.Name)
}

func (r Repeatable) fields() (all []Field) {
	for _, field := range reflect.VisibleFields(r.action.InputType()) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if _, ofEvery := reflect.TypeFor[Intent]().FieldByName(field.Name); ofEvery || name == "" {
			continue
		}

		if field.Type.Kind() == reflect.Pointer {
			field.Type = field.Type.Elem()
		}

		all = append(all, Field{Name: name, Required: options == "", Type: field.Type, Tag: field.Tag})
	}

	return all
}

// SharedFields are those of its input that many things can be given alike.
func (r Repeatable) SharedFields() []Field { return slices.DeleteFunc(r.fields(), Field.isOwn) }

// FitsMany reports whether those are enough for it.
func (r Repeatable) FitsMany() bool {
	return !slices.ContainsFunc(r.fields(), func(f Field) bool { return f.Required && f.isOwn() })
}

// CheckShared refuses input that is not fit for many things.
func (r Repeatable) CheckShared(input Fields) error {
	var c check

	fields := r.fields()

	for _, name := range slices.Sorted(maps.Keys(input)) {
		switch index := slices.IndexFunc(fields, func(f Field) bool { return f.Name == name }); {
		case index < 0:
			c.Fail(fmt.Sprintf("%.64s", name), "is not a field of %s", r.Name)
		case fields[index].isOwn():
			c.Fail(name, "belongs to one payer, and cannot be given to many")
		}
	}

	if err := c.err(); err != nil {
		return err
	}

	return input.decoder(Intent{})(reflect.New(r.action.InputType()).Interface())
}

// decoder fills an action's input with the fields and the intent.
func (f Fields) decoder(intent Intent) Decoder {
	return func(into any) error {
		for _, name := range slices.Sorted(maps.Keys(f)) {
			if err := decodeStrictly(Fields{name: f[name]}, into); err != nil {
				return request.Refuse(name, "has a value of the wrong type")
			}
		}

		return decodeStrictly(intent, into)
	}
}

func decodeStrictly[T Fields | Intent](from T, into any) error {
	encoded, err := json.Marshal(from)
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()

	return errors.Join(err, decoder.Decode(into))
}

// Try is the dry run.
func (r Repeatable) Try(ctx context.Context, s *Service, id string, input Fields) (Effect, error) {
	return r.action.measure(ctx, s, id, input.decoder(Intent{DryRun: true}))
}

// DoAsShown makes the change, unless it would no longer do what its dry run showed. The context must have an
// idempotency key: a repeat, here or on another node, then gets the first outcome.
func (r Repeatable) DoAsShown(ctx context.Context, s *Service, id string, input Fields, reason string, shown Effect) error {
	now, err := r.Try(ctx, s, id, input)
	if err == nil && !now.keepsTo(shown) {
		err = installment.Stale.Errorf("it has changed since the preview")
	}

	// The dry run may have been thrown by this very change, made before a crash.
	if err != nil {
		if answered, keyErr := s.KeyUsed(ctx); keyErr != nil {
			return keyErr
		} else if !answered {
			return err
		}
	}

	// The revision is not in the input, where it would make a repeat another request.
	ctx = context.WithValue(ctx, revisionContext{}, now.revision)
	_, err = r.action.measure(ctx, s, id, input.decoder(Intent{Reason: reason}))

	return err
}

type revisionContext struct{}

// inJob reports whether the change is an item of a job, which has had any approval that it needs as a whole.
func inJob(ctx context.Context) bool { return ctx.Value(revisionContext{}) != nil }

// expected is the revision that a change must find, or zero for any.
func expected(ctx context.Context, call Call) int64 {
	if revision, pinned := ctx.Value(revisionContext{}).(int64); pinned {
		return revision
	}

	return call.Revision
}
