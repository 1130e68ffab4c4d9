package runtime

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"time"
)

// ownPrefix begins the message ids and timer names that the runtime makes up.
const ownPrefix = "~"

// letter is a message in memory, with what its unit must settle.
type letter struct {
	header

	to Address
	id string
	// body is nil until a stored message is decoded, and for a job that ended with no result.
	body    Message
	name    string
	payload []byte

	actor *activation
	// order is its place among all the node's arrivals.
	order   uint64
	arrived time.Time
	// bounded says that the mailbox's limit applies to it, and counted that it now takes up room there.
	bounded, counted bool

	// At most one of these says where it came from.
	stored int64
	ask    *ask
	timer  *timer
	job    *job
	spawn  *link
	offer  *pool

	// verdict, if set, fails the letter without a turn.
	verdict error
	// refusals counts the commits that the store refused because of this letter alone.
	refusals int
}

// header is the part of a message that the runtime adds.
type header struct {
	From        Address    `json:"from,omitzero"`
	Correlation string     `json:"correlation,omitempty"`
	Causation   string     `json:"causation,omitempty"`
	Asker       *askerInfo `json:"asker,omitempty"`
	InReplyTo   string     `json:"in_reply_to,omitempty"`
}

// askerInfo is the way back for a reply: to an actor, or else to a caller who waits until a real time.
type askerInfo struct {
	ID       string    `json:"id"`
	Actor    Address   `json:"actor,omitzero"`
	Deadline time.Time `json:"deadline,omitzero"`
}

func (a *askerInfo) outside() bool { return a != nil && a.Actor.Kind == "" }

// nextID makes up a message id. It is safe on any goroutine.
func (n *Node) nextID() string {
	var buffer [32]byte

	return string(strconv.AppendUint(append(buffer[:0], n.idPrefix...), n.ids.Add(1), 36))
}

func (n *Node) newLetter(to Address, body Message, h header) *letter {
	l := &letter{header: h, to: to, id: n.nextID(), body: body, name: messageName(body)}
	l.Correlation = cmp.Or(l.Correlation, l.id)

	return l
}

// storedLetter makes a letter from a row. A damaged header fails it when its turn comes.
func storedLetter(to Address, id, name string, payload, encodedHeader []byte) *letter {
	l := &letter{to: to, id: id, name: name, payload: payload}

	if len(encodedHeader) > 0 {
		if err := json.Unmarshal(encodedHeader, &l.header); err != nil {
			l.verdict = &DeliveryError{To: to, Err: fmt.Errorf("%w: header: %w", ErrBadPayload, err)}
		}
	}

	l.Correlation = cmp.Or(l.Correlation, id)

	return l
}

// seal turns a letter into a row.
func (n *Node) seal(l *letter, partition int) (Envelope, error) {
	var err error
	if l.payload == nil && l.body != nil {
		if l.payload, err = n.encode(l.body); err != nil {
			l.payload = nil
		}
	}

	return Envelope{Partition: partition, To: l.to, ID: l.id, Message: l.name, Payload: l.payload, Header: mustEncode(l.header)}, err
}

// open decodes a stored letter's body.
func (n *Node) open(l *letter) error {
	if l.body != nil {
		return nil
	}

	err := n.checkSize(l.payload)
	if err == nil {
		l.body, err = l.actor.family.messages.decode(l.name, l.payload)
	}

	if err != nil {
		return &DeliveryError{To: l.to, Err: err}
	}

	return nil
}

func (l *letter) hasChosenID() bool { return isChosen(l.id) }

func isChosen(id string) bool { return id != "" && id[0] != ownPrefix[0] }

func byArrival(a, b *letter) int { return cmp.Compare(a.order, b.order) }
