// Package deque is a double-ended queue on a ring. It imports only the standard library.
package deque

import "slices"

// Deque is a queue that can also be pushed at the front. The zero value is empty.
type Deque[T any] struct {
	ring       []T
	head, size int
}

// Len is the number of items.
func (d *Deque[T]) Len() int { return d.size }

// At returns the item i places from the front.
func (d *Deque[T]) At(i int) T { return *d.slot(i) }

// PushBack adds an item at the back.
func (d *Deque[T]) PushBack(item T) {
	d.grow()
	*d.slot(d.size) = item
	d.size++
}

// PushFront adds items at the front, keeping their order.
func (d *Deque[T]) PushFront(items ...T) {
	for _, item := range slices.Backward(items) {
		d.grow()
		d.head = (d.head - 1) & (len(d.ring) - 1)
		d.ring[d.head] = item
		d.size++
	}
}

// PopFront removes the first item, which must exist.
func (d *Deque[T]) PopFront() T { return d.Remove(0) }

// Remove takes out the item i places from the front, in time proportional to i.
func (d *Deque[T]) Remove(i int) T {
	item := d.At(i)
	for ; i > 0; i-- {
		*d.slot(i) = d.At(i - 1)
	}

	var zero T

	d.ring[d.head] = zero
	d.head = (d.head + 1) & (len(d.ring) - 1)
	d.size--

	return item
}

// Drain removes and returns all the items.
func (d *Deque[T]) Drain() []T {
	items := make([]T, d.size)
	for i := range items {
		items[i] = d.At(i)
	}

	*d = Deque[T]{}

	return items
}

// slot relies on the ring's length being a power of two.
func (d *Deque[T]) slot(i int) *T { return &d.ring[(d.head+i)&(len(d.ring)-1)] }

func (d *Deque[T]) grow() {
	if d.size < len(d.ring) {
		return
	}

	ring := make([]T, max(2, 2*d.size))
	for i := range d.size {
		ring[i] = d.At(i)
	}

	d.ring, d.head = ring, 0
}
