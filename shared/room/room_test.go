package room

import (
	"bytes"
	"testing"
	"testing/synctest"
	"time"
)

func TestLargeWorkWaitsForRoomButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, began := New(4*small), time.Now()
		waited := func(size int) time.Duration {
			ctx := room.Enter(t.Context())
			defer Leave(ctx)
			Take(ctx, size)
			return time.Since(began)
		}
		first := room.Enter(t.Context())
		Take(first, 100*small)
		Take(first, 100*small)
		if got := waited(small); got != 0 {
			t.Errorf("a small value waited %s", got)
		}
		time.AfterFunc(time.Second, func() { Leave(first) })
		if got := waited(2 * small); got != time.Second {
			t.Errorf("a large one waited %s", got)
		}
		Take(first, 4*small)
		if got := waited(2 * small); got != time.Second+longestStay {
			t.Errorf("behind work that stays, it waited %s", got)
		}
	})
}

func TestReadAllGivesEveryByte(t *testing.T) {
	for _, size := range []int{0, small - 1, small, 3*small + 1} {
		want := bytes.Repeat([]byte("abc"), size)[:size]
		for _, length := range []int64{-1, int64(size)} {
			ctx := New(small).Enter(t.Context())
			if got, err := ReadAll(ctx, bytes.NewReader(want), length); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%d bytes gave %d and %v", size, len(got), err)
			}
			Leave(ctx)
		}
	}
}
