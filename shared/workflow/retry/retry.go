// Package retry holds a step's retry policy and the waits that it gives.
package retry

import (
	"math"
	"time"

	"github.com/reprise/reprise/shared/failure"
)

// Jitter says how a wait is spread.
type Jitter string

// The kinds of jitter.
const (
	JitterSmall Jitter = "small"
	JitterFull  Jitter = "full"
	JitterNone  Jitter = "none"
)

// MaxSmallJitter is the most that JitterSmall adds.
const MaxSmallJitter = 2 * time.Second

// Policy is a retry policy with every field in force.
type Policy struct {
	Attempts   int           `json:"attempts"`
	Delay      time.Duration `json:"delay"`
	Multiplier float64       `json:"multiplier"`
	MaxDelay   time.Duration `json:"max_delay"`
	Jitter     Jitter        `json:"jitter"`
	When       failure.When  `json:"when"`
}

// Default is the policy of a step for which nobody set one.
func Default() Policy {
	return Policy{
		Attempts: 3, Delay: 2 * time.Second, Multiplier: 2, MaxDelay: time.Hour,
		Jitter: JitterSmall, When: failure.When{failure.GroupRetriable},
	}
}

// Backoff is the wait, before jitter, after the given number of failed attempts.
func (p Policy) Backoff(failed int) time.Duration {
	wait := float64(p.Delay) * math.Pow(p.Multiplier, float64(failed-1))
	return time.Duration(math.Min(wait, float64(p.MaxDelay)))
}

// Jittered is the wait after the given number of failed attempts, for a draw in [0, 1).
func (p Policy) Jittered(failed int, draw float64) time.Duration {
	least, most := p.Bounds(failed)
	return least + time.Duration(draw*float64(most-least))
}

// Bounds is the shortest and the longest wait after the given number of failed attempts.
func (p Policy) Bounds(failed int) (least, most time.Duration) {
	wait := p.Backoff(failed)
	switch p.Jitter {
	case JitterFull:
		return 0, wait
	case JitterSmall:
		return wait, wait + min(wait/5, MaxSmallJitter)
	default:
		return wait, wait
	}
}

// DefaultMaxDelay is the max_delay where nobody wrote one: it must not cut a delay that somebody did.
func DefaultMaxDelay(delay time.Duration) time.Duration { return max(Default().MaxDelay, delay) }

// IsWait reports whether a length can be a delay or a max_delay. Step Functions counts them in seconds.
func IsWait(length time.Duration) bool { return length >= time.Second && length%time.Second == 0 }

// Jitters lists the kinds of jitter.
func Jitters() []Jitter { return []Jitter{JitterSmall, JitterFull, JitterNone} }
