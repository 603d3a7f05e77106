package ledger

import (
	"context"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// cache keeps decoded plans and large values, none of which ever change, so that the items of a
// foreach do not each fetch and decode the same list.
type cache struct {
	mutex   sync.Mutex
	entries *simplelru.LRU[string, cached]
	bytes   int
	// decoding lets one caller decode while the others who want the same value wait.
	decoding sync.Mutex
}

type cached struct {
	value any
	bytes int
}

// The bounds of the cache. Bytes count JSON text; decoded values take several times that.
const (
	cacheEntries = 512
	cacheBytes   = 40 << 20
)

func newCache() *cache {
	c := &cache{}
	c.entries, _ = simplelru.NewLRU(cacheEntries, func(_ string, gone cached) { c.bytes -= gone.bytes }) // Fails only for a size below 1.
	return c
}

func (c *cache) get(key string) (any, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	entry, found := c.entries.Get(key)
	return entry.value, found
}

func (c *cache) add(key string, value any, bytes int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.entries.Remove(key)
	c.evictFor(bytes)
	c.entries.Add(key, cached{value, bytes})
	c.bytes += bytes
}

// makeRoom goes before a value is decoded, so that it and one that it pushes out are never both in memory.
func (c *cache) makeRoom(bytes int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.evictFor(bytes)
}

func (c *cache) evictFor(bytes int) {
	for c.bytes+bytes > cacheBytes && c.entries.Len() > 0 {
		c.entries.RemoveOldest()
	}
}

// decodeValue reads and decodes a value, through the cache if it is not in place.
func decodeValue[T any](ctx context.Context, l *Ledger, form string, value Value, decode func([]byte) (T, error)) (decoded T, err error) {
	key := form + " " + value.Blob
	if value.Results != nil {
		key += value.Results.Stamp
	}
	inPlace := value.Blob == "" && value.Results == nil
	lookUp := func() (found bool) {
		entry, _ := l.cache.get(key)
		decoded, found = entry.(T)
		return found
	}
	if !inPlace && lookUp() {
		return decoded, nil
	}
	data, err := l.Bytes(ctx, value)
	if err != nil {
		return decoded, err
	}
	if inPlace {
		return decode(data)
	}
	l.cache.decoding.Lock()
	defer l.cache.decoding.Unlock()
	if lookUp() {
		return decoded, nil
	}
	l.cache.makeRoom(len(data))
	if decoded, err = decode(data); err == nil {
		l.cache.add(key, decoded, len(data))
	}
	return decoded, err
}
