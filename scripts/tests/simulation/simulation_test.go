package simulation

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/testtools"
)

var (
	seeds = flag.Uint64("seeds", 500, "how many seeds TestSweep runs")
	first = flag.Uint64("first", 1, "the seed that TestSweep starts at")
	trace = flag.Bool("story", false, "print all that happens")
)

// simulate runs a seed that must hold, and says how to run it again if it does not.
func simulate(t *testing.T, seed uint64) Report {
	t.Helper()
	options := Options{}
	if *trace {
		options.Trace = os.Stdout
	}
	report, err := Run(seed, options)
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	for _, violation := range report.Violations {
		t.Errorf("seed %d: %s\n\tgo test ./scripts/tests/simulation -run TestSweep -seeds 1 -first %d -story", seed, violation, seed)
	}
	return report
}

func TestSweep(t *testing.T) {
	testtools.Slow(t, "it runs hundreds of seeds")
	counts := map[string]int{}
	for seed := *first; seed < *first+*seeds; seed++ {
		for name, count := range simulate(t, seed).Counts {
			counts[name] += count
		}
	}
	var table strings.Builder
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&table, "\n%9d  %s", counts[name], name)
	}
	t.Logf("%d seeds:%s", *seeds, table.String())
}

func TestASeedReproduces(t *testing.T) {
	testtools.Slow(t, "it runs many seeds twice")
	for seed := range uint64(30) {
		var once, again strings.Builder
		for _, trace := range []*strings.Builder{&once, &again} {
			if _, err := Run(seed, Options{Trace: trace}); err != nil {
				t.Fatal(err)
			}
		}
		if once.Len() == 0 || once.String() != again.String() {
			t.Errorf("seed %d went two ways, in traces of %d and %d bytes", seed, once.Len(), again.Len())
		}
	}
}

func TestObjectsWithoutASafeguard(t *testing.T) {
	testtools.Slow(t, "it searches through many seeds")
	for safeguard, invariant := range map[Safeguard]Invariant{
		ConditionalWrites: OnRecord,
		KeyDelivery:       NeverTwice,
		CheckAfterClaim:   NothingAfterCancel,
	} {
		t.Run(string(safeguard), func(t *testing.T) {
			const tries = 300
			for seed := range uint64(tries) {
				report, err := Run(seed, Options{Without: safeguard})
				if err != nil {
					t.Fatal(err)
				}
				if report.Broke(invariant) {
					t.Logf("seed %d breaks %s", seed, invariant)
					return
				}
			}
			t.Errorf("%d seeds never broke %s", tries, invariant)
		})
	}
}
