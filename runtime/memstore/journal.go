package memstore

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tranche-billing/tranche/runtime"
)

type actor struct {
	// snapshot has position 0 until there is one.
	snapshot runtime.Snapshot
	// entries are in order of position.
	entries []runtime.Entry
}

func (a *actor) find(position int64) (int, bool) {
	if count := len(a.entries); count == 0 || a.entries[count-1].Position < position {
		return count, false
	}

	return slices.BinarySearchFunc(a.entries, position, func(entry runtime.Entry, position int64) int {
		return cmp.Compare(entry.Position, position)
	})
}

func (a *actor) between(first, last int64) []runtime.Entry {
	from, _ := a.find(first)

	to, found := a.find(last)
	if found {
		to++
	}

	return slices.Clone(a.entries[from:max(from, to)])
}

func (s *Store) actor(address runtime.Address) *actor {
	a := s.actors[address]
	if a == nil {
		a = &actor{}
		s.actors[address] = a
	}

	return a
}

func (s *Store) checkPositions(entries []runtime.Entry) error {
	for i := range entries {
		if a := s.actors[entries[i].Actor]; a != nil {
			if _, taken := a.find(entries[i].Position); taken {
				return runtime.ErrConflict
			}
		}
	}

	return nil
}

func (s *Store) writeJournals(batch *runtime.Batch) {
	for _, entry := range batch.Entries {
		a := s.actor(entry.Actor)
		place, _ := a.find(entry.Position)
		a.entries = slices.Insert(a.entries, place, entry)
	}

	for _, snapshot := range batch.Snapshots {
		s.actor(snapshot.Actor).snapshot = snapshot
	}
}

// LoadActors implements [runtime.Store].
func (s *Store) LoadActors(_ context.Context, actors []runtime.Address) ([]runtime.History, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	var histories []runtime.History

	for _, address := range actors {
		if a := s.actors[address]; a != nil && a.snapshot.Position > 0 {
			histories = append(histories, runtime.History{Snapshot: a.snapshot, Entries: a.between(a.snapshot.Position+1, math.MaxInt64)})
		}
	}

	return histories, nil
}

// ReadJournal implements [runtime.Store].
func (s *Store) ReadJournal(_ context.Context, actor runtime.Address, first, last int64) ([]runtime.Entry, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	if a := s.actors[actor]; a != nil {
		return a.between(first, last), nil
	}

	return nil, nil
}

// CountActors implements [runtime.Store].
func (s *Store) CountActors(_ context.Context, kind string, version int) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	count := 0

	for _, a := range s.actors {
		if a.snapshot.Actor.Kind == kind && a.snapshot.Version == version {
			count++
		}
	}

	return count, nil
}
