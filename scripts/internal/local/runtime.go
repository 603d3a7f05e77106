package local

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Between two collections the heap may grow by mostPercent of what it holds, until that is
// mostRoom. From there its room is a shrinking share, down to leastPercent.
const (
	mostRoom     = 48 << 20
	mostPercent  = 140
	leastPercent = 25
)

// TuneRuntime suits the whole process to being a server. GOGC and GOMAXPROCS override it.
func TuneRuntime() {
	// Go's default would let many waiting runs, or a large value, take twice the memory that they need.
	if os.Getenv("GOGC") == "" {
		afterCollection(struct{}{})
	}
	// The thread that commits keeps its processor for much of each wait for the disk.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	}
}

func afterCollection(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*mostRoom/(live[0].Value.Uint64()+1), leastPercent), mostPercent)))
	runtime.AddCleanup(new(*byte), afterCollection, struct{}{})
}
