package runtime

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tranche-billing/tranche/runtime/internal/splice"
)

// snapshotData is what a snapshot holds. The state is kept as bytes, which later deltas rely on to the letter.
type snapshotData struct {
	State     string   `json:"state"`
	ChosenIDs []string `json:"chosen_ids,omitempty"`
}

// journal makes state the actor's, and appends an entry unless nothing has changed.
func (t *turn) journal(state any) error {
	a := t.actor

	encoded, err := json.Marshal(state)
	if err != nil {
		return fmt.Errorf("%w: state: %w", ErrBadPayload, err)
	}

	before := a.encoded
	if a.state == nil && !t.saved {
		before, _ = json.Marshal(a.definition.behavior.initial(a.address))
	}

	if t.saved && a.state == nil || t.letter.hasChosenID() || !bytes.Equal(before, encoded) {
		t.appendEntry(state, encoded, false)
	}

	return nil
}

// appendEntry writes the next entry. One that comes with a snapshot holds the whole state, so that reading
// history never goes further back than that.
func (t *turn) appendEntry(state any, encoded []byte, snapshot bool) {
	a, writes := t.actor, t.unit.writes

	base := a.encoded
	a.state, a.encoded = state, encoded
	a.position++
	a.remember(t.letter.id)

	if snapshot || a.position == 1 || a.position-a.snapshotAt >= a.definition.snapshotEvery {
		base, a.snapshotAt = nil, a.position
		writes.snapshots = append(writes.snapshots, Snapshot{
			Actor:    a.address,
			Position: a.position,
			Version:  a.definition.version,
			Data:     mustEncode(snapshotData{State: string(encoded), ChosenIDs: a.chosenIDs}),
		})
	}

	writes.entries = append(writes.entries, Entry{
		Actor:         a.address,
		Position:      a.position,
		Version:       a.definition.version,
		Epoch:         a.group.partition.Epoch,
		At:            t.Now(),
		MessageID:     t.letter.id,
		Message:       t.letter.name,
		CorrelationID: t.letter.Correlation,
		Delta:         splice.Diff(base, encoded),
	})
}

// remember copies the list, because facts that may be restored share it.
func (f *facts) remember(id string) {
	if isChosen(id) {
		kept := f.chosenIDs[max(0, len(f.chosenIDs)-rememberedIDs+1):]
		f.chosenIDs = append(slices.Clip(kept), id)
	}
}

// replay rebuilds an actor from its snapshot and the deltas after it. No handler runs.
func (a *activation) replay(history History) error {
	snapshot := history.Snapshot

	var data snapshotData
	if err := json.Unmarshal(snapshot.Data, &data); err != nil {
		return fmt.Errorf("%w: snapshot: %w", ErrBadPayload, err)
	}

	loaded := facts{
		definition: a.family.versions[snapshot.Version],
		position:   snapshot.Position + int64(len(history.Entries)),
		parent:     a.parent,
		snapshotAt: snapshot.Position,
		chosenIDs:  data.ChosenIDs,
	}
	if loaded.definition == nil {
		return fmt.Errorf("%w: %d", ErrUnknownVersion, snapshot.Version)
	}

	var err error
	if loaded.encoded, err = applyEntries([]byte(data.State), snapshot.Position, history.Entries); err != nil {
		return err
	}

	for _, entry := range history.Entries {
		loaded.remember(entry.MessageID)
	}

	if loaded.state, err = loaded.definition.behavior.decode(loaded.encoded); err != nil {
		return err
	}

	a.facts = loaded

	return nil
}

// applyEntries applies the deltas that follow a position.
func applyEntries(encoded []byte, position int64, entries []Entry) ([]byte, error) {
	for _, entry := range entries {
		if position++; entry.Position != position {
			return nil, fmt.Errorf("%w: journal entry %d", ErrNotFound, position)
		}

		var err error
		if encoded, err = splice.Apply(encoded, entry.Delta); err != nil {
			return nil, fmt.Errorf("%w: journal entry %d: %w", ErrBadPayload, position, err)
		}
	}

	return encoded, nil
}
