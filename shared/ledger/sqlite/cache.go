package sqlite

import (
	"container/list"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/shared/ledger/internal/rules"
	"github.com/reprise/reprise/shared/ledger/table"
)

const (
	cacheBytes = 2 << 20
	// overhead is about what a record or a partition takes besides its texts.
	overhead = 256
)

// cache holds committed records of the partitions used last. Only the holder of Store.mu changes
// what it says; anyone may ask.
type cache struct {
	mu           sync.Mutex
	partitions   map[string]*partition
	recent       list.List
	size, budget int
}

type partition struct {
	name string
	// records is in key order, and may hold absent ones.
	records []*record
	// whole means that the file has no other rows here. It holds for a partition that has stayed
	// in the cache since it was empty, or was read whole.
	whole bool
	size  int
	place *list.Element
}

func newCache(budget int) *cache {
	return &cache{partitions: map[string]*partition{}, budget: budget}
}

func (p *partition) search(sort string) (at int, found bool) {
	return slices.BinarySearchFunc(p.records, sort, func(r *record, sort string) int { return strings.Compare(r.Key.Sort, sort) })
}

func (r *record) size() int {
	return overhead + len(r.Key.Partition) + len(r.Key.Sort) + len(r.Version) + cap(r.Data)
}

func (c *cache) has(name string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.partitions[name] != nil
}

// get returns nil if only the file can tell.
func (c *cache) get(key table.Key) *record {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.partitions[key.Partition]
	if p == nil {
		return nil
	}
	c.recent.MoveToFront(p.place)
	if at, found := p.search(key.Sort); found {
		return p.records[at]
	}
	if p.whole {
		return absent(key)
	}
	return nil
}

func (c *cache) query(within table.Range) (rows []table.Row, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.partitions[within.Partition]
	if p == nil || !p.whole {
		return nil, false
	}
	from, _ := p.search(within.After)
	to := len(p.records)
	if within.Before != "" {
		to, _ = p.search(within.Before)
	}
	candidates := p.records[from:max(from, to)]
	walk := slices.All(candidates)
	if within.Descending {
		walk = slices.Backward(candidates)
	}
	rows = make([]table.Row, 0, min(len(candidates), within.Limit))
	for _, next := range walk {
		if len(rows) == within.Limit {
			break
		}
		if next.Version != "" && rules.Contains(within, next.Key) {
			rows = append(rows, next.Row)
		}
	}
	return rows, true
}

// putFirst adds a partition that is not in the cache, with its first records in key order.
func (c *cache) putFirst(name string, records []*record, whole bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.add(name)
	p.records, p.whole = records, whole
	for _, next := range records {
		p.size, c.size = p.size+next.size(), c.size+next.size()
	}
	c.trim()
}

func (c *cache) put(next *record) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.store(next)
}

// apply shows the changes of a commit, all at once.
func (c *cache) apply(changes []*change) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, next := range changes {
		c.store(next.after)
	}
}

func (c *cache) forget(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p := c.partitions[name]; p != nil {
		c.remove(p)
	}
}

func (c *cache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.partitions)
	c.recent.Init()
	c.size = 0
}

func (c *cache) store(next *record) {
	p := c.partitions[next.Key.Partition]
	// One huge run starts afresh now and then, instead of pushing out all the others.
	if p != nil && p.size > c.budget/2 {
		c.remove(p)
		p = nil
	}
	if p == nil {
		p = c.add(next.Key.Partition)
	}
	growth := next.size()
	if at, found := p.search(next.Key.Sort); found {
		growth -= p.records[at].size()
		p.records[at] = next
	} else {
		p.records = slices.Insert(p.records, at, next)
	}
	p.size += growth
	c.size += growth
	c.recent.MoveToFront(p.place)
	c.trim()
}

func (c *cache) add(name string) *partition {
	p := &partition{name: name, size: overhead + len(name)}
	p.place = c.recent.PushFront(p)
	c.partitions[name] = p
	c.size += p.size
	return p
}

func (c *cache) remove(p *partition) {
	delete(c.partitions, p.name)
	c.recent.Remove(p.place)
	c.size -= p.size
}

func (c *cache) trim() {
	for c.size > c.budget {
		c.remove(c.recent.Back().Value.(*partition))
	}
}
