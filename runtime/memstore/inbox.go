package memstore

import (
	"context"
	"slices"

	"github.com/tranche-billing/tranche/runtime"
)

type messageKey struct {
	to runtime.Address
	id string
}

// Post implements [runtime.Store].
func (s *Store) Post(_ context.Context, messages []runtime.Envelope) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.post(messages)

	return nil
}

func (s *Store) post(messages []runtime.Envelope) {
	for _, message := range messages {
		if key := (messageKey{to: message.To, id: message.ID}); !s.inboxIDs[key] {
			s.lastSeq++
			message.Seq = s.lastSeq
			s.inbox, s.inboxIDs[key] = append(s.inbox, message), true
		}
	}
}

func (s *Store) acknowledge(seqs []int64) {
	if len(seqs) == 0 {
		return
	}

	done := setOf(seqs)

	s.inbox = slices.DeleteFunc(s.inbox, func(message runtime.Envelope) bool {
		if done[message.Seq] {
			delete(s.inboxIDs, messageKey{to: message.To, id: message.ID})
		}

		return done[message.Seq]
	})
}

// ReadInbox implements [runtime.Store].
func (s *Store) ReadInbox(_ context.Context, query runtime.InboxQuery) ([]runtime.Envelope, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	var messages []runtime.Envelope

	partitions, skip, skipActors := setOf(query.Partitions), setOf(query.Skip), setOf(query.SkipActors)

	for i := 0; i < len(s.inbox) && len(messages) < query.Limit; i++ {
		if message := &s.inbox[i]; partitions[message.Partition] && !skip[message.Seq] && !skipActors[message.To] {
			messages = append(messages, *message)
		}
	}

	return messages, nil
}

// ReadAnswers implements [runtime.Store].
func (s *Store) ReadAnswers(_ context.Context, ids []string) ([]runtime.Answer, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	var answers []runtime.Answer

	for _, id := range ids {
		if answer, exists := s.answers[id]; exists {
			answers = append(answers, answer)
		}
	}

	return answers, nil
}

// ReadDeadLetters implements [runtime.Store].
func (s *Store) ReadDeadLetters(_ context.Context, after int64, limit int) ([]runtime.DeadLetter, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	var letters []runtime.DeadLetter

	for _, letter := range s.deadLetters {
		if letter.Seq > after && len(letters) < limit {
			letters = append(letters, letter)
		}
	}

	return letters, nil
}

// RemoveDeadLetter implements [runtime.Store].
func (s *Store) RemoveDeadLetter(_ context.Context, seq int64, redeliver bool) (bool, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	i := slices.IndexFunc(s.deadLetters, func(letter runtime.DeadLetter) bool { return letter.Seq == seq })
	if i < 0 {
		return false, nil
	}

	if redeliver {
		s.post([]runtime.Envelope{s.deadLetters[i].Envelope})
	}

	s.deadLetters = slices.Delete(s.deadLetters, i, i+1)

	return true, nil
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}

	return set
}
