package embedded

import (
	"container/list"
	"sync"
	"time"

	"github.com/reprise/reprise/shared/clock"
)

// pool is the interpreter's clock when Config.Concurrency is set. What comes due while that many
// goroutines are at work waits in line, as a closure: a goroutine that waited would keep its stack.
type pool struct {
	clock.Clock

	mu   sync.Mutex
	free int
	line list.List
}

// AfterFunc implements clock.Clock. Stop comes too late for what is already in line, as it does for
// a goroutine that has been started.
func (p *pool) AfterFunc(d time.Duration, f func()) (stop func()) {
	return p.Clock.AfterFunc(d, func() {
		for next := p.join(f); next != nil; next = p.following() {
			next()
		}
	})
}

// join gives f back if the caller is to run it.
func (p *pool) join(f func()) func() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.free == 0 {
		p.line.PushBack(f)
		return nil
	}
	p.free--
	return f
}

func (p *pool) following() func() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if first := p.line.Front(); first != nil {
		return p.line.Remove(first).(func())
	}
	p.free++
	return nil
}
