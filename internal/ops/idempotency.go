package ops

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/ops/request"
	"github.com/tranche-billing/tranche/internal/secret"
	"github.com/tranche-billing/tranche/persistence"
	"github.com/tranche-billing/tranche/persistence/books"
)

const maxKeyBytes = 255

type keyContext struct{}

// WithKey gives an idempotency key to the write made with the context. The same request under
// that key gets the first answer again, and any other is refused.
func WithKey(ctx context.Context, key string) context.Context {
	return context.WithValue(ctx, keyContext{}, key)
}

func keyOf(ctx context.Context) string {
	key, _ := ctx.Value(keyContext{}).(string)

	return key
}

// KeyUsed reports whether the context's idempotency key has an answer.
func (s *Service) KeyUsed(ctx context.Context) (bool, error) {
	kept, err := s.parts.Books.KeptAnswer(ctx, secret.Digest(keyOf(ctx)))

	return kept != nil, err
}

// forgone stands for the request of a key that [Service.Forgo] has used up.
var forgone = secret.Digest("forgone")

// Forgo uses up the context's idempotency key, so that a request which is still on its way under it can never be
// carried out. It reports false if that request came first.
func (s *Service) Forgo(ctx context.Context) (bool, error) {
	claim := protocol.Claim{Key: secret.Digest(keyOf(ctx)), Request: forgone}

	err := s.parts.Books.KeepAnswers(ctx, []books.Answer{{Claim: claim, JSON: []byte("null")}})
	if !errors.Is(err, persistence.ErrDuplicate) {
		return err == nil, err
	}

	kept, err := s.parts.Books.KeptAnswer(ctx, claim.Key)

	return kept != nil && kept.Request == forgone, err
}

// Answered reports whether the context's idempotency key has been used, so that a write under it only replays.
func (s *Service) Answered(ctx context.Context) bool {
	used, _ := s.KeyUsed(ctx)

	return used
}

// Identified is an input that says what makes two requests the same, where that is not simply its id and its fields.
type Identified interface {
	Identity(id string) (target string, request any)
}

// claimOf hashes the request as it was understood, so spacing and the order of fields do not matter.
func claimOf(ctx context.Context, action, target string, input any) (protocol.Claim, error) {
	key := keyOf(ctx)

	switch {
	case key == "":
		return protocol.Claim{}, nil
	case len(key) > maxKeyBytes:
		return protocol.Claim{}, request.Refuse("Idempotency-Key", "must be at most 255 bytes")
	}

	if identified, ok := input.(Identified); ok {
		target, input = identified.Identity(target)
	}

	encoded, err := json.Marshal(input)

	return protocol.Claim{Key: secret.Digest(key), Request: secret.Digest(action + "\n" + target + "\n" + string(encoded))}, err
}

// once runs a write unless its key has an answer. The write stores the answer in its own commit,
// where the key is unique: if another node got there first, it fails, and that node's answer is given.
func once[A any](ctx context.Context, call Call, replay func([]byte) (A, error), write func() (A, error)) (A, error) {
	if call.claim.Key == "" {
		return write()
	}

	defer call.service.keys.lock(call.claim.Key)()

	if !call.checksKey {
		if answer, found, err := recall(ctx, call, replay); found || err != nil {
			return answer, err
		}
	}

	answer, err := write()
	if err != nil {
		if first, found, refusal := recall(ctx, call, replay); found {
			return first, refusal
		}
	}

	return answer, err
}

func recall[A any](ctx context.Context, call Call, replay func([]byte) (A, error)) (answer A, found bool, err error) {
	kept, err := call.service.parts.Books.KeptAnswer(ctx, call.claim.Key)

	switch {
	case kept == nil:
		return answer, false, err
	case kept.Request == forgone:
		return answer, true, installment.Stale.Errorf("it could not be done when its turn came")
	case kept.Request != call.claim.Request:
		return answer, true, request.Refuse("Idempotency-Key", "was already used for a different request")
	}

	if id, held := bytes.CutPrefix(kept.Answer, []byte(keptAsHeld)); held {
		return answer, true, &HeldError{Approval: string(id)}
	}

	answer, err = replay(kept.Answer)

	return answer, true, err
}

// keyLocks makes a repeat wait for the first request on this node, which spares a failed commit.
type keyLocks struct{ held sync.Map }

func (k *keyLocks) lock(key string) (unlock func()) {
	mine := make(chan struct{})

	for {
		other, taken := k.held.LoadOrStore(key, mine)
		if !taken {
			return func() {
				k.held.Delete(key)
				close(mine)
			}
		}

		<-other.(chan struct{})
	}
}
