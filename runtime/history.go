package runtime

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tranche-billing/tranche/runtime/internal/splice"
)

// historyPage is how many entries are read at a time on the way back to one that holds a whole state.
const historyPage = 128

// ActorState is a journaled actor's state after one of its turns.
type ActorState[S any] struct {
	State    S
	Position int64
	Version  int
	// At, Message and CorrelationID describe the turn.
	At            time.Time
	Message       string
	CorrelationID string
}

// StateAt reads a journaled actor's state at a position, or its latest for position 0, from the store. No handler
// runs. S may be the state type of the version that the actor had then, or json.RawMessage. A position that does
// not exist, or has been pruned, is ErrNotFound.
func StateAt[S any](ctx context.Context, h *Handle, actor Address, position int64) (ActorState[S], error) {
	entries, err := readBack(ctx, h.node.config.Store, actor, position)
	if err != nil {
		return ActorState[S]{}, fmt.Errorf("state of %s at %d: %w", actor, position, err)
	}

	last := entries[len(entries)-1]
	state := ActorState[S]{Position: last.Position, Version: last.Version, At: last.At, Message: last.Message, CorrelationID: last.CorrelationID}

	encoded, err := applyEntries(nil, entries[0].Position-1, entries)
	if err != nil {
		return state, fmt.Errorf("state of %s at %d: %w", actor, position, err)
	}

	if err := json.Unmarshal(encoded, &state.State); err != nil {
		return state, fmt.Errorf("state of %s at %d: %w: %w", actor, position, ErrBadPayload, err)
	}

	return state, nil
}

// readBack returns the entries from the last whole state up to a position.
func readBack(ctx context.Context, store Store, actor Address, position int64) ([]Entry, error) {
	if position == 0 {
		histories, err := store.LoadActors(ctx, []Address{actor})
		if err != nil {
			return nil, err
		}

		for _, history := range histories {
			position = history.Snapshot.Position + int64(len(history.Entries))
		}
	}

	var entries []Entry

	for last := position; last > 0; last -= historyPage {
		page, err := store.ReadJournal(ctx, actor, max(1, last-historyPage+1), last)
		if err != nil {
			return nil, err
		}

		if len(page) == 0 || page[len(page)-1].Position != last {
			break
		}

		entries = append(page, entries...)

		for i, entry := range slices.Backward(page) {
			if splice.Whole(entry.Delta) {
				return entries[i:], nil
			}
		}
	}

	return nil, ErrNotFound
}
