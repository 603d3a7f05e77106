package local

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap may grow by as much as it holds between two collections, as is Go's default, until that
// is mostRoom. From there its room is a shrinking share, down to leastPercent.
const (
	mostRoom     = 48 << 20
	leastPercent = 25
)

// TightenHeap keeps a server that holds many waiting runs or a large value from taking twice the
// memory that it needs. It acts on the whole process, unless GOGC is set.
func TightenHeap() {
	if os.Getenv("GOGC") == "" {
		afterCollection(struct{}{})
	}
}

func afterCollection(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*mostRoom/(live[0].Value.Uint64()+1), leastPercent), 100)))
	runtime.AddCleanup(new(*byte), afterCollection, struct{}{})
}
