package runtime

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// causes are the errors that keep their identity in an answer, where each is known by its text.
var causes = []error{
	ErrMailboxFull, ErrNotLocal, ErrNoReply, ErrUnknownKind, ErrUnknownMessage, ErrUnhandled, ErrUnknownVersion,
	ErrBadPayload, ErrTooLarge, ErrBadName, ErrUnsettled, ErrBadTransition, ErrPanic, ErrNotFound, ErrExists,
	ErrPaused, ErrConflict, ErrRejected,
}

// answerPayload is the payload of an [Answer].
type answerPayload struct {
	Reply json.RawMessage `json:"reply,omitempty"`
	Error *storedError    `json:"error,omitempty"`
}

// storedError is an error that has crossed nodes.
type storedError struct {
	Text   string   `json:"text"`
	Causes []string `json:"causes,omitempty"`
	// Actor is set for a TurnError, which has a Message, and for an ActivationError.
	Actor   Address `json:"actor,omitzero"`
	Message string  `json:"message,omitempty"`
}

func (e *storedError) Error() string { return e.Text }

func (e *storedError) Is(target error) bool {
	return slices.Contains(causes, target) && slices.Contains(e.Causes, target.Error())
}

func (n *Node) encodeOutcome(result outcome) ([]byte, error) {
	if result.err == nil {
		reply, err := n.encode(result.value)

		return mustEncode(answerPayload{Reply: reply}), err
	}

	err, stored := result.err, &storedError{}

	if failed, ok := errors.AsType[*TurnError](err); ok {
		stored.Actor, stored.Message, err = failed.Actor, failed.Message, failed.Err
	} else if failed, ok := errors.AsType[*ActivationError](err); ok {
		stored.Actor, err = failed.Actor, failed.Err
	}

	stored.Text = reasonOf(err.Error())

	for _, cause := range causes {
		if errors.Is(err, cause) {
			stored.Causes = append(stored.Causes, cause.Error())
		}
	}

	return mustEncode(answerPayload{Error: stored}), nil
}

func decodeOutcome(payload []byte) outcome {
	var answer answerPayload
	if err := json.Unmarshal(payload, &answer); err != nil {
		return outcome{err: fmt.Errorf("%w: %w: the answer: %w", ErrOutcomeUnknown, ErrBadPayload, err)}
	}

	switch stored := answer.Error; {
	case stored == nil:
		return outcome{encoded: answer.Reply}
	case stored.Message != "":
		return outcome{err: &TurnError{Actor: stored.Actor, Message: stored.Message, Err: stored}}
	case stored.Actor.Kind != "":
		return outcome{err: &ActivationError{Actor: stored.Actor, Err: stored}}
	default:
		return outcome{err: stored}
	}
}

// reasonOf cuts an error's text to what a store keeps.
func reasonOf(text string) string {
	const maxBytes = 1024

	return strings.ToValidUTF8(text[:min(len(text), maxBytes)], "")
}
