package runtime

import (
	"context"
	"fmt"
)

// DeadLetters lists up to limit dead letters of all nodes, oldest first, with a Seq above after.
func (h *Handle) DeadLetters(ctx context.Context, after int64, limit int) ([]DeadLetter, error) {
	letters, err := h.node.config.Store.ReadDeadLetters(ctx, after, limit)
	if err != nil {
		return nil, fmt.Errorf("runtime: list dead letters: %w", err)
	}

	return letters, nil
}

// Redeliver moves a dead letter to the back of its recipient's inbox. One that a resolver rejected has no inbox,
// and comes back as a dead letter.
func (h *Handle) Redeliver(ctx context.Context, seq int64) error {
	defer h.Nudge()

	return h.removeDeadLetter(ctx, seq, true)
}

// Discard deletes a dead letter.
func (h *Handle) Discard(ctx context.Context, seq int64) error {
	return h.removeDeadLetter(ctx, seq, false)
}

func (h *Handle) removeDeadLetter(ctx context.Context, seq int64, redeliver bool) error {
	found, err := h.node.config.Store.RemoveDeadLetter(ctx, seq, redeliver)
	if err == nil && !found {
		err = ErrNotFound
	}

	if err != nil {
		return fmt.Errorf("dead letter %d: %w", seq, err)
	}

	return nil
}
