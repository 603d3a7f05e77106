package simulation

import (
	"math"
	"math/rand/v2"
	"time"
)

// dice is one stream of a seed's choices.
type dice struct{ *rand.Rand }

// The streams are apart, so that a change to the faults leaves each seed its workflows.
const (
	workflowStream = iota
	worldStream
	sharingStream
)

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) chance(probability float64) bool { return d.Float64() < probability }

// between draws on a logarithmic scale, so that races of milliseconds and of minutes both happen.
func (d dice) between(least, most time.Duration) time.Duration {
	return time.Duration(float64(least) * math.Pow(float64(most)/float64(least), d.Float64()))
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }
