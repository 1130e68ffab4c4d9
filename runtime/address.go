package runtime

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Limits on names, in bytes. A store's columns must hold this much.
const (
	// MaxNameBytes bounds the names of kinds, messages and nodes.
	MaxNameBytes = 64
	// MaxKeyBytes bounds groups, actor ids, message and correlation ids, timer names and effect keys.
	MaxKeyBytes = 191
)

// DefaultPartitions is the number of partitions unless [Config] says otherwise.
const DefaultPartitions = 16

// maxPartitions is also the stride of outbox ids, which keeps those of two partitions apart.
const maxPartitions = 1024

// Address names an actor. Actors of one group live on one node, may read each other's state and commit
// together. An actor with no group is alone in a group of its own, and is placed by its id.
type Address struct {
	Kind  string `json:"kind"`
	Group string `json:"group,omitempty"`
	ID    string `json:"id,omitempty"`
}

// String gives the address as kind/group/id.
func (a Address) String() string { return a.Kind + "/" + a.Group + "/" + a.ID }

// PartitionOf gives a group's partition: its 32-bit FNV-1a hash, modulo the number of partitions.
// The result is stored in rows, so it never changes.
func PartitionOf(group string, partitions int) int {
	hash := uint32(2166136261)
	for i := range len(group) {
		hash = (hash ^ uint32(group[i])) * 16777619
	}

	return int(int64(hash) % int64(partitions))
}

// InPartition addresses the actor that a [PerPartition] kind has in one partition.
func InPartition(kind string, partition int) Address {
	return Address{Kind: kind, ID: strconv.Itoa(partition)}
}

func (a Address) sharesGroup(other Address) bool {
	if a.Group == "" {
		return a == other
	}

	return a.Group == other.Group
}

// groupKey is equal for two addresses exactly when they share a group.
func (a Address) groupKey() Address {
	if a.Group == "" {
		return a
	}

	return Address{Group: a.Group}
}

func (a Address) check() error {
	if a.Kind == "" || !storable(a.Kind, MaxNameBytes) || !storable(a.Group, MaxKeyBytes) || !storable(a.ID, MaxKeyBytes) {
		return fmt.Errorf("%w: address %.80q", ErrBadName, a.String())
	}

	return nil
}

func checkKey(what, key string) error {
	if !storable(key, MaxKeyBytes) {
		return fmt.Errorf("%w: %s %.80q", ErrBadName, what, key)
	}

	return nil
}

func storable(text string, maxBytes int) bool {
	return len(text) <= maxBytes && utf8.ValidString(text) && strings.IndexByte(text, 0) < 0
}
