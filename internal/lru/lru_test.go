package lru_test

import (
	"testing"

	"github.com/dossier/dossier/internal/lru"
)

func TestItKeepsTheRecentWithinItsSize(t *testing.T) {
	c := lru.New[string, int](10)
	c.Put("a", 1, 4)
	c.Put("b", 2, 4)
	c.Put("a", 3, 5)
	c.Put("c", 4, 4)
	c.Put("huge", 5, 11)
	for key, want := range map[string]int{"a": 3, "b": 0, "c": 4, "huge": 0} {
		if got, _ := c.Get(key); got != want {
			t.Errorf("%s is %d, want %d", key, got, want)
		}
	}
}
