// Package room bounds the large values that a process works on at once. Work that would pass the
// bound waits for room. It is for a laptop: a Lambda does one Task at a time.
package room

import (
	"bytes"
	"context"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// small is the size of a value that needs no room.
	small = 256 << 10
	// longestStay keeps work that waits for a slow service from holding up all other large work.
	longestStay = 10 * time.Second
)

// Room is shared by the work of one process.
type Room struct {
	size int64
	free *semaphore.Weighted
}

// New returns a room for so many bytes of text. A larger value has it to itself.
func New(size int64) *Room { return &Room{size: size, free: semaphore.NewWeighted(size)} }

// stay is one piece of work's hold on the room.
type stay struct {
	room  *Room
	mutex sync.Mutex
	leave func()
}

// Enter gives the context of a piece of work. Call Leave when that is done.
func (r *Room) Enter(ctx context.Context) context.Context {
	return context.WithValue(ctx, (*stay)(nil), &stay{room: r})
}

func stayOf(ctx context.Context) *stay {
	found, _ := ctx.Value((*stay)(nil)).(*stay)
	return found
}

// Take waits for room for a value, however long that takes. Work that has room already does not
// wait for more, since two of those could wait for each other.
func Take(ctx context.Context, size int) {
	s := stayOf(ctx)
	if s == nil || size <= small {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.leave != nil {
		return
	}
	share := min(int64(size), s.room.size)
	_ = s.room.free.Acquire(context.Background(), share) // That context never ends.
	release := sync.OnceFunc(func() { s.room.free.Release(share) })
	timer := time.AfterFunc(longestStay, release)
	s.leave = func() {
		timer.Stop()
		release()
	}
}

// Leave gives back what the work has taken.
func Leave(ctx context.Context) {
	if s := stayOf(ctx); s != nil {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if s.leave != nil {
			s.leave()
			s.leave = nil
		}
	}
}

// ReadAll is io.ReadAll that takes room. What is large goes to a temporary file while it arrives, so
// that the wait for room comes after the sender is done, and cannot make a request time out. length is
// -1 if it is not known.
func ReadAll(ctx context.Context, source io.Reader, length int64) ([]byte, error) {
	switch roomless := stayOf(ctx) == nil; {
	case length >= 0 && (roomless || length <= small):
		all := make([]byte, length)
		_, err := io.ReadFull(source, all)
		return all, err
	case roomless:
		return io.ReadAll(source)
	}
	start, err := io.ReadAll(io.LimitReader(source, small))
	if err != nil || len(start) < small {
		return start, err
	}
	spool, err := os.CreateTemp("", "reprise-")
	if err != nil {
		return io.ReadAll(io.MultiReader(bytes.NewReader(start), source))
	}
	// Unix lets the name go at once, so that not even a kill leaves the data behind.
	if os.Remove(spool.Name()) != nil {
		defer os.Remove(spool.Name()) //nolint:errcheck // Nothing more can be done about it.
	}
	defer spool.Close() //nolint:errcheck // All of it has been read.
	size, err := io.Copy(spool, io.MultiReader(bytes.NewReader(start), source))
	if err != nil {
		return nil, err
	}
	Take(ctx, int(size))
	all := make([]byte, size)
	_, err = spool.ReadAt(all, 0)
	return all, err
}
