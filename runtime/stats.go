package runtime

import "time"

// Stats describe one node.
type Stats struct {
	// Partitions is how many it holds, and Activations how many actors it has in memory.
	Partitions, Activations int
	// MailboxDepth counts the messages in memory whose turns have not committed.
	MailboxDepth int
	// OldestMessage is the real time for which the oldest has waited, leaving out those that are deferred.
	OldestMessage time.Duration
	// EffectsInFlight counts the effects, invocations and deliveries that are running.
	EffectsInFlight int

	// The rest count from the node's start.

	// TurnTime is the real time that the loop has spent in rounds that ran turns.
	TurnTime              time.Duration
	Turns, Commits, Loads uint64
	// Failures counts units that were thrown away, and Rejections messages that a full mailbox turned away.
	Failures, Rejections  uint64
	Restarts, DeadLetters uint64
	// Dropped counts repeats, late replies, expired asks, cancelled timers and empty or cancelled results.
	Dropped uint64
}

// Stats waits for the loop to finish its round, and describes the node.
func (h *Handle) Stats() Stats {
	n := h.node

	n.mutex.Lock()
	defer n.mutex.Unlock()

	stats := n.stats
	stats.Partitions, stats.Activations = len(n.held()), len(n.activations)
	stats.MailboxDepth, stats.EffectsInFlight = n.letters, n.jobsRunning

	now := n.config.Clock.Real()

	for _, g := range n.groups {
		if g.queue.Len() > 0 {
			stats.OldestMessage = max(stats.OldestMessage, now.Sub(g.queue.At(0).arrived))
		}
	}

	return stats
}
