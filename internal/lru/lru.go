// Package lru is a cache that is bounded by the size of its values.
package lru

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache drops the values least recently used. It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mu         sync.Mutex
	values     *simplelru.LRU[K, sized[V]]
	size, room int
}

type sized[V any] struct {
	value V
	bytes int
}

// New makes a cache of about that many bytes.
func New[K comparable, V any](bytes int) *Cache[K, V] {
	c := &Cache[K, V]{size: bytes, room: bytes}
	// It fails only for a count below 1.
	c.values, _ = simplelru.NewLRU(math.MaxInt, func(_ K, dropped sized[V]) { c.room += dropped.bytes })
	return c
}

// Get gives the value of a key, if it is there.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, ok := c.values.Get(key)
	return entry.value, ok
}

// Put sets the value of a key. One larger than the cache is not kept.
func (c *Cache[K, V]) Put(key K, value V, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.values.Remove(key); bytes > c.size {
		return
	}
	c.values.Add(key, sized[V]{value, bytes})
	for c.room -= bytes; c.room < 0; {
		c.values.RemoveOldest()
	}
}

// Clear drops every value.
func (c *Cache[K, V]) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values.Purge()
}
