// Package compact holds millions of small records in few allocations. The garbage collector's
// work goes by the object and the pointer, and would otherwise be half of a large run.
package compact

import (
	"hash/maphash"
	"strings"
)

// Arena hands out records and text from blocks, which live as long as anything in them does.
// The zero Arena is ready to use.
type Arena[T any] struct {
	records []T
	text    strings.Builder
}

// New returns a copy of a record.
func (a *Arena[T]) New(record T) *T {
	if len(a.records) == cap(a.records) {
		a.records = make([]T, 0, min(2*cap(a.records)+1, 4096))
	}
	a.records = append(a.records, record)
	return &a.records[len(a.records)-1]
}

// Clone returns a copy of some text.
func (a *Arena[T]) Clone(text string) string {
	if text == "" {
		return ""
	}
	if size := a.text.Cap(); a.text.Len()+len(text) > size {
		a.text = strings.Builder{}
		a.text.Grow(min(2*size, 1<<20) + len(text))
	}
	a.text.WriteString(text)
	return a.text.String()[a.text.Len()-len(text):]
}

// Index finds the items of a list by their keys, in a third of a map's memory. It holds
// only their places, and asks the list for a key.
type Index struct {
	key   func(place int) string
	seed  maphash.Seed
	slots []slot
	count uint32
}

type slot struct {
	hash   uint32
	number uint32 // the place plus 1; 0 where the slot is free
}

// NewIndex returns an empty index with room for so many items.
func NewIndex(room int, key func(place int) string) *Index {
	return &Index{key: key, seed: maphash.MakeSeed(), slots: make([]slot, 2*room+1)}
}

func (x *Index) hash(key string) uint32 { return uint32(maphash.String(x.seed, key)) }

// Find returns the place of the item with a key.
func (x *Index) Find(key string) (place int, found bool) {
	hash, size := x.hash(key), uint32(len(x.slots))
	for i := hash % size; x.slots[i].number != 0; i = (i + 1) % size {
		if s := x.slots[i]; s.hash == hash && x.key(int(s.number-1)) == key {
			return int(s.number - 1), true
		}
	}
	return 0, false
}

// Add takes in the list's next item, whose key must be new.
func (x *Index) Add() {
	if x.count++; 3*int(x.count) > 2*len(x.slots) {
		full := x.slots
		x.slots = make([]slot, 5*x.count/2)
		for _, s := range full {
			if s.number != 0 {
				x.put(s)
			}
		}
	}
	x.put(slot{x.hash(x.key(int(x.count - 1))), x.count})
}

func (x *Index) put(s slot) {
	size := uint32(len(x.slots))
	i := s.hash % size
	for x.slots[i].number != 0 {
		i = (i + 1) % size
	}
	x.slots[i] = s
}
