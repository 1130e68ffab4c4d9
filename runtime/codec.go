package runtime

import (
	"encoding/json"
	"fmt"
	"reflect"
)

// notices are the messages that the runtime sends, which every kind knows and may ignore.
var notices = map[reflect.Type]bool{
	reflect.TypeFor[Started]():          true,
	reflect.TypeFor[PauseChanged]():     true,
	reflect.TypeFor[CreditAvailable]():  true,
	reflect.TypeFor[ChildFailed]():      true,
	reflect.TypeFor[Terminated]():       true,
	reflect.TypeFor[AskTimedOut]():      true,
	reflect.TypeFor[InvocationFailed](): true,
	reflect.TypeFor[DeliveryFailed]():   true,
}

// commands are the messages that the runtime handles on an actor's behalf.
var commands = []reflect.Type{
	reflect.TypeFor[migrate](), reflect.TypeFor[fork](), reflect.TypeFor[restart](), reflect.TypeFor[halt](),
}

// vocabulary is a set of message types, by their stable names.
type vocabulary map[string]reflect.Type

func (v vocabulary) add(messageType reflect.Type) error {
	if kind := messageType.Kind(); kind == reflect.Pointer || kind == reflect.Interface {
		return fmt.Errorf("message %s must be passed by value", messageType)
	}

	name := nameOf(messageType)
	if name == "" || !storable(name, MaxNameBytes) {
		return fmt.Errorf("%w: message %q", ErrBadName, name)
	}

	if other, taken := v[name]; taken && other != messageType {
		return fmt.Errorf("messages %s and %s are both named %q", other, messageType, name)
	}

	v[name] = messageType

	return nil
}

func (v vocabulary) check(message Message) error {
	if message == nil || v[messageName(message)] != reflect.TypeOf(message) {
		return fmt.Errorf("%w: %T", ErrUnknownMessage, message)
	}

	return nil
}

func (v vocabulary) decode(name string, payload []byte) (Message, error) {
	messageType, known := v[name]
	if !known {
		return nil, fmt.Errorf("%w: %q", ErrUnknownMessage, name)
	}

	value := reflect.New(messageType)
	if err := json.Unmarshal(payload, value.Interface()); err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrBadPayload, name, err)
	}

	return value.Elem().Interface().(Message), nil
}

// messageName is empty for what cannot be a message, and never calls through a nil pointer.
func messageName(message Message) string {
	if message == nil || reflect.TypeOf(message).Kind() == reflect.Pointer {
		return ""
	}

	return message.MessageName()
}

func nameOf(messageType reflect.Type) string {
	return reflect.Zero(messageType).Interface().(Message).MessageName()
}

// encode gives the JSON of a message or a reply.
func (n *Node) encode(value any) ([]byte, error) {
	payload, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("%w: %T: %w", ErrBadPayload, value, err)
	}

	return payload, n.checkSize(payload)
}

func (n *Node) checkSize(payload []byte) error {
	if len(payload) > n.config.MaxPayloadBytes {
		return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, len(payload), n.config.MaxPayloadBytes)
	}

	return nil
}

// mustEncode is for the runtime's own structs, which hold nothing that JSON cannot.
func mustEncode(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}

	return encoded
}
